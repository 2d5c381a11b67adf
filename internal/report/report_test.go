package report_test

import (
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/sweep"
)

func made(t *testing.T, db *sweep.DB, options settings.Report) *report.Report {
	t.Helper()
	stored, found := studies.Stored(t, db)
	r, err := report.Make(t.Context(), studies.Open(t, stored, found), options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func cell(r *report.Report, row int, column string) any {
	return table.Datum(r.Table.Rows[row][slices.IndexFunc(r.Table.Columns, func(c table.Column) bool { return c.Name == column })])
}

func TestEveryKindWorksBeforeAndAfterTheRuns(t *testing.T) {
	const text = "{replicates: 3, grid: {r: [0, 1], nu: 0.5, d: 8, n: [20, 40, 80], gamma: [0.1, 50], checkpoints: 3}}"
	for _, db := range []*sweep.DB{studies.Plan(t, text), studies.Run(t, text)} {
		for _, kind := range report.Kinds() {
			options := settings.NewReport(kind.Name)
			maps.Copy(options, map[string]settings.Report{
				"frontier": {"budget": "n * gamma", "over": "gamma"},
				"versus":   {"over": "gamma"},
				"pareto":   {"minimize": []string{"excess_risk", "last_risk"}},
			}[kind.Name])
			r := made(t, db, options)
			if slices.ContainsFunc(r.Table.Rows, func(row []any) bool { return len(row) != len(r.Table.Columns) }) {
				t.Errorf("%s has ragged rows", kind.Name)
			}
			if err := r.Figure.Write(io.Discard, "svg"); err != nil {
				t.Errorf("%s: %v", kind.Name, err)
			}
		}
	}
}

func TestBoundsFollowTheNoise(t *testing.T) {
	r := made(t, studies.Run(t, "{solver: exact, grid: {r: 0.5, nu: 0.5, n: 1e5, schedule: minibatch, noise: [0, 1, 3]}}"),
		settings.NewReport("bounds"))
	if cell(r, 0, "dominant") != "approx" || math.Abs(cell(r, 0, "ratio").(float64)-1) > 0.05 {
		t.Errorf("without noise: %v", r.Table.Rows[0])
	}
	if ratio := cell(r, 2, "bound_batch").(float64) / cell(r, 1, "bound_batch").(float64); math.Abs(ratio-9) > 1e-9 {
		t.Errorf("three times the noise gives %v times the term", ratio)
	}
}

func TestTheCheckFailsOnAnUnfinishedSweep(t *testing.T) {
	const grid = "{solver: exact, grid: {r: 0, nu: 0.5, schedule: minibatch, n: [1e4, 1e5, 1e6"
	check := settings.Report{"kind": "rates", "check": true}
	db := studies.Run(t, grid+"]}}")
	if r := made(t, db, check); r.Unmet != nil {
		t.Fatal(r.Unmet)
	}
	studies.Replan(t, db, grid+", 1e7]}}")
	if r := made(t, db, check); r.Unmet == nil || !strings.Contains(r.Unmet.Error(), "not finished") {
		t.Errorf("got %v", r.Unmet)
	}
}

func TestBestFlagsAnEdge(t *testing.T) {
	r := made(t, studies.Run(t, "{solver: exact, grid: {r: 0.5, nu: 0.5, n: 1e5, gamma: [0.02, 0.05, 0.1]}}"), settings.NewReport("best"))
	if cell(r, 0, "gamma") != 0.02 || !strings.HasPrefix(cell(r, 0, "notes").(string), "the winner is on the edge") {
		t.Errorf("got %v", r.Table.Rows)
	}
}

func TestSolversWithUnlikeDefaultsSaySo(t *testing.T) {
	for sampling, noted := range map[string]bool{"": true, ", sampling: fresh": false} {
		r := made(t, studies.Run(t, "{solver: [sgd, exact], grid: {r: 0, nu: 0.5, n: 100"+sampling+"}}"), settings.NewReport("means"))
		if strings.Contains(cell(r, 0, "notes").(string), "sampling") != noted {
			t.Errorf("%q: got %v", sampling, r.Table.Rows)
		}
	}
}
