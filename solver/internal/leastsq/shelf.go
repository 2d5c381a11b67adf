package leastsq

import (
	"slices"
	"time"
)

// A Shelf keeps the state of a long run in lockstep, so that an interruption loses little of the whole group's work.
type Shelf interface {
	Load() State // the zero State if there is none
	Save(State)
	Clear()
}

// A State is all that a run in lockstep needs to go on from the end of a block, to the same result.
type State struct {
	Step    int64
	Iterate []float64
	Move    []float64   // what it has of momentum
	Sums    [][]float64 // of the open windows
	Curve   []Checkpoint
}

type resumed struct {
	Run
	State
}

func resume(run Run) resumed {
	if run.Shelf == nil {
		return resumed{Run: run}
	}
	return resumed{run, run.Shelf.Load()}
}

func (f *follower) restore(t *trajectory, state State) {
	copy(t.iterate, state.Iterate)
	copy(t.laneMove, state.Move)
	f.outcome.Curve = state.Curve
	f.checkpoints = slices.DeleteFunc(f.checkpoints, func(step int64) bool { return step <= state.Step })
	windows := slices.Concat(f.open, f.waiting)
	f.open, f.waiting = nil, nil
	for _, w := range windows {
		switch {
		case w.after > state.Step:
			f.waiting = append(f.waiting, w)
		case w.lastUse > state.Step:
			w.sum = state.Sums[len(f.open)]
			f.open = append(f.open, w)
		}
	}
}

// A saver spaces saves so that they take a small share of the time.
type saver struct {
	last time.Time
	took time.Duration
}

// save follows a look, which has fetched every iterate.
func (s *simulation) save() {
	now := time.Now()
	if s.saver.last.IsZero() {
		s.saver.last = now
	}
	if now.Sub(s.saver.last) < max(saveEvery, saveSpacing*s.saver.took) {
		return
	}
	s.eachFollower(func(t *trajectory, f *follower) {
		if f.Shelf == nil {
			return
		}
		state := State{Step: s.done, Iterate: t.iterate, Move: t.laneMove, Curve: f.outcome.Curve}
		for _, w := range f.open {
			state.Sums = append(state.Sums, w.sum)
		}
		f.Shelf.Save(state)
	})
	s.saver = saver{time.Now(), time.Since(now)}
}

// Saves are at least saveEvery apart, and saveSpacing times as long as the last one took. Tests lower both.
var (
	saveEvery   = 2 * time.Second
	saveSpacing = time.Duration(20)
)
