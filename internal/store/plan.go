package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	Rules      []string // the spec's expressions, which shape the later rounds of a search
	Projects   Projects // for the runs of a user's code
	Rerun      bool     // no stored run is reused
}

// A Change counts what planning did, in runs.
type Change struct {
	New, Reused, Finished int64    // the last are among the reused
	Left                  int64    // were in the sweep's grid, and are no longer
	OtherVersion          bool     // the database holds runs of another version of a solver
	Outdated              Outdated // the runs that are computed again, since files have changed
	Repeated              int64    // those that are, at the user's wish
}

// typedParams are the parameters that have a column of their own.
var typedParams = []string{"r", "nu", "n", "b", "T", "L", "gamma", "d", "noise", "seed"}

// taskColumns are the columns of runs that mean the same in every database.
var taskColumns = "run_id, solver, cost, " + strings.Join(typedParams,
	", ") + ", theoretical_slope, theoretical_rate, own_params, params_stencil"

// Plan stores a sweep in one transaction, or replaces the grid of the one with its name.
func (s *Store) Plan(ctx context.Context, plan Plan, produce Producer) (change Change, err error) {
	holder, _ := filepath.Rel(filepath.Dir(s.path), plan.Provenance.SpecPath)
	if err := s.read(ctx, func(q *session) { q.checkName(plan, holder) }); err != nil {
		return change, err
	}
	c := newChooser(plan.Projects, plan.Rerun)
	staged, err := s.stage(s.choosing(ctx, plan.Name, c, produce))
	if err != nil {
		return change, err
	}
	defer staged.close()

	err = s.session(ctx, true, func(q *session) {
		q.write(func() { change = q.storePlan(plan, holder, staged, c) })
	})
	change.Left = max(0, change.Left-change.Outdated.Runs-change.Repeated) // those have only made way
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
		versions[setup.Solver] = min(cmp.Or(versions[setup.Solver], setup.Version), setup.Version)
	}
	for name, version := range versions {
		change.OtherVersion = change.OtherVersion ||
			a.added > 0 && q.count(`setups WHERE body ->> 'solver' = ? AND body ->> 'version' < ?`, name, version) > 0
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
func (s *Store) Extend(ctx context.Context, sweep Sweep, projects Projects, produce Producer) error {
	c := newChooser(projects, false)
	staged, err := s.stage(s.choosing(ctx, sweep.Name, c, produce))
	if err != nil {
		return err
	}
	defer staged.close()

	return s.session(ctx, false, func(q *session) {
		q.write(func() {
			if q.put(`UPDATE sweeps SET points = points + ? WHERE id = ? AND points = ? AND grid = ?`,
				staged.points, sweep.ID, sweep.Points, sweep.grid) == 0 {
				return
			}
			var last int64
			q.query(`SELECT coalesce(max(position), 0) FROM members WHERE sweep = ?`, sweep.ID).first(&last)
			q.addMembers(q.adopt(sweep.plan, staged), sweep.ID, last)
			if sweep.Code != "" {
				q.admitAll(`SELECT run FROM repeated`)
			}
		})
	})
}

// A Producer gives each point of a grid to add.
type Producer = func(add func(run.Member) error) error

// gridHash identifies a set of points, with the rules by which later rounds grow from them.
func (p Plan) gridHash(points [sha256.Size]byte) string {
	// Rounds of seeds belong to the grid for as long as the precision that asked for them.
	hash := sha256.Sum256(fmt.Append(points[:], p.Settings.Precision, p.Settings.MaxReplicates))
	if search := p.Settings.Search; search != nil { // and trials for as long as the search, whose budget may grow
		lasting := *search
		lasting.Trials = 0
		lasting.Runs = 0
		hash = sha256.Sum256(fmt.Append(hash[:], value.JSON(lasting), p.Settings.Goal, p.Rules))
	}
	return fmt.Sprintf("%.12x", hash)
}

func (q *session) storePlan(plan Plan, holder string, staged *stage, c *chooser) Change {
	old, existed := q.checkName(plan, holder)
	sweep := Sweep{
		Name: plan.Name, Settings: *plan.Settings, Points: staged.points, PlannedAt: stamp(time.Now()), Code: old.Code,
		plan: q.savePlan(plan.Provenance), holder: holder, grid: plan.gridHash(staged.grid),
	}
	adopted := q.adopt(sweep.plan, staged)
	c.retire(q)
	if plan.Rerun { // later rounds too
		q.exec(`INSERT OR REPLACE INTO tasks SELECT x.id, `+taskOfRun+`, true FROM members m CROSS JOIN runs x ON x.id = m.run
			WHERE m.sweep = ? AND x.id IN (SELECT run FROM outcomes)`, old.ID)
	}
	readsFiles := slices.ContainsFunc(staged.setups, (*run.Setup).ReadsFiles) || plan.Settings.After != nil

	change := q.countReused(adopted)
	change.Repeated = int64(len(slices.Compact(slices.Sorted(maps.Values(c.replaced)))))
	change.Outdated = Outdated{Runs: int64(len(c.outdated)), Files: slices.Sorted(maps.Keys(c.causes))}
	unchanged := existed && q.sameGrid(old, sweep, plan)
	if unchanged && readsFiles {
		// A later round follows from earlier results, so none stays if any is outdated.
		before := q.standing(old.ID, c.currency)
		change.Outdated = before.ofResults
		unchanged = before.results == nil
	}
	if unchanged {
		sweep.Points = old.Points
	}
	sweep.ID = q.saveSweep(sweep)
	if !unchanged {
		change.Left = q.dropMembers(sweep)
		q.addMembers(adopted, sweep.ID, 0)
	}
	if readsFiles {
		q.renew(sweep, q.standing(sweep.ID, c.currency))
	}
	q.dropOrphans()
	return change
}

// sameGrid reports whether a sweep keeps its points. Rounds that were planned in another folder or under another theory
// are planned again, which reuses their results.
func (q *session) sameGrid(old, now Sweep, plan Plan) bool {
	sameFolder := old.Points == now.Points || q.provenance(old.plan).SpecPath == plan.Provenance.SpecPath
	sameTheory := q.count(`revised`) == 0 && q.count(`theories WHERE sweep = ?`, old.ID) == 0
	if old.grid != now.grid || old.Partial || plan.Settings.After != nil || !sameFolder || !sameTheory {
		return false
	}
	// A run that has left the sweep for its code may be current again.
	if now.Code != "" && q.query(`SELECT 1 FROM repeated r WHERE
		NOT EXISTS (SELECT 1 FROM members m INDEXED BY members_by_run WHERE m.run = r.run AND sweep = ?)`, old.ID).first(new(int)) {
		return false
	}
	return plan.Settings.Search == nil || old.Settings.Search.Trials <= plan.Settings.Search.Trials
}

// dropMembers empties a sweep. It returns how many of its tasks the new plan lacks.
func (q *session) dropMembers(sweep Sweep) (left int64) {
	const leaving = ` FROM members m WHERE sweep = ?1 AND run NOT IN (SELECT run FROM repeated)`
	q.exec(`INSERT OR REPLACE INTO former_points SELECT run, `+pointOfMember+`, ?2, ?3`+leaving+`
		AND (run IN (SELECT run FROM outcomes) OR run IN (SELECT run FROM claims) OR run IN (SELECT run FROM submitted)
			OR run IN (SELECT run FROM executions))`, sweep.ID, sweep.Name, orNull(sweep.Code))
	q.query(`SELECT count(DISTINCT run)`+leaving, sweep.ID).first(&left)
	for _, table := range []string{"queue", "members", "theories"} {
		q.exec(`DELETE FROM `+table+` WHERE sweep = ?`, sweep.ID)
	}
	return left
}
