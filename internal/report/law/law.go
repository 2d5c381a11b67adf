// Package law fits scaling laws, such as y = E + Σ A_k·x_k^(−α_k), and says how far to believe them.
//
// It minimises Huber's loss on the residuals of log y, as Hoffmann and others (2022) and Besiroglu and others (2024) do.
package law

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/value"
)

// MaxVariables is the most that a law may have.
const MaxVariables = 4

const (
	delta         = 1e-3 // of Huber's loss
	maxParameters = 4 + 2*MaxVariables
	steepest      = 20 // exponent
)

// A Law is a fitted one.
type Law struct {
	Floor             float64
	Scales, Exponents []float64
	Others            []Term

	at func(x []float64) float64 // nil for an additive law that was not fitted
}

// Term returns what one variable adds at x.
func (l Law) Term(k int, x float64) float64 { return l.Scales[k] * math.Pow(x, -l.Exponents[k]) }

// At returns the law's value.
func (l Law) At(x []float64) float64 {
	if l.at != nil {
		return l.at(x)
	}
	y := l.Floor
	for k := range x {
		y += l.Term(k, x[k])
	}
	return y
}

// Share returns the power of a budget Π x_k with which the best x_k grows. It is NaN unless every term falls.
func (l Law) Share(k int) float64 {
	var sum float64
	for _, exponent := range l.Exponents {
		if !(exponent > 0) {
			return math.NaN()
		}
		sum += 1 / exponent
	}
	return 1 / l.Exponents[k] / sum
}

// Split returns the x with the least value among those whose product is the budget. There, α_k·A_k·x_k^(−α_k) is the same for all k.
func (l Law) Split(budget float64) []float64 {
	x := make([]float64, len(l.Scales))
	rest := math.Log(budget)
	for k, exponent := range l.Exponents {
		x[k] = math.Log(exponent*l.Scales[k]) / exponent
		rest -= x[k]
	}
	for k := range x {
		x[k] = math.Exp(x[k] + l.Share(k)*rest)
	}
	return x
}

// A vector holds E, and then for each variable the logarithm of its term at the centre of the data, and its exponent.
type vector [maxParameters]float64

// A problem holds the points, in units of their geometric means.
type problem struct {
	Form
	delta     float64    // of Huber's loss
	span      [2]float64 // of the first variable's logarithm
	variables int
	logX      [][MaxVariables]float64
	logY      []float64
	weights   []float64 // how often each point counts
	centre    []float64 // of each log x
	level     float64   // of log y
}

func newProblem(x [][]float64, y []float64) *problem {
	count := float64(len(y))
	p := &problem{
		variables: len(x[0]),
		logX:      make([][MaxVariables]float64, len(y)),
		logY:      make([]float64, len(y)),
		weights:   slices.Repeat([]float64{1}, len(y)),
	}
	p.delta = delta
	p.centre = make([]float64, p.variables)
	for i := range y {
		p.level += math.Log(y[i]) / count
		for k := range p.centre {
			p.centre[k] += math.Log(x[i][k]) / count
		}
	}
	for i := range y {
		p.logY[i] = math.Log(y[i]) - p.level
		p.logX[i] = p.logsOf(x[i])
	}
	return p
}

func problemOf(points []Observation, form Form) *problem {
	var x [][]float64
	var y []float64
	for _, point := range points {
		x = append(x, point.X)
		y = append(y, point.Mean())
	}
	p := newProblem(x, y)
	p.Form = form
	if form.Shape == Product {
		p.delta = 1 // winners scatter widely, and have no outliers
	}
	first := p.column(func(i int) float64 { return p.logX[i][0] })
	p.span = [2]float64{slices.Min(first), slices.Max(first)}
	return p
}

func (p *problem) logsOf(x []float64) (logX [MaxVariables]float64) {
	for k, centre := range p.centre {
		logX[k] = math.Log(x[k]) - centre
	}
	return logX
}

// A row is a point's residual, with its derivatives.
type row struct {
	residual float64
	slopes   vector
}

// evaluate fills in the rows of the points that count, and returns the loss.
func (p *problem) evaluate(v vector, rows []row) (loss float64) {
	count, delta := p.size(), p.delta
	for i, weight := range p.weights {
		if weight == 0 {
			continue
		}
		r := &rows[i]
		y := p.value(&v, &p.logX[i], &r.slopes)
		r.residual = math.Log(y) - p.logY[i]
		floats.Scale(1/y, r.slopes[:count])
		size := math.Abs(r.residual)
		loss += weight * min(size, delta) * (size - min(size, delta)/2)
	}
	return loss
}

// A system is the equations of one step.
type system struct {
	size   int
	matrix [maxParameters]vector
	right  vector
}

func (s *system) add(slopes *vector, weight, pull float64) {
	for a := range s.size {
		s.right[a] += pull * slopes[a]
		scaled, line := weight*slopes[a], &s.matrix[a]
		for b := range a + 1 {
			line[b] += scaled * slopes[b]
		}
	}
}

// hold keeps one unknown at 0.
func (s *system) hold(a int) {
	for b := range s.size {
		s.matrix[a][b], s.matrix[b][a] = 0, 0
	}
	s.matrix[a][a], s.right[a] = 1, 0
}

