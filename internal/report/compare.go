package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// A Comparison says how two runs or two sweeps differ.
type Comparison struct {
	Tables []*table.Table // of the parameters, and of the metrics
	Code   string         // a diff, or why there is none
}

// Flat returns it all as one table, for programs.
func (c Comparison) Flat() *table.Table {
	t := &table.Table{Columns: table.Columns(table.Plain, "kind", "name", "a", "b")}
	for i, kind := range []string{"parameter", "metric"} {
		for _, row := range c.Tables[i].Rows {
			t.Add(kind, row[0], row[1], row[2])
		}
	}
	t.Add("code", "diff", c.Code, nil)
	return t
}

func keysOfBoth[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func compareParams(a, b map[string]any, aName, bName string) *table.Table {
	t := &table.Table{Title: "Parameters that differ", Columns: table.Columns(table.Plain, "name", aName, bName)}
	all := keysOfBoth(a, b)
	for _, name := range all {
		if value.JSON(a[name]) != value.JSON(b[name]) {
			t.Add(name, spellApart(a[name], b[name]), spellApart(b[name], a[name]))
		}
	}
	if same := len(all) - len(t.Rows); same > 0 {
		t.Notes = []string{"The same in both: " + value.Count(same, "parameter") + "."}
	}
	return t
}

// CompareMetrics sets two results side by side, and names the metrics that differ by more than two kernels may.
func CompareMetrics(a, b map[string]any, aName, bName string) (t *table.Table, differing []string) {
	t = &table.Table{Title: "Metrics", Columns: table.Columns(table.Plain, "name", aName, bName, "difference")}
	for _, name := range keysOfBoth(a, b) {
		x, xNumeric := value.Float(a[name])
		y, yNumeric := value.Float(b[name])
		var difference any
		if xNumeric && yNumeric {
			difference = y - x
		}
		if value.Differ(a[name], b[name]) {
			differing = append(differing, name)
		}
		t.Add(name, a[name], b[name], difference)
	}
	return t, differing
}

// CompareRuns compares two runs, by their ids.
func CompareRuns(ctx context.Context, db *store.Store, aID, bID string) (c Comparison, err error) {
	var runs [2]store.Detail
	var params, metrics [2]map[string]any
	for i, id := range []string{aID, bID} {
		if runs[i], err = db.Brief(ctx, id); err != nil {
			return c, err
		}
		params[i] = object(runs[i].Point)
		metrics[i] = object(runs[i].Metrics)
		maps.Copy(params[i], object(&runs[i].Params))
		params[i]["run.solver"] = runs[i].Solver
		metrics[i]["run.state"] = runs[i].State
		metrics[i]["run.seconds"] = value.OrNil(runs[i].Seconds)
		if setup := runs[i].Setup; len(setup.Command) > 0 {
			params[i]["run.command"] = strings.Join(setup.Command, " ")
			for name, text := range setup.Launch.Env {
				params[i]["env."+name] = text
			}
		}
	}
	aName := runs[0].RunID[:10]
	bName := runs[1].RunID[:10]
	measured, _ := CompareMetrics(metrics[0], metrics[1], aName, bName)
	c.Tables = []*table.Table{compareParams(params[0], params[1], aName, bName), measured}
	a, aErr := db.Files(ctx, runs[0].Snapshot)
	b, bErr := db.Files(ctx, runs[1].Snapshot)
	c.Code, err = diffCode(ctx, db, a, b)
	return c, cmp.Or(aErr, bErr, err)
}

func diffCode(ctx context.Context, db *store.Store, a, b run.Files) (string, error) {
	if len(a) == 0 || len(b) == 0 {
		return "No file of code is on record for both.", nil
	}
	var diff strings.Builder
	for _, path := range keysOfBoth(a, b) {
		if a[path] == b[path] {
			continue
		}
		if a[path] == "" || b[path] == "" {
			reader := "second"
			if b[path] == "" {
				reader = "first"
			}
			fmt.Fprintf(&diff, "%s was read by only the %s.\n", path, reader)
			continue
		}
		was, aKept, aErr := db.Content(ctx, a[path])
		now, bKept, bErr := db.Content(ctx, b[path])
		if err := cmp.Or(aErr, bErr); err != nil {
			return "", err
		}
		if !aKept || !bKept {
			fmt.Fprintf(&diff, "%s differs, but its content is not kept.\n", path)
			continue
		}
		diff.WriteString(udiff.Unified("a/"+path, "b/"+path, string(was), string(now)))
	}
	return cmp.Or(strings.TrimSuffix(diff.String(), "\n"), "The files that they read are the same."), nil
}

// A side is one of two sweeps, with its runs gathered.
type side struct {
	*series.Grid
	metrics []names.Field
	spec    string
}

func openSide(ctx context.Context, db *store.Store, name string) (s side, err error) {
	sweep, err := db.Sweep(ctx, name)
	if err != nil {
		return s, err
	}
	study, err := series.Open(ctx, db, sweep)
	if err != nil {
		return s, err
	}
	planned, err := db.Provenance(ctx, sweep)
	if err != nil {
		return s, err
	}
	s.metrics = names.Of(names.Metric, study.Names.Metrics...)
	s.spec = planned.SpecText
	s.Grid, err = study.Load(ctx, "", s.metrics...)
	return s, err
}

// values lists each axis's, or the first of many.
func (s side) values() map[string]any {
	const listed = 12
	all := map[string]any{"run.solver": strings.Join(s.Sweep.Settings.Solvers, ", ")}
	commands := map[string]bool{}
	for _, cell := range s.Cells {
		commands[strings.Join(cell.Setup.Command, " ")] = true
	}
	if text := strings.Join(slices.Sorted(maps.Keys(commands)), "; "); text != "" {
		all["run.command"] = text
	}
	for _, axis := range s.Axes {
		var texts []string
		for _, cells := range s.sortedBy(axis) {
			texts = append(texts, value.Text(s.Coord(cells[0], axis)))
		}
		texts = slices.Compact(texts)
		if len(texts) > listed {
			texts = append(texts[:listed], fmt.Sprintf("… (%d values, to %s)", len(texts), texts[len(texts)-1]))
		}
		all[axis] = strings.Join(texts, ", ")
	}
	return all
}

// gaps says which of the sweep's runs enter no mean.
func (s side) gaps() (texts []string) {
	diverged := 0
	for _, cell := range s.Cells {
		diverged += cell.Diverged
	}
	if diverged > 0 {
		texts = append(texts, fmt.Sprintf("In %s, %s diverged; a point with such a run is left out.",
			s.Sweep.Name, value.Count(diverged, "run")))
	}
	for _, note := range series.Missing(s.Cells...) {
		texts = append(texts, fmt.Sprintf("In %s, %s.", s.Sweep.Name, note))
	}
	return texts
}

// sharedRuns says so if the sweeps have runs in common, which cannot show what a change of code does.
func sharedRuns(a, b side) []string {
	runs, shared := map[int64]bool{}, 0
	for _, cell := range a.Cells {
		runs[cell.Run] = true
	}
	for _, cell := range b.Cells {
		if runs[cell.Run] {
			shared++
		}
	}
	if shared == 0 {
		return nil
	}
	return []string{fmt.Sprintf("At %s both have the very same runs, which were computed once.", value.Count(shared, "point"))}
}

// CompareSweeps compares two sweeps, by their names. It pairs their points by the axes that vary in either.
func CompareSweeps(ctx context.Context, db *store.Store, aName, bName string) (c Comparison, err error) {
	a, aErr := openSide(ctx, db, aName)
	b, bErr := openSide(ctx, db, bName)
	if err := cmp.Or(aErr, bErr); err != nil {
		return c, err
	}
	by := slices.Concat(a.Varying(a.Axes), b.Varying(b.Axes))
	partners := map[string]*series.Cell{}
	for _, cell := range b.Cells {
		partners[value.JSON(b.Key(cell, by))] = cell
	}
	t := &table.Table{
		Title:   "Mean over the points that both have finished",
		Columns: table.Columns(table.Plain, "name", aName, bName, "difference", "points"),
	}
	for _, metric := range a.metrics {
		var sumA, sumB, points float64
		for _, cell := range a.Cells {
			partner := partners[value.JSON(a.Key(cell, by))]
			if partner == nil || !slices.Contains(b.metrics, metric) {
				continue
			}
			x, _ := cell.Mean(metric)
			if y, _ := partner.Mean(metric); value.Finite(x) && value.Finite(y) {
				sumA += x
				sumB += y
				points++
			}
		}
		if points > 0 {
			t.Add(metric.Name, sumA/points, sumB/points, (sumB-sumA)/points, points)
		}
	}
	if len(t.Rows) == 0 {
		t.Notes = []string{"They share no finished point, so their metrics cannot be compared fairly."}
	}
	t.Notes = slices.Concat(t.Notes, a.gaps(), b.gaps(), sharedRuns(a, b))
	c.Tables = []*table.Table{compareParams(a.values(), b.values(), aName, bName), t}
	aFiles, aErr := db.Version(ctx, a.Sweep)
	bFiles, bErr := db.Version(ctx, b.Sweep)
	c.Code, err = diffCode(ctx, db, aFiles, bFiles)
	err = cmp.Or(aErr, bErr, err)
	if a.Sweep.Settings.Outside || b.Sweep.Settings.Outside {
		c.Code += "\nThat is as of each sweep's latest run. To see an earlier one's code, compare it by its id."
	}
	c.Code = udiff.Unified("a/spec", "b/spec", a.spec, b.spec) + c.Code
	return c, err
}

// spellApart gives a value all its digits, or its quotes, if it would otherwise read like another.
func spellApart(v, other any) any {
	if table.Spell(v) == table.Spell(other) {
		return value.JSON(v)
	}
	return v
}

// sortedBy groups the cells by an axis, in the order of its values, so that two sweeps with the same values list them alike.
func (s side) sortedBy(axis string) [][]*series.Cell {
	groups := s.Group(s.Cells, []string{axis})
	slices.SortStableFunc(groups, func(a, b []*series.Cell) int { return value.Compare(s.Coord(a[0], axis), s.Coord(b[0], axis)) })
	return groups
}
