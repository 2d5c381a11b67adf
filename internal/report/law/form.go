package law

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sweep/sweep/internal/expr/formula"
)

// The shapes of a law. A broken or saturating one bends in its first variable.
const (
	Additive   = "additive"   // Σ A·x^−α
	Joint      = "joint"      // (Σ (A·x^−α)^(1/p))^p, where p is the last α, as in Kaplan and others (2020)
	Broken     = "broken"     // A·x^−α·(1 + (x/break)^(1/width))^(−change·width), as in Caballero and others (2023)
	Saturating = "saturating" // A·(x + offset)^−α
	Product    = "product"    // A·Π x^−α, with no floor
	Own        = "formula"
)

// Shapes lists those that a user can name.
var Shapes = []string{Additive, Joint, Broken, Saturating}

// A Form says which law to fit. The zero value is the additive one, which falls or rises as the data do.
type Form struct {
	Shape  string
	Floor  *float64 // if it is fixed
	Rising bool     // the shape is taken from a ceiling, and not added to a floor

	Formula  formula.Formula // of the variables, and then the unknowns
	Unknowns []string
}

// MaxUnknowns is the most that a formula may have.
const MaxUnknowns = maxParameters - 1

// A Term is a number of a law beyond its floor, scales and exponents.
type Term struct {
	Name  string
	Value float64
}

var bendTerms = map[string]int{Broken: 3, Saturating: 1}

// terms returns how many numbers a fit must find.
func (f Form) terms(variables int) int {
	count := bendTerms[f.Shape] + 2*variables
	switch {
	case f.Shape == Own:
		return len(f.Unknowns)
	case f.Shape == Product:
		return 1 + variables
	case f.Floor != nil:
		return count
	}
	return count + 1
}

func (f Form) hasFreeFloor() bool { return f.Floor == nil && f.Shape != Own && f.Shape != Product }

