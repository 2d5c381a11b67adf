package schedule_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/solver"
)

// grouped solves the runs of one g together, by the test's script, and notes the size of each group.
type grouped struct{ scripted }

var groupSizes struct {
	sync.Mutex
	seen []int
}

func (grouped) Describe() solver.Info { return solver.Info{Name: "grouped", Version: 1, Open: true} }

func (grouped) Resolve(p solver.Point) (solver.Task, error) {
	return solver.Task{Params: p.Values, Form: "together", Cost: p.Values.Float("cost")}, nil
}

func (grouped) Group(task solver.Task) string { return task.Params.Text("g") }

func (grouped) Divide(tasks []solver.Task) (parts []solver.Part) {
	for i, task := range tasks {
		parts = append(parts, solver.Part{Tasks: []int{i}, Cost: task.Params.Float("cost")})
	}
	return parts
}

func (g grouped) SolveGroup(ctx context.Context, members []solver.Member) {
	groupSizes.Lock()
	groupSizes.seen = append(groupSizes.seen, len(members))
	groupSizes.Unlock()
	for _, m := range members {
		result, err := g.Solve(ctx, m.Task, m.Run)
		if g.Group(m.Task) != g.Group(members[0].Task) {
			err = errors.New("in the wrong group")
		}
		m.Done(result, err)
	}
}

func init() { solver.Register(grouped{}) }

func TestGroupsAreAsLargeAsIsFairAndSafe(t *testing.T) {
	script = func(context.Context, int64, solver.Run) error { return nil }
	const twelve = "k: {from: 1, to: 12, step: 1}, "
	for name, c := range map[string]struct {
		grid  string
		slots int
		sizes []int
	}{
		"whatever the order of the axes":     {twelve + "g: [a, b, c], cost: 0.001", 2, []int{12, 12, 12}},
		"though their costs differ":          {"cost: [0.001, 0.002, 0.003], g: [a, b]", 1, []int{3, 3}},
		"leaving work for every slot":        {twelve + "g: a, cost: 0.1", 3, []int{4, 4, 4}},
		"with at most two more seconds each": {twelve + "g: a, cost: 0.6", 1, []int{4, 4, 4}},
		"and none for long runs":             {twelve + "g: a, cost: 60", 1, nil},
	} {
		groupSizes.seen = nil
		summary, err := work(t.Context(), t, studies.Plan(t, "{solver: grouped, grid: {"+c.grid+"}}"), c.slots)
		if err != nil || summary.Failed > 0 || summary.Done == 0 || !slices.Equal(groupSizes.seen, c.sizes) {
			t.Errorf("%s: got groups of %v, want %v; %+v, %v", name, groupSizes.seen, c.sizes, summary, err)
		}
	}
}

func TestInAGroupAFaultTouchesOnlyItsRun(t *testing.T) {
	for name, fault := range map[string]func(context.Context) error{
		"an error":  func(context.Context) error { return errors.New("broken") },
		"a panic":   func(context.Context) error { panic("broken") },
		"a timeout": func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		groupSizes.seen = nil
		script = func(ctx context.Context, k int64, _ solver.Run) error {
			if k == 2 {
				return fault(ctx)
			}
			return ctx.Err()
		}
		summary, err := work(t.Context(), t, studies.Plan(t, "{solver: grouped, timeout: 300ms, grid: {k: [1, 2, 3, 4]}}"), 1)
		if err != nil || summary != (schedule.Summary{Done: 3, Failed: 1}) || !slices.Equal(groupSizes.seen, []int{4}) {
			t.Errorf("after %s: %+v in groups of %v; %v", name, summary, groupSizes.seen, err)
		}
	}
}
