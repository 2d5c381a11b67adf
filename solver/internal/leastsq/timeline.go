package leastsq

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// An Outcome is what a run measured. A diverged run has a curve up to that point, and no metrics.
type Outcome struct {
	Diverged bool
	Metrics  map[string]float64
	Curve    []Checkpoint
}

// A Checkpoint holds the risks of the tail mean and of the iterate at one step.
type Checkpoint struct {
	Step                 int64
	ExcessRisk, LastRisk float64
}

// A window accumulates the iterates after some step. Means that start together share one.
type window struct {
	after, lastUse int64
	sum            []float64
	total          float64 // used by the exact recursion only
}

// A gauge measures the iterates at one step.
type gauge interface {
	lastRisk() float64
	meanRisk(w *window, length int64) float64
}

// A process is a sequence of iterates in expectation.
type process interface {
	gauge
	// advance takes the steps after step from, and adds their iterates to the windows.
	advance(ctx context.Context, from, steps int64, open []*window) error
}

// LogSteps returns up to count distinct steps, log-spaced from 1 to last. The final one is last.
func LogSteps(last int64, count int) []int64 {
	steps := []int64{last}
	for k := range count - 1 {
		steps = append(steps, min(last, int64(math.Round(math.Pow(float64(last), float64(k)/float64(count-1))))))
	}
	slices.Sort(steps)
	return slices.Compact(steps)
}

// tailAt returns ⌈tL/T⌉, the length of the mean that is reported at step t.
func (c *Config) tailAt(t int64) int64 {
	high, low := bits.Mul64(uint64(t), uint64(c.L))
	quotient, remainder := bits.Div64(high, low, uint64(c.T))
	return int64(quotient + min(remainder, 1))
}

// windows returns the windows that the checkpoints need, in the order in which they open.
func (c *Config) windows(checkpoints []int64) []*window {
	var windows []*window
	for _, t := range checkpoints {
		if after := t - c.tailAt(t); len(windows) == 0 || windows[len(windows)-1].after != after {
			windows = append(windows, &window{after: after})
		}
		windows[len(windows)-1].lastUse = t
	}
	return windows
}

// OpenMeans returns how many running means the learning curve needs at once.
func (c *Config) OpenMeans() int {
	windows := c.windows(LogSteps(c.T, c.Checkpoints))
	most, oldest := 0, 0
	for i, w := range windows {
		for windows[oldest].lastUse <= w.after {
			oldest++
		}
		most = max(most, i-oldest+1)
	}
	return most
}

// divergenceLimit returns the risk past which a run with the given start has diverged.
func divergenceLimit(start float64) float64 { return 1e8 * (1 + start) }

// A timeline holds what one run has measured, and what it has yet to.
type timeline struct {
	*Config
	width         int
	limit         float64
	checkpoints   []int64
	waiting, open []*window
	outcome       Outcome
}

func (c *Config) newTimeline(width int, startRisk float64) *timeline {
	l := &timeline{Config: c, width: width, limit: divergenceLimit(startRisk), checkpoints: LogSteps(c.T, c.Checkpoints)}
	l.waiting = c.windows(l.checkpoints)
	l.openAt(0)
	return l
}

func (l *timeline) openAt(t int64) {
	if len(l.waiting) > 0 && l.waiting[0].after == t {
		l.waiting[0].sum = kernel.Aligned[float64](l.width)
		l.open = append(l.open, l.waiting[0])
		l.waiting = l.waiting[1:]
	}
}

// next returns the next step at which a window opens or a checkpoint falls.
func (l *timeline) next() int64 {
	if len(l.waiting) > 0 {
		return min(l.checkpoints[0], l.waiting[0].after)
	}
	return l.checkpoints[0]
}

// reach looks for divergence after step t, which is at most next, and takes the measures that are due.
// It reports whether the run is over.
func (l *timeline) reach(t int64, g gauge) (over bool) {
	last := g.lastRisk()
	if !(last <= l.limit) {
		l.outcome.Diverged = true
		return true
	}
	if t == l.checkpoints[0] {
		risk := g.meanRisk(l.open[0], t-l.open[0].after) + l.floor()
		last += l.floor()
		if l.Checkpoints > 0 {
			l.outcome.Curve = append(l.outcome.Curve, Checkpoint{t, risk, last})
		}
		if t == l.T {
			l.outcome.Metrics = map[string]float64{"excess_risk": risk, "last_risk": last}
			return true
		}
		if l.checkpoints = l.checkpoints[1:]; l.open[0].lastUse == t {
			l.open[0].sum, l.open = nil, l.open[1:]
		}
	}
	l.openAt(t)
	return false
}

// run drives a process of the given width to step T. It looks for divergence at every multiple of
// interval and at each end of a window: at steps that depend on the configuration alone.
func (c *Config) run(ctx context.Context, p process, width int, interval int64) (Outcome, error) {
	l := c.newTimeline(width, p.lastRisk())
	for t := int64(0); ; {
		next := min(l.next(), t-t%interval+interval)
		if err := p.advance(ctx, t, next-t, l.open); err != nil {
			return Outcome{}, err
		}
		if t = next; l.reach(t, p) {
			return l.outcome, nil
		}
	}
}
