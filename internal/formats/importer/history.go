package importer

import (
	"errors"
	"fmt"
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
var tagInName = regexp.MustCompile(`-tag-(.+)\.csv$`)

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
	case h.even && last >= 0 && stepOf(values) <= stepOf(h.rows[last]):
		return errNoHistory
	case h.even && last >= 2 && stepOf(values)-stepOf(h.rows[last]) > stepOf(h.rows[2])-stepOf(h.rows[1]):
		return errNoHistory
	}
	h.rows = append(h.rows, slices.Clone(values))
	return nil
}

// textFile reads a history as curves, and any other table as runs.
func (r *reading) textFile(path string) error {
	var h *history
	err := dataset.EachRow(path, r.Layout, func(row dataset.Row) error {
		if h == nil {
			if h = r.historyOf(row.Header); h == nil {
				return errNoHistory
			}
		}
		return h.add(row.Values)
	})
	if err != nil || h == nil {
		return r.table(func(visit func(row) error) error { return r.textRows(path, visit) })
	}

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
	r.notes = append(
		r.notes,
		fmt.Sprintf("the rows are read as curves along %q; if each is a run, give that column another name with --rename", h.names[h.step]),
	)
	for _, name := range runs {
		in := run.Incoming{Params: map[string]any{}}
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
