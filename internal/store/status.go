package store

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/processors"
	"github.com/sweep/sweep/internal/value"
)

// Status counts the points of a sweep by state. The runs of a dead worker count as pending, or if they were recorded as lost.
type Status struct {
	Sweep
	Pending, Running, Done, Diverged, Failed int64
	Pruned, Stopped, Lost                    int64

	Submitted int64   // of the pending, how many are on a cluster
	Later     int64   // the runs that a search has yet to plan; they are not among the points
	Idle      bool    // runs are waiting here, and no live worker will take them
	Share     float64 // of the work that is finished, by cost
	// SecondsLeft is for the workers now at it, or else for the last one.
	// It is negative if it is not known.
	SecondsLeft float64
}

// Finished counts the points whose runs have ended, in whatever way.
func (s Status) Finished() int64 { return s.Points - s.Pending - s.Running }

// bookkeeping is about what the queue itself spends on a run, in seconds.
const bookkeeping = 5e-5

// Status returns the status of the named sweeps, or of all. It never reads all finished runs, so it stays quick.
func (s *Store) Status(ctx context.Context, names ...string) (all []Status, err error) {
	err = s.read(ctx, func(q *session) {
		dead := q.deadWorkers()
		alive := value.JSON(s.liveWorkers())
		wanted := map[string]bool{}
		for _, name := range names {
			wanted[name] = true
		}
		for _, sweep := range q.sweeps("main") {
			if len(names) == 0 || wanted[sweep.Name] {
				st := q.status(sweep, dead)
				st.Idle = st.Pending > st.Submitted && !sweep.Cancelled && !sweep.Settings.Outside &&
					q.count(`workers WHERE id IN (SELECT value FROM json_each(?)) AND slots > 0
						AND (sweeps ISNULL OR ? IN (SELECT value FROM json_each(sweeps)))`, alive, sweep.ID) == 0
				all = append(all, st)
			}
		}
	})
	return all, err
}

// deadWorkers returns those that still have claims.
func (q *session) deadWorkers() []string {
	dead := []string{}
	var worker string
	for range q.query(`SELECT DISTINCT worker FROM claims`).into(&worker) {
		if !q.store.alive(worker) {
			dead = append(dead, worker)
		}
	}
	return dead
}

func (q *session) status(sweep Sweep, dead []string) Status {
	const inSweep = ` CROSS JOIN members m INDEXED BY members_by_run USING (run) WHERE m.sweep = ?`
	st := Status{Sweep: sweep}
	q.query(`SELECT count(*) FROM submitted`+inSweep, sweep.ID).first(&st.Submitted)
	counts := map[string]*int64{
		run.Diverged: &st.Diverged,
		run.Failed:   &st.Failed,
		run.Pruned:   &st.Pruned,
		run.Stopped:  &st.Stopped,
		run.Lost:     &st.Lost,
	}
	var state string
	var count, notDone int64
	for range q.query(`SELECT state, count(*) FROM outcomes INDEXED BY outcomes_not_done`+inSweep+` AND state <> 'done' GROUP BY state`,
		sweep.ID).into(&state, &count) {
		*cmp.Or(counts[state], new(int64)) = count
		notDone += count
	}
	left := q.workLeft(sweep, dead)
	st.Running = left.running
	st.Pending = left.points - left.running + st.Submitted
	st.Done = sweep.Points - left.points - st.Submitted - notDone
	if sweep.Settings.Outside {
		lost := left.orphaned - q.countRescued(sweep, dead)
		st.Lost += lost
		st.Pending -= lost
	}
	st.SecondsLeft = max(left.longest, left.seconds/float64(left.slots), bookkeeping*float64(left.points))
	if st.Submitted > 0 || !left.known {
		st.SecondsLeft = -1
	}
	finished := float64(st.Finished())
	spent := sweep.spentSeconds + bookkeeping*finished
	st.Share = finished / float64(max(1, sweep.Points))
	if st.SecondsLeft >= 0 && spent > 0 {
		st.Share = spent / (spent + max(0, left.seconds) + bookkeeping*float64(left.points))
	}
	st.addLaterRounds(left.slots)
	return st
}

