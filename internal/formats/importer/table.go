package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// A row has a name for each value. The rows of a file need not have the same names.
type row struct {
	place   string // ends "runs.csv:" in an error
	names   []string
	values  []any
	written []string // the names in the file's order, at least in the first row
	cells   []string // as a text file writes the values
}

// A role says what a column is to a run.
type role int

const (
	unused role = iota
	parameter
	metric
	identifier
	state
	failure
	duration
	start
	end
	origin // the sweep, in our own export
)

// A column is a source's, with the name and the role that it gets.
type column struct {
	name string
	role role
}

// usualRoles holds the columns that trackers' exports have beside parameters and metrics, by their keys.
var usualRoles = map[string]role{
	"run id": identifier, "state": state, "status": state, "error": failure, "seconds": duration, "runtime": duration, "duration": duration,
	"start time": start, "datetime start": start, "created": start, "finished at": end, "end time": end, "datetime complete": end,
}

var (
	parameterPrefixes = []string{"params.", "params_", "config.", "config/"}
	metricPrefixes    = []string{"metrics.", "summary.", "values_"}
)

// A tableReader turns rows into runs.
type tableReader struct {
	*reading
	sweep     string
	columns   map[string]column     // by the source's name
	order     []string              // of the parameters
	metrics   []string              // as the user or the file names them
	found     map[string]bool       // those of them that a row has
	spellings map[string]*spellings // by the source's name
	strays    map[string]*strays    // likewise, for parameters
	ours      bool                  // the file is our own export
	failed    int                   // rows with an error and no state
	origins   []string              // the sweeps that it has named
	labelled  bool                  // the file marks its parameters and metrics, so other columns are neither
}

func (r *reading) table(rows func(visit func(row) error) error) error {
	base := filepath.Base(strings.TrimSuffix(r.Path, ".gz"))
	t := &tableReader{
		reading: r, sweep: cmp.Or(r.Name, strings.TrimSuffix(base, filepath.Ext(base))), columns: map[string]column{},
		metrics: r.Metrics, found: map[string]bool{},
		spellings: map[string]*spellings{}, strays: map[string]*strays{},
	}
	if err := rows(t.add); err != nil {
		return err
	}
	var names []string
	for _, name := range r.edits.seen {
		names = append(names, name)
	}
	for _, name := range t.metrics {
		if !t.found[name] && r.runs > 0 {
			return fmt.Errorf("%s: --metrics names %q, which is no column%s", r.Path, name,
				suggest.Hint(name, slices.Sorted(slices.Values(names))))
		}
	}
	r.notes = append(r.notes, t.remarks()...)
	return nil
}

// remarks says what may surprise the user in how the columns were read.
func (t *tableReader) remarks() (all []string) {
	var leftOut, ofRun []string
	for _, source := range slices.Sorted(maps.Keys(t.columns)) {
		if s := t.strays[source]; s != nil && !t.ours {
			all = append(all, s.notes(t.Path, source)...)
		}
		switch c := t.columns[source]; {
		case c.name == "":
		case c.role == unused:
			leftOut = append(leftOut, source)
		case c.role == parameter && t.spellings[source] != nil && t.spellings[source].doubt != "":
			all = append(all, t.spellings[source].doubt)
		case c.role != parameter && c.role != metric && !t.ours:
			ofRun = append(ofRun, source)
		}
	}
	if t.failed > 0 {
		all = append(all, "an error with no state counts as a failure, in "+value.Count(t.failed, "row"))
	}
	if leftOut != nil {
		all = append(
			all,
			"these columns are marked as neither parameter nor metric, and are left out: "+value.SomeOf(leftOut)+"; --rename keeps one",
		)
	}
	if ofRun != nil {
		all = append(
			all,
			"these columns are read as the run's own id, state, error or times: "+value.SomeOf(ofRun)+"; --rename makes one a parameter",
		)
	}
	return all
}

func cutAnyPrefix(name string, prefixes []string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(name, prefix); found {
			return rest, true
		}
	}
	return name, false
}

// begin finds the metrics from the first row, unless the user has named them.
func (t *tableReader) begin(first row) error {
	has := func(prefixes []string) bool {
		return slices.ContainsFunc(first.names, func(name string) bool { _, found := cutAnyPrefix(name, prefixes); return found })
	}
	isOptuna := slices.Contains(first.names, "datetime_start")
	t.labelled = has(parameterPrefixes) && (has(metricPrefixes) || isOptuna)
	t.ours = slices.Contains(first.names, "run_id") && slices.Contains(first.names, "theoretical_slope")
	if t.ours {
		t.columns["sweep"] = column{role: origin}
		t.columns["theoretical_rate"] = column{}
		t.columns["theoretical_slope"] = column{}
		if len(t.metrics) == 0 {
			t.metrics = metricsOfOurExport(first.written)
		}
	}
	switch {
	case len(t.metrics) > 0:
	case t.labelled && slices.Contains(first.names, "value"):
		t.metrics = []string{"value"}
	case !t.labelled && !has(metricPrefixes):
		var numeric []string
		for i, name := range first.names {
			if _, ok := value.Float(first.values[i]); ok && t.edits.name(name) != "" {
				numeric = append(numeric, t.edits.name(name))
			}
		}
		return fmt.Errorf("%s: say with --metrics which columns are results; these hold numbers: %s", t.Path, strings.Join(numeric, ", "))
	}
	return nil
}

