package store

import (
	"context"
	"encoding/json"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// cutShort lists, for SQL, the outcomes that are no result, and that another attempt may replace.
const cutShort = `('failed', 'stopped', 'lost')`

// An Exchange is one transaction of a worker, in which it hands in results and takes new runs.
type Exchange struct {
	q      *session
	worker *Worker
}

// Exchange runs body as one durable transaction. Sharing a commit between runs is what keeps short ones fast.
func (w *Worker) Exchange(ctx context.Context, body func(Exchange)) error {
	return w.store.write(ctx, func(q *session) {
		q.ctx = context.Background() // once the lock is held, results are worth the moment that they take
		body(Exchange{q, w})
	})
}

// GiveBack makes failed runs pending again, and returns how many there were.
func (e Exchange) GiveBack(claims []*run.Claim) (runs int64) {
	e.q.exec(`CREATE TEMP TABLE again (run)`)
	for _, c := range claims {
		e.q.put(`INSERT INTO again SELECT run FROM outcomes WHERE run = ? AND attempt = ? AND state = 'failed'`, c.Run, c.Attempt)
	}
	runs = e.q.reopen()
	e.q.exec(`DROP TABLE again`)
	return runs
}

func finiteOrNull(x float64) any {
	if !value.Finite(x) {
		return nil
	}
	return x
}

const claimable = `SELECT x.id, x.run_id, x.setup, ` + paramsOfRun + `, x.cost, x.failures, x.losses,
	EXISTS (SELECT 1 FROM other_attempts WHERE run = x.id), EXISTS (SELECT 1 FROM curve_ends WHERE run = x.id)
	FROM queue q CROSS JOIN runs x ON x.id = q.run
	WHERE q.run NOT IN (SELECT run FROM claims) AND NOT (SELECT cancelled FROM sweeps WHERE id = ?1) AND `

// Claim offers a sweep's pending runs to want, longest first, and claims them until it declines one.
// It reports whether the sweep ran out.
func (e Exchange) Claim(sweep int64, want func(*run.Claim) bool) (exhausted bool) {
	return e.claim(sweep, want, e.q.query(claimable+`q.sweep = ?1 ORDER BY q.cost DESC, q.run`, sweep))
}

// ClaimAnywhere is Claim for one run from a random part of the sweep's grid.
func (e Exchange) ClaimAnywhere(sweep int64, want func(*run.Claim) bool) (exhausted bool) {
	var first, last int64
	e.q.query(`SELECT coalesce(min(run), 0) FROM (SELECT run FROM queue WHERE +sweep = ? ORDER BY run LIMIT 1)`, sweep).first(&first)
	e.q.query(`SELECT coalesce(max(run), 0) FROM (SELECT run FROM queue WHERE +sweep = ? ORDER BY run DESC LIMIT 1)`, sweep).first(&last)
	for _, from := range []int64{first + rand.Int64N(last-first+1), first} {
		found := false
		e.claim(sweep, func(c *run.Claim) bool { found = true; return want(c) },
			e.q.query(claimable+`+q.sweep = ?1 AND q.run >= ?2 ORDER BY q.run LIMIT 1`, sweep, from))
		if found {
			return false
		}
	}
	return true
}

func (e Exchange) claim(sweep int64, want func(*run.Claim) bool, candidates cursor) (exhausted bool) {
	var taken []*run.Claim
	exhausted = true
	for offer := range e.offers(sweep, candidates) {
		if exhausted = want(offer); !exhausted {
			break
		}
		taken = append(taken, offer)
	}
	e.Take(taken)
	return exhausted
}

func (e Exchange) offers(sweep int64, candidates cursor) iter.Seq[*run.Claim] {
	return func(yield func(*run.Claim) bool) {
		var setup int64
		c := run.Claim{Sweep: sweep}
		for range candidates.into(&c.Run, &c.RunID, &setup, &c.Params, &c.Cost, &c.Failures, &c.Losses, &c.Tried, &c.Continues) {
			c.Setup = e.q.setup(e.worker.setups, setup)
			c.Attempt = strconv.FormatUint(rand.Uint64(), 36)
			if e.q.err != nil || !yield(new(c)) {
				return
			}
		}
	}
}

// PendingFrom offers a run and the pending ones of its sweep that follow it in number. It claims none.
func (e Exchange) PendingFrom(first *run.Claim) iter.Seq[*run.Claim] {
	// Runs of other sweeps are skipped one by one, so the search has an end.
	const reach = 1 << 14
	return e.offers(first.Sweep, e.q.query(claimable+`+q.sweep = ?1 AND q.run BETWEEN ?2 AND ?2 + ?3 ORDER BY q.run`,
		first.Sweep, first.Run, reach))
}

// Take claims runs that were offered.
func (e Exchange) Take(offers []*run.Claim) {
	now := stamp(time.Now())
	claims := e.q.batch(`INSERT INTO claims`, 4)
	for _, c := range offers {
		claims.add(c.Run, c.Attempt, e.worker.id, now)
	}
	claims.flush()
}

// Unfinished counts a sweep's pending and running runs, up to a limit.
func (e Exchange) Unfinished(sweep int64, limit int) int {
	return int(e.q.count(`(SELECT 1 FROM queue WHERE sweep = ? LIMIT ?)`, sweep, limit))
}

// setup reads a setup through a cache. Setups never change.
func (q *session) setup(cache map[int64]*run.Setup, id int64) *run.Setup {
	if cache[id] == nil {
		var body string
		q.query(`SELECT body FROM setups WHERE id = ?`, id).first(&body)
		cache[id] = &run.Setup{}
		q.fail(json.Unmarshal([]byte(body), cache[id]))
	}
	return cache[id]
}

// A View is what a worker needs to know of the others.
type View struct {
	Sweeps []Sweep
	Queued map[int64]bool     // sweeps with unfinished runs here
	Others map[int64][]string // by sweep, the other workers that hold its runs
	Held   map[string]bool    // this worker's attempts that may still finish
	Stops  map[string]bool    // those of them that a user has asked to end
}

// Look reads the state of the queue without taking a lock.
func (w *Worker) Look(ctx context.Context) (View, error) {
	v := View{Queued: map[int64]bool{}, Others: map[int64][]string{}, Held: map[string]bool{}, Stops: map[string]bool{}}
	err := w.store.read(ctx, func(q *session) {
		v.Sweeps = q.sweeps("main")
		var sweep int64
		var text string
		for range q.query(`SELECT id FROM sweeps s WHERE EXISTS (SELECT 1 FROM queue WHERE sweep = s.id)`).into(&sweep) {
			v.Queued[sweep] = true
		}
		for range q.query(`SELECT DISTINCT sweep, worker FROM claims CROSS JOIN queue USING (run) WHERE worker <> ?`,
			w.id).into(&sweep, &text) {
			v.Others[sweep] = append(v.Others[sweep], text)
		}
		var stop bool
		for range q.query(`SELECT attempt, attempt IN stops FROM claims WHERE worker = ?`, w.id).into(&text, &stop) {
			v.Held[text], v.Stops[text] = true, stop
		}
	})
	return v, err
}

// PointOf returns the coordinates of a run in a sweep, as JSON.
func (e Exchange) PointOf(c *run.Claim) (point string) {
	e.q.query(`SELECT `+pointOfMember+` FROM members m INDEXED BY members_by_run WHERE run = ? AND sweep = ?`, c.Run, c.Sweep).
		first(&point)
	return point
}

// Curve returns what earlier attempts at a run have reported of some metrics.
func (e Exchange) Curve(c *run.Claim, metrics ...string) (points []run.Checkpoint) {
	for _, p := range e.q.eachPoint(c.Run) {
		if slices.Contains(metrics, p.Metric) {
			points = append(points, p)
		}
	}
	return points
}
