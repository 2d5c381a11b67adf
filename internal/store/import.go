package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/pipeline"
	"github.com/sweep/sweep/internal/value"
)

// Imported counts what an import did to one sweep.
type Imported struct {
	Sweep           string
	Runs, New, Left int64    // the last came from this source before, and are no longer in it
	Shared          int64    // equal a run that another source brought, and are taken for that
	Others          []string // the other sources that the sweep has runs from
}

// An arrival is an incoming run as it will be stored.
type arrival struct {
	run.Incoming
	run.Member
	outcome
}

type arrivals struct {
	shape
	goal settings.Goal
}

// Import stores the runs of one source, all or none. They replace those that each sweep had from that source before.
func (s *Store) Import(
	ctx context.Context,
	provenance run.Provenance,
	produce func(add func(run.Incoming) error) error,
) (all []Imported, err error) {
	setup := &run.Setup{
		Solver:  "imported",
		Version: 1,
		Outside: true,
		Dir:     provenance.SpecPath,
		Fit:     settings.Fit{X: "n", Metric: "excess_risk"},
	}
	err = s.session(ctx, true, func(q *session) {
		seen := map[notedName]bool{}
		names, sweeps := q.stageIncoming(setup, func(add func(run.Incoming) error) error {
			return produce(func(in run.Incoming) error {
				gatherNames(seen, in)
				return add(in)
			})
		})
		q.write(func() {
			q.breakSeal()
			setupID := q.saveSetup(setup)
			for n := range seen {
				q.noteName(setup, n.kind, n.name)
			}
			q.adoptIncoming(setupID, q.savePlan(provenance), provenance)
			for i, name := range names {
				all = append(all, q.fillSweep(name, i, sweeps[i], setupID, provenance))
			}
		})
	})
	return all, err
}

func stampOrNull(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return stamp(t)
}

// prepare gives a run an id that depends on all that it holds, and on how often the same has come before.
func prepare(in run.Incoming, setup *run.Setup, repeats map[[8]byte]uint32) arrival {
	a := arrival{Incoming: in, Member: run.Member{Setup: setup, Params: in.Params, ParamsJSON: value.JSON(in.Params), Cost: 1}}
	a.outcome = outcome{
		state:      in.State,
		finishedAt: stampOrNull(in.Ended),
		failure:    in.Error,
		metrics:    value.JSON(in.Metrics),
		risk:       math.NaN(),
		seconds:    in.Seconds,
	}
	if x, ok := value.Float(in.Metrics["excess_risk"]); ok && in.State == run.Done {
		a.risk = x
	}
	var curve int64
	for _, c := range in.Curve {
		curve += pointHash(c)
	}
	content := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s%s%s %.6g %d", in.Key, a.ParamsJSON, a.metrics, in.State, in.Seconds, curve))
	repeats[[8]byte(content[:])]++
	mark := sha256.Sum256(fmt.Append(content[:], repeats[[8]byte(content[:])]))
	a.RunID = run.OutsideID(fmt.Sprintf("%.6x", mark), setup.Solver, a.ParamsJSON)
	a.runID = a.RunID
	return a
}

func (q *session) stageIncoming(setup *run.Setup, produce func(add func(run.Incoming) error) error) (names []string, sweeps []*arrivals) {
	q.exec(
		`CREATE TEMP TABLE incoming (position INTEGER PRIMARY KEY, sweep, state, excess_risk, seconds, started_at, finished_at, error,
			metrics, sum, note, tags, ` + taskColumns + `)`,
	)
	for _, table := range []string{"points", "layouts", "curve_ends"} {
		q.exec(`CREATE TEMP TABLE incoming_` + table + ` AS SELECT * FROM main.` + table + ` WHERE false`)
	}
	runs := q.batch(`INSERT INTO incoming`, 19+len(typedParams))
	points := q.curveWriter("incoming_")
	repeats, position := map[[8]byte]uint32{}, 0
	var row []any
	hasOthers := q.count(`setups WHERE body ->> 'solver' = 'imported' AND body ->> 'dir' <> ?`, setup.Dir) > 0
	q.transaction("BEGIN", func() {
		q.fail(pipeline.Run(func(add func(arrival) error) error {
			return produce(func(in run.Incoming) error { return add(prepare(in, setup, repeats)) })
		}, func(a arrival) error {
			at := slices.Index(names, a.Sweep)
			if at < 0 {
				at = len(names)
				names = append(names, a.Sweep)
				sweeps = append(sweeps, &arrivals{goal: a.Goal})
			}
			q.fail(sweeps[at].add(a.Incoming.Params, a.Order))
			position++
			if a.Key == "" && hasOthers && q.isFromAnotherFile(a.RunID, setup) {
				a.RunID = run.OutsideID(fmt.Sprintf("%.6x", sha256.Sum256([]byte(a.RunID+setup.Dir))), setup.Solver, a.ParamsJSON)
				a.runID = a.RunID
			}
			curves := &tail{}
			points.add(int64(position), curves, a.Curve)
			sum := a.checksum() + curves.ends.sum()
			row = taskValues(&a.Member, append(
				row[:0],
				position,
				at,
				a.state,
				finiteOrNull(a.risk),
				finiteOrNull(a.seconds),
				orNull(
					stampOrNull(a.Started),
				),
				orNull(a.finishedAt),
				orNull(a.failure),
				a.metrics,
				sum,
				orNull(a.Note),
				tagsOrNull(a.Tags),
			))
			runs.add(row...)
			return q.err
		}))
		runs.flush()
		points.flush()
	})
	return names, sweeps
}

