package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// A row has a name for each value. The rows of a file need not have the same names.
type row struct {
	place   string // ends "runs.csv:" in an error
	names   []string
	values  []any
	written []string     // the names in the file's order, at least in the first row
	text    *dataset.Row // if it is from a text file
}

// A tableReader turns rows into runs.
type tableReader struct {
	*reading
	sweep     string
	columns   map[string]column // by the source's name
	order     []string          // of the parameters
	metrics   []string          // as the user or the file names them
	named     map[column]string // the source's name, by a parameter or a metric
	totals    totals
	spellings map[string]*spellings // by the source's name
	strays    map[string]*strays    // likewise, for parameters
	begun     bool
	ours      bool     // the file is our own export
	failed    int      // rows with an error and no state
	origins   []string // the sweeps that it has named
	labelled  bool     // the file marks its parameters and metrics, so other columns are neither
}

func (r *reading) table(rows eachRow) error {
	t := &tableReader{
		reading: r, sweep: r.ownName(), columns: map[string]column{},
		metrics: r.Metrics, named: map[column]string{},
		spellings: map[string]*spellings{}, strays: map[string]*strays{},
	}
	if err := rows(t.add); err != nil {
		return err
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
		if last := first.written[len(first.written)-1]; last == "code" || last == "run_code" {
			t.columns[last] = column{}
		}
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

// ownColumns are those of our export that are no parameter. One with such a name is exported with param_ before it.
var ownColumns = []string{"sweep", "run_id", "solver", "state", "error", "seconds", "finished_at"}

// anonymousSolvers tell nothing of a run.
var anonymousSolvers = []any{"command", "python", "recorded", "imported"}

func (t *tableReader) isMetric(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return t.matches(t.metrics, name) })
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
	case t.ours && !slices.Contains(ownColumns, source):
		if bare := strings.TrimPrefix(c.name, "param_"); slices.Contains(ownColumns, bare) {
			c.name = bare
		}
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
	if other, taken := t.named[c]; taken && (c.role == parameter || c.role == metric) {
		return c, fmt.Errorf("the columns %q and %q would both be called %s; rename one", other, source, c.name)
	}
	t.named[c] = source
	if t.columns[source] = c; c.role == parameter {
		t.order = append(t.order, c.name)
		t.strays[source] = &strays{}
	}
	return c, nil
}

func (t *tableReader) add(r row) error {
	if !t.begun {
		t.begun = true
		if err := t.begin(r); err != nil {
			return err
		}
	}
	in := run.Incoming{Sweep: t.sweep, Params: map[string]any{}, Metrics: map[string]any{}, Seconds: math.NaN()}
	lacksUnit := false
	for i, source := range r.names {
		c, err := t.classify(source)
		if err != nil {
			return fmt.Errorf("%s:%s: %w", t.Path, r.place, err)
		}
		v := t.valueOf(r, i, c)
		if v == nil || t.ours && source == "solver" && slices.Contains(anonymousSolvers, v) {
			continue
		}
		if c.role == origin {
			in.Sweep = t.sweepFor(value.Text(r.values[i]))
		}
		if _, isNumber := value.Float(v); c.role == duration {
			lacksUnit = isNumber
		}
		if c.role == parameter {
			t.strays[source].see(r.place, v)
		}
		if err := c.put(&in, v, len(t.Metrics) > 0); err != nil {
			return fmt.Errorf("%s:%s: column %q has %.60s, %w", t.Path, r.place, source, value.JSON(r.values[i]), err)
		}
	}
	if isTotal, err := t.totals.see(in); err != nil && !t.ours {
		return fmt.Errorf("%s:%s: %w", t.Path, r.place, err)
	} else if isTotal && !t.ours {
		t.notes = append(t.notes, fmt.Sprintf("%s:%s sums up the rows above it, and is left out", t.Path, r.place))
		return nil
	}
	if lacksUnit && !in.Started.IsZero() && !in.Ended.IsZero() {
		in.Seconds = inSeconds(in.Seconds, in.Ended.Sub(in.Started).Seconds())
	}
	if err := t.edits.derive(&in, func(name string) bool { return t.isMetric(name) }); err != nil {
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
	if r.text == nil {
		return r.values[i]
	}
	if text, escaped := strings.CutPrefix(r.text.Cells[i], "'"); t.ours && escaped && table.SpreadsheetText(text) == r.text.Cells[i] {
		return text
	}
	if c.role != parameter || r.text.Cells[i] == "" {
		return r.values[i]
	}
	if t.textColumns[i] || t.ours && !isOurSpelling(r.text.Cells[i], r.values[i]) {
		return r.text.Cells[i]
	}
	source := r.names[i]
	if t.spellings[source] == nil {
		t.spellings[source] = &spellings{first: map[any]string{}}
	}
	return t.spellings[source].read(source, r.text.Cells[i], r.text.Setting(i))
}
