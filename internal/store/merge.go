package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// A Merger counts what a merge did.
type Merger struct {
	Results       int64 // that this database lacked, or had only as failed
	Unheld        int64 // of those, the ones at no point of any sweep here
	OtherCode     int64 // of those, the ones that other code made than their sweep's
	Renamed       []string
	Disagreements []Disagreement // the first few
	Disagreed     int64
	Unfinished    error // why the runs' folders are not in their place yet
}

// A Disagreement is a run with two different results. The one that was stored first stays.
type Disagreement struct{ RunID, Source, Kept, Other string }

// Rows of several sources share the staging tables: a source's ids are offset by its number times this.
const sourceSpan = 1 << 40

var mergedTables = []string{
	"plans", "setups", "stencils", "workers", "runs", "members", "theories", "other_attempts", "logs", "outcomes", "points",
	"curve_ends", "layouts", "log_parts", "names",
	"contents", "snapshots", "executions", "superseded", "former_points", "marks", "tasks", "sweep_files",
}

// Merge brings in everything from other databases, in one transaction. Doing it again changes nothing.
// A source that is damaged is named, and then nothing at all is merged.
func (s *Store) Merge(ctx context.Context, paths []string, ignored Diagnostics) (Merger, error) {
	return s.merge(ctx, paths, ignored, false)
}

// Collect is Merge for the shards of this database's own jobs, which alone may fail a submitted run.
func (s *Store) Collect(ctx context.Context, shards []string, ignored Diagnostics) (Merger, error) {
	return s.merge(ctx, shards, ignored, true)
}

func (s *Store) merge(ctx context.Context, paths []string, ignored Diagnostics, ownJobs bool) (m Merger, err error) {
	unlock, err := s.Lock(ctx, "merge")
	if err != nil {
		return m, err
	}
	defer unlock()
	defer s.dropUnpublished(ctx)

	sources := checkSources(ctx, paths)
	defer sources.Close()
	err = s.session(ctx, true, func(q *session) {
		q.exec(`PRAGMA cache_size = -6000`) // each sort takes as much again, and the checks need room too
		for _, table := range mergedTables {
			q.exec(`CREATE TEMP TABLE in_` + table + ` AS SELECT 0 AS base, * FROM main.` + table + ` WHERE false`)
		}
		q.exec(`ALTER TABLE in_outcomes ADD COLUMN sum`)
		var sweeps []Sweep
		for i, path := range sources.paths {
			if q.fail(sources.fault()); q.err == nil {
				sweeps = append(sweeps, q.stageSource(path, int64(i)*sourceSpan)...)
			}
		}
		q.write(func() {
			q.breakSeal()
			q.mergeRuns()
			m.Results = q.mergeOutcomes(ownJobs)
			m.Renamed = q.mergeSweeps(sweeps)
			m.OtherCode = q.mergeVersions()
			if m.Results < q.countStaged(`in_runs`) {
				q.enqueue(`sweep IN (SELECT ours FROM map_sweeps)`)
			}
			q.query(`SELECT count(*) FROM taken WHERE NOT EXISTS (SELECT 1 FROM members WHERE run = taken.run)`).first(&m.Unheld)
			if m.Results < q.countStaged(`in_outcomes`) {
				q.compare(&m, paths, ignored)
			}
			q.fail(sources.Wait())
			for i, source := range sources.paths {
				q.copyFolders(source, i)
			}
		})
	})
	if err != nil {
		err = cmp.Or(sources.Wait(), err) // damage can show as any error, and the check names it
		return m, err
	}
	m.Unfinished = s.doChores(context.WithoutCancel(ctx))
	return m, nil
}

func (q *session) stageSource(path string, base int64) (sweeps []Sweep) {
	if info, err := os.Stat(path); err == nil && os.SameFile(info, q.store.files[""]) {
		return nil
	}
	source, err := Open(q.ctx, path, Read)
	if err != nil {
		q.fail(err)
		return nil
	}
	defer source.Close()
	q.exec(`ATTACH ? AS source`, uri(source.readable()))
	q.read(func() {
		members := false
		for _, sweep := range q.sweeps("source") {
			// A shard adds no point to the sweep that it was cut from.
			if local, ok := q.sweepNamed(sweep.Name); !ok || !sweep.Partial || local.Partial {
				sweep.ID = base + sweep.ID
				sweep.plan = base + sweep.plan
				members = true
				sweeps = append(sweeps, sweep)
			}
		}
		for _, table := range mergedTables {

			switch {
			case table == "members" && !members:
			case table == "outcomes":
				q.exec(`INSERT INTO in_outcomes SELECT ?, o.*, sum FROM source.outcomes o LEFT JOIN source.checksums USING (run)`, base)

			default:
				q.exec(`INSERT INTO in_`+table+` SELECT ?, * FROM source.`+table, base)
			}
		}
	})
	q.exec(`DETACH source`)
	return sweeps
}

