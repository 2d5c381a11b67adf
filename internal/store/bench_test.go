package store_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/sweep"
)

func planSweeps(b *testing.B, count int) *store.Store {
	db := studies.Plan(b, "grid: {r: 0, nu: 1, n: 1}")
	for i := range count {
		spec, err := sweep.Load(sweep.Source{Words: []string{"r=0", "nu=1", "n=2", "d=1", fmt.Sprint("seed=", i)}})
		must(b, err)
		_, err = db.Plan(b.Context(), spec)
		must(b, err)
	}
	return store.Of(db)
}

// resumeAndMerge works off a copy of a database and merges that into another, and returns the seconds of each.
func resumeAndMerge(b *testing.B, planned *store.Store) (resume, merge float64) {
	path := filepath.Join(b.TempDir(), "copy.db")
	must(b, planned.Snapshot(b.Context(), path))
	db, err := sweep.Open(b.Context(), path)
	must(b, err)
	start := time.Now()
	_, err = db.Work(b.Context(), sweep.WorkOptions{})
	resume = time.Since(start).Seconds()
	must(b, errors.Join(err, db.Close()))
	into := planSweeps(b, 0)
	start = time.Now()
	must(b, mergeOne(b.Context(), into, path))
	return resume, time.Since(start).Seconds()
}

// BenchmarkManySweeps reports what ten times the sweeps cost, as the median over rounds in which the two sizes take turns.
func BenchmarkManySweeps(b *testing.B) {
	few := planSweeps(b, 300)
	many := planSweeps(b, 3000)
	var resumes, merges []float64
	for b.Loop() {
		fewResume, fewMerge := resumeAndMerge(b, few)
		manyResume, manyMerge := resumeAndMerge(b, many)
		resumes = append(resumes, manyResume/fewResume)
		merges = append(merges, manyMerge/fewMerge)
	}
	for unit, ratios := range map[string][]float64{"resume-ratio": resumes, "merge-ratio": merges} {
		slices.Sort(ratios)
		b.ReportMetric(ratios[len(ratios)/2], unit)
		b.Logf("%s: %.1f", unit, ratios)
	}
}
