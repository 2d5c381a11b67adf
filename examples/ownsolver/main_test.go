package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

func TestARegisteredSolverGetsItsRate(t *testing.T) {
	solver.Register(mean{})
	os.Args = []string{"ownsolver", filepath.Join(t.TempDir(), "mean.db")}
	if err := run(); err != nil {
		t.Fatal(err)
	}
	db, err := sweep.Open(t.Context(), os.Args[1])
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rates, err := reports.Rates(t.Context(), db, reports.Options{})
	if err != nil || len(rates) != 2 {
		t.Fatal(rates, err)
	}
	for _, rate := range rates {
		if rate.Theory != -1 || rate.Points != 4 || !(math.Abs(rate.Slope+1) < rate.High-rate.Low) || rate.Group["noise"] == nil {
			t.Errorf("got %+v", rate)
		}
	}
}
