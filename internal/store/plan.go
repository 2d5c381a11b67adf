package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/external/snapshot"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A Plan is a sweep about to be stored.
type Plan struct {
	Name       string
	Settings   *settings.Sweep // read after the members have been added
	Provenance run.Provenance
	Replace    bool
	Rules      []string           // the spec's expressions, which shape the later rounds of a search
	Snapshot   *snapshot.Snapshot // may be nil; it too is read after the members have been added
}

// A Change counts what planning did, in runs.
type Change struct {
	New, Reused, Finished int64 // the last are among the reused
	Left                  int64 // were in the sweep's grid, and are no longer
	OtherVersion          bool  // the database holds runs of another version of a solver
}

// typedParams are the parameters that have a column of their own.
var typedParams = []string{"r", "nu", "n", "b", "T", "L", "gamma", "d", "noise", "seed"}

// taskColumns are the columns of runs that mean the same in every database.
var taskColumns = "run_id, solver, cost, " + strings.Join(typedParams, ", ") + ", theoretical_slope, theoretical_rate, params"

// Plan stores a sweep in one transaction, or replaces the grid of the one with its name.
func (s *Store) Plan(ctx context.Context, plan Plan, produce func(add func(run.Member) error) error) (change Change, err error) {
	holder, _ := filepath.Rel(filepath.Dir(s.path), plan.Provenance.SpecPath)
	err = s.session(ctx, true, func(q *session) {
		q.read(func() { q.checkName(plan, holder) })
		if q.err != nil {
			return
		}
		staged, err := s.stage(produce)
		if q.fail(err); err != nil {
			return
		}
		defer staged.close()
		points, hash := staged.points, staged.grid
		// Rounds of seeds belong to the grid for as long as the precision that asked for them.
		hash = sha256.Sum256(fmt.Append(hash[:], plan.Settings.Precision, plan.Settings.MaxReplicates))
		if search := plan.Settings.Search; search != nil { // and trials for as long as the search, whose budget may grow
			lasting := *search
			lasting.Trials = 0
			hash = sha256.Sum256(fmt.Append(hash[:], value.JSON(lasting), plan.Settings.Goal, plan.Rules))
		}
		grid := fmt.Sprintf("%.12x", hash)
		q.write(func() {
			old, existed := q.checkName(plan, holder)
			sweep := Sweep{
				Name: plan.Name, Settings: *plan.Settings, Points: points, PlannedAt: stamp(time.Now()),
				plan: q.savePlan(plan.Provenance), holder: holder, grid: grid,
			}
			q.saveSnapshot(plan.Snapshot)
			adopted := q.adopt(sweep.plan, staged)
			// Rounds that were planned in another folder or under another theory are planned again, which reuses their results.
			sameFolder := old.Points == points || q.provenance(old.plan).SpecPath == plan.Provenance.SpecPath
			sameTheory := q.count(`revised`) == 0 && q.count(`theories WHERE sweep = ?`, old.ID) == 0
			unchanged := existed && old.grid == grid && !old.Partial && sameFolder && sameTheory
			if search := plan.Settings.Search; unchanged && search != nil {
				unchanged = old.Settings.Search.Trials <= search.Trials
			}
			if unchanged {
				sweep.Points = old.Points
			}
			id := q.saveSweep(sweep)
			change = q.countReused(adopted)
			if !unchanged {
				q.query(`SELECT count(DISTINCT run) FROM members WHERE sweep = ? AND run NOT IN (SELECT run FROM repeated)`,
					id).first(&change.Left)
				q.exec(
					`INSERT OR REPLACE INTO former_points SELECT run, point FROM members WHERE sweep = ? AND run NOT IN (SELECT run
						FROM repeated)
					AND (run IN (SELECT run FROM outcomes) OR run IN (SELECT run FROM claims) OR run IN (SELECT run FROM submitted))`,
					id,
				)
				q.exec(`DELETE FROM queue WHERE sweep = ?`, id)
				q.exec(`DELETE FROM members WHERE sweep = ?`, id)
				q.exec(`DELETE FROM theories WHERE sweep = ?`, id)
				q.addMembers(adopted, id, 0)
			}
		})
	})
	return change, err
}

