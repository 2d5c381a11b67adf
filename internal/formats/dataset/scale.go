package dataset

import (
	"errors"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A scale is a column's mean and population deviation. The deviation of a constant is exactly 0.
type scale struct{ mean, deviation float64 }

func describeColumns(matrix []float64, stride, dim int) []scale {
	scales := make([]scale, dim)
	rows := float64(len(matrix) / stride)
	for row := range slices.Chunk(matrix, stride) {
		for j := range scales {
			scales[j].mean += row[j] - matrix[j]
		}
	}
	for j := range scales {
		scales[j].mean = matrix[j] + scales[j].mean/rows
	}
	for row := range slices.Chunk(matrix, stride) {
		for j, s := range scales {
			scales[j].deviation += (row[j] - s.mean) * (row[j] - s.mean)
		}
	}
	for j := range scales {
		scales[j].deviation = math.Sqrt(scales[j].deviation / rows)
	}
	return scales
}

// standardize scales the features, drops the constant ones and appends an intercept, all in place.
func (s *Set) standardize(scales []scale) {
	row := make([]float64, 0, s.Stride)
	stride := s.Stride
	for i := range s.Rows {
		row = row[:0]
		for j, by := range scales {
			if by.deviation > 0 {
				row = append(row, (s.X[i*s.Stride+j]-by.mean)/by.deviation)
			}
		}
		row = append(row, 1)
		stride = kernel.Pad(len(row), kernel.RowGroup)
		copy(s.X[i*stride:], row[:stride])
	}
	s.Dim = len(row)
	s.Stride = stride
	s.X = s.X[:s.Rows*stride]
}

func (s *Set) scaleTarget(by scale, o Options) error {
	low, high := slices.Min(s.Y), slices.Max(s.Y)
	switch {
	case math.IsInf(by.deviation, 0) || math.IsNaN(by.deviation):
		return errors.New("has values too large to square")
	case o.Binary && (low == high || slices.ContainsFunc(s.Y, func(y float64) bool { return y != low && y != high })):
		return errors.New("must have exactly two values for the logistic loss")
	case o.Binary:
		for i, y := range s.Y {
			s.Y[i] = math.Copysign(1, y-high)
		}
	case o.Raw:
	case low == high:
		return errors.New("is constant, so there is nothing to learn")
	default:
		for i, y := range s.Y {
			s.Y[i] = (y - by.mean) / by.deviation
		}
	}
	return nil
}
