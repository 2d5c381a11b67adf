package main

// A row of a tile is two vectors. These repeat constants of package kernel.
const (
	rowVectors = 2
	quad       = 4
	octet      = 8
	spreadSize = 32
	tableRows  = 16
	tableBytes = tableRows * 16 * rowVectors
)

func plus(w word, bytes int) word {
	sum := newWord()
	emit("ADD $%d, %v, %v", bytes, w, sum)
	return sum
}

// quads returns a pointer to the codes of each of so many.
func quads(codes string, count int) []word {
	pointers := []word{base(codes)}
	for len(pointers) < count {
		next := length("sigma")
		emit("ADD %v, %v", pointers[len(pointers)-1], next)
		pointers = append(pointers, next)
	}
	return pointers
}

// lookUp loads the row that the next code picks, from a table that lies so many bytes after a pointer.
func lookUp(table word, offset int, codes word) (row []vect) {
	row = newVects(rowVectors)
	scoped(func() {
		entry := newWord()
		emit("MOVBU.P 1(%v), %v", codes, entry)
		emit("ADD %v<<1, %v, %[1]v", entry, table)
		emit("FLDPQ %d(%v), (F%d, F%d)", offset, entry, int(row[0]), int(row[1]))
	})
	return row
}

func putRows(to word, rows []vect) {
	for first := 0; first < len(rows); first += 4 {
		put(to, rows[first:][:4]...)
	}
}

func takeRows(from word, count int) (rows []vect) {
	for len(rows) < count*rowVectors {
		rows = append(rows, take(from, 4)...)
	}
	return rows
}

// addOuter adds to each row of dots the given row, times a lane of factors.
func addOuter(dots, row, factors []vect) {
	for s := range 2 * len(factors) {
		for k, x := range row {
			addLaneProduct(dots[s*rowVectors+k], x, factors[s/2], s%2)
		}
	}
}

func lanePass() {
	function("lanePass", false, "u []float64", "sigma []float64", "behind []byte", "ahead []byte", "tables []float64", "dots []float64")
	u := base("u")
	sigma := base("sigma")
	tables := base("tables")
	signs := address("nibbleSigns")
	behind := quads("behind", 2)
	ahead := quads("ahead", 2)
	dots := zeros(octet * rowVectors)
	over("sigma", 1, func() {
		row := peek(u, rowVectors)
		scale := takeNumber(sigma)
		low := lookUp(tables, 0, behind[0])
		high := lookUp(tables, tableBytes, behind[1])
		for k, x := range row {
			add(low[k], low[k], high[k])
			subtractProduct(x, low[k], scale)
		}
		put(u, row...)
		for half, codes := range ahead {
			addOuter(dots[half*quad*rowVectors:], row, lookUp(signs, 0, codes))
		}
	})
	putRows(base("dots"), dots)
	emit("RET")
}

func laneSolve() {
	function("laneSolve", false, floats("coef", "gamma", "shape", "noise", "gram")...)
	coef := takeRows(base("coef"), octet)
	gammas := peek(base("gamma"), rowVectors)
	shape := base("shape")
	noise := base("noise")
	gram := base("gram")
	for s := range octet {
		scoped(func() {
			row := coef[s*rowVectors:][:rowVectors]
			target := takeNumber(noise)
			factor := takeNumber(shape)
			size := newVect()
			for _, x := range row {
				subtract(x, x, target)
			}
			for earlier := range s {
				scoped(func() {
					overlap := takeNumber(gram)
					for k, x := range row {
						subtractProduct(x, coef[earlier*rowVectors+k], overlap)
					}
				})
			}
			for k, x := range row {
				multiply(size, gammas[k], factor)
				multiply(x, x, size)
			}
		})
	}
	putRows(base("coef"), coef)
	emit("RET")
}

// pairSums returns the rows a + b, b − a, a − b and −a − b, which are the sums for the codes 0 to 3.
func pairSums(terms []vect) []vect {
	sums := newVects(4 * rowVectors)
	for k := range rowVectors {
		a, b := terms[k], terms[rowVectors+k]
		add(sums[k], a, b)
		subtract(sums[rowVectors+k], b, a)
		subtract(sums[2*rowVectors+k], a, b)
		negate(sums[3*rowVectors+k], sums[k])
	}
	return sums
}

