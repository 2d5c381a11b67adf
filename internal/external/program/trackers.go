package program

import (
	"strings"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/formats/tracker"
)

// trackerPause is how often the logs of trackers are read while a program runs.
const trackerPause = 250 * time.Millisecond

// trackerVariables point the clients of a call's trackers at the run's folder.
func (c Call) trackerVariables() (variables []string) {
	for _, name := range c.Trackers {
		variables = append(variables, tracker.Variables(name, c.RunDir)...)
	}
	return variables
}

func (c Call) eventFiles() []string {
	if c.EventFiles == nil {
		return nil
	}
	return c.EventFiles()
}

// followTrackers reads what they write, from now until the reading is finished.
func (r *reading) followTrackers(call Call) {
	if len(call.Trackers) == 0 {
		return
	}
	follower := tracker.Follow(call.Trackers, call.RunDir)
	read := func() {
		err := follower.Read(call.eventFiles(), func(report tracker.Report) { r.metrics.record(report.Object()) })
		if err != nil {
			r.metrics.warn("tracker", "%v", err)
		}
	}

	over := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		for {
			select {
			case <-over:
				return
			case <-time.After(trackerPause):
				read()
			}
		}
	})
	r.readTrackers = sync.OnceFunc(func() {
		close(over)
		following.Wait()
		read()
	})
}

// hintAtTrackers says what to add to the spec of a program that reported nothing, but wrote a tracker's log.
func (r *reading) hintAtTrackers(call Call) {
	if len(call.Trackers) > 0 {
		r.metrics.warn(
			"tracker",
			"no metric was found in the logs of %s; a script that names its own server or database must be given {run_dir}",
			strings.Join(call.Trackers, " or "),
		)
	} else if name := tracker.Find(call.RunDir, call.eventFiles()); name != "" {
		r.metrics.warn("tracker", "the run printed no metric, but logged to %s; add metrics: {from: %[1]s} to the spec", name)
	}
}
