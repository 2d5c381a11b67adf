// Package names decides what a user's name means, for every report, filter and page.
//
// A bare name means an axis or a parameter first, then a metric, then a built-in column.
// The prefixes params., metrics. and run. say which.
package names

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/usage/suggest"
)

// A Source is where a value comes from.
type Source int

// The sources.
const (
	Param   Source = iota // an axis, a derived value or a parameter of the task
	Metric                // what the run measured
	BuiltIn               // what sweep itself records
)

var prefixes = map[Source]string{Param: "params.", Metric: "metrics.", BuiltIn: "run."}

// A Field is a name with its source.
type Field struct {
	Source Source
	Name   string
	SQL    string // of a metric that is an expression
	// Censored marks a metric that a run lacks only if it never came that far, so that the mean of the others is biased.
	Censored bool
}

// Built-in columns that other packages name.
var (
	Seconds = Field{Source: BuiltIn, Name: "seconds"}
	RunID   = Field{Source: BuiltIn, Name: "run_id"}
	State   = Field{Source: BuiltIn, Name: "state"}
	Step    = Field{Source: BuiltIn, Name: "step"} // only within a function of a curve
	Tags    = Field{Source: BuiltIn, Name: "tags"}
)

// BuiltIns are the built-in columns that hold numbers.
var BuiltIns = []string{"seconds", "theoretical_rate", "theoretical_slope"}

// Labels are the built-in columns that hold text.
var Labels = []string{"run_id", "state", "error", "finished_at", "tags", "note", "code"}

// Qualified returns a spelling that can mean nothing else.
func (f Field) Qualified() string { return prefixes[f.Source] + f.Name }

// Of returns the fields of some names from one source.
func Of(source Source, names ...string) (fields []Field) {
	for _, name := range names {
		fields = append(fields, Field{Source: source, Name: name})
	}
	return fields
}

// Bare returns the names of fields.
func Bare(fields ...Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

// A Catalogue lists the names that a sweep has.
type Catalogue struct{ Params, Metrics []string }

func (c Catalogue) from(source Source) []string {
	return map[Source][]string{Param: c.Params, Metric: c.Metrics, BuiltIn: BuiltIns}[source]
}

// Resolve finds the number that a name means.
func (c Catalogue) Resolve(written string) (Field, bool) {
	return c.resolve(written, Param, Metric, BuiltIn)
}

// ResolveAny is Resolve for filters and lists, which may also name the labels, a tag and the solver.
func (c Catalogue) ResolveAny(written string) (Field, bool) {
	if field, found := c.Resolve(written); found {
		return field, true
	}
	written = strings.TrimPrefix(Unquote(written), prefixes[BuiltIn])
	if name, found := Match(written, Labels); found {
		return Field{Source: BuiltIn, Name: name}, true
	}
	if strings.EqualFold(written, "time") { // as a table heads it
		return Seconds, true
	}
	if strings.EqualFold(written, "tag") {
		return Tags, true
	}
	return Field{Source: Param, Name: "solver"}, strings.EqualFold(written, "solver")
}

// ResolveMetric is Resolve for a name that is asked for as a metric, and so looks among those first.
func (c Catalogue) ResolveMetric(written string) (Field, bool) {
	return c.resolve(written, Metric, Param, BuiltIn)
}

// resolve prefers a name exactly as it is written, so a nested metric that is called metrics.loss keeps its name.
func (c Catalogue) resolve(written string, order ...Source) (Field, bool) {
	written = Unquote(written)
	for _, source := range order {
		if slices.Contains(c.from(source), written) {
			return Field{Source: source, Name: written}, true
		}
	}
	for _, source := range order {
		if name, ok := Match(written, c.from(source)); ok {
			return Field{Source: source, Name: name}, true
		}
	}
	for _, source := range order {
		rest, prefixed := strings.CutPrefix(written, prefixes[source])
		if name, ok := Match(rest, c.from(source)); ok && prefixed {
			return Field{Source: source, Name: name}, true
		}
	}
	return Field{}, false
}

// Spell returns the shortest spelling that Resolve takes back to the field.
func (c Catalogue) Spell(f Field) string {
	if found, ok := c.Resolve(f.Name); ok && found != f {
		return f.Qualified()
	}
	return f.Name
}

// Hint ends an error message about a name that means nothing.
func (c Catalogue) Hint(written string) string {
	return suggest.Hint(written, slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Params, c.Metrics, []string{Seconds.Name})))))
}

// MatchParam finds the one of some parameters or axes that a name means, with or without its prefix.
func MatchParam(written string, params []string) (string, bool) {
	found, ok := Catalogue{Params: params}.resolve(written, Param)
	return found.Name, ok
}

// CutParamPrefix removes the prefix that marks a name as a parameter's.
func CutParamPrefix(written string) (name string, found bool) {
	return strings.CutPrefix(written, prefixes[Param])
}

// Match finds the one of names that given means: in another letter case, or as a Greek letter.
func Match(given string, names []string) (string, bool) {
	return suggest.Match(Latin(given), names)
}

// Latin spells out the Greek names of parameters.
func Latin(name string) string {
	switch name {
	case "ν":
		return "nu"
	case "γ":
		return "gamma"
	case "η":
		return "eta"
	case "ε":
		return "epsilon"
	}
	return name
}

// Unquote removes the backticks around a name.
func Unquote(written string) string {
	if len(written) > 2 && written[0] == '`' && written[len(written)-1] == '`' {
		return written[1 : len(written)-1]
	}
	return written
}

var listItem = regexp.MustCompile("(`[^`]*`|\"[^\"]*\"|\\((?:[^()]|\\([^()]*\\))*\\)|[^,])+")

// Split cuts a list of names at its commas, but not within brackets. A name that holds one stands in backticks or in double
// quotes, which are removed.
func Split(list string) (items []string) {
	for _, item := range listItem.FindAllString(list, -1) {
		item = strings.TrimSpace(item)
		if len(item) > 2 && item[0] == '"' && item[len(item)-1] == '"' {
			item = item[1 : len(item)-1]
		}
		if item != "" {
			items = append(items, Unquote(item))
		}
	}
	return items
}
