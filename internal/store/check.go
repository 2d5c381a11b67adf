package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/value"
)

// A Tally counts what a check has seen.
type Tally struct {
	Runs, Results int64
	Unsummed      int64 // of the results, those that a program of format 1 stored, with no checksum
}

// Check verifies the file's structure, the id of each run, the checksum of each result, the records of code, and the seal of a shard.
func (s *Store) Check(ctx context.Context) (tally Tally, err error) {
	err = s.read(ctx, func(q *session) {
		var verdict string
		if q.query(`PRAGMA main.integrity_check(1)`).first(&verdict) && verdict != "ok" {
			q.damaged("%s", verdict)
		}
		const unreadable = `SELECT 1 FROM outcomes o WHERE NOT json_valid(` + metricsOfOutcome + `)
			UNION ALL SELECT 1 FROM members m WHERE NOT json_valid(` + pointOfMember + `)
			UNION ALL SELECT 1 FROM setups WHERE NOT json_valid(body) UNION ALL SELECT 1 FROM pragma_foreign_key_check`
		if q.query(unreadable).first(new(int)) {
			q.damaged("some of its rows are unreadable or incomplete")
		}
		q.checkStencils()
		q.checkCurves()
		q.checkCode()
		tally.Runs = q.checkRuns()
		q.eachChecksum("true", func(run, computed int64, stored *int64) {
			tally.Results++
			if stored == nil {
				tally.Unsummed++
			} else if computed != *stored {
				q.damaged("the result of run %s does not match its checksum", q.idOfRun(run))
			}
		})
		if q.count(`checksums`) != tally.Results-tally.Unsummed {
			q.damaged("a result is missing")
		}
		if s.version == 1 {
			tally.Unsummed = tally.Results
		}
		var seal string
		if q.query(`SELECT sum FROM seal`).first(&seal) && seal != q.sealOf("main") {
			q.damaged("its points or settings are not those that the shard was made with")
		}
	})
	return tally, cmp.Or(s.LostLog(), err)
}

func (q *session) damaged(format string, args ...any) {
	q.fail(fmt.Errorf("%s is damaged: %s", q.store.name, fmt.Sprintf(format, args...)))
}

func (q *session) idOfRun(number int64) (runID string) {
	q.query(`SELECT run_id FROM runs WHERE id = ?`, number).first(&runID)
	return runID
}

// checkCurves holds each run's points against the ends that were stored with them, also where the run is unfinished.
func (q *session) checkCurves() {
	same := func(a, b *curveEnd) bool { return a.sum == b.sum && finiteOrNull(a.value) == finiteOrNull(b.value) }
	var number int64
	for range q.query(`SELECT DISTINCT run FROM points UNION SELECT run FROM curve_ends`).into(&number) {
		if !maps.EqualFunc(q.computedEnds(number), q.storedEnds(number), same) {
			q.damaged("the curve of run %s does not match its checksum", q.idOfRun(number))
		}
	}
}

// checkCode hashes again what is known of users' files: those that each run read, those of each sweep, and their content.
func (q *session) checkCode() {
	for _, id := range q.texts(`SELECT snapshot FROM executions WHERE snapshot NOTNULL
		UNION SELECT value FROM executions, json_each(accepted)`) {
		if q.snapshot(id).AddTo("") != id {
			q.damaged("the list of the files that a run read has changed")
		}
	}
	for _, sweep := range q.sweepsWhere("main", `code NOTNULL AND grid <> 'outside'`) {
		if q.files(`SELECT path, digest FROM sweep_files WHERE sweep = ? AND code = ''`, sweep.ID).AddTo("") != sweep.Code {
			q.damaged("the list of the files that sweep %s rests on has changed", sweep.Name)
		}
	}
	var digest string
	var content []byte
	for range q.query(`SELECT digest, content FROM contents`).into(&digest, &content) {
		if fmt.Sprintf("%x", sha256.Sum256(content)) != digest {
			q.damaged("a stored source file has changed")
		}
	}
}

// checkRuns hashes each run's parameters again, since its id is their checksum.
func (q *session) checkRuns() (runs int64) {
	var runID, solverName, params string
	var setup int64
	typed := make([]any, len(typedParams))
	setups := map[int64]*run.Setup{}
	into := []any{&runID, &solverName, &params, &setup}
	for i := range typed {
		into = append(into, &typed[i])
	}
	for range q.query(`SELECT run_id, solver, ` + paramsOfRun + `, setup, ` + strings.Join(typedParams, ", ") + ` FROM runs x`).
		into(into...) {
		runs++
		parsed, err := value.ParseObject(params)
		m := run.Member{Setup: q.setup(setups, setup), Params: parsed, ParamsJSON: params}
		expected := m.ID()
		if m.Setup.Outside {
			expected = run.OutsideID(runID[:len(runID)/2], solverName, params)
		}
		sound := err == nil && solverName == m.Setup.Solver && (runID == expected || m.Setup.Redacted)
		for i, name := range typedParams {
			x, numeric := value.Float(parsed[name])
			copied, _ := value.Float(typed[i])
			sound = sound && (x == copied || !numeric) && numeric == (typed[i] != nil)
		}
		if !sound ||
			slices.ContainsFunc(m.Setup.Inputs, func(in settings.Input) bool { return in.Param != "" && parsed[in.Param] != in.Path }) {
			q.damaged("the parameters of run %.24q do not match its id", runID)
		}
	}
	return runs
}

// sealOf hashes what working a shard off never changes. The stencils are those of the main database, from which it was cut.
func (q *session) sealOf(schema string) string {
	hash := sha256.New()
	for _, rows := range []struct {
		width int
		query string
	}{
		{5, `id, name, plan, grid, settings FROM %s.sweeps ORDER BY id`},
		{5, `id, setup, plan, theoretical_slope, theoretical_rate FROM %s.runs ORDER BY id`},
		{4, `sweep, position, run, ` + pointOfMember + ` FROM %s.members m ORDER BY sweep, position, run`},
		{6, `sweep, position, run, setup, slope, rate FROM %s.theories ORDER BY sweep, position, run`},
		{2, `id, body FROM %s.setups ORDER BY id`},
		{8, `id, token, spec_text, spec_path, words, git_commit, version, host FROM %s.plans ORDER BY id`},
	} {
		row := make([]any, rows.width)
		into := make([]any, len(row))
		for i := range row {
			into[i] = &row[i]
		}
		for range q.query(`SELECT ` + fmt.Sprintf(rows.query, schema)).into(into...) {
			_, _ = fmt.Fprintln(hash, row...)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// breakSeal comes with any change to a shard's grid, which makes it an ordinary database.
func (q *session) breakSeal() { q.put(`DELETE FROM seal`) }
