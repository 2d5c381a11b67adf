package kernel

import "golang.org/x/sys/cpu"

func signSpreadAVX512(dst, sigma []float64, bits []uint64, stride int, coef []float64) {
	if len(coef) > MaxBlock {
		panic("kernel: a block is too long")
	}
	padded := coef[:Pad(len(coef), SignGroup)]
	clear(padded[len(coef):])
	spreadOctetsAVX512(dst, sigma, bits, stride, padded)
}

// signStepsZen5 chooses between two kernels that give the same bits. Over one word, latency counts for more than throughput.
func signStepsZen5(u, sigma []float64, bits, scratch []uint64, stride int, coef, gamma []float64) {
	if len(u) > WordBits {
		rotatingStepsAVX512(u, sigma, bits, scratch, stride, coef, gamma)
	} else {
		signStepsAVX512(u, sigma, bits, scratch, stride, coef, gamma)
	}
}

func vectorSets() []*Set {
	x := cpu.X86
	if !x.HasAVX2 || !x.HasFMA || !x.HasBMI2 {
		return nil
	}
	avx2 := &Set{
		Name:         "avx2",
		Hash:         hashAVX2,
		Normals:      normalsAVX2,
		FirstNormals: firstNormalsAVX2,
		SignSteps:    signStepsAVX2,
		SignDots:     signDotsAVX2,
		SignSpread:   signSpreadAVX2,
		Dot:          dotAVX2,
		Axpy:         axpyAVX2,
		RowSteps:     rowStepsAVX2,
		Fetch:        fetchAMD64,
		Moments:      momentsAVX2,
		Update:       updateAVX2,
		SignUpdate:   signUpdateAVX2,
		LaneKernels: LaneKernels{
			8,
			lanePassAVX2,
			laneSolveAVX2,
			laneTablesAVX2,
			laneSpreadAVX2,
			laneRowsAVX2,
			laneProductsAVX2,
			laneRotateAVX2,
		},
	}
	if !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasAVX512BW {
		return []*Set{avx2}
	}
	// The extended family is 0x0b from Zen 5 on, and lower for every other maker.
	steps := signStepsAVX512
	if processorSignature()>>20&0xff >= 0x0b {
		steps = signStepsZen5
	}
	return []*Set{
		{
			Name:         "avx512",
			Hash:         hashAVX512,
			Normals:      normalsAVX512,
			FirstNormals: firstNormalsAVX512,
			SignSteps:    steps,
			SignDots:     signDotsAVX512,
			SignSpread:   signSpreadAVX512,
			Dot:          dotAVX512,
			Axpy:         axpyAVX512,
			RowSteps:     rowStepsAVX512,
			Fetch:        fetchAMD64,
			Moments:      momentsAVX512,
			Update:       updateAVX512,
			SignUpdate:   signUpdateAVX512,
			LaneKernels: LaneKernels{
				16,
				lanePassAVX512,
				laneSolveAVX512,
				laneTablesAVX512,
				laneSpreadAVX512,
				laneRowsAVX512,
				laneProductsAVX512,
				laneRotateAVX512,
			},
		},
		avx2,
	}
}
