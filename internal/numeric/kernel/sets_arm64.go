package kernel

// byteSigns maps eight random bits to eight signs.
var byteSigns = func() (table [256][8]float64) {
	for bits := range table {
		for i := range 8 {
			table[bits][i] = float64(1 - 2*(bits>>i&1))
		}
	}
	return table
}()

// Every arm64 processor has NEON. It has no 64-bit multiply, so the hash stays scalar.
func vectorSets() []*Set {
	return []*Set{
		{
			Name:         "neon",
			Hash:         hash,
			Normals:      normalsNEON,
			FirstNormals: firstNormalsNEON,
			SignSteps:    signStepsNEON,
			SignDots:     signDotsNEON,
			SignSpread:   signSpreadNEON,
			Dot:          dotNEON,
			Axpy:         axpyNEON,
			RowSteps:     rowStepsNEON,
			Fetch:        fetch,
			Moments:      momentsNEON,
			Update:       updateNEON,
			SignUpdate:   signUpdateNEON,
			LaneKernels: LaneKernels{
				4,
				lanePassNEON,
				laneSolveNEON,
				laneTablesNEON,
				laneSpreadNEON,
				laneRowsNEON,
				laneProductsNEON,
				laneRotateNEON,
			},
		},
	}
}

func rowStepsNEON(w, sum []float64, x [][]float64, y []*float64, gamma []float64) {
	fetch(x[:len(gamma)], y)
	prediction := dotNEON(w, x[0])
	for k, g := range gamma {
		prediction = rowStepNEON(w, sum, x[k], x[min(k+1, len(gamma)-1)], g*(*y[k]-prediction))
	}
}

func laneRowsNEON(w, sum []float64, x [][]float64, y []*float64, gamma, shape []float64) {
	var c [4]float64
	laneStepNEON(w, nil, x[0], x[0], &c)
	for k, factor := range shape {
		for l, prediction := range c {
			c[l] = gamma[l] * factor * (*y[k] - prediction)
		}
		laneStepNEON(w, sum, x[k], x[min(k+1, len(shape)-1)], &c)
	}
}

func momentsNEON(p, c, shrink, gain, rate []float64, noise float64, steps int) (total float64) {
	var mass float64
	for _, v := range p {
		mass += v
	}
	for range steps {
		total += momentStepNEON(p, c, shrink, gain, rate, mass+noise, &mass)
	}
	return total
}
