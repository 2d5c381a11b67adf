package settings

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// A Report says which report to make, and how.
type Report struct {
	Kind      string   `json:"kind"`
	X         string   `json:"x,omitempty"`
	Along     string   `json:"along,omitempty"`
	Metric    string   `json:"metric,omitempty"`
	From      float64  `json:"from,omitempty"`
	To        float64  `json:"to,omitempty"`
	Tolerance float64  `json:"tolerance,omitempty"`
	Theory    string   `json:"theory,omitempty"`
	BestOver  []string `json:"best_over,omitempty"`
	Local     bool     `json:"local,omitempty"`
	Check     bool     `json:"check,omitempty"`
	Rows      []string `json:"rows,omitempty"`
	Cols      string   `json:"cols,omitempty"`
	Lines     bool     `json:"lines,omitempty"`
	Over      []string `json:"over,omitempty"`
	Maximize  bool     `json:"maximize,omitempty"`
	Where     string   `json:"where,omitempty"`
	Plot      string   `json:"plot,omitempty"`
	Width     float64  `json:"width,omitempty"`
}

// Kinds are the kinds of report.
var Kinds = []string{"rates", "grid", "best", "curves", "bounds", "means"}

var everyKind = strings.Join(Kinds, " ")

// An Option is both a flag of `sweep report` and a key under `report` in a spec.
type Option struct {
	Name, Doc string
	Switch    bool
	kinds     string
	field     func(*Report) any
}

var options = []Option{
	{"x", "fit against `NAME`: an axis, a parameter or a metric (default: n, or T for descent)", false, "rates", func(r *Report) any { return &r.X }},
	{"along", "the helper `AXIS` from which x is derived", false, "rates", func(r *Report) any { return &r.Along }},
	{"metric", "the `NAME` of the metric (default: the solver's main one)", false, "rates grid best curves means", func(r *Report) any { return &r.Metric }},
	{"from", "fit only where x is at least `X`", false, "rates", func(r *Report) any { return &r.From }},
	{"to", "fit only where x is at most `X`", false, "rates", func(r *Report) any { return &r.To }},
	{"tolerance", "how far from theory a `SLOPE` may lie and agree (default: 0.05)", false, "rates", func(r *Report) any { return &r.Tolerance }},
	{"theory", "the slope to compare with, as an `EXPRESSION` such as '-2/(2*r+1+nu)'", false, "rates", func(r *Report) any { return &r.Theory }},
	{"best-over", "at each x, take the best value of these `AXES`", false, "rates", func(r *Report) any { return &r.BestOver }},
	{"local", "show the slope between each two neighbouring values of x", true, "rates", func(r *Report) any { return &r.Local }},
	{"check", "exit with status 1 unless every verdict is agrees", true, "rates", func(r *Report) any { return &r.Check }},
	{"rows", "the `AXES` down the side", false, "grid", func(r *Report) any { return &r.Rows }},
	{"cols", "the `AXIS` across the top", false, "grid", func(r *Report) any { return &r.Cols }},
	{"lines", "plot a line for each column, not a heat map", true, "grid", func(r *Report) any { return &r.Lines }},
	{"over", "the `AXES` to choose among (default: all that do not define the problem)", false, "best", func(r *Report) any { return &r.Over }},
	{"maximize", "larger values of the metric are better", true, "best rates", func(r *Report) any { return &r.Maximize }},
	{"where", "use only the points whose axes meet a `CONDITION` such as 'r < 1 and b == 16'", false, everyKind, func(r *Report) any { return &r.Where }},
	{"plot", "also draw the report in `FILE`: .svg, .png or .pdf", false, everyKind, func(r *Report) any { return &r.Plot }},
	{"width", "make the plot so many `INCHES` wide, with its text at the same size", false, everyKind, func(r *Report) any { return &r.Width }},
}

// Options returns the options of one kind of report.
func Options(kind string) []Option {
	return slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return !strings.Contains(o.kinds, kind) })
}

// Set stores the option in r. A list is separated by commas.
func (o Option) Set(r *Report, text string) (err error) {
	switch field := o.field(r).(type) {
	case *string:
		*field = text
	case *[]string:
		*field = strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ' ' })
	case *bool:
		if *field, err = strconv.ParseBool(text); err != nil {
			return fmt.Errorf("%s is %q, but must be true or false", o.Name, text)
		}
	case *float64:
		number, _ := value.ParseNumber(text)
		if *field, _ = value.Float(number); *field <= 0 {
			return fmt.Errorf("%s is %q, but must be a positive number%s", o.Name, text, value.NumberHint(text))
		}
	}
	return r.CheckWidth()
}

// CheckWidth refuses a width at which no plot could be read.
func (r *Report) CheckWidth() error {
	if r.Width != 0 && !(r.Width >= 3 && r.Width <= 30) {
		return fmt.Errorf("width is %v, but must lie between 3 and 30 inches", r.Width)
	}
	return nil
}

// PlotFormat returns the format that a plot's file name asks for.
func PlotFormat(path string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if format != "svg" && format != "png" && format != "pdf" {
		return "", fmt.Errorf("cannot tell what to draw in %s; end its name in .svg, .png or .pdf", path)
	}
	return format, nil
}
