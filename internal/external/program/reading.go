package program

import (
	"fmt"
	"io"
	"time"

	"github.com/sweep/sweep/internal/external/runlog"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
)

// A reading gathers the output of one run.
type reading struct {
	log            *runlog.Log
	metrics        *metrics
	stdout, stderr *lines
	file           metricsFile
	masker         secret.Masker
	echoes         []*secret.Writer
	readTrackers   func() // for the last time; it may be nil
}

func newReading(call Call, masker secret.Masker) *reading {
	r := &reading{log: &runlog.Log{Masker: masker}, masker: masker, metrics: newMetrics(call.OnPoint), file: expectFile(call)}
	r.stdout = &lines{metrics: r.metrics, log: r.log.Stream(), patterns: call.Patterns, readJSON: true}
	r.stderr = &lines{metrics: r.metrics, log: r.log.Stream(), patterns: call.Patterns}
	if call.OnLog != nil {
		call.OnLog(r.log)
	}
	r.followTrackers(call)
	return r
}

// finish returns what was read. Only a program that succeeded must have written its metrics file.
func (r *reading) finish(call Call, succeeded bool) (run.Output, error) {
	r.stdout.close()
	var err error
	if fileErr := r.file.read(r.metrics); succeeded {
		err = fileErr
	}
	r.stderr.close()
	if r.readTrackers != nil {
		r.readTrackers()
	}
	if succeeded && len(r.metrics.byName) == 0 {
		r.hintAtTrackers(call)
	}
	for _, pattern := range call.Patterns {
		for _, name := range pattern.SubexpNames() {
			if succeeded && name != "" && name != "step" && !r.metrics.has(name) {
				r.metrics.warn("pattern "+name, "no line matched the pattern for %s", name)
			}
		}
	}
	out := r.metrics.output()
	out.Log = r.log.String()
	r.masker.MaskValues(out.Metrics)
	for i, warning := range out.Warnings {
		out.Warnings[i] = r.masker.MaskCut(warning)
	}
	for _, echo := range r.echoes {
		echo.Flush()
	}
	r.log.Close()
	return out, err
}

// laterBy is how long after stderr's last line one on stdout must come to be surely the later.
// The two pipes are read in no fixed order.
const laterBy = 250 * time.Millisecond

// explain adds the program's last words to the error of its exit.
func (r *reading) explain(err error) error {
	words, said := r.stderr.log.LastWords()
	if printed, when := r.stdout.log.LastWords(); words == "" || printed != "" && when.Sub(said) > laterBy {
		words = printed
	}
	if words == "" {
		return err
	}
	return fmt.Errorf("%w: %.200s", err, words)
}

// echoed returns a writer that also gives a copy to echo, if there is one.
func (r *reading) echoed(into, echo io.Writer) io.Writer {
	if echo == nil {
		return into
	}
	masked := &secret.Writer{Masker: r.masker, To: tolerant{echo}}
	r.echoes = append(r.echoes, masked)
	return io.MultiWriter(into, masked)
}

// stop ends a reading that may not have been finished.
func (r *reading) stop() {
	if r.readTrackers != nil {
		r.readTrackers()
	}
}
