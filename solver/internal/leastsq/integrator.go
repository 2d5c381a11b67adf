package leastsq

import (
	"context"
	"math"
)

// An integrator moves the moments through a run in stretches that grow with the steps already taken,
// since the moments are smooth in log t. So its cost grows like log T.
type integrator struct {
	*moments
	accuracy
	sizes stepSizes
	total int64   // T, for callers that count in whole numbers
	limit float64 // of the risk

	done, left float64 // steps
	pace       float64 // the fastest relative change for each step that the last stretch saw
}

// An accuracy says how long a stretch may be.
type accuracy struct {
	radau     []float64
	growth    float64 // as a share of the steps since the start, and of those until a step that fades is 0
	inPiece   float64 // the fewest stretches between two corners; each damps what the corner stirred up
	folds     float64 // by how many factors of e the moments may change
	shortest  float64 // below this, single steps are quicker
	transient float64 // by how many factors of e an oscillation must die before a stretch passes over it
}

var (
	fine   = accuracy{radau: fineNodes, growth: 0.5, inPiece: 6, folds: 1, shortest: 8, transient: 30}
	coarse = accuracy{radau: coarseNodes, growth: 1, inPiece: 2, folds: 3, shortest: 4, transient: 8}
)

func newIntegrator(c *Config, m *moments, total float64, a accuracy) *integrator {
	return &integrator{moments: m, accuracy: a, sizes: c.stepSizes(total), total: c.T, limit: divergenceLimit(m.lastRisk()), left: total}
}

func newExactIntegrator(c *Config) *integrator {
	m := newMoments(c, float64(c.B), c.modes(), c.unlearnt(float64(c.learnt()), float64(c.D)))
	return newIntegrator(c, m, float64(c.T), fine)
}

func (in *integrator) advance(ctx context.Context, from, steps int64, open []*window) error {
	in.done = float64(from)
	in.left = float64(in.total - from)
	return in.cover(ctx, float64(steps), float64(in.total-from-steps), open)
}

func (in *integrator) meanRisk(w *window, length int64) float64 {
	return in.averageRisk(w, float64(length))
}

// cover takes so many steps, after which thenLeft remain. It stops early if the run diverges.
func (in *integrator) cover(ctx context.Context, steps, thenLeft float64, open []*window) error {
	if in.done == 0 && in.EMA > 0 {
		in.startMovingAverage(open[0])
	}
	for _, corner := range in.sizes.corners() {
		if corner < in.left && corner > thenLeft {
			if err := in.coverPiece(ctx, in.left-corner, corner, open); err != nil {
				return err
			}
			steps = corner - thenLeft
		}
	}
	return in.coverPiece(ctx, steps, thenLeft, open)
}

// coverPiece is cover for steps whose size has one smooth formula.
func (in *integrator) coverPiece(ctx context.Context, steps, thenLeft float64, open []*window) error {
	halved := in.sizes.halved(in.done + steps/2 - 0.5)
	longest, settled := math.Inf(1), false
	for rest := steps; rest > 0 && in.lastRisk() <= in.limit; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !settled {
			// A polynomial cannot follow an oscillation. So the start, and a piece too short for one to die in, are stepped through.
			settling := in.settling(halved * in.sizes.smoothPart(in.done, in.left))
			settled = in.done >= settling && steps >= 4*settling
		}
		length := 1.0
		if settled {
			length = in.nextLength(steps, min(rest, longest))
		}
		s := newStretch(length, in.radau)
		var gammas [mostNodes]float64
		for k := range s.nodes {
			gammas[k] = halved * in.sizes.smoothPart(in.done+s.offset[k], thenLeft+(rest-length)+s.toEnd[k])
		}
		start, spread := in.parts()
		if !in.take(s, &gammas, open) {
			longest = length / 4
			continue
		}
		in.notePace(start, spread, length)
		rest -= length
		in.done += length
		in.left = thenLeft + rest
		longest = max(4*length, in.shortest)
	}
	return nil
}

// nextLength chooses a stretch within a piece of so many steps.
func (in *integrator) nextLength(piece, longest float64) float64 {
	const steepestPower = 6 // the growth of stretches alone keeps a power of t accurate up to this exponent
	length := min(longest, in.growth*in.done, math.Ceil(piece/in.inPiece))
	if in.pace*in.done > steepestPower {
		length = min(length, in.folds/in.pace)
	}
	if in.sizes.fades() {
		length = min(length, in.growth/(1+in.growth)*in.left)
	}
	if length < in.shortest {
		return 1
	}
	return math.Floor(length)
}

// settling returns the steps that oscillations take to die at a step size, or +Inf if they grow.
// Those of momentum shrink by √momentum in each step, and those of too long a step show first in the largest mode.
func (in *integrator) settling(gamma float64) float64 {
	var n matrix
	in.setMeanChange(&n, in.modes[0].sigma, gamma)
	halfTrace := 1 + (n[0][0]+n[1][1])/2
	determinant := (1+n[0][0])*(1+n[1][1]) - n[0][1]*n[1][0]
	modulus := math.Sqrt(in.Momentum)
	if discriminant := halfTrace*halfTrace - determinant; discriminant > 0 {
		modulus = max(modulus, math.Sqrt(discriminant)-halfTrace)
	}
	if modulus >= 1 {
		return math.Inf(1)
	}
	return in.transient / -math.Log(modulus)
}

// notePace keeps a risk that falls exponentially accurate in relative terms, until it is below the resolution.
func (in *integrator) notePace(startBefore, spreadBefore, length float64) {
	start, spread := in.parts()
	in.pace = 0
	for _, pair := range [][2]float64{{startBefore, start}, {spreadBefore, spread}} {
		if min(pair[0], pair[1]) > resolution/1e6 {
			in.pace = max(in.pace, math.Abs(math.Log(pair[1]/pair[0]))/length)
		}
	}
}

// SingleSteps returns about how many steps Expect must take one at a time, if it takes stretches at all.
func (c *Config) SingleSteps() float64 {
	in := newIntegrator(c, newMoments(c, float64(c.B), c.leadingModes(1), 0), float64(c.T), fine)
	settling := in.settling(c.Gamma)
	if math.IsInf(settling, 1) {
		return 0 // it diverges, or the step shrinks first
	}
	pieces := float64(len(in.sizes.corners()) + 2*c.Checkpoints + 1)
	return min(float64(c.T), settling*pieces)
}
