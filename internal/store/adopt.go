package store

import (
	"crypto/sha256"

	"github.com/sweep/sweep/internal/value"
)

// stage writes members to a temporary table. That takes no lock, so workers go on meanwhile,
// and a spec that turns out bad leaves nothing behind. It returns their roster and a hash of their set.
func (q *session) stage(produce func(add func(Member) error) error) (points roster, grid [sha256.Size]byte) {
	q.exec(`CREATE TEMP TABLE staged (position INTEGER PRIMARY KEY, point, setup, ` + taskColumns + `)`)
	q.exec(`CREATE TEMP TABLE staged_setups (id INTEGER PRIMARY KEY, body, local)`)
	rows := q.batch(`INSERT INTO staged`, 9+len(typedParams))
	setups := map[*Setup]int{}
	q.transaction("BEGIN", func() {
		var row []any
		q.fail(pipeline(produce, func(m Member) error {
			if setups[m.Setup] == 0 {
				setups[m.Setup] = len(setups) + 1
				q.put(`INSERT INTO staged_setups (id, body) VALUES (?, ?)`, len(setups), value.JSON(m.Setup))
			}
			position := int64(len(points) + 1)
			points = append(points, newEntry(&m, position))
			row = m.taskValues(append(row[:0], position, m.Point, setups[m.Setup]))
			rows.add(row...)
			for i, b := range sha256.Sum256([]byte(m.RunID + m.Point)) {
				grid[i] += b
			}
			return q.err
		}))
		rows.flush()
	})
	return points, grid
}

// adopt stores the staged runs that are new, and maps each staged position to its run in temp.adopted.
// temp.revised gets the positions whose theory is not that of their stored run.
func (q *session) adopt(plan int64, points roster) (added int64) {
	q.breakSeal()
	q.exec(`INSERT OR IGNORE INTO setups (body) SELECT body FROM staged_setups`)
	q.exec(`UPDATE staged_setups SET local = (SELECT id FROM setups WHERE body = staged_setups.body)`)
	var lastOld int64
	q.query(`SELECT coalesce(max(id), 0) FROM runs`).first(&lastOld)
	fresh, runs := q.numberRuns(points, lastOld)
	added = int64(len(fresh))
	q.withoutIndexes("runs", added, func() {
		for first, positions := range numberLists(len(fresh), func(i int) int64 { return int64(fresh[i].position) }) {
			q.exec(`INSERT INTO runs (id, setup, plan, `+taskColumns+`) SELECT ? + j.key, u.local, ?, `+taskColumns+`
				FROM json_each(?) j CROSS JOIN staged ON position = j.value CROSS JOIN staged_setups u ON u.id = setup`, lastOld+1+int64(first), plan, positions)
		}
	}, "runs_by_id")
	q.exec(`CREATE TEMP TABLE adopted (position INTEGER PRIMARY KEY, run INTEGER, fresh INTEGER)`)
	for first, numbers := range numberLists(len(points), func(i int) int64 { return runs[i+1] }) {
		q.exec(`INSERT INTO adopted SELECT ? + key, abs(value), value > 0 FROM json_each(?)`, first+1, numbers)
	}
	if lastOld > 0 {
		// The same content may now lie under another name or folder.
		q.exec(`UPDATE runs SET setup = u.local, params = s.params
			FROM adopted a CROSS JOIN staged s USING (position) CROSS JOIN staged_setups u ON u.id = s.setup
			WHERE runs.id = a.run AND a.run <= ? AND runs.setup <> u.local
			  AND NOT EXISTS (SELECT 1 FROM outcomes WHERE run = a.run AND state <> 'failed')`, lastOld)
	}
	q.exec(`CREATE TEMP TABLE revised AS
		SELECT position, a.run, u.local AS setup, s.theoretical_slope AS slope, s.theoretical_rate AS rate
		FROM adopted a CROSS JOIN staged s USING (position) CROSS JOIN staged_setups u ON u.id = s.setup CROSS JOIN runs x ON x.id = a.run
		WHERE ? AND NOT a.fresh AND (x.theoretical_slope IS NOT s.theoretical_slope OR x.setup <> u.local AND EXISTS (
			SELECT 1 FROM setups WHERE id = x.setup AND (body -> 'fit', body -> 'notes') IS NOT (u.body -> 'fit', u.body -> 'notes')))`,
		added < int64(len(points)))
	return added
}

// addMembers follows adopt, which has added so many runs.
func (q *session) addMembers(sweep, after, added int64) {
	q.withoutIndexes("members", q.count(`adopted`), func() {
		q.exec(`INSERT INTO members SELECT ?, position + ?, run, point FROM staged JOIN adopted USING (position)`, sweep, after)
	}, "members_by_run")
	q.exec(`INSERT INTO queue SELECT id, ?, cost, 1 FROM runs WHERE id > (SELECT max(id) FROM runs) - ?`, sweep, added)
	q.exec(`INSERT INTO queue SELECT run, ?, cost, count(*) FROM adopted CROSS JOIN staged USING (position) WHERE NOT fresh GROUP BY run
		HAVING run NOT IN (SELECT run FROM outcomes) AND run NOT IN (SELECT run FROM submitted)
		ON CONFLICT DO UPDATE SET points = points + excluded.points`, sweep)
	q.exec(`INSERT INTO theories SELECT ?, position + ?, run, setup, slope, rate FROM revised`, sweep, after)
}