// adoptIncoming stores the runs that are new, and maps each position to its run in temp.adopted.
func (q *session) adoptIncoming(setup, plan int64, provenance run.Provenance) {
	var lastOld int64
	q.query(`SELECT coalesce(max(id), 0) FROM runs`).first(&lastOld)
	q.exec(`INSERT OR IGNORE INTO runs (setup, plan, `+taskColumns+`) SELECT ?, ?, `+taskColumns+` FROM incoming`, setup, plan)
	q.exec(`CREATE TEMP TABLE adopted (position INTEGER PRIMARY KEY, run INTEGER)`)
	q.exec(`INSERT INTO adopted SELECT position, (SELECT id FROM runs WHERE run_id = incoming.run_id) FROM incoming`)
	const fresh = ` FROM incoming JOIN adopted USING (position) WHERE run > ?1`
	q.exec(`INSERT INTO outcomes (run, state, excess_risk, seconds, finished_at, attempt, error, own_metrics)
		SELECT run, state, excess_risk, seconds, finished_at, 'import', error, metrics`+fresh, lastOld)
	q.exec(`INSERT INTO checksums SELECT run, sum`+fresh, lastOld)
	const ofFresh = ` i JOIN adopted a ON position = i.run WHERE a.run > ?`
	q.exec(`INSERT INTO points SELECT a.run, sequence, layout, step`+valueColumns+` FROM incoming_points`+ofFresh, lastOld)
	q.exec(`INSERT INTO curve_ends SELECT a.run, metric, value, sum FROM incoming_curve_ends`+ofFresh, lastOld)
	q.exec(`INSERT OR IGNORE INTO layouts SELECT * FROM incoming_layouts`)
	q.exec(`INSERT OR IGNORE INTO marks SELECT 'run', run_id, tags, note`+fresh+` AND coalesce(note, tags) NOTNULL`, lastOld)
	q.put(`INSERT OR IGNORE INTO workers VALUES ('import', '', 0, ?, '', 0, ?, NULL)`, provenance.Version, stamp(time.Now()))
	q.exec(
		`INSERT INTO other_attempts SELECT run, 'import', 'import', state, NULL, started_at, coalesce(finished_at,
			''), error`+fresh+` AND started_at NOTNULL`,
		lastOld,
	)
}

func (q *session) fillSweep(name string, number int, added *arrivals, setup int64, provenance run.Provenance) Imported {
	done := Imported{Sweep: name, Runs: added.runs}
	if old, exists := q.sweepNamed(name); exists && old.Settings.Outside {
		const gone = ` FROM members AS m WHERE sweep = ?1 AND (SELECT setup FROM runs WHERE id = run) = ?2 AND run NOT IN (SELECT run
			FROM adopted)`
		q.exec(`INSERT OR REPLACE INTO former_points SELECT run, `+pointOfMember+`, ?3, NULL`+gone, old.ID, setup, name)
		done.Left = q.exec(`DELETE`+gone, old.ID, setup)
		var source string
		var shared int64
		for range q.query(`SELECT body ->> 'dir', shared FROM (SELECT setup, sum(run IN (SELECT run FROM adopted)) AS shared
			FROM members CROSS JOIN runs x ON x.id = run WHERE sweep = ? AND setup <> ? AND solver = 'imported'
			GROUP BY 1) JOIN setups u ON u.id = setup ORDER BY 1`,
			old.ID, setup).into(&source, &shared) {
			done.Others = append(done.Others, source)
			done.Shared += shared
		}
	}
	sweep := q.outsideSweep(name, &added.shape, provenance)
	if added.goal.Metric != "" {
		sweep.Settings.Goal = added.goal
	}
	id := q.saveSweep(sweep)
	var last int64
	q.query(`SELECT coalesce(max(position), 0) FROM members WHERE sweep = ?`, id).first(&last)
	done.New = q.exec(`INSERT INTO members SELECT ?1, position + ?2, run, own_params, NULL FROM incoming JOIN adopted a USING (position)
		WHERE incoming.sweep = ?3 AND NOT EXISTS (SELECT 1 FROM members m INDEXED BY members_by_run WHERE m.run = a.run
			AND m.sweep = ?1)`, id, last, number)
	q.put(`UPDATE sweeps SET points = points + ? WHERE id = ?`, done.New-done.Left, id)
	return done
}

func tagsOrNull(tags []string) any {
	if len(tags) == 0 {
		return nil
	}
	return value.JSON(slices.Compact(slices.Sorted(slices.Values(tags))))
}

// isFromAnotherFile reports whether a row that has no id of its own is like one of a file that still exists. They may be two runs.
func (q *session) isFromAnotherFile(runID string, setup *run.Setup) bool {
	var source string
	q.query(`SELECT body ->> 'dir' FROM runs JOIN setups u ON u.id = setup WHERE run_id = ?`, runID).first(&source)
	return source != "" && exists(source) && !isSameFile(source, setup.Dir)
}
