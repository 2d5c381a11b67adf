package importer

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/value"
)

// listsHistory returns the history that a JSON file holds as lists of numbers, or nil.
// TensorBoard's download has a list for each step, and Keras's history one for each metric.
func (r *reading) listsHistory() *history {
	const largest, year2001 = 16 << 20, 1e9
	if info, err := os.Stat(r.Path); err != nil || info.Size() > largest {
		return nil
	}
	text, _ := os.ReadFile(r.Path) // the reader of tables says why not
	var points [][3]float64
	if json.Unmarshal(text, &points) == nil && len(points) > 0 && points[0][0] >= year2001 {
		h := r.historyOf([]string{"Wall time", "Step", "Value"})
		for _, p := range points {
			h.rows = append(h.rows, []any{nil, value.Number(p[1]), value.Number(p[2])})
		}
		return h
	}
	if !listsStart.Match(text) {
		return nil
	}
	objects, _ := program.ParseObjects(text)
	if len(objects) != 1 || objects[0]["loss"] == nil {
		return nil
	}

	h := &history{names: append([]string{"step"}, slices.Sorted(maps.Keys(objects[0]))...)}
	losses, _ := objects[0]["loss"].([]any)
	for epoch := range losses {
		h.rows = append(h.rows, []any{int64(epoch)})
	}
	for _, name := range h.names[1:] {
		list, _ := objects[0][name].([]any)
		if len(list) != len(losses) || objects[0]["val_loss"] == nil && !kerasMetric.MatchString(name) {
			return nil
		}
		for epoch, v := range list {
			h.rows[epoch] = append(h.rows[epoch], v)
		}
	}
	return h
}

var (
	listsStart  = regexp.MustCompile(`^\s*\{\s*"[^"]*"\s*:\s*\[`)
	kerasMetric = regexp.MustCompile(`loss|accuracy|error|^(auc|m[as]e|precision|recall|learning_rate)$`)
)
