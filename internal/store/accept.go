package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/run"
)

// Accept declares harmless the edits since the latest version that ran some tasks, and those of a sweep, which need not exist.
// The runs of that version then stand for the present files too. The tasks come with the setups that they have now.
// It returns the runs that it accepted, and the ids of the sweep's unfinished runs.
func (s *Store) Accept(
	ctx context.Context, name string, tasks map[string]*run.Setup, projects Projects,
) (accepted Outdated, unfinished []string, err error) {
	c := newCurrency(projects)
	err = s.write(ctx, func(q *session) {
		sweep, _ := q.sweepNamed(name)
		var task, runID string
		var setup int64
		var finished bool
		for range q.query(`SELECT `+taskOfRun+`, run_id, setup, x.id IN (SELECT run FROM outcomes WHERE state IN `+counted+`)
			FROM members m CROSS JOIN runs x ON x.id = m.run WHERE m.sweep = ?`, sweep.ID).into(&task, &runID, &setup, &finished) {
			tasks[task] = cmp.Or(tasks[task], q.setup(q.setups, setup))
			if !finished {
				unfinished = append(unfinished, runID)
			}
		}

		a := acceptance{q: q, sweep: sweep, projects: projects, base: run.Files{}, now: map[string]string{}}
		for _, o := range q.outdatedRuns(sweep, tasks, c) {
			if a.accept(o) {
				accepted.add(o.causes)
			}
		}
		if sweep.Partial {
			q.clearVersion(sweep.ID)
		}
	})
	return accepted, unfinished, err
}

// An outdatedRun is one whose task has no current result.
type outdatedRun struct {
	candidate
	task   string
	now    *run.Setup
	causes []string
	holder int64 // the run that has its place in the sweep, if that has no result
}

// outdatedRuns puts those of the sweep first, and then the latest.
func (q *session) outdatedRuns(sweep Sweep, tasks map[string]*run.Setup, c *currency) (all []outdatedRun) {
	for task, now := range tasks {
		var ofTask []outdatedRun
		var holder int64
		for _, stored := range q.candidates(task, sweep.ID) {
			_, causes := c.check(q, stored, now)
			if stored.member && !run.Counts(stored.state) {
				holder = stored.run
			}
			switch {
			case stored.retired && !stored.member:
			case causes == nil && run.Counts(stored.state):
				ofTask = slices.DeleteFunc(ofTask, func(o outdatedRun) bool { return !o.member })
				now = nil
			case causes != nil && stored.snapshots != nil && (stored.member || run.Counts(stored.state)):
				ofTask = append(ofTask, outdatedRun{stored, task, now, causes, holder})
			}
			if now == nil {
				break
			}
		}
		all = append(all, ofTask...)
	}

	rank := func(o outdatedRun) int {
		return slices.Index([]bool{o.member && run.Counts(o.state), run.Counts(o.state), true}, true)
	}
	slices.SortFunc(all, func(a, b outdatedRun) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(b.run, a.run)) })
	return all
}

// An acceptance takes runs for as long as they are of one version.
type acceptance struct {
	q        *session
	sweep    Sweep
	projects Projects
	base     run.Files         // that version
	now      map[string]string // the present snapshot for an earlier one with some inputs, or "" if it is of another version
	done     map[string]bool   // the tasks that have a result again
}

func (a *acceptance) accept(o outdatedRun) bool {
	if a.done[o.task] {
		return false
	}
	key := fmt.Sprint(o.snapshots[0], o.member, o.now.InputPaths())
	now, known := a.now[key]
	if !known {
		now = a.present(o)
		a.now[key] = now
	}
	if now == "" {
		return false
	}

	a.q.put(`UPDATE executions SET accepted = json_insert(coalesce(accepted, '[]'), '$[#]', ?) WHERE run = ?`, now, o.run)
	if !run.Counts(o.state) {
		return true
	}
	if a.done == nil {
		a.done = map[string]bool{}
	}
	a.done[o.task] = true
	if o.holder != 0 {
		a.q.replaceMember(a.sweep.ID, o.holder, o.run, "")
	}
	return true
}

func (a *acceptance) present(o outdatedRun) string {
	was := a.q.snapshot(o.snapshots[0])
	certain := maps.Clone(was)
	maps.DeleteFunc(certain, func(_, digest string) bool { return digest == run.EditedMeanwhile })
	if certain.Conflicts(a.base) != nil && !o.member {
		return ""
	}
	maps.Copy(a.base, certain)
	now := a.projects(o.now).Now(was, o.now.InputPaths())
	a.q.saveSnapshot(now)
	return now.ID
}