// solve uses Cholesky's method on a copy. It is written out, since a fit solves thousands of these without allocating.
func (s system) solve(damping float64) (x vector) {
	m := &s.matrix
	for a := range s.size {
		diagonal := m[a][a]*(1+damping) + 1e-300
		for b := range a {
			for c := range b {
				m[a][b] -= m[a][c] * m[b][c]
			}
			m[a][b] /= m[b][b]
			diagonal -= m[a][b] * m[a][b]
			s.right[a] -= m[a][b] * x[b]
		}
		m[a][a] = math.Sqrt(max(diagonal, 1e-15*m[a][a], 1e-300))
		x[a] = s.right[a] / m[a][a]
	}
	for a := s.size - 1; a >= 0; a-- {
		for b := a + 1; b < s.size; b++ {
			x[a] -= m[b][a] * x[b]
		}
		x[a] /= m[a][a]
	}
	return x
}

// step is Gauss and Newton's. Huber's loss has no curvature at a far point, where the parabola that lies above it
// has δ/|r|; caution says how much of that to use. The floor stays at 0 or above.
func (p *problem) step(v vector, rows []row, caution float64) vector {
	s, delta := system{size: p.size()}, p.delta
	for i, weight := range p.weights {
		r := &rows[i]
		switch size := math.Abs(r.residual); {
		case weight == 0:
		case size <= delta:
			s.add(&r.slopes, weight, -weight*r.residual)
		default:
			s.add(&r.slopes, weight*min(caution, 1)*delta/size, -weight*math.Copysign(delta, r.residual))
		}
	}
	damping := 1e-9 * caution * caution
	if !p.hasFreeFloor() {
		s.hold(0)
	}
	change := s.solve(damping)
	if v[0]+change[0] < 0 {
		for a := 1; a < s.size; a++ {
			s.right[a] += s.matrix[a][0] * v[0]
		}
		s.hold(0)
		change = s.solve(damping)
		change[0] = -v[0]
	}
	for a := range s.size {
		v[a] += change[a]
	}
	return v
}

// A solution is where a descent has ended.
type solution struct {
	vector
	loss float64
}

func byLoss(a, b solution) int { return cmp.Compare(a.loss, b.loss) }

// descend goes down from a start until the loss no longer falls.
func (p *problem) descend(v vector) solution {
	rows := make([]row, len(p.logY))
	spare := make([]row, len(p.logY))
	loss, caution := p.evaluate(v, rows), 1.0
	for range 500 {
		next := p.step(v, rows, caution)
		nextLoss := p.evaluate(next, spare)
		wild := false
		for k := range p.variables {
			wild = wild || p.Shape != Own && math.Abs(next[2+2*k]) > steepest
		}
		if wild || !(nextLoss < loss) {
			caution *= 4
			if caution > 1e6 || math.Abs(nextLoss-loss) <= 1e-13*loss {
				break
			}
			continue
		}
		settled := loss-nextLoss < 1e-10*loss && caution < 0.1
		v = next
		loss = nextLoss
		rows, spare = spare, rows
		caution = max(caution/3, 1e-6)
		if settled {
			break
		}
	}
	return solution{v, loss}
}

var startingExponents = []float64{0.06, 0.15, 0.3, 0.6, 1.2, 2.5}

// starts returns the most promising first.
func (p *problem) starts() (all []solution) {
	var vectors []vector
	switch p.Shape {
	case Own:
		vectors = p.ownStarts()
	case Product:
		vectors = []vector{{}}
	case Broken, Saturating:
		straight := *p
		straight.Shape = Additive
		vectors = p.variants(straight.solve().vector)
		fallthrough
	default:
		for combination := range int(math.Pow(float64(len(startingExponents)), float64(p.variables))) {
			vectors = append(vectors, p.variants(p.linearStart(combination))...)
		}
	}
	rows := make([]row, len(p.logY))
	for _, v := range vectors {
		if loss := p.evaluate(v, rows); !math.IsNaN(loss) {
			all = append(all, solution{v, loss})
		}
	}
	slices.SortStableFunc(all, byLoss)
	return all
}

// linearStart fits the additive law for one combination of exponents, for which it is linear.
func (p *problem) linearStart(combination int) (v vector) {
	for k, rest := 0, combination; k < p.variables; k, rest = k+1, rest/len(startingExponents) {
		v[2+2*k] = startingExponents[rest%len(startingExponents)]
	}
	if p.Floor != nil {
		v[0] = *p.Floor / math.Exp(p.level)
	}
	sign := value.Sign(p.Rising)
	s := system{size: 1 + p.variables}
	for i, weight := range p.weights {
		relative := vector{math.Exp(-p.logY[i])}
		for k := range p.variables {
			relative[1+k] = sign * math.Exp(-v[2+2*k]*p.logX[i][k]-p.logY[i])
		}
		s.add(&relative, weight, weight*(1-v[0]*relative[0]))
	}
	linear := s.solve(1e-12)
	if linear[0] < 0 || p.Floor != nil {
		s.hold(0)
		linear = s.solve(1e-12)
	}
	v[0] += linear[0]
	for k := range p.variables {
		v[1+2*k] = math.Log(max(linear[1+k], 1e-3))
	}
	return v
}

// solve descends from the best few starts, since one alone often stops short.
func (p *problem) solve() solution {
	ends := p.starts()
	ends = ends[:min(len(ends), 6*max(p.variables, len(p.Unknowns)))]
	for i, start := range ends {
		ends[i] = p.descend(start.vector)
		if again := ends[i].vector; p.Shape == Broken && math.Abs(again[p.size()-1]) > 5 {
			again[p.size()-1] = 0 // a width that has run into its bound cannot come back by itself
			ends = append(ends, p.descend(again))
		}
	}
	return slices.MinFunc(append(ends, solution{loss: math.Inf(1)}), byLoss)
}
