package sweep_test

import (
	"path/filepath"
	"testing"

	"github.com/sweep/sweep/sweep"
)

// BenchmarkTrivialRuns is for profiling the planner and the queue.
func BenchmarkTrivialRuns(b *testing.B) {
	spec, err := sweep.Load(sweep.Source{Words: []string{"r=0", "nu=1", "d=1", "n=1,2,3,4"}, Replicates: 50_000})
	if err != nil {
		b.Fatal(err)
	}
	for _, work := range []bool{false, true} {
		b.Run(map[bool]string{false: "plan", true: "plan and work"}[work], func(b *testing.B) {
			for b.Loop() {
				db, err := sweep.Open(b.Context(), filepath.Join(b.TempDir(), "sweep.db"))
				if err != nil {
					b.Fatal(err)
				}
				if _, err = db.Plan(b.Context(), spec); err == nil && work {
					_, err = db.Work(b.Context(), sweep.WorkOptions{})
				}
				if err != nil || db.Close() != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
