package importer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

var errNoHistory = errors.New("the table has a row for each run")

// chartColumn matches a column of the export of a W&B chart: a run, and a metric.
var chartColumn = regexp.MustCompile(`^(.+) - (.+?)(__MIN|__MAX)?$`)

// tagInName finds the metric in the name that TensorBoard gives a download.
var tagInName = regexp.MustCompile(`-tag-(.+)\.(csv|json)$`)

// A history is a table with a row for each step. It has nothing but numbers, and a step that only grows.
type history struct {
	names []string
	step  int // its column
	rows  [][]any
	even  bool // only equal gaps show that the step is no parameter
}

// historyOf returns one without rows, or nil if a header is not that of a history.
func (r *reading) historyOf(header []string) *history {
	h := &history{names: slices.Clone(header)}
	at := func(name string) int {
		return slices.IndexFunc(header, func(own string) bool { return strings.EqualFold(r.edits.name(own), name) })
	}
	switch first := slices.IndexFunc(header, func(name string) bool { return name != "" }); {
	case slices.Equal(header, []string{"Wall time", "Step", "Value"}):
		h.names = []string{"", "step", "value"}
		if tag := tagInName.FindStringSubmatch(r.Path); tag != nil {
			h.names[2] = tag[1]
		}
		h.step = 1
	case len(header) > 1 && !slices.ContainsFunc(header[1:], func(name string) bool { return !chartColumn.MatchString(name) }):
	case at("step") >= 0 && at("epoch") >= 0:
		h.step = at("step")
	case first >= 0 && slices.Contains([]int{at("step"), at("epoch"), at("global_step"), at("iteration")}, first):
		h.step = first
		h.even = true
	default:
		return nil
	}
	return h
}

func (h *history) add(values []any) error {
	stepOf := func(row []any) float64 { step, _ := value.Float(row[h.step]); return step }
	isText := func(v any) bool { _, is := v.(string); return is }
	last := len(h.rows) - 1
	switch {
	case values[h.step] == nil || slices.ContainsFunc(values, isText):
		return errNoHistory
	case h.even && last >= 1 && stepOf(values) < stepOf(h.rows[last]) && h.resumesAsKeras():
	case h.even && last >= 0 && stepOf(values) <= stepOf(h.rows[last]):
		return errNoHistory
	case h.even && last >= 2 && stepOf(values)-stepOf(h.rows[last]) > max(1, stepOf(h.rows[2])-stepOf(h.rows[1])):
		return errNoHistory
	}
	h.rows = append(h.rows, slices.Clone(values))
	return nil
}

// resumesAsKeras reports whether a step backwards is that of a training that went on: Keras counts epochs from 0,
// and no column has stayed as it was, as a parameter would.
func (h *history) resumesAsKeras() bool {
	for i, name := range h.names {
		if h.rows[0][i] == h.rows[1][i] && name != "learning_rate" {
			return false
		}
	}
	return h.names[h.step] == "epoch" && h.rows[0][h.step] == int64(0) && slices.Contains(h.names, "val_loss")
}

// readHistory returns nil if a table is none.
func (r *reading) readHistory(path string) (h *history) {
	err := dataset.EachRow(path, r.Layout, func(row dataset.Row) error {
		if h == nil {
			if h = r.historyOf(row.Header); h == nil {
				return errNoHistory
			}
		}
		return h.add(row.Values)
	})
	if err != nil {
		return nil
	}
	return h
}

// textFile reads a history as curves, and any other table as runs.
func (r *reading) textFile(path string) error {
	h := r.readHistory(path)
	if h == nil {
		return r.table(func(visit func(row) error) error { return r.textRows(path, visit) })
	}
	// Optimisers number their trials so.
	isLeftOut := func(name string) bool { return name != h.names[h.step] && r.edits.name(name) != "" && !r.wants(name) }
	if strings.EqualFold(h.names[h.step], "iteration") && slices.ContainsFunc(h.names, isLeftOut) {
		return fmt.Errorf("%s: each row may be a step of one run, or a run of its own; "+
			"leave out --metrics for the first, or give --rename %s=trial", r.Path, h.names[h.step])
	}
	r.notes = append(r.notes,
		fmt.Sprintf("the rows are read as curves along %q; if each is a run, give that column another name with --rename", h.names[h.step]))
	return r.addHistory(h, run.Incoming{Params: r.settingsOf(path)})
}

// addHistory adds its run, or in the export of a chart each of its runs.
func (r *reading) addHistory(h *history, in run.Incoming) error {
	var runs []string
	columns := map[string]map[int]string{} // the metrics, by run and column
	for i, name := range h.names {
		of := ""
		if match := chartColumn.FindStringSubmatch(name); match != nil && h.step == 0 && !h.even {
			of, name = match[1], match[2]
			if match[3] != "" || name == "_step" {
				continue
			}
		}
		if i == h.step || name == "" {
			continue
		}
		if columns[of] == nil {
			columns[of] = map[int]string{}
			runs = append(runs, of)
		}
		columns[of][i] = name
	}
	for _, name := range runs {
		in.Params = maps.Clone(in.Params)
		if name != "" {
			in.Params["run"] = name
		}
		if err := r.addGathered(in, h.reports(columns[name])); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) reports(columns map[int]string) func(record func(map[string]any)) error {
	return func(record func(map[string]any)) error {
		for _, row := range h.rows {
			report := map[string]any{"step": row[h.step]}
			for i, name := range columns {
				if row[i] != nil {
					report[name] = row[i]
				}
			}
			record(report)
		}
		return nil
	}
}
