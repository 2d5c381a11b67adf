package kernel

// The lane kernels step several runs at once, each in a vector lane of its own, so no sum crosses lanes.
// A tile holds one vector of each of Set.Lanes runs: element i of lane l is at i·Lanes + l.
// No lane depends on another, or on its own place in the tile.
//
// Signs come as codes, which hold four samples in a byte for each coordinate; see [Encode].
// A table holds, for each of the sixteen codes, the sum ±c₀±c₁±c₂±c₃ of those samples' coefficients,
// so one addition applies four samples.
const (
	Quad       = 4  // samples in a code
	Octet      = 8  // samples in a pass
	OctetPairs = 28 // of distinct samples
	SpreadSize = 32 // samples that LaneSpread takes
	TableRows  = 16
)

// LaneKernels are the part of a [Set] that works on tiles.
type LaneKernels struct {
	Lanes int

	// LanePass subtracts from u the octet whose codes are behind, as sigma∘Σ c_s·z_s with c from two tables.
	// It then sets row s of dots to ⟨u,z_s⟩, for the octet whose codes are ahead.
	LanePass func(u, sigma []float64, behind, ahead []byte, tables, dots []float64)

	// LaneSolve turns an octet's dots into its coefficients, in place: c_s = gamma·shape_s·(dot_s − noise_s − Σ gram_st·c_t)
	// over t < s. Only gamma has lanes, and gram lists the pairs by s and then by t.
	LaneSolve func(coef, gamma, shape, noise, gram []float64)

	// LaneTables writes a table for each four weights, of the rows of coef times their weights.
	LaneTables func(tables, coef, weights []float64)

	// LaneSpread adds sigma∘Σ c_s·z_s to dst, for SpreadSize samples.
	LaneSpread func(dst, sigma []float64, codes []byte, tables []float64)

	// LaneRows is RowSteps for a tile, with steps of gamma·shape_k. Only gamma has lanes.
	LaneRows func(w, sum []float64, x [][]float64, y []*float64, gamma, shape []float64)

	// LaneProducts adds to row s of an octet of dots the sum over k of factors[s·across + k·along] times row k of the tile.
	LaneProducts func(dots, tile, factors []float64, across, along int)

	// LaneRotate turns rows k and k+1 of a tile for each k in turn, by the cosine and the sine at turns[2k].
	LaneRotate func(tile, turns []float64)
}

const portableLanes = 4

var portableLaneKernels = LaneKernels{portableLanes, lanePass, laneSolve, laneTables, laneSpread, laneRows, laneProducts, laneRotate}

type laneRow = [portableLanes]float64

func rowOf(tile []float64, i int) *laneRow { return (*laneRow)(tile[i*portableLanes:]) }

func entry(tables []float64, table int, code byte) *laneRow {
	return rowOf(tables, table*TableRows+int(code>>4))
}

// lanePass adds each row of u to one of sixteen sums for each quad, which takes two additions in place of eight products.
func lanePass(u, sigma []float64, behind, ahead []byte, tables, dots []float64) {
	var sums [2][TableRows]laneRow
	d := len(sigma)
	for i, scale := range sigma {
		row := rowOf(u, i)
		low := entry(tables, 0, behind[i])
		high := entry(tables, 1, behind[d+i])
		first := &sums[0][ahead[i]>>4]
		second := &sums[1][ahead[d+i]>>4]
		for l := range portableLanes {
			x := row[l] - scale*(low[l]+high[l])
			row[l] = x
			first[l] += x
			second[l] += x
		}
	}
	for s := range Octet {
		var dot laneRow
		for code := range TableRows {
			sum := &sums[s/Quad][code]
			sign := nibbleSigns[code][s%Quad]
			dot[0] += sign * sum[0]
			dot[1] += sign * sum[1]
			dot[2] += sign * sum[2]
			dot[3] += sign * sum[3]
		}
		*rowOf(dots, s) = dot
	}
}

func laneSolve(coef, gamma, shape, noise, gram []float64) {
	for s := range Octet {
		for l := range portableLanes {
			residual := rowOf(coef, s)[l] - noise[s]
			for t, overlap := range gram[:s] {
				residual -= overlap * rowOf(coef, t)[l]
			}
			rowOf(coef, s)[l] = gamma[l] * shape[s] * residual
		}
		gram = gram[s:]
	}
}

func laneTables(tables, coef, weights []float64) {
	for table := range len(weights) / Quad {
		for l := range portableLanes {
			term := func(s int) float64 { return weights[table*Quad+s] * rowOf(coef, table*Quad+s)[l] }
			a := term(0)
			b := term(1)
			c := term(2)
			d := term(3)
			low := [4]float64{a + b, b - a, a - b, -a - b}
			high := [4]float64{c + d, d - c, c - d, -c - d}
			for code := range TableRows {
				rowOf(tables, table*TableRows+code)[l] = low[code%4] + high[code/4]
			}
		}
	}
}

func laneSpread(dst, sigma []float64, codes []byte, tables []float64) {
	for i, scale := range sigma {
		var t0, t1, t2, t3 float64
		for table := range SpreadSize / Quad {
			e := entry(tables, table, codes[table*len(sigma)+i])
			t0 += e[0]
			t1 += e[1]
			t2 += e[2]
			t3 += e[3]
		}
		row := rowOf(dst, i)
		row[0] += scale * t0
		row[1] += scale * t1
		row[2] += scale * t2
		row[3] += scale * t3
	}
}

func laneRows(w, sum []float64, x [][]float64, y []*float64, gamma, shape []float64) {
	for k, factor := range shape {
		var c laneRow
		for i, feature := range x[k] {
			row := rowOf(w, i)
			c[0] += feature * row[0]
			c[1] += feature * row[1]
			c[2] += feature * row[2]
			c[3] += feature * row[3]
		}
		for l := range c {
			c[l] = gamma[l] * factor * (*y[k] - c[l])
		}
		for i, feature := range x[k] {
			row := rowOf(w, i)
			row[0] += feature * c[0]
			row[1] += feature * c[1]
			row[2] += feature * c[2]
			row[3] += feature * c[3]
		}
		axpy(sum, w, 1)
	}
}

func laneProducts(dots, tile, factors []float64, across, along int) {
	for s := range Octet {
		dot := rowOf(dots, s)
		t0, t1 := dot[0], dot[1]
		t2, t3 := dot[2], dot[3]
		for k := range len(tile) / portableLanes {
			row := rowOf(tile, k)
			factor := factors[s*across+k*along]
			t0 += factor * row[0]
			t1 += factor * row[1]
			t2 += factor * row[2]
			t3 += factor * row[3]
		}
		*dot = laneRow{t0, t1, t2, t3}
	}
}

func laneRotate(tile, turns []float64) {
	for k := range len(turns) / 2 {
		cosine := turns[2*k]
		sine := turns[2*k+1]
		upper := rowOf(tile, k)
		lower := rowOf(tile, k+1)
		for l := range portableLanes {
			upper[l], lower[l] = cosine*upper[l]+sine*lower[l], cosine*lower[l]-sine*upper[l]
		}
	}
}
