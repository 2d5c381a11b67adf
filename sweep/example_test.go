package sweep_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sweep/sweep/sweep"
)

func Example() {
	if err := planWorkAndRead(context.Background()); err != nil {
		fmt.Println(err)
	}
	// Output:
	// 2 of 2 points are done
	// n = 100: risk 0.020, 2 checkpoints
	// n = 1000: risk 0.007, 2 checkpoints
}

func planWorkAndRead(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	spec, err := sweep.Load(sweep.Source{Solver: "exact", Words: []string{"r=0.5", "nu=0.5", "n=100,1000", "checkpoints=1"}})
	if err != nil {
		return err
	}
	db, err := sweep.Open(ctx, filepath.Join(dir, "sweep.db"))
	if err != nil {
		return err
	}
	defer db.Close()
	plan, err := db.Plan(ctx, spec)
	if err != nil {
		return err
	}
	if _, err := db.Work(ctx, sweep.WorkOptions{}); err != nil {
		return err
	}
	status, err := db.Status(ctx, plan.Name)
	if err != nil {
		return err
	}
	fmt.Println(status[0].Done, "of", status[0].Points, "points are done")
	for result, err := range db.Results(ctx, plan.Name) {
		if err != nil {
			return err
		}
		curve, err := db.Curve(ctx, result.RunID)
		if err != nil {
			return err
		}
		fmt.Printf("n = %d: risk %.3f, %d checkpoints\n", result.Params.Int("n"), result.Metrics.Float("excess_risk"), len(curve))
	}
	return nil
}

func ExampleIsUsage() {
	_, err := sweep.Load(sweep.Source{Text: "grid: {r: 0.5, nu: 0.5, n: 100, gama: 0.1}"})
	fmt.Println(sweep.IsUsage(err))
	_, err = sweep.OpenToRead(context.Background(), "absent.db")
	fmt.Println(sweep.IsUsage(err))
	// Output:
	// true
	// false
}
