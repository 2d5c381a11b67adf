package solver

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/formula"
	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

// shapeParams make the synthetic problem another than that of the powers.
var shapeParams = []Param{
	{Name: "spectrum", Role: RoleProblem, Kind: Text, Doc: "eigenvalue i, as an expression in i, in place of i^(-1/nu)"},
	{Name: "signal", Role: RoleProblem, Kind: Text, Doc: "coordinate i of the optimum, as an expression in i, in place of the power"},
	{Name: "sketch", Role: RoleMethod, Kind: Whole, Range: counting, Doc: "the model sees so many random features of Gaussian samples"},
}

// A sketch that is drawn has at most so many entries, and so many of the smaller of its two sizes.
const mostSketchEntries, mostSketchRank = 2e8, 4096

// resolveSynthetic checks the synthetic problem of a point, and returns κ². A solver may have to draw its sketch.
func resolveSynthetic(p Point, solverName string, draws bool) (kappa2 float64, err error) {
	v := p.Values
	for _, need := range [][2]string{{"r", "signal"}, {"nu", "spectrum"}, {"n", "n"}} {
		if !p.Given[need[0]] && !p.Given[need[1]] {
			return 0, refuse("", "solver %s needs %s%s", solverName, need[0], unlessData[solverName])
		}
	}
	if p.Given["sketch"] {
		if err := exclusive(p, [2]string{"sketch", "model_size"}); err != nil {
			return 0, err
		}
		sketch, d := v.Float("sketch"), v.Float("d")
		switch {
		case p.Given["design"] && v["design"] != "gaussian":
			return 0, refuse("design", "a sketch is of Gaussian samples; leave design out")
		case draws && (sketch*d > mostSketchEntries || min(sketch, d) > mostSketchRank):
			return 0, refuse("sketch", "a sketch of %.0f × %.0f passes the limit of 200 million entries, or 4,096 on its shorter side; "+
				"solver equivalent takes any size", sketch, d)
		}
		v["design"] = "gaussian"
	}
	if v["spectrum"] == nil && v["signal"] == nil {
		return leastsq.PowerSum(1/v.Float("nu"), v.Int("d")), nil
	}
	if _, err := shapeOf(v); err != nil {
		return 0, err
	}
	return stepConfig(v).Trace(), nil
}

var unlessData = map[string]string{"sgd": ", unless it is given data", "ridge": ", unless it is given data"}

var shapes cache[*leastsq.Shape]

// problemKey tells apart the populations.
func problemKey(v Values) string {
	return value.JSON([]any{v["spectrum"], v["signal"], v["r"], v["nu"], v["d"], v["model_size"]})
}

// shapeOf returns nil for the powers.
func shapeOf(v Values) (*leastsq.Shape, error) {
	if v["spectrum"] == nil && v["signal"] == nil {
		return nil, nil
	}
	return shapes.get(context.Background(), problemKey(v), func() (*leastsq.Shape, error) {
		spectrum, err := formulaInI(v, "spectrum")
		if err != nil {
			return nil, err
		}
		signal, err := formulaInI(v, "signal")
		if err != nil {
			return nil, err
		}
		c := &leastsq.Config{R: v.Float("r"), Nu: v.Float("nu"), D: v.Int("d")}
		c.ModelSize = min(c.D, v.Int("model_size"))
		shape, err := leastsq.NewShape(c, spectrum.at, signal.at, func(i float64) string { return spectrum.branch(i) + signal.branch(i) })
		if err != nil && (spectrum.at == nil || strings.HasPrefix(err.Error(), "the signal")) {
			return nil, refuse("signal", "%v", err)
		} else if err != nil {
			return nil, refuse("spectrum", "%v", err)
		}
		return shape, nil
	})
}

// A sequence is a formula in i. Its at is nil if the parameter is not given.
type sequence struct {
	at     func(i float64) float64
	branch func(i float64) string
}

// formulaInI reads a parameter's expression, which may also use those of r, nu and d that are given.
func formulaInI(v Values, name string) (sequence, error) {
	if v[name] == nil {
		return sequence{branch: func(float64) string { return "" }}, nil
	}
	variables := slices.DeleteFunc([]string{"d", "r", "nu"}, func(name string) bool { return v[name] == nil })
	var known []any
	for _, variable := range variables {
		known = append(known, v.Float(variable))
	}
	variables = append(variables, "i")
	parsed, err := formula.Parse(v.Text(name), variables...)
	if err != nil {
		return sequence{}, refuse(name, "%s %q: %v", name, v[name], err)
	}
	branch := formula.Branches(v.Text(name), variables...)
	return sequence{
		at:     func(i float64) float64 { return parsed(append(slices.Clip(known), i)...) },
		branch: func(i float64) string { return branch(append(slices.Clip(known), i)...) },
	}, nil
}

var sketches cache[*leastsq.Shape]

// drawSketch lets a run see its problem through the seed's sketch, if it has one.
func drawSketch(ctx context.Context, c *leastsq.Config, v Values, kernels *kernel.Set) error {
	if c.Sketch == 0 {
		return nil
	}
	sketch, err := sketches.get(ctx, sketching(v).Key, func() (*leastsq.Shape, error) { return leastsq.NewSketch(ctx, c, kernels) })
	if err == nil {
		c.SeeThrough(sketch)
	}
	return err
}

// sketching is the work of drawing and decomposing a sketch.
func sketching(v Values) Shared {
	rank := math.Min(v.Float("sketch"), v.Float("d"))
	return Shared{Key: fmt.Sprint(problemKey(v), v["sketch"], " ", v["seed"]), Cost: rank * rank * (2e-10*v.Float("d") + 5e-9*rank)}
}

// sketchMemory is what drawing a sketch takes.
func sketchMemory(v Values) int64 {
	rank := min(v.Int("sketch"), v.Int("d"))
	return 8 * (v.Int("sketch")*v.Int("d") + 5*v.Int("sketch")*rank)
}