// A backlog is what a sweep has in the queue.
type backlog struct {
	points, running, orphaned int64
	slots                     int
	seconds, longest          float64
	known                     bool // whether the times are
}

func (q *session) workLeft(sweep Sweep, dead []string) backlog {
	left := backlog{slots: 1, known: true}
	var cost float64
	if !q.query(`SELECT cost FROM queue WHERE sweep = ?`, sweep.ID).first(&cost) {
		return left
	}
	timeOf := q.pace(sweep)
	if timeOf == nil || sweep.Settings.Outside {
		timeOf = func(float64) float64 { return 0 }
		left.known = false
	}
	var runs, points int64
	for range q.query(`SELECT cost, count(*), sum(points) FROM queue WHERE sweep = ? GROUP BY cost ORDER BY cost DESC`,
		sweep.ID).into(&cost, &runs, &points) {
		left.points, left.seconds = left.points+points, left.seconds+float64(runs)*timeOf(cost)
	}
	if q.query(`SELECT cost FROM queue WHERE sweep = ? AND run NOT IN (SELECT run FROM claims) ORDER BY cost DESC`, sweep.ID).first(&cost) {
		left.longest = timeOf(cost)
	}
	slots, counted := 0, map[string]bool{}
	var worker, started string
	var workerSlots int
	for range q.query(`SELECT c.worker, c.started_at, w.slots, q.points, q.cost FROM claims c
		CROSS JOIN queue q USING (run) CROSS JOIN workers w ON w.id = c.worker WHERE q.sweep = ?`, sweep.ID).
		into(&worker, &started, &workerSlots, &points, &cost) {
		if slices.Contains(dead, worker) {
			left.orphaned, left.longest = left.orphaned+points, max(left.longest, timeOf(cost))
			continue
		}
		start, _ := time.Parse(timeLayout, started)
		elapsed := min(timeOf(cost), max(0, time.Since(start).Seconds()))
		left.running += points
		left.seconds -= elapsed
		left.longest = max(left.longest, timeOf(cost)-elapsed)
		if !counted[worker] {
			counted[worker], slots = true, slots+workerSlots
		}
	}
	if sweep.Settings.Resources != (settings.Resources{}) && left.running > 0 {
		slots = int(left.running) // resources may keep slots empty
	}
	if slots == 0 && sweep.spentCost > 0 {
		q.query(`SELECT slots FROM workers WHERE slots > 0 ORDER BY started_at DESC LIMIT 1`).first(&slots)
	}
	left.slots = cmp.Or(slots, processors.Count())
	return left
}

// Unattended reports whether no run can be going: no worker is alive, and nothing is on Slurm.
func (s *Store) Unattended(ctx context.Context) (unattended bool, err error) {
	err = s.read(ctx, func(q *session) { unattended = q.count(`jobs`) == 0 && len(s.liveWorkers()) == 0 })
	return unattended, err
}

func (s *Store) liveWorkers() []string {
	workers := []string{}
	locks, _ := os.ReadDir(s.lockPath("")) // the folder exists only while it is needed
	for _, lock := range locks {
		if s.alive(lock.Name()) {
			workers = append(workers, lock.Name())
		}
	}
	return workers
}

// addLaterRounds counts the runs that a search has yet to plan, at the pace of those so far.
func (s *Status) addLaterRounds(slots int) {
	search := s.Settings.Search
	if search == nil || s.Partial || search.Runs <= s.Points || s.Pending+s.Running == 0 {
		return
	}
	s.Later = search.Runs - s.Points
	s.Share = float64(s.Finished()) / float64(search.Runs)
	if s.SecondsLeft >= 0 && s.Done > 0 {
		inRound := float64(search.Runs) * float64(min(search.Parallel, search.Trials)) / float64(search.Trials)
		s.SecondsLeft += float64(s.Later) * s.spentSeconds / float64(s.Done) / min(inRound, float64(slots))
	} else {
		s.SecondsLeft = -1
	}
}
