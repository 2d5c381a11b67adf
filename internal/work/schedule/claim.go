package schedule

import (
	"math"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/internal/work/resources"
)

const (
	groupSeconds = 2    // that a group may take beyond its first part; an interruption loses no more
	unsplitGroup = 0.05 // seconds; a shorter group is not worth sharing between slots
)

// A job is one that the scheduler holds.
type job struct {
	*execute.Job
	turn     *turn
	claimed  time.Time
	estimate float64 // in seconds
}

// A turn is what a slot takes from the queue: one job, or a group that is solved together.
type turn struct {
	jobs []*job
	left int // of them, those that have not ended
}

// A claimer gathers turns within one exchange.
type claimer struct {
	*scheduler
	exchange store.Exchange
	taken    []*turn
	runs     int
	seconds  float64 // of the held jobs and these
	full     bool
}

func (p *scheduler) claim(e store.Exchange) []*turn {
	c := &claimer{scheduler: p, exchange: e, seconds: p.estimate}
	for _, s := range p.sweeps {
		c.fromSweep(s)
		if c.full || s.paused() && s.mayHaveWork { // its slots must not go to a lower priority
			break
		}
	}
	return c.taken
}

func (c *claimer) fromSweep(s *sweepState) {
	capacity, before := c.capacity(s), c.runs
	hasRoom := func() bool { return s.held+c.runs-before < capacity }
	newJob := func(claim *run.Claim) *job {
		j := &job{
			Job:     &execute.Job{Claim: claim, Rules: s.rules, External: s.external, AtOnce: min(c.Slots, capacity), Version: s.version},
			claimed: time.Now(),
		}
		if claim.Continues && claim.Setup.Hurdles != nil {
			j.Earlier = c.exchange.Curve(claim, claim.Setup.Hurdles.Metric, claim.Setup.Hurdles.By)
		}
		if s.cost > 0 {
			j.estimate = min(shortRun, claim.Cost*s.seconds/s.cost)
		}
		return j
	}
	single := func(claim *run.Claim) bool { return hasRoom() && c.take(s, []*job{newJob(claim)}) }
	for s.mayHaveWork && s.open() && !c.full && hasRoom() {
		if s.record.probing() {
			s.mayHaveWork = !c.exchange.ClaimAnywhere(s.ID, single)
			continue
		}
		var head *run.Claim
		s.mayHaveWork = !c.exchange.Claim(s.ID, func(claim *run.Claim) bool {
			if s.groups(claim) {
				head = claim
				return false
			}
			return single(claim)
		})
		if head != nil {
			c.groupsFrom(s, head, newJob)
		}
	}
}

// groups reports whether a run may be solved in a group.
func (s *sweepState) groups(claim *run.Claim) bool {
	return claim.Setup.Form != "" && !s.external && s.rules.Resources == (settings.Resources{})
}

// take adds a turn if a slot is free, or if it is known to be short and little is waiting.
func (c *claimer) take(s *sweepState, jobs []*job) bool {
	seconds := 0.0
	for _, j := range jobs {
		seconds += j.estimate
	}
	slots := c.usableSlots()
	short := s.cost > 0 && seconds < shortRun
	muchWaiting := len(c.held)+c.runs-slots >= aheadByRuns || c.seconds > aheadByTime*float64(c.Slots)
	if c.full = c.turns+len(c.taken) >= slots && (!short || muchWaiting); c.full {
		return false
	}
	c.taken = append(c.taken, &turn{jobs, len(jobs)})
	c.runs += len(jobs)
	c.seconds += seconds
	return true
}

// groupsFrom takes the group of a run, and those that follow it.
func (c *claimer) groupsFrom(s *sweepState, head *run.Claim, newJob func(*run.Claim) *job) {
	var related []*job
	var chosen []*run.Claim
	// takeRelated reports whether all were taken.
	takeRelated := func() bool {
		for len(related) > 0 {
			group, rest := c.firstGroup(s, related)
			if !c.take(s, group) {
				return false
			}
			for _, j := range group {
				chosen = append(chosen, j.Claim)
			}
			related = rest
		}
		return true
	}
	for claim := range c.exchange.PendingFrom(head) {
		j := newJob(claim)
		if !s.groups(claim) {
			break
		}
		j.Group = execute.GroupableOf(claim)
		if len(related) > 0 && (len(related) == execute.MostInGroup || !j.Group.Joins(related[0].Group)) && !takeRelated() {
			related = nil
			break
		}
		related = append(related, j)
	}
	takeRelated()
	c.exchange.Take(chosen)
	c.full = c.full || len(chosen) == 0 // only a failed read leaves none
}

// firstGroup chooses from related jobs as many as neither keep other slots idle, nor put much work or memory at stake.
func (c *claimer) firstGroup(s *sweepState, related []*job) (group, rest []*job) {
	if len(related) == 1 {
		return related, nil
	}
	members := make([]*execute.Groupable, len(related))
	for i, j := range related {
		members[i] = j.Group
	}
	parts := execute.Divide(members)
	budget := float64(groupSeconds)
	if s.rules.Timeout > 0 {
		budget = min(budget, s.rules.Timeout.Seconds()/10)
	}
	total, share := 0.0, len(related)
	for _, part := range parts {
		total += part.Cost
	}
	if slots := c.usableSlots() * (1 + len(s.others)); total > unsplitGroup && slots > 1 {
		share = (c.exchange.Unfinished(s.ID, slots*len(related)) + slots - 1) / slots
	}
	inGroup := make([]bool, len(related))
	memory := int64(0)
	seconds := 0.0
	for k, part := range parts {
		if k > 0 {
			seconds += part.Cost
		}
		clings := part.Clings && s.rules.Timeout == 0
		if seconds > budget && !clings || len(group) >= share {
			break
		}
		for _, i := range part.Tasks {
			if memory += related[i].Group.Memory; !inGroup[i] && (len(group) == 0 || memory <= c.host.Budget/int64(c.Slots)) {
				group = append(group, related[i])
				inGroup[i] = true
			}
		}
	}
	if len(group) == 0 {
		return related[:1], related[1:]
	}
	for i, j := range related {
		if !inGroup[i] {
			rest = append(rest, j)
		}
	}
	return group, rest
}

func (p *scheduler) usableSlots() int { return p.Slots - p.health.benchedSlots() }

// capacity is the number of a sweep's runs that the host has resources for. It is at least 1, since a slot reports why none fits.
func (p *scheduler) capacity(s *sweepState) int {
	if s.rules.Resources == (settings.Resources{}) {
		return math.MaxInt
	}
	var gpus []string
	if s.rules.Resources.GPUs > 0 {
		gpus = p.health.UsableGPUs()
	}
	capacity, err := resources.Capacity(s.rules.Resources, gpus)
	if err != nil {
		return 1
	}
	return capacity
}
