package search

import (
	"slices"
)

// retuneEvery is after how many trials a long search finds its hyperparameters anew. By then they move little.
const retuneEvery = 20

// A Memory keeps the hyperparameters of one search from round to round. Without it a round finds the same ones again.
type Memory struct {
	history []observation
	thetas  map[string][]float64
}

// settledThetas returns the hyperparameters of an earlier stage of a long search, and nil for a short one.
func (r *Round) settledThetas() map[string][]float64 {
	earlier := r.history[:len(r.history)/retuneEvery*retuneEvery]
	if len(earlier) < mostPoints || !slices.ContainsFunc(earlier, func(o observation) bool { return !o.failed() }) {
		return nil
	}
	if r.Memory == nil {
		r.Memory = &Memory{}
	}
	if !slices.EqualFunc(earlier, r.Memory.history, observation.equals) {
		*r.Memory = Memory{earlier, r.fitWhole(earlier, nil).thetas}
	}
	return r.Memory.thetas
}

func (o observation) equals(other observation) bool {
	return o.loss == other.loss && slices.Equal(o.x, other.x) && slices.Equal(o.excesses, other.excesses)
}
