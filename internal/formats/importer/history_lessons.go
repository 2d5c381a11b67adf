package importer

import (
	"errors"
	"slices"

	"github.com/sweep/sweep/internal/value"
)

// errReadAgain says that a row has shown how to read those above it.
var errReadAgain = errors.New("the rows must be read again")

// lessons are what later rows of a history show about earlier ones.
type lessons struct {
	stamps        map[string]bool    // the columns that hold time stamps
	times         map[[2]string]bool // each column and time that has come
	configuration []string           // the names in a first line whose step is a setting, such as the number of epochs
}

// findStamps tells time stamps from settings that are dates or durations, such as a cutoff of the data.
// Each value of a setting is there from a run's first step on.
func (h *history) findStamps(cells map[string]any, step float64) (err error) {
	goesBack := h.current != nil && step < h.current.step
	isStart := step <= h.firstStep || goesBack && step <= h.firstStep+h.widestFirstGap
	for name, v := range cells {
		if !isTime(v) {
			continue
		}
		cell := [2]string{name, value.Text(v)}
		if !isStart && !h.times[cell] {
			h.stamps[name] = true
			err = errReadAgain
		}
		h.times[cell] = true
	}
	return err
}

// findConfiguration looks for a second line that has other names than the first, and a smaller step.
func (h *history) findConfiguration(r row, step float64) error {
	isSecond := h.rows == 1 && h.stepless == 0
	if !isSecond || step >= h.firstStep || slices.Equal(r.names, h.firstNames) || slices.ContainsFunc(h.firstNames, h.isNamedMetric) {
		return nil
	}
	h.configuration = h.firstNames
	return errReadAgain
}

func (h *history) isNamedMetric(name string) bool { return len(h.Metrics) > 0 && h.wants(name) }
