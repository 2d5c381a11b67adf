package sweep

import (
	"context"
	"io"
	"time"

	"github.com/sweep/sweep/internal/plan/identity"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/solver"
)

// foregroundGrace is how long a program may take to end after Ctrl-C. A second one ends it at once.
const foregroundGrace = 30 * time.Second

// A Recording is one run outside any grid, which is about to be tracked.
type Recording struct {
	Notes []string // on how it was read

	member run.Member
	words  []string
	solve  func(context.Context, solver.Run) (solver.Result, error)
}

// RecordProgram prepares a run of a source's program, whose words give each name one value.
// The writers get a copy of what it prints.
func RecordProgram(ctx context.Context, source Source, stdout, stderr io.Writer) (*Recording, error) {
	loaded, err := Load(source)
	if err != nil {
		return nil, err
	}
	r := &Recording{words: source.Words}
	_, err = loaded.parsed.Expand(ctx, func(point spec.Resolved) (err error) {
		if r.member.Setup != nil {
			return usage.Errorf("record makes one run, so give each name one value; `sweep run` takes several")
		}
		r.Notes = point.Task.Notes
		r.member, err = identity.NewResolver(loaded.parsed.Dir, nil).Member(point)
		return err
	})
	r.solve = func(ctx context.Context, where solver.Run) (solver.Result, error) {
		where.Seat = &solver.Seat{Stdout: stdout, Stderr: stderr}
		where.Grace = foregroundGrace
		return execute.Solve(ctx, r.member.Setup, r.member.ParamsJSON, where)
	}
	return r, err
}

// Recorded says how a recorded run ended.
type Recorded struct {
	RunID, State, Error string
	Warnings            []string
}

// Record makes the run, and tracks it under a sweep. Each call makes a new run. If ctx ends, the run is stopped.
func (db *DB) Record(ctx context.Context, name string, r *Recording, notice Notice) (Recorded, error) {
	stored := db.store()
	if _, err := stored.Recover(ctx); err != nil {
		return Recorded{}, err
	}
	worker, err := stored.Join(ctx, 0)
	if err != nil {
		return Recorded{}, err
	}
	defer worker.Leave()
	dir := r.member.Setup.Dir
	project, err := stored.Project(ctx, dir, r.member.Setup.Command, nil)
	if err != nil {
		return Recorded{}, err
	}
	code := project.Take()
	if err := stored.SaveProject(ctx, project, code); err != nil {
		return Recorded{}, err
	}
	if earlier, err := stored.Sweep(ctx, name); err == nil && earlier.Settings.Snapshot != "" && earlier.Settings.Snapshot != code.ID {
		notice.say(
			"note: the project's files have changed since the last run of %s, and reports pool its runs all the same; "+
				"another name keeps them apart",
			earlier.Name,
		)
	}
	claim, err := worker.Begin(ctx, name, r.member, newProvenance(ctx, dir, r.words), code.ID)
	if err != nil {
		return Recorded{}, err
	}
	finish, err := schedule.Track(ctx, worker, claim, code.ID, func(ctx context.Context, live solver.Live) (solver.Result, error) {
		return r.solve(ctx, solver.Run{ID: claim.RunID, SpecDir: dir, FileDir: stored.Folder(claim.RunID), Live: live})
	})
	if err != nil {
		return Recorded{}, err
	}
	project.Take()
	if len(project.Written) > 0 {
		err = stored.SaveProject(context.WithoutCancel(ctx), project, nil)
	}
	return Recorded{RunID: claim.RunID, State: finish.Ending, Error: finish.Error, Warnings: finish.Warnings}, err
}
