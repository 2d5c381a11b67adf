package store

import (
	"slices"
	"strconv"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// sortRecorded gives each recorded run of a sweep a version: the first that it fits, from the latest on, or else a new one.
// Once results are of two, an axis parts them. With accepted, a run that fits none joins the latest, which then has its files.
func (q *session) sortRecorded(id int64, accepted bool) {
	sweep := q.sweepsWhere("main", "id = ?", id)
	if len(sweep) == 0 || !sweep[0].Settings.Outside {
		return
	}
	s := sweep[0]
	codes := q.texts(`SELECT code FROM members CROSS JOIN executions USING (run) CROSS JOIN outcomes USING (run)
		WHERE sweep = ? AND code NOTNULL AND state IN `+counted+` GROUP BY code ORDER BY max(run) DESC`, id)

	var sorted []int64
	var number int64
	var snapshot string
	var counts bool
	for range q.query(`SELECT run, snapshot, state IN `+counted+` FROM members CROSS JOIN executions USING (run)
		CROSS JOIN outcomes USING (run) WHERE sweep = ? AND code ISNULL AND snapshot NOTNULL ORDER BY position`, id).
		into(&number, &snapshot, &counts) {
		code := q.versionFor(s, codes, snapshot, accepted && counts, number)
		if counts {
			q.addFiles(id, code, snapshot)
			codes = slices.Insert(slices.DeleteFunc(codes, func(other string) bool { return other == code }), 0, code)
		}
		q.put(`UPDATE executions SET code = ? WHERE run = ?`, code, number)
		sorted = append(sorted, number)
	}
	if len(codes) == 0 || sorted == nil {
		return
	}

	splits := len(codes) > 1 && s.Settings.CodeAxis == ""
	if splits {
		s.Settings.AddCodeAxis()
	}
	q.put(`UPDATE sweeps SET code = ?, settings = ? WHERE id = ?`, codes[0], value.JSON(s.Settings), id)
	if axis := s.Settings.CodeAxis; axis != "" {
		q.exec(`UPDATE members SET own_point = json_set(own_point, ?,
				(SELECT substr(code, 1, 10) FROM executions e WHERE e.run = members.run))
			WHERE sweep = ? AND (? OR run IN (SELECT value FROM json_each(?)))`, "$."+axis, id, splits, value.JSON(sorted))
	}
}

func (q *session) versionFor(s Sweep, codes []string, snapshot string, accepted bool, number int64) string {
	for _, code := range codes {
		if q.fits(s.ID, code, snapshot) {
			return code
		}
	}
	switch {
	case accepted && len(codes) > 0:
		q.exec(`DELETE FROM sweep_files WHERE sweep = ? AND code = ? AND path IN (SELECT path FROM snapshots WHERE id = ?)`,
			s.ID, codes[0], snapshot)
		return codes[0]
	case !q.fits(s.ID, "", snapshot), slices.Contains(codes, snapshot): // a file was edited during the run, or the name is taken
		return run.Files{"run": strconv.FormatInt(number, 10)}.AddTo(snapshot)
	}
	return snapshot
}
