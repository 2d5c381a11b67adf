package importer

import (
	"errors"

	"github.com/sweep/sweep/internal/value"
)

// errNewStamp asks for the rows to be read again, without a column that was taken for a setting.
var errNewStamp = errors.New("a column holds time stamps")

// timeColumns tells the time stamps of a history from its settings that are dates or durations, such as a cutoff of the data.
// Each value of a setting is there from the first step on.
type timeColumns struct {
	stamps map[string]bool
	seen   map[[2]string]bool // a column and its value
}

func (h *history) findStamps(cells map[string]any, step float64) (err error) {
	for name, v := range cells {
		if !isTime(v) {
			continue
		}
		cell := [2]string{name, value.Text(v)}
		if step > h.firstStep && !h.times.seen[cell] {
			h.times.stamps[name] = true
			err = errNewStamp
		}
		h.times.seen[cell] = true
	}
	return err
}
