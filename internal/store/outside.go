package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// An outside run was recorded or imported, and not planned. It lies in a sweep that has no grid, and no pool works on it.

// A shape gathers the axes of an outside sweep from its runs.
type shape struct {
	first   map[string]string // each axis's first value
	varying map[string]bool
	order   []string
	runs    int64
}

const mostAxes = 1000

func (s *shape) add(params map[string]any, order []string) error {
	if s.first == nil {
		s.first = map[string]string{}
		s.varying = map[string]bool{}
	}
	if len(order) == 0 {
		order = slices.Sorted(maps.Keys(params))
	}
	for _, name := range order {
		if _, given := params[name]; given && s.first[name] == "" {
			s.first[name] = value.JSON(params[name])
			s.varying[name] = s.runs > 0
			s.order = append(s.order, name)
		}
	}
	for _, name := range s.order {
		s.varying[name] = s.varying[name] || value.JSON(params[name]) != s.first[name]
	}
	s.runs++
	if len(s.order) > mostAxes {
		return usage.Errorf("the runs have more than the limit of 1,000 different parameters")
	}
	return nil
}

// outsideSweep returns the sweep of a name, with its axes grown by a shape. It is new if its ID is 0.
// One of its runs stands for the values of the axes that do not vary.
func (q *session) outsideSweep(name string, added *shape, provenance run.Provenance) Sweep {
	sweep, exists := q.sweepNamed(name)
	if strings.TrimSpace(name) == "" || len(name) > 500 {
		q.fail(usage.Errorf("a sweep's name must have 1 to 500 bytes"))
	}
	if exists && !sweep.Settings.Outside {
		q.fail(usage.Errorf("the sweep %q has a grid, so it takes no runs from outside; choose another name", name))
	}
	s := &sweep.Settings
	var text string
	held := q.query(`SELECT `+pointOfMember+` FROM members m WHERE sweep = ? LIMIT 1`, sweep.ID).first(&text)
	old, _ := value.ParseObject(text)
	if !held {
		s.Axes, s.Varying = nil, nil
	}
	for _, axis := range added.order {
		if !slices.Contains(s.Axes, axis) {
			s.Axes = append(s.Axes, axis)
		}
	}
	s.Varying = slices.DeleteFunc(slices.Clone(s.Axes), func(axis string) bool {
		return !slices.Contains(s.Varying, axis) && !added.varying[axis] &&
			(!held || value.JSON(old[axis]) == cmp.Or(added.first[axis], "null"))
	})
	if !exists {
		s.Outside = true
		s.Solvers = []string{"outside"}
		s.Fits = []settings.Fit{{X: "n", Metric: "excess_risk"}}
	}
	s.Declared = nil // the roles of its axes follow from their names
	// Sweeps of one name join in a merge, since they have one grid.
	sweep.Name = name
	sweep.PlannedAt = stamp(time.Now())
	sweep.plan = q.savePlan(provenance)
	sweep.grid = "outside"
	return sweep
}

// taskValues appends those of taskColumns. The last is a stencil, which a batch stores, or nil where there is none.
func taskValues(m *run.Member, row []any) []any {
	row = append(row, m.RunID, m.Setup.Solver, m.Cost)
	for _, name := range typedParams {
		v := m.Params[name]
		if _, numeric := value.Float(v); !numeric {
			v = nil
		}
		row = append(row, v)
	}
	shared, own := cutParams(m)
	row = append(row, m.Slope, m.Rate, own)
	if shared == "" {
		return append(row, nil)
	}
	return append(row, shared)
}

func (q *session) saveSetup(setup *run.Setup) (id int64) {
	q.put(`INSERT OR IGNORE INTO setups (body) VALUES (?)`, value.JSON(setup))
	q.query(`SELECT id FROM setups WHERE body = ?`, value.JSON(setup)).first(&id)
	return id
}

