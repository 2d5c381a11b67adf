package report

import (
	"cmp"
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
	formOption = settings.Option{
		Name:  "form",
		Takes: settings.Text,
		Doc:   "the law's `FORM`: additive, joint, broken, saturating, or a formula such as 'E + A/N^a'",
	}
	fixedFloorOption = settings.Option{
		Name:  "floor",
		Takes: settings.Text,
		Doc:   "fix the floor, or the ceiling of a rising law, at this `NUMBER`",
	}
	atOption = settings.Option{
		Name:  "at",
		Takes: settings.Pairs,
		Doc:   "predict at a `POINT` such as N=7e10,D=1.4e12; may be repeated",
	}
)

var lawKind = kind{
	settings.Kind{
		Name:    "law",
		Usage:   "fit a floor plus a power of each variable, with intervals",
		Example: "--x N,D --metric loss --at N=7e10,D=1.4e12",
		Options: []settings.Option{
			variablesOption,
			metricOption,
			atOption,
			formOption,
			fixedFloorOption,
			byOption,
			bestOverOption,
			winnerOption,
			withinOption,
			showOption,
			maximizeOption,
			minimizeOption,
		},
	},
	request.law,
}

// farOutside is the factor beyond the data from which a prediction gets a note.
const farOutside = 3

func (q request) law(ctx context.Context) (*Report, error) {
	laws, err := q.FitLaws(ctx, series.LawOptions{
		X: q.List(variablesOption), By: q.List(byOption), BestOver: q.List(bestOverOption),
		Metric: q.Text(metricOption), Where: q.Text(whereOption), Maximize: q.On(maximizeOption),
		Form: q.Text(formOption), Floor: q.Text(fixedFloorOption), Winner: q.Text(winnerOption), Within: q.Number(withinOption),
	})
	if err != nil {
		return nil, err
	}
	variables := names.Bare(laws.X...)
	places, err := readPlaces(q.List(atOption), variables)
	if err != nil {
		return nil, err
	}
	shown, err := q.shownPanels([]string{"fit", "residuals", "budget", "split"}, 1)
	if err != nil {
		return nil, err
	}
	form := laws.Form
	form.Rising = slices.ContainsFunc(laws.Laws, func(l *series.Law) bool { return l.Fit != nil && l.Form.Rising })
	title := laws.Fitted.Name + " = " + cmp.Or(spellForm(form, variables), q.Text(formOption))
	t := newTable(title+", with 95% intervals", laws.Grid, laws.GroupBy, table.Columns(table.Plain, "term"),
		table.Optional(table.Plain, "at"), table.Columns(table.Estimate, "estimate", "low", "high"), notesColumn)
	for _, fitted := range laws.Laws {
		addLaw(t, laws.Key(fitted.Cells[0], laws.GroupBy), fitted, variables, places)
	}
	if len(variables) > 1 && hasShares(form) {
		t.Notes = []string{
			fmt.Sprintf("With a budget C = %s, the best value of each variable grows like C^share.", strings.Join(variables, "·")),
		}
	}
	return &Report{Table: t, Figure: drawLaws(laws, shown)}, nil
}

func hasShares(form law.Form) bool { return form.Shape == law.Additive || form.Shape == law.Joint }

// spellForm is empty for a formula of the user's.
func spellForm(form law.Form, variables []string) string {
	start, sign := "floor", " + "
	if form.Rising {
		start, sign = "ceiling", " − "
	}
	var terms []string
	for _, name := range variables {
		terms = append(terms, fmt.Sprintf("scale / %s^exponent", name))
	}
	switch form.Shape {
	case law.Own:
		return ""
	case law.Product:
		return "scale / " + strings.Join(variables, "^exponent / ") + "^exponent"
	case law.Joint:
		return fmt.Sprintf("%s%s((%s)^(1/p))^p with p = exponent:%s", start, sign,
			strings.Join(terms, ")^(1/p) + ("), variables[len(variables)-1])
	case law.Saturating:
		terms[0] = fmt.Sprintf("scale / (%s + offset)^exponent", variables[0])
	case law.Broken:
		terms[0] += fmt.Sprintf(" / (1 + (%s/break)^(1/width))^(change·width)", variables[0])
	}
	return start + sign + strings.Join(terms, sign)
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

var floorNames = map[bool]string{false: "floor", true: "ceiling"}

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
	var forecast notes.Forecast
	for _, trial := range fitted.Forecaster.Trials {
		forecast = append(forecast, trial)
	}
	scale := func(k int) law.Interval {
		return fitted.PositiveInterval(func(l law.Law) float64 { return l.Scales[k] })
	}
	first := len(t.Rows)
	switch shape := fitted.Form.Shape; {
	case shape == law.Product:
		add("scale", scale(0), nil)
	case shape == law.Own:
	case fitted.Form.Floor != nil:
		add(floorNames[fitted.Form.Rising], law.Interval{Value: *fitted.Form.Floor, Low: math.NaN(), High: math.NaN()}, nil)
	default:
		add(floorNames[fitted.Form.Rising], fitted.FloorInterval(), nil)
	}
	for k := range fitted.Exponents {
		if fitted.Form.Shape != law.Product {
			add("scale:"+variables[k], scale(k), nil)
		}
		add("exponent:"+variables[k], fitted.Exponent(k), nil)
		if len(variables) > 1 && hasShares(fitted.Form) {
			add("share:"+variables[k], fitted.Interval(func(l law.Law) float64 { return l.Share(k) }), nil)
		}
	}
	for j, other := range fitted.Others {
		add(other.Name, fitted.Interval(func(l law.Law) float64 { return l.Others[j].Value }), nil)
	}
	t.Rows[first][len(t.Columns)-1] = notes.Texts(append([]notes.Note{notes.Fixed(basis), forecast}, fitted.Notes...))
	for _, x := range places {
		own := []notes.Note{forecast}
		values := make([]any, len(x))
		if k, factor := fitted.Beyond(x); factor > farOutside {
			own = append(own, notes.FarOutside{X: variables[k], Factor: factor})
		}
		for k := range x {
			values[k] = x[k]
		}
		add("prediction", fitted.Forecaster.Predict(x), table.Pairs(variables, values), own...)
	}
}
