package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/resources"
)

// A place is a slot, or the GPUs that a run was given. One that is broken fails every run at once, and so would
// use up the queue. After a streak of failures it is benched, and the first of them is run elsewhere.
// If that succeeds, the place is retired and all its failures are given back. If not, the runs were at fault.
type place struct {
	name      string
	succeeded bool
	streak    []*store.Claim
	acquitted int
	benched   bool
	probe     int64 // the run that is being tried elsewhere
	retired   bool
}

const (
	streakToProbe = 5  // for a place that has never succeeded, while another has
	streakToBench = 12 // for any place, unless all others are failing too; it doubles with each acquittal
)

// health knows the places. Only the coordinator changes it.
type health struct {
	mu     sync.Mutex
	places map[string]*place
}

func slotPlace(slot int) string     { return "slot " + strconv.Itoa(slot) }
func gpuPlace(gpus []string) string { return "GPU " + strings.Join(gpus, ",") }

func (h *health) benched(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.places[name] != nil && h.places[name].benched
}

// usableGPUs leaves out those of benched places.
func (h *health) usableGPUs() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	gpus := slices.Clone(resources.GPUs())
	for name, p := range h.places {
		if list, isGPU := strings.CutPrefix(name, "GPU "); isGPU && p.benched {
			gpus = slices.DeleteFunc(gpus, func(id string) bool { return slices.Contains(strings.Split(list, ","), id) })
		}
	}
	return gpus
}

func (h *health) benchedSlots() (count int) {
	for name, p := range h.places {
		if p.benched && strings.HasPrefix(name, "slot") {
			count++
		}
	}
	return count
}

// enter notes that a place is in use.
func (h *health) enter(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.places[name] == nil {
		h.places[name] = &place{name: name}
	}
}

// judge takes in some endings, and returns the failed runs that should be pending again.
func (h *health) judge(endings []ending, notice func(string)) (again []*store.Claim) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range endings {
		succeeded := hasResult(e.Finish) || e.Ending == store.Pruned
		if at := h.places[e.place]; at != nil && (succeeded || e.Ending == store.Failed && !e.Retry) {
			again = append(again, h.observe(at, e.Claim, succeeded, notice)...)
		}
	}
	for _, p := range h.places {
		again = append(again, h.review(p)...)
	}
	return again
}

func (h *health) observe(at *place, c *store.Claim, succeeded bool, notice func(string)) (again []*store.Claim) {
	for _, p := range h.places {
		switch {
		case p.probe != c.Run || p == at:
		case succeeded:
			notice(fmt.Sprintf("%s failed %s in a row, and one of them succeeded elsewhere; it is retired, and its runs are given back",
				p.name, value.Count(len(p.streak), "run")))
			again, p.retired, p.probe, p.streak = append(again, p.streak...), true, 0, nil
		default:
			*p = place{name: p.name, succeeded: p.succeeded, acquitted: p.acquitted + 1}
		}
	}
	switch {
	case at.retired && !succeeded: // it had started before the verdict
		return append(again, c)
	case succeeded && !at.retired:
		*at = place{name: at.name, succeeded: true, acquitted: at.acquitted}
	case !succeeded:
		at.streak = append(at.streak, c)
	}
	return again
}

// review benches a place or frees it, and returns the run to try elsewhere, once another place is known to work.
func (h *health) review(p *place) (again []*store.Claim) {
	var hopeful, proven bool
	for _, other := range h.places {
		if other != p && other.name[0] == p.name[0] && !other.benched && len(other.streak) < streakToProbe {
			hopeful, proven = true, proven || other.succeeded
		}
	}
	switch {
	case p.retired, p.probe != 0 && hopeful:
	case !hopeful:
		p.benched, p.probe = false, 0
	case len(p.streak) >= streakToBench<<p.acquitted, proven && !p.succeeded && len(p.streak) >= streakToProbe<<p.acquitted:
		p.benched = true
		if proven {
			p.probe = p.streak[0].Run
			return p.streak[:1]
		}
	}
	return nil
}
