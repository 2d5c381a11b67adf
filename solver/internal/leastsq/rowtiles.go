package leastsq

import "github.com/sweep/sweep/internal/numeric/kernel"

// widestSingleRows is the widest tile that stays in the first-level cache, where a pass for each sample costs little.
const widestSingleRows = 128

func (r *rows) tiles(c *Config, stepShape []float64) tileStepper {
	if c.B == 1 && r.width <= widestSingleRows {
		return rowTiles{r, stepShape}
	}
	return &octetTiles{
		rowMatrix: newRowMatrix(r),
		batch:     int(c.B),
		stepShape: stepShape,
		gram:      make([]float64, len(r.x)/kernel.Octet*kernel.OctetPairs),
		shape:     make([]float64, len(r.x)),
		coef:      kernel.Aligned[float64](len(r.x) * r.kernels.Lanes),
	}
}

// rowTiles steps through dense rows one at a time.
type rowTiles struct {
	*rows
	shape []float64
}

func (rowTiles) place(i int) int { return i }

func (r rowTiles) prepare() { r.kernels.Fetch(r.x, r.y) }

func (r rowTiles) step(t *tile, sums []*tileSum) {
	var sum []float64
	if len(sums) > 0 {
		sum = sums[0].vector
	}
	r.kernels.LaneRows(t.iterates[:r.width*r.kernels.Lanes], sum, r.x, r.y, t.gammas, r.shape)
}

// octetTiles takes eight dense rows at a time, as [signTiles] does with signs. Its steps are added, so their signs are turned.
type octetTiles struct {
	*rowMatrix
	batch             int
	stepShape         []float64 // the simulation's
	gram, shape, coef []float64
}

func (o *octetTiles) prepare() {
	o.rowMatrix.prepare()
	pair := 0
	for later, x := range o.x {
		o.shape[later] = -o.stepShape[later/o.batch] / float64(o.batch)
		for earlier := later - later%kernel.Octet; earlier < later; earlier++ {
			if earlier/o.batch < later/o.batch {
				o.gram[pair] = -o.kernels.Dot(x, o.x[earlier])
			}
			pair++
		}
	}
}

// step knows only tail means.
func (o *octetTiles) step(t *tile, sums []*tileSum) {
	k := o.kernels
	clear(o.coef)
	for first := 0; first < len(o.x); first += kernel.Octet {
		coef := o.coef[first*k.Lanes:]
		o.predict(coef, t.iterates, first, kernel.Octet)
		k.LaneSolve(coef, t.gammas, o.shape[first:], o.targets[first:], o.gram[first/kernel.Octet*kernel.OctetPairs:])
		o.spread(t.iterates, coef, first, kernel.Octet)
	}
	if len(sums) == 0 {
		return
	}

	// The iterates before a step lack it.
	for s := range o.x {
		row := o.coef[s*k.Lanes:][:k.Lanes]
		k.Axpy(row, row, -1-float64(s/o.batch))
	}
	o.spread(sums[0].vector, o.coef, 0, len(o.x))
	k.Axpy(sums[0].vector, t.iterates, float64(len(o.stepShape)))
}
