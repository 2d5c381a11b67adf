// Command ownsolver registers a solver of its own, sweeps it and prints its rate.
// Its one argument is the database, which `sweep report` and `sweep query` can then read.
package main

import (
	"context"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

const spec = `
name: sample-mean
solver: mean
replicates: 200
grid:
  noise: [0.1, 1]
  n: [10, 100, 1000, 10000]
`

// mean estimates 0 by the mean of n noisy samples. Its squared error falls as 1/n.
type mean struct{}

func (mean) Describe() solver.Info {
	return solver.Info{Name: "mean", Version: 1, Summary: "the mean of noisy samples", Params: []solver.Param{
		{Name: "n", Kind: solver.Whole, Required: true, Range: &solver.Range{Min: 1, Max: 1e12}, Doc: "samples"},
		{Name: "noise", Kind: solver.Number, Default: 1.0, Doc: "their standard deviation"},
		{Name: "seed", Kind: solver.Whole, Default: int64(1)},
	}}
}

func (mean) Resolve(p solver.Point) (solver.Task, error) {
	return solver.Task{Params: p.Values, Cost: 1e-8 * p.Values.Float("n"), Theory: solver.Theory{Slope: new(-1.0)}}, nil
}

func (mean) Solve(ctx context.Context, task solver.Task, _ solver.Run) (solver.Result, error) {
	random := rand.New(rand.NewPCG(uint64(task.Params.Int("seed")), 0))
	n, sum := task.Params.Int("n"), 0.0
	for i := range n {
		if i%100_000 == 0 && ctx.Err() != nil {
			return solver.Result{}, ctx.Err()
		}
		sum += random.NormFloat64()
	}
	estimate := task.Params.Float("noise") * sum / float64(n)
	return solver.Result{Metrics: solver.Values{"excess_risk": estimate * estimate / 2}}, nil
}

func main() {
	solver.Register(mean{})
	sweep.ServeChild()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if len(os.Args) != 2 {
		return errors.New("usage: ownsolver DATABASE")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	parsed, err := sweep.Load(sweep.Source{Text: spec})
	if err != nil {
		return err
	}
	db, err := sweep.Open(ctx, os.Args[1])
	if err != nil {
		return err
	}
	defer db.Close()
	plan, err := db.Plan(ctx, parsed)
	if err != nil {
		return err
	}
	if _, err := db.Work(ctx, sweep.WorkOptions{Sweeps: []string{plan.Name}}); err != nil {
		return err
	}
	report, err := reports.Make(ctx, db, reports.Options{Sweep: plan.Name})
	if err != nil {
		return err
	}
	return report.Write(os.Stdout, "table")
}