// Begin adds a run to an outside sweep, and claims it.
func (w *Worker) Begin(ctx context.Context, name string, m run.Member, provenance run.Provenance) (*run.Claim, error) {
	setup := *m.Setup
	setup.Outside, m.Setup = true, &setup
	mark := fmt.Sprintf("%.6x", sha256.Sum256([]byte(rand.Text())))
	m.RunID = run.OutsideID(mark, setup.Solver, m.ParamsJSON)
	c := &run.Claim{Attempt: mark, RunID: m.RunID, Setup: m.Setup, Params: m.ParamsJSON, Cost: m.Cost}
	err := w.store.write(ctx, func(q *session) {
		var added shape
		q.fail(added.add(m.Params, nil))
		sweep := q.outsideSweep(name, &added, provenance)
		sweep.Points++

		c.Sweep = q.saveSweep(sweep)
		q.breakSeal()
		q.put(`UPDATE sweeps SET cancelled = 0 WHERE id = ?`, c.Sweep)
		row := taskValues(&m, []any{q.saveSetup(m.Setup), sweep.plan})
		q.query(`INSERT INTO runs (setup, plan, `+taskColumns+`) VALUES (?`+strings.Repeat(", ?", len(row)-1)+`) RETURNING id`,
			row...).first(&c.Run)
		q.put(`INSERT INTO members SELECT ?1, coalesce(max(position), 0) + 1, ?2, ?3, NULL FROM members WHERE sweep = ?1`,
			c.Sweep, c.Run, m.ParamsJSON)
		q.noteNamesAfter(c.Run - 1)
		q.put(`INSERT INTO queue VALUES (?, ?, ?, 1)`, c.Run, c.Sweep, m.Cost)
		q.put(`INSERT INTO claims VALUES (?, ?, ?, ?)`, c.Run, c.Attempt, w.id, stamp(time.Now()))
	})
	return c, err
}

// Wanted reports whether an attempt should go on: it has not been stopped, and its sweep is neither cancelled nor removed.
func (w *Worker) Wanted(ctx context.Context, c *run.Claim) (wanted bool, err error) {
	err = w.store.read(ctx, func(q *session) {
		wanted = q.count(`claims, sweeps s WHERE run = ? AND attempt = ? AND attempt NOT IN stops AND s.id = ? AND NOT cancelled`,
			c.Run, c.Attempt, c.Sweep) > 0
	})
	return wanted, err
}

// loseOutsideRuns ends those of a dead worker, since no other can take them up. They keep their curves.
// One whose ending was rescued gets that instead, and the file is returned.
func (q *session) loseOutsideRuns(worker string) (rescues []string) {
	var lost []run.Finish
	var c run.Claim
	var started string
	for range q.query(`SELECT run, attempt, run_id, started_at FROM claims CROSS JOIN runs x ON x.id = run
		CROSS JOIN setups u ON u.id = x.setup
		WHERE worker = ? AND body ->> 'outside'`, worker).into(&c.Run, &c.Attempt, &c.RunID, &started) {
		own := c
		own.Continues = true
		own.Setup = &run.Setup{Outside: true}
		f := run.Finish{Claim: &own, Ending: run.Lost, Error: "its process died"}
		f.Started, _ = time.Parse(timeLayout, started)
		f.Took = max(0, time.Unix(0, q.store.LastBeat(worker)).Sub(f.Started))
		if kept, path := q.store.rescued(c.Attempt); path != "" {
			f = kept
			rescues = append(rescues, path)
		}
		lost = append(lost, f)
	}
	for _, f := range lost {
		Exchange{q, &Worker{id: worker}}.FinishRecorded(f, false)
	}
	return rescues
}

// Stop asks the worker that has a run to end it, and reports whether there is one.
// A run that no worker has is marked as stopped at once.
func (s *Store) Stop(ctx context.Context, runID string) (running bool, err error) {
	w, err := s.Join(ctx, 0)
	if err != nil {
		return false, err
	}
	defer w.Leave()
	err = w.Exchange(ctx, func(e Exchange) {
		c := &run.Claim{RunID: runID, Attempt: rand.Text()[:12], Continues: true, Setup: &run.Setup{}}
		e.q.query(`SELECT id FROM runs WHERE run_id = ?`, runID).first(&c.Run)
		var state string
		switch {
		case e.q.query(`SELECT state FROM outcomes WHERE run = ?`, c.Run).first(&state):
			e.q.fail(fmt.Errorf("run %.10s has already ended: it is %s", runID, state))
		case e.q.count(`submitted WHERE run = ?`, c.Run) > 0:
			e.q.fail(fmt.Errorf("run %.10s is on Slurm, where only `sweep cancel` can end it, with its whole sweep", runID))
		case e.q.count(`claims WHERE run = ?`, c.Run) > 0:
			e.q.put(`DELETE FROM stops WHERE attempt NOT IN (SELECT attempt FROM claims)`)
			e.q.put(`INSERT OR IGNORE INTO stops SELECT attempt FROM claims WHERE run = ?`, c.Run)
			running = true
		default:
			e.q.put(`INSERT INTO claims VALUES (?, ?, ?, ?)`, c.Run, c.Attempt, w.id, stamp(time.Now()))
			e.Finish([]run.Finish{{Claim: c, Ending: run.Stopped, Started: time.Now()}})
		}
	})
	return running, err
}

// FinishRecorded stores the ending of a recorded run. With accepted, it counts as of the latest version, whatever has changed.
func (e Exchange) FinishRecorded(f run.Finish, accepted bool) {
	e.Finish([]run.Finish{f})
	e.q.sortRecorded(f.Sweep, accepted)
}
