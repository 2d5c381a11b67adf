package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/law"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

var (
	variablesOption = settings.Option{
		Name:  "x",
		Takes: settings.Quantities,
		Doc:   "the law's one to four variables, as `NAMES` between commas",
	}
	atOption = settings.Option{
		Name:  "at",
		Takes: settings.Pairs,
		Doc:   "predict at a `POINT` such as N=7e10,D=1.4e12; may be repeated",
	}
)

var lawKind = kind{settings.Kind{
	Name: "law", Usage: "fit a floor plus a power of each variable, with intervals", Example: "--x N,D --metric loss --at N=7e10,D=1.4e12",
	Options: []settings.Option{variablesOption, metricOption, atOption, byOption, bestOverOption, maximizeOption, minimizeOption},
}, request.law}

// farOutside is the factor beyond the data from which a prediction gets a note.
const farOutside = 3

func (q request) law(ctx context.Context) (*Report, error) {
	laws, err := q.FitLaws(ctx, series.LawOptions{
		X: q.List(variablesOption), By: q.List(byOption), BestOver: q.List(bestOverOption),
		Metric: q.Text(metricOption), Where: q.Text(whereOption),
		Maximize: q.On(maximizeOption),
	})
	if err != nil {
		return nil, err
	}
	variables := names.Bare(laws.X...)
	places, err := readPlaces(q.List(atOption), variables)
	if err != nil {
		return nil, err
	}
	title := laws.Metric.Name + " = floor"
	for _, name := range variables {
		title += fmt.Sprintf(" + scale / %s^exponent", name)
	}
	t := newTable(title+", with 95% intervals", laws.Grid, laws.GroupBy, table.Columns(table.Plain, "term"),
		table.Optional(table.Plain, "at"), table.Columns(table.Estimate, "estimate", "low", "high"), notesColumn)
	for _, fitted := range laws.Laws {
		addLaw(t, laws.Key(fitted.Cells[0], laws.GroupBy), fitted, variables, places)
	}
	if len(variables) > 1 {
		t.Notes = []string{
			fmt.Sprintf("With a budget C = %s, the best value of each variable grows like C^share.", strings.Join(variables, "·")),
		}
	}
	return &Report{Table: t, Figure: drawLaws(laws)}, nil
}

func readPlaces(written, variables []string) (places [][]float64, err error) {
	for _, text := range written {
		place := make([]float64, len(variables))
		for pair := range strings.SplitSeq(text, ",") {
			written, number, _ := strings.Cut(pair, "=")
			name, known := names.MatchParam(strings.TrimSpace(written), variables)
			if !known {
				return nil, usage.Errorf("--at %s names %q, but the law's variables are %s", text, written, strings.Join(variables, ", "))
			}
			if place[slices.Index(variables, name)] != 0 {
				return nil, usage.Errorf("--at %s names %s twice; repeat --at for another point", text, name)
			}
			v, _ := value.ParseNumber(number)
			place[slices.Index(variables, name)], _ = value.Float(v)
		}
		if k := slices.IndexFunc(place, func(x float64) bool { return x <= 0 }); k >= 0 {
			return nil, usage.Errorf("--at %s needs a positive number for %s", text, variables[k])
		}
		places = append(places, place)
	}
	return places, nil
}

// addLaw puts what concerns the whole fit on its first row, and its doubts on every row.
func addLaw(t *table.Table, key []any, fitted *series.Law, variables []string, places [][]float64) {
	add := func(term string, i law.Interval, at any, own ...notes.Note) {
		t.Add(append(slices.Clip(key), term, at, i.Value, i.Low, i.High, notes.Texts(append(own, fitted.Notes...)))...)
	}
	if fitted.Fit == nil {
		add("floor", law.Interval{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}, nil)
		return
	}
	basis := fmt.Sprintf("fitted to %s; the intervals are a bootstrap over them", value.Count(len(fitted.Points), "point"))
	if fitted.Seeds > 0 {
		basis = fmt.Sprintf("fitted to %s; the intervals are a jackknife over %d seeds",
			value.Count(len(fitted.Points), "point"), fitted.Seeds)
	}
	forecast := notes.Forecast(fitted.Forecast(variables))
	add("floor", fitted.FloorInterval(), nil, notes.Fixed(basis), forecast)
	for k, name := range variables {
		add("scale:"+name, fitted.PositiveInterval(func(l law.Law) float64 { return l.Scales[k] }), nil)
		add("exponent:"+name, fitted.Exponent(k), nil)
		add("share:"+name, fitted.Interval(func(l law.Law) float64 { return l.Share(k) }), nil)
	}
	for _, x := range places {
		own := []notes.Note{forecast}
		values := make([]any, len(x))
		if k, factor := fitted.Beyond(x); factor > farOutside {
			own = append(own, notes.FarOutside{X: variables[k], Factor: factor})
		}
		for k := range x {
			values[k] = x[k]
		}
		add("prediction", fitted.PositiveInterval(func(l law.Law) float64 { return l.At(x) }), table.Pairs(variables, values), own...)
	}
}