func (q *session) countReused(a *adoption) Change {
	change := Change{New: a.added}
	q.query(
		`SELECT count(*), count(o.run) FROM (SELECT DISTINCT run FROM repeated WHERE run <= ?) LEFT JOIN outcomes o USING (run)`,
		a.lastOld,
	).
		first(
			&change.Reused,
			&change.Finished,
		)
	versions := map[string]int{}
	for _, setup := range a.setups {
		versions[setup.Solver] = setup.Version
	}
	for name, version := range versions {
		change.OtherVersion = change.OtherVersion ||
			a.added > 0 && q.count(`setups WHERE body ->> 'solver' = ? AND body ->> 'version' <> ?`, name, version) > 0
	}
	return change
}

// checkName refuses to take over a name that another spec holds. A spec is the same one if it has
// the same path, the same path from the database (both were moved), or the same text (it was renamed).
func (q *session) checkName(plan Plan, holder string) (old Sweep, existed bool) {
	old, existed = q.sweepNamed(plan.Name)
	if existed && old.Settings.Outside {
		q.fail(
			usage.Errorf(
				"the sweep %q holds recorded or imported runs, which a grid would replace; choose another name with --name",
				plan.Name,
			),
		)
	}
	if !existed || plan.Replace {
		return old, existed
	}
	before := q.provenance(old.plan)
	now := plan.Provenance
	renamed := now.SpecText != "" && before.SpecText == now.SpecText && !exists(before.SpecPath)
	if before.SpecPath != now.SpecPath && (holder == "" || old.holder != holder) && !renamed {
		q.fail(usage.Errorf("the name %q belongs to a sweep from %s; choose another with --name, or take it over with --replace",
			plan.Name, cmp.Or(before.SpecPath, "the command line")))
	}
	return old, existed
}

func (q *session) savePlan(p run.Provenance) (id int64) {
	token := fmt.Sprintf("%.12x", sha256.Sum256([]byte(value.JSON(p))))
	q.put(`INSERT OR IGNORE INTO plans VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)`, token, p.SpecText,
		p.SpecPath, p.Words, p.GitCommit, p.Version, p.Host)
	q.query(`SELECT id FROM plans WHERE token = ?`, token).first(&id)
	return id
}

func (q *session) saveSweep(s Sweep) (id int64) {
	text, err := json.Marshal(s.Settings)
	q.fail(err)
	q.query(`INSERT INTO sweeps (name, plan, holder, grid, settings, points, partial, planned_at, plan_order)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(plan_order), 0) + 1 FROM sweeps WHERE plan_order > 0))
		ON CONFLICT (name) DO UPDATE SET (plan, holder, grid, settings, points, partial, planned_at, plan_order) =
			(excluded.plan, excluded.holder, excluded.grid, excluded.settings, excluded.points, excluded.partial, excluded.planned_at,
				excluded.plan_order)
		RETURNING id`, s.Name, s.plan, s.holder, s.grid, string(text), s.Points, s.Partial, s.PlannedAt).first(&id)
	return id
}

// Extend adds points to a sweep, unless it has changed since it was read: then another process was first.
func (s *Store) Extend(ctx context.Context, sweep Sweep, produce func(add func(run.Member) error) error) error {
	staged, err := s.stage(produce)
	if err != nil {
		return err
	}
	defer staged.close()
	return s.session(ctx, true, func(q *session) {
		q.write(func() {
			if q.put(`UPDATE sweeps SET points = points + ? WHERE id = ? AND points = ? AND grid = ?`,
				staged.points, sweep.ID, sweep.Points, sweep.grid) == 1 {
				var last int64
				q.query(`SELECT max(position) FROM members WHERE sweep = ?`, sweep.ID).first(&last)
				q.addMembers(q.adopt(sweep.plan, staged), sweep.ID, last)
			}
		})
	})
}
