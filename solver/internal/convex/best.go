package convex

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/numeric/kernel"
)

// An objective is the mean loss over the first examples of a set, read round and round in file order.
type objective struct {
	loss
	data     *dataset.Set
	kernels  *kernel.Set
	examples int64
	radius   float64
}

// An optimum is the least mean loss in the ball. The true one lies within gap below it.
type optimum struct{ value, gap float64 }

func (o objective) rows() int { return int(min(o.examples, int64(o.data.Rows))) }

func (o objective) weight(row int) float64 {
	visits := o.examples / int64(o.data.Rows)
	if int64(row) < o.examples%int64(o.data.Rows) {
		visits++
	}
	return float64(visits) / float64(o.examples)
}

func (o objective) at(w []float64) float64 {
	sum := 0.0
	for i := range o.rows() {
		sum += o.weight(i) * o.value(o.kernels.Dot(w, o.data.Row(i)), o.data.Y[i])
	}
	return sum
}

// minimize follows the central path of smoothed loss − μ·log(R² − ‖w‖²) by Newton's method.
// Any slopes a_i prove the lower bound −mean conjugate(a_i) − R·‖mean a_i x_i‖, so the
// gap that it returns is a certificate whether or not the iteration converged.
func (o objective) minimize(ctx context.Context) (optimum, error) {
	const stages, newtonSteps, goal = 15, 60, 1e-12
	w := make([]float64, o.data.Stride)
	upper, lower := o.at(w), 0.0
	scale := upper
	for stage := 0; stage < stages && upper-lower > goal*scale; stage++ {
		mu := scale * math.Pow10(-stage-1)
		for range newtonSteps {
			if err := ctx.Err(); err != nil {
				return optimum{}, err
			}
			bound, moved := o.newtonStep(w, mu)
			upper = min(upper, o.at(w))
			lower = max(lower, bound)
			if !moved {
				break
			}
		}
	}
	return optimum{upper, max(0, upper-lower)}, nil
}

// newtonStep moves w if that still helps, and returns the lower bound from its old place.
func (o objective) newtonStep(w []float64, mu float64) (bound float64, moved bool) {
	dim := o.data.Dim
	gradient := make([]float64, len(w))
	curvatures := make([]float64, o.rows())
	for i := range curvatures {
		x := o.data.Row(i)
		y := o.data.Y[i]
		weight := o.weight(i)
		_, slope, curvature := o.smooth(o.kernels.Dot(w, x), y, mu)
		o.kernels.Axpy(gradient, x, weight*slope)
		bound -= weight * o.conjugate(slope, y)
		curvatures[i] = weight * curvature
	}
	bound -= o.radius * math.Sqrt(o.kernels.Dot(gradient, gradient))

	room := o.radius*o.radius - o.kernels.Dot(w, w)
	o.kernels.Axpy(gradient, w, 2*mu/room)
	hessian := o.data.Gram(o.kernels, o.rows(), func(i int) float64 { return curvatures[i] })
	hessian.SymRankOne(hessian, 4*mu/(room*room), mat.NewVecDense(dim, w[:dim]))
	for j := range dim {
		hessian.SetSym(j, j, hessian.At(j, j)*(1+1e-14)+2*mu/room)
	}
	var factor mat.Cholesky
	if !factor.Factorize(hessian) {
		return bound, false
	}
	direction := make([]float64, len(w))
	// An ill-conditioned system still gives a direction, and the search below judges it.
	_ = factor.SolveVecTo(mat.NewVecDense(dim, direction[:dim]), mat.NewVecDense(dim, gradient[:dim]))
	decrease := o.kernels.Dot(gradient, direction)
	start := o.barrier(w, mu)
	rounding := 1e-14 * math.Abs(start)
	for length := 1.0; length > 1e-9 && decrease > 1e-14*mu; length /= 2 {
		trial := slices.Clone(w)
		o.kernels.Axpy(trial, direction, -length)
		if o.barrier(trial, mu) <= start-length*decrease/10+rounding {
			copy(w, trial)
			return bound, true
		}
	}
	return bound, false
}

func (o objective) barrier(w []float64, mu float64) float64 {
	sum := -mu * math.Log(o.radius*o.radius-o.kernels.Dot(w, w)) // NaN outside the ball
	for i := range o.rows() {
		value, _, _ := o.smooth(o.kernels.Dot(w, o.data.Row(i)), o.data.Y[i], mu)
		sum += o.weight(i) * value
	}
	return sum
}
