package schedule

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/internal/work/resources"
)

// health tells whether a streak of failures is the fault of the runs, or of where they ran.
// A broken GPU or a bad worker fails every run at once, and so would use up the queue.
//
// It keeps a record for each sweep and each place, and in both cases tries something else:
//   - After a few failures and no success in a sweep, runs are drawn from all over its grid.
//     If those fail too, and no one value of an axis explains them all, the worker is at fault and halts.
//   - After a streak in one place, the place is benched, and the first of those runs is tried elsewhere.
//     If that succeeds, the place is at fault. It is retired, and its failures are given back.
type health struct {
	mu     sync.Mutex // guards the places, which slots ask about
	places map[string]*place
	sweeps map[int64]*sweepRecord
	notice func(string)
}

const (
	streakToProbeGrid  = 3
	streakToHalt       = 20 + streakToProbeGrid
	streakToProbePlace = 5  // for a place that has never succeeded, while another has
	streakToBench      = 12 // for any place, unless all others are failing too; it doubles with each acquittal
)

// A record is how runs have fared.
type record struct {
	succeeded bool
	streak    []*run.Claim // the failures since the last success
}

type sweepRecord struct {
	record
	shared  map[string]string // the coordinates that all failures have in common
	verdict error             // why the worker should halt
}

// A place is a slot, or the GPUs that a run was given.
type place struct {
	record
	name      string
	acquitted int
	benched   bool
	probe     int64 // the run that is being tried elsewhere
	retired   bool
}

func newHealth(notice func(string)) *health {
	return &health{places: map[string]*place{}, sweeps: map[int64]*sweepRecord{}, notice: notice}
}

func (h *health) ofSweep(id int64) *sweepRecord {
	if h.sweeps[id] == nil {
		h.sweeps[id] = &sweepRecord{}
	}
	return h.sweeps[id]
}

// observe takes in some endings, and returns the failed runs that should be pending again.
func (h *health) observe(endings []ending, coordinates func(*run.Claim) map[string]string) (again []*run.Claim) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range endings {
		succeeded := e.HasResult() || e.Ending == run.Pruned
		if !succeeded && (e.Ending != run.Failed || e.Retry) {
			continue
		}
		switch s := h.ofSweep(e.Sweep); {
		case succeeded:
			*s = sweepRecord{record: record{succeeded: true}}
		case !s.succeeded:
			s.addFailure(e.Finish, coordinates(e.Claim))
		}
		if at := h.places[e.place]; at != nil {
			again = append(again, h.endProbes(at, e.Claim, succeeded)...)
			again = append(again, at.add(e.Claim, succeeded)...)
		}
	}
	for _, p := range h.places {
		again = append(again, h.review(p)...)
	}
	return again
}

func (s *sweepRecord) probing() bool { return len(s.streak) >= streakToProbeGrid }

func (s *sweepRecord) addFailure(f run.Finish, coordinates map[string]string) {
	s.streak = append(s.streak, f.Claim)
	if len(s.streak) == 1 {
		s.shared = coordinates
	}
	maps.DeleteFunc(s.shared, func(axis, text string) bool { return coordinates[axis] != text })
	if len(s.streak) >= streakToHalt && len(s.shared) == 0 {
		s.verdict = fmt.Errorf("%d runs from all over the grid failed and none succeeded; the last said: %s", len(s.streak), f.Error)
	}
}

// endProbes retires or acquits the places whose run has now ended elsewhere.
func (h *health) endProbes(at *place, c *run.Claim, succeeded bool) (again []*run.Claim) {
	for _, p := range h.places {
		switch {
		case p.probe != c.Run || p == at:
		case succeeded:
			h.notice(fmt.Sprintf("%s failed %s in a row, and one of them succeeded elsewhere; it is retired, and its runs are given back",
				p.name, value.Count(len(p.streak), "run")))
			again = append(again, p.streak...)
			*p = place{name: p.name, benched: true, retired: true}
		default:
			*p = place{name: p.name, record: record{succeeded: p.succeeded}, acquitted: p.acquitted + 1}
		}
	}
	return again
}

func (p *place) add(c *run.Claim, succeeded bool) (again []*run.Claim) {
	switch {
	case p.retired && !succeeded: // it had started before the verdict
		return []*run.Claim{c}
	case p.retired:
	case succeeded:
		*p = place{name: p.name, record: record{succeeded: true}, acquitted: p.acquitted}
	default:
		p.streak = append(p.streak, c)
	}
	return nil
}

func (p *place) gpus() []string {
	if list, isGPU := strings.CutPrefix(p.name, execute.GPUPlace(nil)); isGPU {
		return strings.Split(list, ",")
	}
	return nil
}

// review benches a place or frees it, and returns the run to try elsewhere, once another place is known to work.
func (h *health) review(p *place) (again []*run.Claim) {
	var hopeful, proven bool
	for _, other := range h.places {
		alike := (other.gpus() == nil) == (p.gpus() == nil)
		if other != p && alike && !other.benched && len(other.streak) < streakToProbePlace {
			hopeful = true
			proven = proven || other.succeeded
		}
	}
	switch {
	case p.retired, p.probe != 0 && hopeful:
	case !hopeful:
		p.benched = false
		p.probe = 0
	case len(p.streak) >= streakToBench<<p.acquitted, proven && !p.succeeded && len(p.streak) >= streakToProbePlace<<p.acquitted:
		p.benched = true
		if proven {
			p.probe = p.streak[0].Run
			return p.streak[:1]
		}
	}
	return nil
}

// Enter is for execute.Places.
func (h *health) Enter(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.places[name] == nil {
		h.places[name] = &place{name: name}
	}
}

// Benched is for execute.Places.
func (h *health) Benched(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.places[name] != nil && h.places[name].benched
}

// UsableGPUs leaves out those of benched places.
func (h *health) UsableGPUs() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	gpus := slices.Clone(resources.GPUs())
	for _, p := range h.places {
		gpus = slices.DeleteFunc(gpus, func(id string) bool { return p.benched && slices.Contains(p.gpus(), id) })
	}
	return gpus
}

func (h *health) benchedSlots() (count int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.places {
		if p.benched && p.gpus() == nil {
			count++
		}
	}
	return count
}
