package store

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// Names are the numbers that a sweep offers to reports.
type Names struct {
	Params, Metrics, Curves []string
	Texts                   []string // metrics that are no numbers
	AnyDone                 bool
}

// nameSources holds, for each kind of name, the SQL that lists those of the runs in a table picked.
var nameSources = map[string]string{
	"param": `SELECT run, key AS name FROM picked CROSS JOIN runs x ON x.id = run, json_each(` + paramsOfRun + `)`,
	// A metric that is not finite is stored as null.
	"metric": `SELECT run, key AS name FROM picked CROSS JOIN outcomes o USING (run), json_each(` + metricsOfOutcome + `)
		WHERE type IN ('integer', 'real') OR type = 'null' AND state = 'diverged'`,
	"text": `SELECT run, key AS name FROM picked CROSS JOIN outcomes o USING (run), json_each(` + metricsOfOutcome + `)
		WHERE type NOT IN ('integer', 'real', 'null')`,
	"curve": `SELECT run, metric AS name FROM picked CROSS JOIN curve_ends USING (run)`,
}

// familyOf is the SQL for the family of a setup u.
const familyOf = `json_array(u.body ->> 'solver', u.body -> 'command')`

func isUsers(setup *run.Setup) bool { return setup != nil && (setup.Outside || setup.ReadsFiles()) }

// Names returns each name that a run of a sweep has. A thousand runs show those of a built-in solver.
// Of a user's code, ever more are searched for as long as the table names has others.
func (s *Store) Names(ctx context.Context, sweep Sweep) (found Names, err error) {
	const some = `WITH RECURSIVE starts (at) AS (SELECT 0 UNION ALL SELECT at + 1 + ?2 / ?3 FROM starts WHERE at < ?2),
		picked AS (SELECT (SELECT run FROM members WHERE sweep = ?1 AND position > at ORDER BY position) AS run FROM starts
			UNION SELECT run FROM (SELECT o.run FROM outcomes o CROSS JOIN members m INDEXED BY members_by_run USING (run)
				WHERE m.sweep = ?1 LIMIT 20)
			UNION SELECT run FROM (SELECT run FROM claims CROSS JOIN queue USING (run) WHERE sweep = ?1 LIMIT 20)) `
	const all = `WITH picked AS (SELECT run FROM members WHERE sweep = ?1 AND ?2 NOTNULL AND ?3) `
	const few, many = 10, 1000

	err = s.read(ctx, func(q *session) {
		var families []string
		if sweep.Settings.External() {
			families = q.texts(some+`SELECT DISTINCT `+familyOf+` FROM setups u
				WHERE id IN (SELECT setup FROM picked CROSS JOIN runs ON id = run)`, sweep.ID, sweep.Points, many)
		}
		list := func(kind string) (names []string) {
			distinct := `SELECT DISTINCT name FROM (` + nameSources[kind] + `) ORDER BY 1`
			if families == nil {
				return q.texts(some+distinct, sweep.ID, sweep.Points, many)
			}
			for _, runs := range []int{few, many} {
				names = q.texts(some+distinct, sweep.ID, sweep.Points, runs)
				if q.count(`names WHERE family IN (SELECT value FROM json_each(?)) AND kind = ?
					AND name NOT IN (SELECT value FROM json_each(?))`, value.JSON(families), kind, value.JSON(append([]string{},
					names...))) == 0 {
					return names
				}
			}
			return q.texts(all+distinct, sweep.ID, sweep.Points, true)
		}
		found = Names{Params: list("param"), Metrics: list("metric"), Curves: list("curve")}
		if sweep.Settings.External() {
			found.Texts = list("text")
		}
		found.AnyDone = slices.ContainsFunc([]int{few, many}, func(runs int) bool {
			const done = some + `SELECT 1 FROM picked CROSS JOIN outcomes USING (run) WHERE state = 'done'`
			return q.query(done, sweep.ID, sweep.Points, runs).first(new(int))
		})
	})
	return found, err
}

type notedName struct {
	setup      *run.Setup
	kind, name string
}

func (q *session) noteName(setup *run.Setup, kind, name string) {
	if key := (notedName{setup, kind, name}); !q.noted[key] {
		q.noted[key] = true
		q.put(`INSERT OR IGNORE INTO names SELECT `+familyOf+`, ?, ? FROM (SELECT ? AS body) u`, kind, name, value.JSON(setup))
	}
}

func (q *session) noteMetrics(setup *run.Setup, metrics map[string]any) {
	for name, v := range metrics {
		q.noteName(setup, kindOfMetric(v), name)
	}
}

func kindOfMetric(v any) string {
	if _, numeric := value.Float(v); numeric || v == nil {
		return "metric"
	}
	return "text"
}

// gatherNames adds those of a run to a set, with no setup.
func gatherNames(seen map[notedName]bool, in run.Incoming) {
	for name := range in.Params {
		seen[notedName{kind: "param", name: name}] = true
	}
	for name, v := range in.Metrics {
		seen[notedName{kind: kindOfMetric(v), name: name}] = true
	}
	for _, c := range in.Curve {
		seen[notedName{kind: "curve", name: c.Metric}] = true
	}
}

// noteNamesAfter notes those of the runs of users' code that come after a number.
func (q *session) noteNamesAfter(last int64) {
	const users = `SELECT id FROM setups WHERE id IN (SELECT setup FROM runs WHERE id > ?1)
		AND (body ->> 'outside' OR body -> 'command' NOTNULL)`
	if !q.query(users, last).first(new(int)) {
		return
	}
	for kind, source := range nameSources {
		q.exec(`WITH picked AS (SELECT id AS run FROM runs WHERE id > ?1 AND setup IN (`+users+`))
			INSERT OR IGNORE INTO names SELECT `+familyOf+`, ?2, name
			FROM (SELECT DISTINCT setup, name FROM (`+source+`) CROSS JOIN runs x ON x.id = run)
			CROSS JOIN setups u ON u.id = setup`, last, kind)
	}
}
