package convex

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"weak"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A Config is one run.
type Config struct {
	Method, Loss  string
	Data          *dataset.Set // nil for the linear loss
	Radius, Eta   float64
	T, B          int64
	GradientNoise float64
	Levels        int64 // of quantisation, or 0
	Project       bool
	Seed          int64
	MeanBound     bool // G bounds the mean gradient, and not that of each example
}

// A Checkpoint holds the regret or the suboptimality after a step, and a bound on its error.
type Checkpoint struct {
	Step       int64
	Value, Gap float64
}

type problemKey struct {
	data     weak.Pointer[dataset.Set]
	loss     string
	radius   float64
	examples int64
}

// Sweeps ask for the same gradient bounds and optima run after run.
var gradientBounds, optima sync.Map

// GradientBound returns G: the largest gradient norm over the ball, raised to cover noise and quantisation in mean square.
func (c *Config) GradientBound() (float64, error) {
	square, dim := 1.0, 1.0
	if c.Data != nil {
		square, dim = c.Data.Kappa2, float64(c.Data.Dim)
	}
	if c.MeanBound {
		spectrum, err := c.Data.Spectrum(context.Background())
		if err != nil {
			return 0, err
		}
		square = c.squaredMeanBound(spectrum)
	} else if c.Loss == "squared" {
		square = c.squaredExampleBound()
	}
	square += dim * c.GradientNoise * c.GradientNoise
	if s := float64(c.Levels); s > 0 {
		square *= 1 + min(dim/(4*s*s), math.Sqrt(dim)/s)
	}
	return math.Sqrt(square), nil
}

// squaredExampleBound is for the squared loss, whose gradient is the residual times x.
func (c *Config) squaredExampleBound() float64 {
	key := problemKey{data: weak.Make(c.Data), radius: c.Radius}
	if known, ok := gradientBounds.Load(key); ok {
		return known.(float64)
	}
	g := 0.0
	for i, y := range c.Data.Y {
		norm := floats.Norm(c.Data.Row(i), 2)
		g = max(g, norm*(c.Radius*norm+math.Abs(y)))
	}
	gradientBounds.Store(key, g*g)
	return g * g
}

// squaredMeanBound uses the largest eigenvalue σ. A mean of a_i·x_i with |a_i| ≤ 1 has a norm of at most √σ,
// and the mean gradient of the squared loss, Σw − Σw*, one of at most σR + ‖Σw*‖.
func (c *Config) squaredMeanBound(spectrum *dataset.Spectrum) float64 {
	largest := spectrum.Values[0]
	if c.Loss != "squared" {
		return largest
	}
	atZero := floats.Norm(floats.MulTo(make([]float64, len(spectrum.Values)), spectrum.Values, spectrum.Optimum), 2)
	return math.Pow(largest*c.Radius+atZero, 2)
}

type descent struct {
	*Config
	loss
	kernels          *kernel.Set
	rng              *rand.Rand
	dim              int
	w, sum, gradient []float64
	cost, signs      float64 // the online totals
}

// Run descends, and measures after each of the given steps, which ascend to T.
// If the iterate stops being finite, the last checkpoint is NaN.
func Run(ctx context.Context, c *Config, kernels *kernel.Set, steps []int64) ([]Checkpoint, error) {
	d := &descent{Config: c, loss: losses[c.Loss], kernels: kernels, dim: 1}
	d.rng = rand.New(rand.NewPCG(kernel.Mix(uint64(c.Seed)), kernel.Golden))
	if c.Data != nil {
		d.dim = c.Data.Dim
	}
	width := kernel.Pad(d.dim, kernel.RowGroup)
	d.w = make([]float64, width)
	d.sum = make([]float64, width)
	d.gradient = make([]float64, width)
	var curve []Checkpoint
	for t := int64(1); len(steps) > 0; t++ {
		kernels.Axpy(d.sum, d.w, 1)
		if err := d.takeGradient(ctx, t); err != nil {
			return nil, err
		}
		d.perturb()
		kernels.Axpy(d.w, d.gradient, -c.Eta)
		norm := math.Sqrt(kernels.Dot(d.w, d.w))
		if c.Project && norm > c.Radius {
			floats.Scale(c.Radius/norm, d.w)
		} else if !(norm < 1e8*(1+c.Radius)) {
			return append(curve, Checkpoint{Step: t, Value: math.NaN()}), nil
		}
		if t == steps[0] {
			point, err := d.measure(ctx, t)
			if err != nil {
				return nil, err
			}
			curve, steps = append(curve, point), steps[1:]
		}
	}
	return curve, nil
}

func (d *descent) takeGradient(ctx context.Context, t int64) error {
	clear(d.gradient)
	if d.Data == nil {
		d.gradient[0] = float64(2*d.rng.IntN(2) - 1)
		d.cost += d.gradient[0] * d.w[0]
		d.signs += d.gradient[0]
		return ctx.Err()
	}
	for k := range d.B {
		row := int(k)
		switch d.Method {
		case "ogd":
			row = int((t - 1) % int64(d.Data.Rows))
		case "sgd":
			row = d.rng.IntN(d.Data.Rows)
		}
		x, y := d.Data.Row(row), d.Data.Y[row]
		prediction := d.kernels.Dot(d.w, x)
		d.kernels.Axpy(d.gradient, x, d.slope(prediction, y)/float64(d.B))
		if d.Method == "ogd" {
			d.cost += d.value(prediction, y)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// perturb adds noise, then rounds each coordinate at random to a multiple of ‖g‖/levels.
// Both leave the gradient's expectation as it is.
func (d *descent) perturb() {
	gradient := d.gradient[:d.dim]
	if d.GradientNoise > 0 {
		for j := range gradient {
			gradient[j] += d.GradientNoise * d.rng.NormFloat64()
		}
	}
	if d.Levels == 0 {
		return
	}
	if unit := floats.Norm(gradient, 2) / float64(d.Levels); unit > 0 {
		for j, g := range gradient {
			gradient[j] = unit * math.Floor(g/unit+d.rng.Float64())
		}
	}
}

func (d *descent) measure(ctx context.Context, t int64) (Checkpoint, error) {
	if d.Data == nil {
		return Checkpoint{Step: t, Value: d.cost + d.Radius*math.Abs(d.signs)}, nil
	}
	target := objective{d.loss, d.Data, d.kernels, int64(d.Data.Rows), d.Radius}
	if d.Method == "ogd" {
		target.examples = t
	}
	key := problemKey{weak.Make(d.Data), d.Loss, d.Radius, target.examples}
	known, ok := optima.Load(key)
	if !ok {
		found, err := target.minimize(ctx)
		if err != nil {
			return Checkpoint{}, err
		}
		known, _ = optima.LoadOrStore(key, found)
	}
	best := known.(optimum)
	if d.Method == "ogd" {
		return Checkpoint{t, d.cost - float64(t)*best.value, float64(t) * best.gap}, nil
	}
	mean := slices.Clone(d.sum)
	floats.Scale(1/float64(t), mean)
	return Checkpoint{t, target.at(mean) - best.value, best.gap}, nil
}