// countStaged counts the rows of a table that is only added to, without reading it.
func (q *session) countStaged(table string) (rows int64) {
	q.query(`SELECT coalesce(max(rowid), 0) FROM ` + table).first(&rows)
	return rows
}

// mergeRuns adds the runs that are new, and maps each source's ids to ours.
func (q *session) mergeRuns() {
	const planColumns = `token, spec_text, spec_path, words, git_commit, version, host`
	mapIDs := func(table, key string) {
		q.exec(`CREATE TEMP TABLE map_` + table + ` (theirs INTEGER PRIMARY KEY, ours INTEGER)`)
		q.exec(
			`INSERT INTO map_` + table + ` SELECT base + i.id, l.id FROM in_` + table + ` i CROSS JOIN ` + table + ` l USING (` + key + `)`,
		)
	}
	q.exec(`INSERT OR IGNORE INTO workers SELECT id, host, pid, version, platform, slots, started_at, NULL FROM in_workers`)
	q.exec(`INSERT OR IGNORE INTO stencils SELECT id, text FROM in_stencils`)
	q.exec(`INSERT OR IGNORE INTO layouts SELECT id, metric, slot FROM in_layouts`)
	q.exec(`INSERT OR IGNORE INTO names SELECT family, kind, name FROM in_names`)
	q.exec(`INSERT OR IGNORE INTO plans (` + planColumns + `) SELECT ` + planColumns + ` FROM in_plans`)
	mapIDs("plans", "token")
	q.exec(`INSERT OR IGNORE INTO setups (body) SELECT body FROM in_setups`)
	mapIDs("setups", "body")
	added := q.mapRuns()
	q.withoutIndex("runs", "runs_by_id", added, func() {
		q.exec(`INSERT INTO runs (id, setup, plan, `+taskColumns+`)
			SELECT ours, (SELECT ours FROM map_setups WHERE theirs = base + setup), (SELECT ours FROM map_plans
				WHERE theirs = base + plan), `+taskColumns+`
			FROM in_runs i CROSS JOIN map_runs ON theirs = base + i.id WHERE ? AND fresh`, added > 0)
	})
	q.exec(`INSERT OR IGNORE INTO contents SELECT digest, content, was_read FROM in_contents`)
	q.exec(`INSERT OR IGNORE INTO snapshots SELECT id, path, digest FROM in_snapshots`)
	q.exec(`INSERT OR IGNORE INTO tasks SELECT ours, task, retired FROM in_tasks CROSS JOIN map_runs ON theirs = base + run`)
	q.mergeAnnotations()
}

// mapRuns fills map_runs, and returns how many runs are new. Those keep the order of their sources, and so their groups.
func (q *session) mapRuns() (added int64) {
	q.exec(`CREATE TEMP TABLE map_runs (theirs INTEGER PRIMARY KEY, ours INTEGER, fresh INTEGER)`)
	count := q.countStaged(`in_runs`)
	// A shard keeps the numbers of the database that it was cut from, which spares the search by id.
	count -= q.exec(`INSERT INTO map_runs SELECT base + i.id, i.id, false FROM in_runs i CROSS JOIN runs x ON x.id = i.id
		WHERE EXISTS (SELECT 1 FROM runs) AND +x.run_id = i.run_id`)
	if count == 0 {
		return 0
	}
	staged := make(roster, 0, count)
	var steps []byte // from each source's number to the next, which takes an eighth of the room of the numbers
	var number, previous int64
	var runID string
	for range q.query(`SELECT base + id, run_id FROM in_runs WHERE base + id NOT IN (SELECT theirs FROM map_runs)`).into(&number, &runID) {
		e := entry{position: int32(len(staged) + 1)}
		id, err := hex.DecodeString(runID)
		if copy(e.id[:], id); err != nil || len(id) != len(e.id) {
			q.fail(fmt.Errorf("%.30q is no run id", runID))
		}
		staged = append(staged, e)
		steps = binary.AppendVarint(steps, number-previous)
		previous = number
	}
	numbered, _ := q.numberRuns(staged, roster.sortByPosition)
	releaseRoster(count)
	rows := q.batch(`INSERT INTO map_runs`, 3)
	number = 0
	for _, run := range numbered.runs[1:] {
		step, length := binary.Varint(steps)
		number, steps = number+step, steps[length:]
		rows.add(number, max(run, -run), run > 0)
	}
	rows.flush()
	return numbered.added
}

