package importer

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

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

// put stores a cell that is not empty. A metric that the user has named must be a number.
func (c column) put(run *run.Incoming, v any, named bool) (err error) {
	const wayOut = "; --rename makes the column a parameter, and --ignore leaves it out"
	_, numeric := value.Float(v)
	var known bool
	switch c.role {
	case parameter:
		run.Params[c.name] = asParameter(v)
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
