package store

import (
	"cmp"
	"context"
	"sync"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// taskOfRun is the SQL for the task of a run x.
const taskOfRun = `coalesce((SELECT task FROM tasks WHERE run = x.id), x.run_id)`

// A candidate is one of the stored runs of a task.
type candidate struct {
	run       int64
	runID     string
	setup     *run.Setup
	state     string   // empty if it has not ended
	snapshots []string // that it stands for, the latest first
	member    bool     // of the sweep that asks
	retired   bool
}

// candidates returns the runs of a task: first those that a sweep holds, and then the latest.
func (q *session) candidates(task string, sweep int64) (all []candidate) {
	var c candidate
	var setup int64
	var snapshots string
	for range q.query(`SELECT x.id, run_id, setup, coalesce(state, ''), `+snapshotsOfRun+`, coalesce(retired, false),
			EXISTS (SELECT 1 FROM members INDEXED BY members_by_run WHERE run = x.id AND sweep = ?2) AS member
		FROM (SELECT run FROM tasks WHERE task = ?1 UNION SELECT id FROM runs WHERE run_id = ?1) c CROSS JOIN runs x ON x.id = c.run
		LEFT JOIN outcomes USING (run) LEFT JOIN executions e USING (run) LEFT JOIN tasks USING (run)
		ORDER BY member DESC, x.id DESC`, task, sweep).into(&c.run, &c.runID, &setup, &c.state, &snapshots, &c.retired, &c.member) {
		c.setup = q.setup(q.setups, setup)
		c.snapshots = nil
		if snapshots != "" {
			c.snapshots = snapshotList(snapshots)
		}
		all = append(all, c)
	}
	return all
}

func nextGeneration(candidates []candidate) (generation int) {
	for _, c := range candidates {
		generation = max(generation, c.setup.Generation+1)
	}
	return generation
}

// indexTasks notes the task of each run after the given one, where that is not its id.
func (q *session) indexTasks(after int64) {
	const differs = `SELECT id FROM setups WHERE id IN (SELECT setup FROM runs WHERE id > ?1) AND body ->> 'outside' ISNULL
		AND (body ->> 'generation' OR body ->> 'redacted' OR body -> 'command' NOTNULL AND body -> 'inputs' NOTNULL)`
	if !q.query(differs, after).first(new(int)) {
		return
	}
	rows := q.batch(`INSERT OR IGNORE INTO tasks (run, task)`, 2)
	var id, setup int64
	var params string
	for range q.query(`SELECT id, setup, `+paramsOfRun+` FROM runs x WHERE id > ?1 AND setup IN (`+differs+`)`, after).
		into(&id, &setup, &params) {
		parsed, err := value.ParseObject(params)
		q.fail(err)
		m := run.Member{Setup: q.setup(q.setups, setup), Params: parsed, ParamsJSON: params}
		rows.add(id, m.Task())
	}
	rows.flush()
}

// A chooser gives each point of a plan the stored run that is current, or else a new one.
type chooser struct {
	*currency
	sweep    int64
	rerun    bool
	followed bool // by a later stage

	setups   map[variant]*run.Setup
	replaced map[int64]string // the tasks of the runs that are computed again at the user's wish
	outdated map[string]bool  // the tasks that are computed again since a file has changed
	causes   map[string]bool
}

type variant struct {
	planned, stored *run.Setup
	generation      int
}

// choosing wraps the producer of a plan's members.
func (s *Store) choosing(ctx context.Context, name string, c *chooser, produce Producer) Producer {
	return func(add func(run.Member) error) error {
		var fault error
		err := s.read(ctx, func(q *session) {
			sweep, _ := q.sweepNamed(name)
			c.sweep = sweep.ID
			c.followed = q.query(`SELECT 1 FROM sweeps WHERE settings ->> '$.after.sweep' = ?`, name).first(new(int))
			// Unless some task of a built-in solver has several runs, its id is its run's.
			repeated := sync.OnceValue(func() bool {
				return q.query(`SELECT 1 FROM setups WHERE body ->> 'generation' AND body -> 'command' ISNULL`).first(new(int))
			})
			stored := q.query(`SELECT 1 FROM runs`).first(new(int))
			fault = produce(func(m run.Member) error {
				if stored && (m.Setup.ReadsFiles() || c.rerun || repeated()) {
					c.choose(q, &m)
				}
				return cmp.Or(q.err, add(m))
			})
		})
		return cmp.Or(err, fault)
	}
}

func newChooser(projects Projects, rerun bool) *chooser {
	return &chooser{
		currency: newCurrency(projects), rerun: rerun,
		setups: map[variant]*run.Setup{}, replaced: map[int64]string{}, outdated: map[string]bool{}, causes: map[string]bool{},
	}
}

func (c *chooser) choose(q *session, m *run.Member) {
	task := m.Task()
	candidates := q.candidates(task, c.sweep)
	if candidates == nil {
		return
	}
	var unfinished *candidate
	var causes []string
	for _, stored := range candidates {
		if stored.retired && !stored.member {
			continue
		}
		if c.rerun && (stored.state != "" || stored.snapshots != nil) {
			c.replaced[stored.run] = task
			continue
		}
		if c.followed && !stored.member && run.Counts(stored.state) && c.projects(m.Setup).Overwritten(stored.runID) {
			continue // its followers would find the files that another version or setting wrote
		}
		_, changed := c.check(q, stored, m.Setup)
		switch {
		case changed == nil && run.Counts(stored.state):
			c.take(m, stored)
			return
		case changed == nil:
			unfinished = cmp.Or(unfinished, &stored)
		case causes == nil && stored.snapshots != nil:
			causes = changed
		}
	}
	if unfinished != nil && unfinished.member {
		causes = nil // an earlier plan has named them
	}
	for _, name := range causes {
		c.causes[name] = true
		c.outdated[task] = true
	}
	if unfinished != nil {
		c.take(m, *unfinished)
		return
	}
	m.Setup = c.variant(variant{planned: m.Setup, generation: nextGeneration(candidates)})
	m.RunID = m.ID()
}

func (c *chooser) take(m *run.Member, stored candidate) {
	m.Setup = c.variant(variant{m.Setup, stored.setup, stored.setup.Generation})
	m.RunID = stored.runID
}

// variant returns a planned setup with all that a run's id depends on beyond its task.
func (c *chooser) variant(v variant) *run.Setup {
	if c.setups[v] == nil {
		setup := *v.planned
		setup.Generation = v.generation
		if v.stored != nil && setup.ReadsFiles() {
			setup.Inputs = v.stored.Inputs
			setup.Redacted = v.stored.Redacted
		}
		c.setups[v] = &setup
	}
	return c.setups[v]
}

func (c *chooser) retire(q *session) {
	for id, task := range c.replaced {
		q.put(`INSERT OR REPLACE INTO tasks VALUES (?, ?, true)`, id, task)
	}
}
