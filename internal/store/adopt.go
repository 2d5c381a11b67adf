package store

import (
	"slices"

	"github.com/sweep/sweep/internal/run"
)

// An adoption is a stage whose runs are stored.
type adoption struct {
	*stage
	numbering
	costs []float64 // of the new runs
}

// adopt stores the staged runs that are new. Of the points whose run was stored already or comes twice, temp.repeated
// gets all, and temp.revised those whose theory is not that of their run.
func (q *session) adopt(plan int64, st *stage) *adoption {
	q.breakSeal()
	a := &adoption{stage: st}
	setups := make([]int64, len(st.setups))
	for i, setup := range st.setups {
		setups[i] = q.saveSetup(setup)
	}
	points, offsets, err := st.roster()
	if q.fail(err); err != nil {
		return a
	}
	var fresh []int32
	a.numbering, fresh = q.numberRuns(points, roster.sortForWork)
	releaseRoster(a.points)
	a.costs = make([]float64, a.added)
	q.withoutIndex("runs", "runs_by_id", a.added, func() {
		q.load(q.batch(`INSERT INTO runs (plan, id, setup, `+taskColumns+`)`, 1+stagedWidth-stagedSetup, plan),
			func(add func([]any) error) error {
				for i, position := range fresh {
					stored, err := st.at(offsets[position-1], offsets[position])
					if err != nil {
						return err
					}
					row := stored.appendValues(append(make([]any, 0, stagedWidth), a.lastOld+1+int64(i)), stagedSetup, stagedWidth)
					a.costs[i] = row[1+stagedCost-stagedSetup].(float64)
					row[1] = setups[row[1].(int64)]
					if err := add(row); err != nil {
						return err
					}
				}
				return nil
			})
	})
	q.reviseRepeated(a, setups)
	if slices.ContainsFunc(st.setups, func(s *run.Setup) bool { return isUsers(s) || s.Generation > 0 || s.Redacted }) {
		q.indexTasks(a.lastOld)
		q.noteNamesAfter(a.lastOld)
	}
	return a
}

// eachPoint makes a row for each staged point for which rowOf returns one.
func (a *adoption) eachPoint(rowOf func(position, run int64, stored spooled) []any) func(add func([]any) error) error {
	return func(add func([]any) error) error {
		position := int64(0)
		return a.each(func(_ int64, stored spooled) error {
			position++
			if row := rowOf(position, a.runs[position], stored); row != nil {
				return add(row)
			}
			return nil
		})
	}
}

func (q *session) reviseRepeated(a *adoption, setups []int64) {
	q.exec(`CREATE TEMP TABLE IF NOT EXISTS repeated (position INTEGER PRIMARY KEY, run INTEGER, setup INTEGER, cost REAL, slope, rate,
		own_params, params_stencil)`)
	q.exec(`CREATE TEMP TABLE IF NOT EXISTS revised (position, run, setup, slope, rate)`)
	q.exec(`DELETE FROM repeated`)
	q.exec(`DELETE FROM revised`)
	if a.added < a.points {
		q.load(q.batch(`INSERT INTO repeated`, 8), a.eachPoint(func(position, run int64, stored spooled) []any {
			if run > 0 {
				return nil
			}
			row := stored.appendValues(append(make([]any, 0, 8), position, -run), stagedSetup, stagedSetup+1)
			row[2] = setups[row[2].(int64)]
			return stored.appendValues(stored.appendValues(row, stagedCost, stagedCost+1), stagedSlope, stagedWidth)
		}))
	}
	// The same content may now lie under another name or folder.
	q.exec(`UPDATE runs SET setup = s.setup, own_params = s.own_params, params_stencil = s.params_stencil FROM repeated s
		WHERE runs.id = s.run AND s.run <= ? AND runs.setup <> s.setup
		  AND NOT EXISTS (SELECT 1 FROM outcomes WHERE run = s.run AND state <> 'failed')`, a.lastOld)
	q.exec(`INSERT INTO revised
		SELECT position, s.run, s.setup, slope, rate FROM repeated s CROSS JOIN runs x ON x.id = s.run
		WHERE x.theoretical_slope IS NOT slope OR x.setup <> s.setup AND EXISTS (SELECT 1 FROM setups old, setups new
			WHERE old.id = x.setup AND new.id = s.setup AND (old.body -> 'fit', old.body -> 'notes') IS NOT (new.body -> 'fit',
				new.body -> 'notes'))`)
}

// addMembers gives a sweep the adopted points, at positions after the given one.
func (q *session) addMembers(a *adoption, sweep, after int64) {
	q.withoutIndex("members", "members_by_run", a.points, func() {
		q.load(q.batch(`INSERT INTO members`, 4, sweep), a.eachPoint(func(position, run int64, stored spooled) []any {
			shared, own := cutPoint(stored.appendValues(nil, stagedPoint, stagedPoint+1)[0].(string), a.key)
			return []any{after + position, max(run, -run), own, shared}
		}))
	})
	queue := q.batch(`INSERT INTO queue (sweep, points, run, cost)`, 2, sweep, 1)
	for i, cost := range a.costs {
		queue.add(a.lastOld+1+int64(i), cost)
	}
	queue.flush()
	q.exec(`INSERT INTO queue SELECT run, ?, cost, count(*) FROM repeated GROUP BY run
		HAVING run NOT IN (SELECT run FROM outcomes) AND run NOT IN (SELECT run FROM submitted)
		ON CONFLICT DO UPDATE SET points = points + excluded.points`, sweep)
	q.exec(`INSERT INTO theories SELECT ?, position + ?, run, setup, slope, rate FROM revised`, sweep, after)
}
