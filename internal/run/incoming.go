package run

import (
	"time"

	"github.com/sweep/sweep/internal/run/settings"
)

// An Incoming run has ended elsewhere. A time that is not known is zero, or NaN.
type Incoming struct {
	Sweep           string
	Key             string // tells it from runs with the same parameters and results, if its source has such a thing
	Params, Metrics map[string]any
	Order           []string // of the parameters, if they have one
	Curve           []Checkpoint
	State, Error    string
	Note            string
	Tags            []string
	Started, Ended  time.Time
	Seconds         float64
	Goal            settings.Goal // of its sweep, if the source has one
}
