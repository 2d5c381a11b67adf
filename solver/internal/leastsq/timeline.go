package leastsq

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/sweep/sweep/internal/kernel"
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

// A process is a sequence of iterates, simulated or in expectation.
type process interface {
	// advance takes the steps after step from, and adds their iterates to the windows.
	advance(ctx context.Context, from, steps int64, open []*window) error
	lastRisk() float64
	meanRisk(w *window, length int64) float64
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

// run drives a process of the given width to step T. It looks for divergence at every multiple of
// interval and at each end of a window: at steps that depend on the configuration alone.
func (c *Config) run(ctx context.Context, p process, width int, interval int64) (Outcome, error) {
	checkpoints := LogSteps(c.T, c.Checkpoints)
	waiting := c.windows(checkpoints)
	limit := divergenceLimit(p.lastRisk())
	var outcome Outcome
	var open []*window
	for t := int64(0); t < c.T; {
		if len(waiting) > 0 && waiting[0].after == t {
			waiting[0].sum = kernel.Aligned[float64](width)
			open, waiting = append(open, waiting[0]), waiting[1:]
		}
		next := min(checkpoints[0], t-t%interval+interval)
		if len(waiting) > 0 {
			next = min(next, waiting[0].after)
		}
		if err := p.advance(ctx, t, next-t, open); err != nil {
			return Outcome{}, err
		}
		t = next
		last := p.lastRisk()
		if !(last <= limit) {
			return Outcome{Diverged: true, Curve: outcome.Curve}, nil
		}
		if t < checkpoints[0] {
			continue
		}
		risk := p.meanRisk(open[0], t-open[0].after)
		outcome.Metrics = map[string]float64{"excess_risk": risk, "last_risk": last}
		if c.Checkpoints > 0 {
			outcome.Curve = append(outcome.Curve, Checkpoint{t, risk, last})
		}
		if checkpoints = checkpoints[1:]; open[0].lastUse == t {
			open[0].sum, open = nil, open[1:]
		}
	}
	return outcome, nil
}
