package store

import (
	"context"
	"runtime"
	"time"
)

// Status counts the points of a sweep by state. The runs of a dead worker count as pending.
type Status struct {
	Sweep
	Pending, Running, Done, Diverged, Failed int64

	Submitted int64   // of the pending, how many are on a cluster
	Share     float64 // of the work that is finished, by cost
	// SecondsLeft is for the workers now at it, or else for one on this machine.
	// It is negative if it is not known.
	SecondsLeft float64
}

// bookkeeping is about what the queue itself spends on a run, in seconds.
const bookkeeping = 5e-5

// Status returns the status of the named sweeps, or of all. It never reads the finished runs, so it stays quick.
func (s *Store) Status(ctx context.Context, names ...string) (all []Status, err error) {
	err = s.read(ctx, func(q *session) {
		alive := map[string]bool{}
		var worker string
		for range q.query(`SELECT DISTINCT worker FROM claims`).into(&worker) {
			alive[worker] = s.alive(worker)
		}
		wanted := map[string]bool{}
		for _, name := range names {
			wanted[name] = true
		}
		for _, sweep := range q.sweeps("main") {
			if len(names) == 0 || wanted[sweep.Name] {
				all = append(all, q.status(sweep, alive))
			}
		}
	})
	return all, err
}

func (q *session) status(sweep Sweep, alive map[string]bool) Status {
	const inSweep = ` CROSS JOIN members m INDEXED BY members_by_run USING (run) WHERE m.sweep = ?`
	st := Status{Sweep: sweep}
	var queued int64
	var cost, longest float64
	q.query(`SELECT coalesce(sum(points), 0), total(cost) FROM queue WHERE sweep = ?`, sweep.ID).first(&queued, &cost)
	q.query(`SELECT cost FROM queue WHERE sweep = ? AND run NOT IN (SELECT run FROM claims) ORDER BY cost DESC`, sweep.ID).first(&longest)
	q.query(`SELECT count(*) FROM submitted`+inSweep, sweep.ID).first(&st.Submitted)
	q.query(`SELECT count(*) FILTER (WHERE state = 'diverged'), count(*) FILTER (WHERE state = 'failed')
		FROM outcomes INDEXED BY outcomes_not_done`+inSweep+` AND state <> 'done'`, sweep.ID).first(&st.Diverged, &st.Failed)

	pace := 1.0 // seconds for a unit of cost
	if sweep.spentCost > 0 {
		pace = sweep.spentSeconds / sweep.spentCost
	}
	work, longest := cost*pace, longest*pace
	slots, counted := 0, map[string]bool{}
	var worker, started string
	var points int64
	var workerSlots int
	var runCost float64
	for range q.query(`SELECT c.worker, c.started_at, w.slots, q.points, q.cost FROM claims c
		CROSS JOIN queue q USING (run) CROSS JOIN workers w ON w.id = c.worker WHERE q.sweep = ?`, sweep.ID).
		into(&worker, &started, &workerSlots, &points, &runCost) {
		left := runCost * pace
		if alive[worker] {
			start, _ := time.Parse(timeLayout, started)
			elapsed := min(left, max(0, time.Since(start).Seconds()))
			st.Running, work, left = st.Running+points, work-elapsed, left-elapsed
			if !counted[worker] {
				counted[worker], slots = true, slots+workerSlots
			}
		}
		longest = max(longest, left)
	}
	st.Pending = queued - st.Running + st.Submitted
	st.Done = sweep.Points - queued - st.Submitted - st.Diverged - st.Failed
	if slots == 0 {
		slots = runtime.GOMAXPROCS(0)
	}
	st.SecondsLeft = max(longest, work/float64(slots), bookkeeping*float64(queued))
	// A program's cost has no unit until one of its runs has been timed.
	if st.Submitted > 0 || queued > 0 && sweep.spentCost == 0 && sweep.Settings.Declaration().External {
		st.SecondsLeft = -1
	}
	finished := float64(sweep.Points - queued - st.Submitted)
	spent := sweep.spentSeconds + bookkeeping*finished
	st.Share = finished / float64(max(1, sweep.Points))
	if st.Submitted == 0 && spent > 0 {
		st.Share = spent / (spent + max(0, work) + bookkeeping*float64(queued))
	}
	return st
}