func (p *problem) size() int {
	if p.Shape == Own {
		return 1 + len(p.Unknowns)
	}
	return 1 + 2*p.variables + bendTerms[p.Shape]
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// The width of a break, in log x, lies between these.
const sharpest, widest = 0.1, 2

// breakOf keeps the place of a break within the data, and its width within bounds.
func (p *problem) breakOf(v *vector) (place, width, placeSlope, widthSlope float64) {
	extra := v[1+2*p.variables:]
	along := logistic(extra[0])
	wide := logistic(extra[2])
	span := p.span[1] - p.span[0]
	return p.span[0] + span*along, sharpest + (widest-sharpest)*wide, span * along * (1 - along), (widest - sharpest) * wide * (1 - wide)
}

// value returns the law at a point, in the problem's units, and writes its derivatives.
func (p *problem) value(v *vector, logX *[MaxVariables]float64, slopes *vector) float64 {
	var sum float64
	switch p.Shape {
	case Own:
		return p.ownValue(v, logX, slopes)
	case Product:
		sum = v[1]
		for k := range p.variables {
			sum -= v[2+2*k] * logX[k]
		}
		slopes[1] = math.Exp(sum)
		for k := range p.variables {
			slopes[2+2*k] = -slopes[1] * logX[k]
		}
		return slopes[1]
	case Joint:
		sum = p.jointValue(v, logX, slopes)
	default:
		for k := range p.variables {
			slopes[1+2*k] = math.Exp(v[1+2*k] - v[2+2*k]*logX[k])
			slopes[2+2*k] = -slopes[1+2*k] * logX[k]
		}
		p.bendFirst(v, logX[0], slopes)
		for k := range p.variables {
			sum += slopes[1+2*k]
		}
	}
	if p.Rising {
		sum = -sum
		for a := range slopes {
			slopes[a] = -slopes[a]
		}
	}
	slopes[0] = 1
	return v[0] + sum
}

// bendFirst replaces the first variable's term, which is also its derivative in slopes[1].
func (p *problem) bendFirst(v *vector, logX float64, slopes *vector) {
	extra := 1 + 2*p.variables
	switch p.Shape {
	case Saturating:
		shifted := logX + softplus(v[extra]-logX)
		slopes[1] = math.Exp(v[1] - v[2]*shifted)
		slopes[2] = -slopes[1] * shifted
		slopes[extra] = -slopes[1] * v[2] * logistic(v[extra]-logX)
	case Broken:
		place, width, placeSlope, widthSlope := p.breakOf(v)
		past := (logX - place) / width
		soft := softplus(past)
		turned := logistic(past)
		change := v[extra+1]
		slopes[1] *= math.Exp(-change * width * soft)
		slopes[2] = -slopes[1] * logX
		slopes[extra] = slopes[1] * change * turned * placeSlope
		slopes[extra+1] = -slopes[1] * width * soft
		slopes[extra+2] = -slopes[1] * change * (soft - past*turned) * widthSlope
	}
}

func (p *problem) jointValue(v *vector, logX *[MaxVariables]float64, slopes *vector) float64 {
	power := v[2*p.variables]
	var logs, shares [MaxVariables]float64
	for k := range p.variables {
		logs[k] = (v[1+2*k] - v[2+2*k]*logX[k]) / power
	}
	largest := slices.Max(logs[:p.variables])
	total := 0.0
	for k := range p.variables {
		shares[k] = math.Exp(logs[k] - largest)
		total += shares[k]
	}
	logSum := largest + math.Log(total)
	y := math.Exp(power * logSum)
	for k := range p.variables {
		slopes[1+2*k] = y * shares[k] / total
		slopes[2+2*k] = -slopes[1+2*k] * logX[k]
		logSum -= shares[k] / total * logs[k]
	}
	slopes[2*p.variables] += y * logSum
	return y
}

// ownValue takes each unknown as the sinh of a parameter, which so spans both signs and any magnitude.
func (p *problem) ownValue(v *vector, logX *[MaxVariables]float64, slopes *vector) float64 {
	const nudge = 1e-6
	var arguments []any
	for k, centre := range p.centre {
		arguments = append(arguments, math.Exp(logX[k]+centre))
	}
	for j := range p.Unknowns {
		arguments = append(arguments, math.Sinh(v[1+j]))
	}
	y := p.Formula(arguments...)
	for j := range p.Unknowns {
		arguments[p.variables+j] = math.Sinh(v[1+j] + nudge)
		slopes[1+j] = (p.Formula(arguments...) - y) / nudge / math.Exp(p.level)
		arguments[p.variables+j] = math.Sinh(v[1+j])
	}
	return y / math.Exp(p.level)
}

func (p *problem) law(v vector) Law {
	l := Law{Floor: v[0] * math.Exp(p.level)}
	l.at = func(x []float64) float64 {
		var slopes vector
		logX := p.logsOf(x)
		return p.value(&v, &logX, &slopes) * math.Exp(p.level)
	}
	extra := 1 + 2*p.variables
	switch p.Shape {
	case Own:
		for j, name := range p.Unknowns {
			l.Others = append(l.Others, Term{name, math.Sinh(v[1+j])})
		}
		return l
	case Saturating:
		l.Others = []Term{{"offset", math.Exp(v[extra] + p.centre[0])}}
	case Broken:
		place, width, _, _ := p.breakOf(&v)
		l.Others = []Term{{"break", math.Exp(place + p.centre[0])}, {"change", v[extra+1]}, {"width", width}}
	}
	logScale := p.level + v[1]
	for k, centre := range p.centre {
		l.Scales = append(l.Scales, math.Exp(p.level+v[1+2*k]+v[2+2*k]*centre))
		l.Exponents = append(l.Exponents, v[2+2*k])
		logScale += v[2+2*k] * centre
	}
	if p.Shape == Product {
		l.Scales = []float64{math.Exp(logScale)}
	}
	return l
}

// variants returns the starts of the problem's form that go with one of the additive form.
func (p *problem) variants(v vector) (all []vector) {
	extra := 1 + 2*p.variables
	switch p.Shape {
	case Saturating:
		for _, along := range []float64{0, 0.5} {
			v[extra] = p.span[0] + along*(p.span[1]-p.span[0])
			all = append(all, v)
		}
	case Broken:
		for _, place := range []float64{-1, 0, 1} {
			v[extra] = place
			v[extra+1] = 0.01
			all = append(all, v)
		}
	default:
		all = append(all, v)
	}
	return all
}

// ownStarts draws unknowns of the size of exponents, of the metric and of the variables.
func (p *problem) ownStarts() (all []vector) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		var v vector
		for j := range p.Unknowns {
			sizes := []float64{0.05, 0.3, 1, -0.3, math.Exp(p.level), math.Exp(p.level + rng.Float64()*p.centre[rng.IntN(p.variables)])}
			v[1+j] = math.Asinh(sizes[rng.IntN(len(sizes))] * (0.5 + rng.Float64()))
		}
		all = append(all, v)
	}
	return all
}
