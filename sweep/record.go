package sweep

import (
	"cmp"
	"context"
	"io"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/plan/identity"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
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

	// AcceptChanges counts the run as of the same code as the sweep's latest, whatever has been edited.
	AcceptChanges bool

	member  run.Member
	words   []string
	secrets map[string]string
	solve   func(context.Context, solver.Run, *project.Project, *execute.Feed) (solver.Result, error)
}

// RecordProgram prepares a run of a source's program, whose words give each name one value.
// The writers get a copy of what it prints.
func RecordProgram(ctx context.Context, source Source, stdout, stderr io.Writer) (*Recording, error) {
	loaded, err := Load(source)
	if err != nil {
		return nil, err
	}
	r := &Recording{words: loaded.source.Words, secrets: loaded.secrets, AcceptChanges: source.AcceptChanges}
	_, err = loaded.parsed.Expand(ctx, func(point spec.Resolved) (err error) {
		if r.member.Setup != nil {
			return usage.Errorf("record makes one run, so give each name one value; `sweep run` takes several")
		}
		r.Notes = point.Task.Notes
		r.member, err = identity.NewResolver(loaded.parsed.Dir).Member(point)
		return err
	})
	r.solve = func(ctx context.Context, where solver.Run, p *project.Project, feed *execute.Feed) (solver.Result, error) {
		where.Seat = &solver.Seat{Stdout: stdout, Stderr: stderr}
		where.Grace = foregroundGrace
		result, err := execute.Solve(ctx, r.member.Setup, r.member.ParamsJSON, where, p, feed)
		if reads := feed.Reads(); reads != nil {
			// Two commands for the same parameters are two versions of the code.
			reads.Files["(the command for "+r.member.ParamsJSON+")"] = shellescape.QuoteCommand(r.member.Setup.Command)
			reads.ID = reads.Files.AddTo("")
		}
		return result, err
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
	if err := cmp.Or(stored.MakeFolder("runs"), stored.KeepSecrets(r.secrets)); err != nil {
		return Recorded{}, err
	}

	claim, err := worker.Begin(ctx, name, r.member, newProvenance(ctx, dir, r.words))
	if err != nil {
		return Recorded{}, err
	}
	before, _ := stored.Sweep(ctx, name)

	p := db.locator("").project(&settings.Sweep{}, r.member.Setup)
	finish, err := schedule.Track(ctx, worker, claim, r.AcceptChanges,
		func(ctx context.Context, feed *execute.Feed) (solver.Result, error) {
			return r.solve(ctx, solver.Run{ID: claim.RunID, SpecDir: dir, FileDir: stored.Folder(claim.RunID), Live: feed}, p, feed)
		})
	if after, _ := stored.Sweep(ctx, name); after.Settings.CodeAxis != "" && after.Code != before.Code {
		notice.say("this run is of other code than the one before, so the axis %s keeps them apart", after.Settings.CodeAxis)
	}
	return Recorded{RunID: claim.RunID, State: finish.Ending, Error: finish.Error, Warnings: finish.Warnings}, err
}
