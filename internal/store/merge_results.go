package store

import (
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/value"
)

// mergeOutcomes takes a result where we have none, or only a failure. It takes a failure only
// for a run that is idle here, and only once, so that merging again does not undo a retry.
func (q *session) mergeOutcomes(ownJobs bool) (taken int64) {
	const ours = ` i CROSS JOIN map_runs ON theirs = base + i.run `
	q.exec(`CREATE TEMP TABLE taken (run INTEGER PRIMARY KEY, theirs INTEGER, row INTEGER, sum INTEGER)`)
	taken = q.exec(`INSERT OR IGNORE INTO taken SELECT ours, theirs, i.rowid, sum FROM in_outcomes`+ours+`
		LEFT JOIN outcomes o ON o.run = ours
		WHERE (ours, i.attempt) NOT IN (SELECT run, attempt FROM superseded) AND iif(i.state IN `+cutShort+`,
			o.run IS NULL AND ours NOT IN (SELECT run FROM claims) AND (? OR ours NOT IN (SELECT run FROM submitted))
			AND NOT EXISTS (SELECT 1 FROM other_attempts WHERE run = ours AND id = i.attempt),
			coalesce(o.state, 'failed') IN `+cutShort+`)
		ORDER BY ours, i.state IN `+cutShort+`, i.rowid`, ownJobs)
	q.dropOutcomes("taken")
	for _, table := range []string{"executions", "claims", "submitted"} {
		q.exec(`DELETE FROM ` + table + ` WHERE EXISTS (SELECT 1 FROM ` + table + `) AND run IN (SELECT run FROM taken)`)
	}
	q.withoutIndex("queue", "queue_by_cost", taken, func() { q.exec(`DELETE FROM queue WHERE run IN (SELECT run FROM taken)`) })
	q.exec(`INSERT INTO outcomes (run, ` + outcomeColumns + `) SELECT t.run, ` + outcomeColumns + `
		FROM taken t CROSS JOIN in_outcomes i ON i.rowid = t.row`)
	q.mergeCurves(ownJobs)
	q.exec(`INSERT INTO executions SELECT ours, snapshot, accepted, command, warnings, NULL FROM in_executions` + ours + `
		WHERE theirs = (SELECT t.theirs FROM taken t WHERE t.run = ours)`)
	q.exec(`INSERT OR IGNORE INTO superseded SELECT ours, attempt, snapshot, metrics FROM in_superseded` + ours)
	q.exec(`INSERT OR IGNORE INTO former_points SELECT ours, point, sweep, code FROM in_former_points` + ours)

	q.exec(`INSERT OR REPLACE INTO checksums SELECT run, sum FROM taken WHERE sum NOTNULL`)
	q.addChecksums(`o.run IN (SELECT run FROM taken WHERE sum ISNULL)`)
	q.mergeAttempts(taken)
	return taken
}

// mergeAttempts adds those that no outcome here records, and the logs.
func (q *session) mergeAttempts(taken int64) {
	const ours = ` i CROSS JOIN map_runs ON theirs = base + i.run `
	const isOutcome = `EXISTS (SELECT 1 FROM outcomes o WHERE o.run = ours AND o.attempt = i.attempt AND o.worker NOTNULL)`
	q.exec(`INSERT OR IGNORE INTO other_attempts SELECT ours, id, worker, ending, kernel, started_at, finished_at, error
		FROM in_other_attempts` + ours + `ORDER BY ours`)
	if taken < q.countStaged(`in_outcomes`) {
		q.exec(`INSERT OR IGNORE INTO other_attempts SELECT ours, ` + attemptOfOutcome + `
			FROM in_outcomes` + ours + `WHERE worker NOTNULL AND NOT ` + isOutcome)
	}

	// The log of a running attempt is not yet whole.
	const ended = `WHERE ` + isOutcome + ` OR EXISTS (SELECT 1 FROM other_attempts WHERE run = ours AND id = i.attempt)`
	q.exec(`INSERT OR IGNORE INTO logs SELECT ours, attempt, log FROM in_logs` + ours + ended)
	q.exec(`INSERT OR IGNORE INTO log_parts SELECT ours, attempt, part, zipped FROM in_log_parts` + ours + ended)
}

