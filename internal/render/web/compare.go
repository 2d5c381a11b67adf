package web

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

const (
	mostOverlaid = 100
	curvePoints  = 2000 // of each run, on a screen
)

type comparePage struct {
	frame
	Home      store.Status
	Metrics   []string // that have a curve
	Metric    string
	Query     url.Values
	Differing []string     // the coordinates in which the runs do
	Tables    []table.View // if there are two runs
	Code      []diffLine
}

type diffLine struct{ Text, Tone string }

func (s *site) chosenRuns(r *http.Request) (runs []store.Detail, ids []string, err error) {
	given := r.URL.Query()["run"]
	if len(given) == 0 || len(given) > mostOverlaid {
		return nil, nil, usage.Errorf("choose from 1 to %d runs in the list, and then compare them", mostOverlaid)
	}
	for _, prefix := range given {
		run, err := s.db.Brief(r.Context(), prefix)
		if err != nil {
			return nil, nil, err
		}
		runs = append(runs, run)
		ids = append(ids, run.RunID)
	}
	return runs, ids, nil
}

func (s *site) compare(r *http.Request) (any, error) {
	runs, ids, err := s.chosenRuns(r)
	if err != nil {
		return nil, err
	}
	page := comparePage{frame: newFrame(s.db.Path(), "Comparison of "+value.Count(len(ids), "run"), true)}
	if page.Home, err = s.home(r.Context(), runs[0]); err != nil {
		return nil, err
	}
	page.Query = r.URL.Query()
	page.Differing, _ = coordinatesOf(runs)
	page.Metric = cmp.Or(r.FormValue("metric"), page.Home.Settings.Aim().Metric, runs[0].Setup.Fit.Metric)
	if page.Metrics, err = s.db.CurveNames(r.Context(), ids); err != nil || len(ids) != 2 {
		return page, err
	}
	comparison, err := report.CompareRuns(r.Context(), s.db, ids[0], ids[1])
	for _, t := range comparison.Tables {
		page.Tables = append(page.Tables, t.View())
	}
	for line := range strings.Lines(comparison.Code) {
		page.Code = append(page.Code, diffLine{line, map[byte]string{'+': "good", '-': "bad", '@': "quiet"}[line[0]]})
	}
	return page, err
}

// curves answers with the chosen runs' curves of one metric, as overlay.js draws them.
func (s *server) curves(w http.ResponseWriter, r *http.Request) {
	var curves []any
	current, err := s.current()
	var runs []store.Detail
	if err == nil {
		runs, _, err = current.chosenRuns(r)
	}
	if err == nil {
		curves, err = current.curvesOf(r.Context(), runs, r.FormValue("metric"))
	}
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(value.AppendJSON(nil, curves)) // the reader may have left
}

func (s *site) curvesOf(ctx context.Context, runs []store.Detail, metric string) (curves []any, err error) {
	names, places := coordinatesOf(runs)
	order := make([]int, len(runs)) // by their coordinates, so that colours do not hang on the order of ticking
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(slices.CompareFunc(places[a], places[b], value.Compare), cmp.Compare(runs[a].RunID, runs[b].RunID))
	})
	for _, i := range order {
		shown, point := runs[i], map[string]any{}
		for k, name := range names {
			point[name] = table.Spell(places[i][k])
		}
		curve, err := s.db.Curve(ctx, shown.RunID, metric, store.ByStep, curvePoints)
		if err != nil {
			return nil, err
		}
		steps := make([]any, len(curve.Steps))
		values := make([]any, len(curve.Steps))
		for k := range steps {
			steps[k] = curve.Steps[k]
			values[k] = curve.Values[k]
		}
		final, _ := value.ParseObject(*cmp.Or(shown.Metrics, new("{}")))
		endsInNaN := len(curve.Values) > 0 && math.IsNaN(curve.Values[len(curve.Values)-1])
		diverged := endsInNaN || shown.State == run.Diverged && final[metric] == nil
		curves = append(
			curves,
			map[string]any{
				"id":       shown.RunID,
				"label":    strings.TrimSpace(shown.RunID[:6] + " " + table.Pairs(names, places[i])),
				"point":    point,
				"state":    shown.State,
				"diverged": diverged,
				"steps":    steps,
				"values":   values,
			},
		)
	}
	return curves, nil
}

// coordinatesOf returns the names in which runs differ, and each run's values of those.
func coordinatesOf(runs []store.Detail) (names []string, values [][]any) {
	points := make([]map[string]any, len(runs))
	differing := map[string]bool{}
	for i, run := range runs {
		points[i], _ = value.ParseObject(*cmp.Or(run.Point, &run.Params))
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(points[i])), maps.Keys(points[0])) {
			if value.JSON(points[i][name]) != value.JSON(points[0][name]) {
				differing[name] = true
			}
		}
	}
	names = slices.Sorted(maps.Keys(differing))
	values = make([][]any, len(runs))
	for i := range runs {
		for _, name := range names {
			values[i] = append(values[i], points[i][name])
		}
	}
	return names, values
}
