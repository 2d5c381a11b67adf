package law

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sweep/sweep/internal/system/processors"
)

// Residuals returns the logarithm of each mean over the law's value.
func (f *Fit) Residuals() []float64 {
	residuals := make([]float64, len(f.Points))
	for i, p := range f.Points {
		residuals[i] = math.Log(p.Mean() / f.At(p.X))
	}
	return residuals
}

// unexplained returns the sum of squares of y that least squares on some columns leaves, and their rank.
func unexplained(y []float64, columns [][]float64) (sum float64, rank int) {
	design := mat.NewDense(len(y), len(columns), nil)
	for j, column := range columns {
		design.SetCol(j, floats.ScaleTo(make([]float64, len(y)), 1/max(floats.Norm(column, 2), 1e-300), column))
	}
	var svd mat.SVD
	var basis mat.Dense
	if !svd.Factorize(design, mat.SVDThinU) {
		return math.NaN(), 0
	}
	svd.UTo(&basis)
	rest := slices.Clone(y)
	for j := range svd.Rank(1e-9) {
		direction := mat.Col(nil, j, &basis)
		floats.AddScaled(rest, -floats.Dot(rest, direction), direction)
	}
	return floats.Dot(rest, rest), svd.Rank(1e-9)
}

func (p *problem) column(of func(i int) float64) []float64 {
	column := make([]float64, len(p.logY))
	for i := range column {
		column[i] = of(i)
	}
	return column
}

// Entangled returns the share of the variance of a variable's logarithm that follows from the others.
func (f *Fit) Entangled(k int) float64 {
	p := f.problem
	others := [][]float64{p.column(func(int) float64 { return 1 })}
	for j := range p.variables {
		if j != k {
			others = append(others, p.column(func(i int) float64 { return p.logX[i][j] }))
		}
	}
	own := p.column(func(i int) float64 { return p.logX[i][k] })
	rest, _ := unexplained(own, others)
	return 1 - rest/floats.Dot(own, own)
}

// Bends reports whether the residuals follow a curve in the logarithms of the variables, beyond what chance
// and the law's own terms allow (an F test at 0.1%). The largest residuals are capped, so that no outlier decides it.
func (f *Fit) Bends() bool {
	p, residuals := f.problem, f.Residuals()
	sizes := p.column(func(i int) float64 { return math.Abs(residuals[i]) })
	slices.Sort(sizes)
	limit := 2 * sizes[len(sizes)*4/5]
	if limit < delta/2 {
		return false
	}
	for i, r := range residuals {
		residuals[i] = min(max(r, -limit), limit)
	}
	rows := make([]row, len(residuals))
	p.evaluate(f.best, rows)
	var columns [][]float64
	for a := range p.size() {
		if a == 0 && (f.Floor == 0 || !p.hasFreeFloor()) {
			continue // the floor cannot move to take up a bend
		}
		columns = append(columns, p.column(func(i int) float64 { return rows[i].slopes[a] }))
	}
	before, fewer := unexplained(residuals, columns)
	for k := range p.variables {
		columns = append(columns, p.column(func(i int) float64 { return math.Pow(p.logX[i][k], 3) }))
		for j := range k + 1 {
			columns = append(columns, p.column(func(i int) float64 { return p.logX[i][k] * p.logX[i][j] }))
		}
	}
	after, more := unexplained(residuals, columns)
	added := float64(more - fewer)
	left := float64(len(residuals) - more)
	if added == 0 || left < 2 {
		return false
	}
	// Without noise, any pattern that stands out is the law's fault.
	return distuv.F{D1: added, D2: left}.Survival(max(0, before-after)/added/(after/left)) < 1e-3 || f.Points[0].Exact && after < before/10
}

// Deciders returns the points without which an exponent moves by more than a tenth, the weightiest first.
func (f *Fit) Deciders(ctx context.Context) ([]int, error) {
	const mostTried = 300 // among more points, none has such weight alone
	if len(f.Points) > mostTried {
		return nil, nil
	}
	shifts := make([]float64, len(f.Points))
	order := []int{}
	err := processors.Each(ctx, len(shifts), func(i int) error {
		p := *f.problem
		p.weights = slices.Clone(p.weights)
		p.weights[i] = 0
		for k, exponent := range p.law(p.descend(f.best).vector).Exponents {
			shifts[i] = max(shifts[i], math.Abs(exponent/f.Exponents[k]-1))
		}
		return nil
	})
	for i, shift := range shifts {
		if shift > 0.1 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(shifts[b], shifts[a]) })
	return order, err
}

// Beyond returns the variable in which x lies furthest outside the points, and by what factor. That is 1 inside.
func (f *Fit) Beyond(x []float64) (variable int, factor float64) {
	factor = 1
	for k := range x {
		logs := f.problem.column(func(i int) float64 { return f.problem.logX[i][k] })
		own := math.Log(x[k]) - f.problem.centre[k]
		if outside := math.Exp(max(own-slices.Max(logs), slices.Min(logs)-own)); outside > factor {
			variable, factor = k, outside
		}
	}
	return variable, factor
}
