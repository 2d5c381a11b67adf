package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_OWNSOLVER") != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestARegisteredSolverGetsItsTheoryAndEveryCommand(t *testing.T) {
	dir := t.TempDir()
	spec, _ := filepath.Abs("smoothing.yaml")
	self, _ := os.Executable()
	run := func(args ...string) []byte {
		command := exec.CommandContext(t.Context(), self, args...)
		command.Dir = dir
		command.Env = append(os.Environ(), "BE_OWNSOLVER=1")
		command.Stderr = t.Output()
		out, err := command.Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return out
	}
	var rows []struct {
		Slope, Theory, Predicted float64
		Verdict, Notes           string
	}
	if err := json.Unmarshal(run("run", spec, "--format", "json"), &rows); err != nil || len(rows) != 3 {
		t.Fatal(rows, err)
	}
	for i, want := range []struct {
		predicted     float64
		verdict, note string
	}{{-0.25, reports.Slower, "too wide"}, {-0.5, reports.Agrees, ""}, {-0.25, reports.Slower, "too narrow"}} {
		got := rows[i]
		if got.Theory != -0.5 || math.Abs(got.Predicted-want.predicted) > 1e-3 || got.Verdict != want.verdict ||
			!strings.Contains(got.Notes, want.note) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if out := run("report", "best", "--format", "csv"); !strings.HasPrefix(string(out), "s,n,shrink,mean") {
		t.Errorf("best did not choose over the method alone:\n%s", out)
	}

	// This process has not registered the solver, so it cannot know the limit.
	db, err := sweep.OpenToRead(t.Context(), filepath.Join(dir, "sweep.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rates, err := reports.Rates(t.Context(), db, reports.Options{})
	if err != nil || rates[1].Slope != rows[1].Slope || rates[1].Verdict != reports.Inconclusive {
		t.Errorf("got %+v, %v", rates, err)
	}
}