// mergeSweeps joins sweeps that have the same name and grid. Another grid under a name
// that is taken gets the start of its hash added to that name.
func (q *session) mergeSweeps(sweeps []Sweep) (renamed []string) {
	q.exec(`CREATE TEMP TABLE map_sweeps (theirs INTEGER PRIMARY KEY, ours INTEGER)`)
	for _, sweep := range sweeps {
		suffix := "@" + sweep.grid[:min(6, len(sweep.grid))]
		if own, ok := q.sweepNamed(strings.TrimSuffix(sweep.Name, suffix)); ok && own.grid == sweep.grid {
			sweep.Name = own.Name // it has come back from a database that renamed it
		}
		local, found := q.sweepNamed(sweep.Name)
		if found && local.grid != sweep.grid {
			sweep.Name += suffix
			local, found = q.sweepNamed(sweep.Name)
			if !slices.Contains(renamed, sweep.Name) {
				renamed = append(renamed, sweep.Name)
			}
		}
		if !found {
			q.query(`SELECT ours FROM map_plans WHERE theirs = ?`, sweep.plan).first(&sweep.plan)
			local.ID = q.saveSweep(sweep)
			// It ranks below those that were planned here, so that the default sweep stays.
			q.put(`UPDATE sweeps SET cancelled = ?, plan_order = ?, code = ? WHERE id = ?`,
				sweep.Cancelled, sweep.order-1<<32, orNull(sweep.Code), local.ID)
			q.exec(`INSERT INTO sweep_files SELECT ?, code, path, digest FROM in_sweep_files WHERE base + sweep = ? AND code = ''`,
				local.ID, sweep.ID)
		}
		if found && sweep.Settings.Outside {
			local.Settings.Join(sweep.Settings)
			q.put(`UPDATE sweeps SET settings = ? WHERE id = ?`, value.JSON(local.Settings), local.ID)
		}
		q.put(`UPDATE sweeps SET partial = partial AND ? WHERE id = ?`, sweep.Partial, local.ID)
		q.put(`INSERT INTO map_sweeps VALUES (?, ?)`, sweep.ID, local.ID)
	}
	// A point that is here already keeps the theory that it has here.
	q.exec(`INSERT OR IGNORE INTO theories SELECT s.ours, position, x.ours, u.ours, slope, rate FROM in_theories i
		CROSS JOIN map_sweeps s ON s.theirs = base + sweep CROSS JOIN map_runs x ON x.theirs = base + run
			CROSS JOIN map_setups u ON u.theirs = base + setup
		WHERE NOT EXISTS (SELECT 1 FROM members m INDEXED BY members_by_run WHERE m.run = x.ours AND m.sweep = s.ours)`)
	// The points of a new run cannot be here already, so they need no search.
	const points = ` FROM in_members m CROSS JOIN map_sweeps s ON s.theirs = base + sweep CROSS JOIN map_runs x ON x.theirs = base + run `
	var ofNewRuns int64
	q.withoutIndex("members", "members_by_run", q.countStaged(`in_members`), func() {
		ofNewRuns = q.exec(`INSERT OR IGNORE INTO members SELECT s.ours, position, x.ours, own_point, point_stencil` +
			points + `WHERE fresh ORDER BY 1, 2`)
	})
	if ofNewRuns < q.countStaged(`in_members`) {
		q.exec(`INSERT OR IGNORE INTO members SELECT s.ours, min(position), x.ours, own_point, point_stencil` + points + `
			WHERE NOT EXISTS (SELECT 1 FROM (SELECT ` + pointOfMember + ` AS held FROM members m INDEXED BY members_by_run
					WHERE m.run = x.ours AND m.sweep = s.ours)
				WHERE held = ` + pointOfMember + ` OR s.ours IN (SELECT id FROM sweeps WHERE grid = 'outside'))
			GROUP BY s.ours, x.ours, ` + pointOfMember + ` ORDER BY 1, 2`)
	}
	q.exec(`UPDATE sweeps SET points = (SELECT count(*) FROM members WHERE sweep = sweeps.id) WHERE id IN (SELECT ours FROM map_sweeps)`)
	return renamed
}

// Diagnostics names the metrics of a solver that may differ between two sound runs of one task.
type Diagnostics func(solver string) []string
