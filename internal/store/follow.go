package store

import (
	"context"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
)

const afterID = paramsOfRun + ` ->> '$."` + run.AfterID + `"'`

// doneRuns are the results of the sweep with the name ?2.
const doneRuns = ` FROM members m CROSS JOIN outcomes o ON o.run = m.run AND o.state = 'done' CROSS JOIN runs y ON y.id = m.run
	WHERE m.sweep = (SELECT id FROM sweeps WHERE name = ?2)`

// Unfollowed returns the results of an earlier sweep that no run of a later one follows. That may be the zero Sweep.
func (s *Store) Unfollowed(ctx context.Context, earlier string, later Sweep) (all []run.Earlier, err error) {
	err = s.read(ctx, func(q *session) {
		var e run.Earlier
		for range q.query(`SELECT y.run_id, `+pointOfMember+`, `+metricsOfOutcome+doneRuns+` AND y.run_id NOT IN (
				SELECT `+afterID+` FROM members m CROSS JOIN runs x ON x.id = m.run WHERE m.sweep = ?1)
			ORDER BY m.position`, later.ID, earlier).into(&e.RunID, &e.Point, &e.Metrics) {
			all = append(all, e)
		}
	})
	return all, err
}

// dropOrphans takes from each later stage the runs whose earlier run is no longer a result of its sweep.
func (q *session) dropOrphans() {
	for dropped := true; dropped; {
		dropped = false
		var later []Sweep
		var each Sweep
		var earlier string
		for range q.query(`SELECT id, name, coalesce(code, ''), settings ->> '$.after.sweep' e FROM sweeps WHERE e NOTNULL
			AND NOT partial`).
			into(&each.ID, &each.Name, &each.Code, &earlier) {
			each.Settings.After = &settings.After{Sweep: earlier}
			later = append(later, each)
		}
		for _, sweep := range later {
			dropped = q.dropOrphansOf(sweep) || dropped
		}
	}
}

func (q *session) dropOrphansOf(sweep Sweep) (dropped bool) {
	const orphans = `(SELECT m.run FROM members m CROSS JOIN runs x ON x.id = m.run
		WHERE m.sweep = ?1 AND ` + afterID + ` NOT IN (SELECT y.run_id` + doneRuns + `))`
	earlier := sweep.Settings.After.Sweep
	q.exec(`INSERT OR REPLACE INTO former_points SELECT run, `+pointOfMember+`, ?3, ?4
		FROM members m WHERE sweep = ?1 AND run IN `+orphans+`
		AND (run IN (SELECT run FROM outcomes) OR run IN (SELECT run FROM claims) OR run IN (SELECT run FROM submitted))`,
		sweep.ID, earlier, sweep.Name, orNull(sweep.Code))
	q.exec(`DELETE FROM queue WHERE sweep = ?1 AND run IN `+orphans, sweep.ID, earlier)
	count := q.exec(`DELETE FROM members WHERE sweep = ?1 AND run IN `+orphans, sweep.ID, earlier)
	q.put(`UPDATE sweeps SET points = points - ? WHERE id = ?`, count, sweep.ID)
	return count > 0
}

// followers names the sweeps that follow one.
func (q *session) followers(name string) (all []string) {
	var follower string
	for range q.query(`SELECT name FROM sweeps WHERE settings ->> '$.after.sweep' = ? ORDER BY name`, name).into(&follower) {
		all = append(all, follower)
	}
	return all
}

// ClaimNotice reports whether a sweep's ending is news, and makes it none for any other process.
func (s *Store) ClaimNotice(ctx context.Context, sweep Sweep, ending string) (news bool, err error) {
	err = s.write(ctx, func(q *session) {
		// The last result tells this ending from an earlier one with the same counts.
		news = q.put(`UPDATE sweeps SET notified = told FROM (SELECT ?2 || coalesce(max(finished_at), '') || coalesce(max(m.run), '') told
			FROM members m CROSS JOIN outcomes o ON o.run = m.run WHERE m.sweep = ?1) WHERE id = ?1
			AND notified IS NOT told`, sweep.ID, ending) > 0
	})
	return news, err
}