func laneTables() {
	function("laneTables", false, floats("tables", "coef", "weights")...)
	tables := base("tables")
	coef := base("coef")
	weights := base("weights")
	over("weights", quad, func() {
		terms := takeRows(coef, quad)
		factors := take(weights, quad/2)
		for i, term := range terms {
			s := i / rowVectors
			multiplyByLane(term, term, factors[s/2], s%2)
		}
		low := pairSums(terms)
		high := pairSums(terms[2*rowVectors:])
		row := newVects(rowVectors)
		for code := range tableRows {
			for k, sum := range row {
				add(sum, low[code%4*rowVectors+k], high[code/4*rowVectors+k])
			}
			put(tables, row...)
		}
	})
	emit("RET")
}

func laneSpread() {
	function("laneSpread", false, "dst []float64", "sigma []float64", "codes []byte", "tables []float64")
	dst := base("dst")
	sigma := base("sigma")
	codes := quads("codes", spreadSize/quad)
	tables := []word{base("tables")} // a load reaches only two tables from a pointer
	for len(tables) < len(codes)/2 {
		tables = append(tables, plus(tables[0], 2*tableBytes*len(tables)))
	}
	over("sigma", 1, func() {
		sums := lookUp(tables[0], 0, codes[0])
		for table := 1; table < len(codes); table++ {
			for k, entry := range lookUp(tables[table/2], table%2*tableBytes, codes[table]) {
				add(sums[k], sums[k], entry)
			}
		}
		row := peek(dst, rowVectors)
		scale := takeNumber(sigma)
		for k, x := range row {
			addProduct(x, sums[k], scale)
		}
		put(dst, row...)
	})
	emit("RET")
}

// laneStep is rowStep for a tile. It replaces a with the dots.
func laneStep() {
	const rows = 4
	function("laneStep", false, append(floats("w", "sum", "x", "next"), "a *[4]float64")...)
	w := base("w")
	sum := base("sum")
	x := base("x")
	next := base("next")
	a := param("a", "", 0)
	coef := peek(a, rowVectors)
	dots := zeros(rows * rowVectors)
	ifEmpty("sum", func(empty bool) {
		over("w", rows*2*rowVectors, func() {
			xs, nexts := take(x, rows/2), take(next, rows/2)
			for pair := range rows / 2 {
				values := peek(w, 2*rowVectors)
				for i, v := range values {
					k, lane := i%rowVectors, i/rowVectors
					addLaneProduct(v, coef[k], xs[pair], lane)
					addLaneProduct(dots[k*rows+2*pair+lane], v, nexts[pair], lane)
				}
				if put(w, values...); !empty {
					accumulate(sum, values)
				}
			}
		})
	})
	for k, c := range coef {
		move(c, fold(dots[k*rows:][:rows]))
	}
	put(a, coef...)
	emit("RET")
}

func laneProducts() {
	function("laneProducts", false, append(floats("dots", "tile", "factors"), "across int", "along int")...)
	tile := base("tile")
	factors := base("factors")
	across := param("across", "", 0)
	along := param("along", "", 0)
	emit("LSL $3, %v", across)
	dots := takeRows(base("dots"), octet)
	at := newWord()
	over("tile", 2*rowVectors, func() {
		row := take(tile, rowVectors)
		emit("MOVD %v, %v", factors, at)
		for s := range octet {
			factor := newVect()
			emit("VLD1R.P (%v)(%v), [%v]", at, across, factor)
			for k, x := range row {
				addProduct(dots[s*rowVectors+k], x, factor)
			}
		}
		emit("ADD %v<<3, %v, %[2]v", along, factors)
	})
	putRows(base("dots"), dots)
	emit("RET")
}

func laneRotate() {
	function("laneRotate", false, floats("tile", "turns")...)
	to := base("tile")
	from := base("tile")
	turns := base("turns")
	carried := take(from, rowVectors)
	over("turns", 2, func() {
		next := take(from, rowVectors)
		turn := take(turns, 1)[0]
		done := newVects(rowVectors)
		kept := newVects(rowVectors)
		for k, x := range carried {
			multiplyByLane(done[k], next[k], turn, 1)
			multiplyByLane(kept[k], next[k], turn, 0)
			addLaneProduct(done[k], x, turn, 0)
			subtractLaneProduct(kept[k], x, turn, 1)
			move(x, kept[k])
		}
		put(to, done...)
	})
	put(to, carried...)
	emit("RET")
}