// metricsOfOurExport relies on its order: the parameters by name, and then the metrics by name. Where one
// runs on into the other, it returns nothing.
func metricsOfOurExport(names []string) []string {
	from := slices.Index(names, "error") + 1
	to := slices.Index(names, "theoretical_rate")
	sortedAs := func(name string) string {
		if bare, _ := cutAnyPrefix(name, []string{"param_", "metric_"}); slices.Contains(names, bare) {
			return bare
		}
		return name
	}
	for i := to - 1; i > from; i-- {
		if sortedAs(names[i]) <= sortedAs(names[i-1]) {
			return names[i:to]
		}
	}
	return nil
}

func (t *tableReader) isMetric(names ...string) bool {
	for _, name := range names {
		if written, found := meant(name, t.metrics); found {
			t.found[written] = true
			return true
		}
	}
	return false
}

func (t *tableReader) classify(source string) (column, error) {
	if c, known := t.columns[source]; known {
		return c, nil
	}
	c := column{name: t.edits.name(source), role: parameter}
	asMetric, markedMetric := cutAnyPrefix(c.name, metricPrefixes)
	asParameter, markedParameter := cutAnyPrefix(c.name, parameterPrefixes)
	switch {
	case c.name == "":
		c.role = unused
	case t.isMetric(c.name, source):
		c.role = metric
	case markedMetric && (t.labelled || len(t.Metrics) == 0):
		t.isMetric(asMetric)
		c = column{asMetric, metric}
	case markedParameter && t.labelled:
		c.name = asParameter
	case usualRoles[key(c.name)] != unused:
		c.role = usualRoles[key(c.name)]
	case t.labelled && c.name == source:
		c.role = unused
	}
	for other, taken := range t.columns {
		if taken == c && (c.role == parameter || c.role == metric) {
			return c, fmt.Errorf("the columns %q and %q would both be called %s; rename one", other, source, c.name)
		}
	}
	if t.columns[source] = c; c.role == parameter {
		t.order = append(t.order, c.name)
		t.strays[source] = &strays{}
	}
	return c, nil
}

func (t *tableReader) add(r row) error {
	if t.runs+t.skipped == 0 {
		if err := t.begin(r); err != nil {
			return err
		}
	}
	in := run.Incoming{Sweep: t.sweep, Params: map[string]any{}, Metrics: map[string]any{}, Seconds: math.NaN()}
	for i, source := range r.names {
		c, err := t.classify(source)
		if err != nil {
			return fmt.Errorf("%s:%s: %w", t.Path, r.place, err)
		}
		if r.values[i] == nil {
			continue
		}
		if c.role == parameter {
			t.strays[source].see(r.place, r.values[i])
		}
		if c.role == origin {
			in.Sweep = t.sweepFor(value.Text(r.values[i]))
		}
		if err := c.put(&in, t.valueOf(r, i, c), len(t.Metrics) > 0); err != nil {
			return fmt.Errorf("%s:%s: column %q has %.60s, %w", t.Path, r.place, source, value.JSON(r.values[i]), err)
		}
	}
	if err := t.edits.derive(in.Params, in.Metrics, func(name string) bool { return t.isMetric(name) }); err != nil {
		return fmt.Errorf("%s:%s: %w", t.Path, r.place, err)
	}
	for _, d := range t.edits.derived {
		if !slices.Contains(t.order, d.name) {
			t.order = append(t.order, d.name)
		}
	}
	if in.State == "" && in.Error != "" {
		in.State = run.Failed
		t.failed++
	}
	in.State = cmp.Or(in.State, run.Done)
	in.Order = slices.Clip(t.order)
	return t.finish(in)
}

// sweepFor keeps the sweeps of our own export apart. With --name, the first takes that name, and the others follow it.
func (t *tableReader) sweepFor(exported string) string {
	if !slices.Contains(t.origins, exported) {
		t.origins = append(t.origins, exported)
	}
	return t.sweepName(exported, slices.Index(t.origins, exported))
}

func (t *tableReader) valueOf(r row, i int, c column) any {
	if r.cells == nil {
		return r.values[i]
	}
	if text, escaped := strings.CutPrefix(r.cells[i], "'"); t.ours && escaped && table.SpreadsheetText(text) == r.cells[i] {
		return text
	}
	if c.role != parameter {
		return r.values[i]
	}
	source := r.names[i]
	if t.spellings[source] == nil {
		t.spellings[source] = &spellings{first: map[any]string{}}
	}
	return t.spellings[source].read(source, r.cells[i], r.values[i])
}

// put stores a cell that is not empty. A metric that the user has named must be a number.
func (c column) put(run *run.Incoming, v any, named bool) (err error) {
	const wayOut = "; --rename makes the column a parameter, and --ignore leaves it out"
	x, numeric := value.Float(v)
	var known bool
	switch c.role {
	case parameter:
		if math.IsInf(x, 0) {
			v = value.Real(x)
		}
		if !math.IsNaN(x) {
			run.Params[c.name] = v
		}
	case metric:
		if _, isText := v.(string); isText && named {
			return errors.New("which is no number")
		}
		run.Metrics[c.name] = v
	case identifier:
		run.Key = value.Text(v)
	case failure:
		if numeric {
			return errors.New("which is no error message; name the column in --metrics, or rename it")
		}
		if !slices.Contains([]string{"none", "false", "no", "ok", "success", "-", "[]", "{}"}, strings.ToLower(value.Text(v))) {
			run.Error = value.Text(v)
		}
	case state:
		if run.State, known = stateOf(value.Text(v)); !known {
			return errors.New("which is no state of a run" + wayOut)
		}
	case duration:
		if run.Seconds, known = parseDuration(v); !known {
			return errors.New("which is no duration" + wayOut)
		}
	case start, end:
		moment := map[role]*time.Time{start: &run.Started, end: &run.Ended}[c.role]
		if *moment, known = parseTime(v); !known {
			return errors.New("which is no time like 2026-01-31 14:05:00" + wayOut)
		}
	}
	return nil
}
