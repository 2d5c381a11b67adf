//go:build !linux

package dataset

import "github.com/sweep/sweep/internal/kernel"

func newMatrix(cells int) []float64 { return kernel.Aligned[float64](cells) }
