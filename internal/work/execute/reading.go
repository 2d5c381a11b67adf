package execute

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A reading is the reader of a seat, which lasts for as long as the processes that the seat keeps.
type reading struct {
	seat   *solver.Seat
	reader *project.Reader
}

// clear ends the seat's process, and forgets what that has read.
func (g *reading) clear() {
	if g.seat.Kept != nil {
		_ = g.seat.Kept.Close()
	}
	g.seat.Kept = nil
	g.seat.Start = nil
	g.seat.Logs = nil
	if g.reader != nil {
		g.reader.Close()
	}
	g.reader = nil
}

// solve runs a user's code, and tells the feed which files that read.
func (g *reading) solve(ctx context.Context, r request, p *project.Project, version *project.Version, feed *Feed) (solver.Result, error) {
	if g.reader != nil && (g.reader.Project != p || g.seat.Kept != nil && g.reader.Outdated()) {
		g.clear()
	}
	if g.reader == nil {
		g.reader = p.NewReader()
		g.seat.Start = g.reader.Start
		g.seat.Logs = g.reader.EventFiles
	}

	unseen := !solver.IsWatched(r.Setup.Solver)
	restarted, err := g.reader.Begin(project.Attempt{
		RunID: r.Run.ID, Inputs: r.Setup.InputPaths(), Version: version, Continues: g.seat.Kept != nil, Unseen: unseen,
		Earlier: r.earlierRun(), Repeats: r.repeats, ReadsEvents: slices.Contains(r.Setup.Launch.From, "tensorboard"),
	})
	if err != nil {
		return solver.Result{}, err
	}
	if restarted {
		feed.restart()
	}
	if unseen {
		g.seat.Code = g.reader.Code()
	}
	r.Run.Seat = g.seat
	r.Run.Live = feed
	result, err := r.solve(ctx)
	feed.Read(g.reader.End(err == nil))
	if usurped := g.reader.Usurped(); usurped != nil && err == nil {
		return solver.Result{Log: result.Log}, fmt.Errorf("it read %s, which another run has overwritten since its earlier run wrote it; "+
			"have the earlier stage write that into {run_dir}", value.SomeOf(usurped))
	}
	if missed := g.reader.Strayed(err != nil); missed != "" && ctx.Err() == nil {
		const hint = "it looked for %s by a path that leaves the frozen copy; give the full path, or link to it from the project"
		if err == nil {
			return solver.Result{Log: result.Log}, fmt.Errorf(hint, missed)
		}
		err = fmt.Errorf("%w ("+hint+")", err, missed)
	}

	if g.reader.Clashed() {
		time.Sleep(rand.N(time.Second)) // so that it gets another name
	}
	if (g.reader.Hindered() || g.reader.Clashed()) && ctx.Err() == nil {
		g.clear()
		feed.restart()
		return g.solve(ctx, r, p, version, feed)
	}
	return result, err
}

// Solve solves a stored task once, outside any pool. A feed, if there is one, hears which of the project's files it read.
func Solve(ctx context.Context, setup *run.Setup, params string, where solver.Run, p *project.Project, feed *Feed) (solver.Result, error) {
	g := reading{seat: where.Seat}
	defer g.clear()
	r := request{Setup: setup, Params: params, Run: where}
	r.Vault = secret.VaultIn(p.RunsDir)
	if feed == nil {
		return r.solve(ctx)
	}
	return g.solve(ctx, r, p, &project.Version{}, feed)
}