func (q *session) compare(m *Merger, sources []string, ignored Diagnostics) {
	const listed = 20
	var base int64
	var runID, solverName, keptState, otherState, kept, other string
	for range q.query(`SELECT base, run_id, solver, o.state, i.state, `+metricsOfOutcome+` AS kept, other
		FROM (SELECT *, `+metricsOfOutcome+` AS other FROM in_outcomes o) i
		CROSS JOIN map_runs ON theirs = base + i.run CROSS JOIN outcomes o ON o.run = ours
		CROSS JOIN runs x ON x.id = ours
		WHERE i.state NOT IN `+cutShort+` AND (ours, i.attempt) NOT IN (SELECT run, attempt FROM superseded) AND (o.state <> i.state
			OR kept <> other)`).into(&base, &runID, &solverName, &keptState, &otherState, &kept, &other) {
		if keptState != otherState {
			kept, other = keptState, otherState
		} else {
			kept, other = firstDifference(kept, other, ignored(solverName))
		}
		if kept == other {
			continue
		}
		m.Disagreed++
		if m.Disagreed <= listed {
			m.Disagreements = append(m.Disagreements, Disagreement{runID, sources[base/sourceSpan], kept, other})
		}
	}
}

// firstDifference spells the first metric on which two results differ by more than two kernels may.
func firstDifference(aText, bText string, ignored []string) (string, string) {
	a, _ := value.ParseObject(aText)
	b, _ := value.ParseObject(bText)
	for _, name := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))) {
		if value.Differ(a[name], b[name]) && !slices.Contains(ignored, name) {
			return name + " " + value.JSON(a[name]), name + " " + value.JSON(b[name])
		}
	}
	return "", ""
}

// mergeVersions keeps each sweep to one version of its code, and returns how many results were of another.
func (q *session) mergeVersions() (refused int64) {
	if q.countStaged(`in_tasks`) > 0 {
		// Where two runs of one task have come to one point, a result stays, or else the earlier run.
		q.exec(`CREATE TEMP TABLE doubled AS SELECT sweep, position, run FROM (
			SELECT sweep, position, m.run,
				row_number() OVER (PARTITION BY sweep, ` + pointOfMember + ` ORDER BY state IN ` + counted + ` DESC, m.run) AS rank
			FROM members m LEFT JOIN outcomes USING (run)
			WHERE sweep IN (SELECT ours FROM map_sweeps JOIN sweeps ON id = ours WHERE code NOTNULL AND grid <> 'outside')) WHERE rank > 1`)
		q.exec(`DELETE FROM members WHERE (sweep, position, run) IN doubled`)
		q.exec(`DELETE FROM queue WHERE (sweep, run) IN (SELECT sweep, run FROM doubled)`)
		q.exec(`UPDATE sweeps SET points = (SELECT count(*) FROM members WHERE sweep = sweeps.id) WHERE id IN (SELECT sweep FROM doubled)`)
	}
	if q.countStaged(`in_executions`) == 0 {
		return 0
	}
	for _, sweep := range q.sweepsWhere("main", `id IN (SELECT ours FROM map_sweeps) AND grid = 'outside' AND code NOTNULL`) {
		q.sortRecorded(sweep.ID, false)
	}
	return q.admitAll(`SELECT run FROM taken`)
}

// mergeCurves takes those of the results that were taken. A run that one of our tasks left unfinished keeps its curve so far,
// for a program that goes on from its checkpoint.
func (q *session) mergeCurves(ownJobs bool) {
	q.exec(`CREATE TEMP TABLE curved (theirs INTEGER PRIMARY KEY, run INTEGER)`)
	q.exec(`INSERT INTO curved SELECT theirs, run FROM taken
		WHERE EXISTS (SELECT 1 FROM curve_ends) OR EXISTS (SELECT 1 FROM in_curve_ends)`)
	q.exec(`INSERT INTO curved SELECT min(theirs), ours FROM in_curve_ends i CROSS JOIN map_runs ON theirs = base + i.run
		WHERE ? AND ours IN (SELECT run FROM submitted) GROUP BY ours`, ownJobs)
	for table, columns := range map[string]string{"points": "sequence, layout, step" + valueColumns, "curve_ends": "metric, value, sum"} {
		q.exec(`DELETE FROM ` + table + ` WHERE run IN (SELECT run FROM curved)`)
		q.exec(
			`INSERT INTO ` + table + ` SELECT c.run, ` + columns + ` FROM in_` + table + ` i CROSS JOIN curved c ON theirs = base + i.run`,
		)
	}
}
