package settings

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/value"
)

// A Report says which report to make, and how: its kind, and its options by their keys.
type Report map[string]any

// NewReport asks for a kind of report with no options.
func NewReport(kind string) Report { return Report{"kind": kind} }

// Kind returns the name of the report's kind.
func (r Report) Kind() string { return r.Text(Option{Name: "kind"}) }

// With returns a copy in which an option has another value.
func (r Report) With(o Option, v any) Report {
	changed := maps.Clone(r)
	changed[o.Key()] = v
	return changed
}

// Text returns the value of an option, or "".
func (r Report) Text(o Option) string {
	text, _ := r[o.Key()].(string)
	return text
}

// Number returns the value of an option, or 0.
func (r Report) Number(o Option) float64 {
	x, _ := value.Float(r[o.Key()])
	return x
}

// On reports whether a switch is on.
func (r Report) On(o Option) bool { return r[o.Key()] == true }

// List returns the items of an option. One that was read back from JSON holds them as values.
func (r Report) List(o Option) (items []string) {
	switch v := r[o.Key()].(type) {
	case []string:
		return v
	case string:
		if v != "" {
			return []string{v}
		}
	case []any:
		for _, item := range v {
			items = append(items, value.Text(item))
		}
	}
	return items
}

// A Kind declares a kind of report to those who read its options.
type Kind struct {
	Name, Usage, Example string
	Options              []Option
}

// KindNames returns the names of kinds.
func KindNames(kinds []Kind) (names []string) {
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return names
}

// An Option is both a flag of `sweep report` and a key under `report` in a spec.
type Option struct {
	Name, Doc string
	Takes     Form
}

// A Form is what an option takes. A spec checks each form before any run is computed.
type Form int

// The forms.
const (
	Switch   Form = iota
	Positive      // a number
	Count         // a whole number from 1
	Inches        // a length on paper
	Axis          // one name
	Axes          // names, separated by commas
	Quantity      // the name of an axis, a parameter or a metric
	Metric        // likewise, but metrics come first
	Formula       // an expression in axes and parameters
	Text
	Quantities // several, separated by commas
	Condition  // a filter of runs
	Pairs      // NAME=VALUE, which may be repeated
	PlotFile   // a path, which in a spec starts at its folder
)

// Key returns the option's name as a spec spells it.
func (o Option) Key() string { return strings.ReplaceAll(o.Name, "-", "_") }

// Set reads the option's value from a text, and stores it in r.
func (o Option) Set(r Report, text string) error {
	switch o.Takes {
	case Switch:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%s is %q, but must be true or false", o.Name, text)
		}
		r[o.Key()] = on
	case Positive, Inches, Count:
		number, _ := value.ParseNumber(text)
		x, _ := value.Float(number)
		if x <= 0 {
			return fmt.Errorf("%s is %q, but must be a positive number%s", o.Name, text, value.NumberHint(text))
		}
		r[o.Key()] = x
	case Pairs:
		if !strings.Contains(text, "=") {
			return fmt.Errorf("%s is %q, but must be like NAME=VALUE", o.Name, text)
		}
		r[o.Key()] = append(r.List(o), text)
	case Axes, Quantities:
		r[o.Key()] = names.Split(text)
	default:
		r[o.Key()] = text
	}
	return o.Check(r)
}

// Check refuses a value that no sweep could make sense of.
func (o Option) Check(r Report) error {
	x := r.Number(o)
	least := map[string]float64{"width": 3, "height": 1}[o.Name]
	switch {
	case o.Takes == Inches && x != 0 && !(x >= least && x <= 30):
		return fmt.Errorf("%s is %v, but must lie between %v and 30 inches", o.Name, x, least)
	case o.Takes == Count && (x < 0 || x != math.Trunc(x) || x > 1e6):
		return fmt.Errorf("%s is %v, but must be a whole number up to 1,000,000", o.Name, x)
	case o.Takes == Positive && !(x >= 0):
		return fmt.Errorf("%s is %v, but must be positive", o.Name, x)
	case o.Takes == PlotFile && r.Text(o) != "":
		_, err := PlotFormat(r.Text(o))
		return err
	}
	return nil
}

// PlotFormat returns the format that a plot's file name asks for.
func PlotFormat(path string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if format != "svg" && format != "png" && format != "pdf" && format != "tex" {
		return "", fmt.Errorf("cannot tell what to draw in %s; end its name in .svg, .png, .pdf or .tex", path)
	}
	return format, nil
}
