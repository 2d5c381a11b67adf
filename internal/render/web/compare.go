package web

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net/http"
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
	Home    store.Status
	Metrics []string // that have a curve
	Metric  string
	Tables  []table.View // if there are two runs
	Code    []diffLine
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
	page.Metric = cmp.Or(page.Home.Settings.Aim().Metric, runs[0].Setup.Fit.Metric)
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
	labels := labelsOf(runs)
	for i, shown := range runs {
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
				"label":    labels[i],
				"state":    shown.State,
				"diverged": diverged,
				"steps":    steps,
				"values":   values,
			},
		)
	}
	return curves, nil
}

// labelsOf names each run by the coordinates in which the runs differ.
func labelsOf(runs []store.Detail) (labels []string) {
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
	names := slices.Sorted(maps.Keys(differing))
	for i, run := range runs {
		var values []any
		for _, name := range names {
			values = append(values, points[i][name])
		}
		labels = append(labels, strings.TrimSpace(run.RunID[:6]+" "+table.Pairs(names, values)))
	}
	return labels
}
