package reports_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

// finished returns a database that holds a finished sweep, and a function that deletes it.
func finished(text string) (*sweep.DB, func()) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	spec, err := sweep.Load(sweep.Source{Text: text})
	if err != nil {
		log.Fatal(err)
	}
	db, err := sweep.Open(ctx, filepath.Join(dir, "sweep.db"))
	if err == nil {
		_, err = db.Plan(ctx, spec)
	}
	if err == nil {
		_, err = db.Work(ctx, sweep.WorkOptions{})
	}
	if err != nil {
		log.Fatal(err)
	}
	return db, func() { _, _ = db.Close(), os.RemoveAll(dir) }
}

func ExampleRates() {
	db, remove := finished("{solver: exact, grid: {r: 0.5, nu: 0.5, schedule: minibatch, L: 1, n: [1e4, 1e5, 1e6]}}")
	defer remove()
	rates, err := reports.Rates(context.Background(), db, reports.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	r := rates[0]
	fmt.Printf("slope %.2f, theory %.2f, predicted %.2f: %s\n", r.Slope, r.Theory, r.Predicted, r.Verdict)
	// Output: slope -0.77, theory -0.80, predicted -0.60: slower
}

func ExampleMake() {
	db, remove := finished("{solver: exact, grid: {r: 0, nu: 0.5, n: 1000, b: [1, 10]}}")
	defer remove()
	report, err := reports.Make(context.Background(), db, reports.Options{Kind: "grid", Metric: "T"})
	if err == nil {
		err = report.Write(os.Stdout, "csv")
	}
	if err != nil {
		log.Print(err)
	}
	// Output:
	// r,nu,n,b,mean
	// 0,0.5,1000,1,1000
	// 0,0.5,1000,10,100
}
