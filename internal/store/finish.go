package store

import (
	"cmp"
	"maps"
	"math"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// outcomeColumns are those of outcomes that mean the same in every database.
const outcomeColumns = `state, excess_risk, seconds, finished_at, attempt, error, worker, kernel, start_suffix, metrics_stencil, ` +
	metricColumns

// attemptOfOutcome is the SQL for the columns of other_attempts after the first.
const attemptOfOutcome = `attempt, worker, state, kernel,
	substr(finished_at, 1, length(finished_at) - length(start_suffix)) || start_suffix, finished_at, error`

// A ledger writes the endings of attempts. They are stored once it is closed.
type ledger struct {
	q                                               *session
	worker                                          string
	attempts, logs, executions, outcomes, checksums *batch
	curves                                          *curveWriter
}

func (q *session) ledger(worker string) ledger {
	return ledger{
		q:          q,
		worker:     worker,
		attempts:   q.batch(`INSERT INTO other_attempts`, 8),
		logs:       q.batch(`INSERT OR REPLACE INTO logs`, 3),
		executions: q.batch(`INSERT OR REPLACE INTO executions (run, snapshot, command, warnings)`, 4),
		outcomes:   q.batch(`INSERT INTO outcomes (run, `+outcomeColumns+`)`, 2+strings.Count(outcomeColumns, ",")),
		checksums:  q.batch(`INSERT OR REPLACE INTO checksums`, 2),
		curves:     q.curveWriter(""),
	}
}

func (l ledger) close() {
	l.curves.flush()
	for _, b := range []*batch{l.attempts, l.logs, l.executions, l.outcomes, l.checksums} {
		b.flush()
	}
}

// Finish stores the endings of attempts, and returns those that it accepted. It stores
// nothing for a run that has since been removed, merged or given to another worker.
func (e Exchange) Finish(finishes []run.Finish) (accepted []run.Finish) {
	if len(finishes) == 0 {
		return nil
	}
	q := e.q
	released := e.release(finishes)
	spent := map[int64][2]float64{}
	ledger := q.ledger(e.worker.id)
	var over []any
	readers := map[string][]any{} // by snapshot
	var saved *run.Snapshot
	for _, f := range finishes {
		if !released[f.Attempt] || f.Ending == run.Unstarted {
			continue
		}
		accepted = append(accepted, f)
		ledger.add(f)
		if f.Reads != nil && f.Reads != saved {
			q.saveSnapshot(f.Reads)
			saved = f.Reads
		}
		if f.Reads != nil && !f.Setup.Outside && run.Counts(f.Ending) {
			readers[f.Reads.ID] = append(readers[f.Reads.ID], f.Run)
		}
		switch {
		case f.Retry:
			q.put(`UPDATE runs SET failures = failures + 1 WHERE id = ?`, f.Run)
		case f.Ending != run.Interrupted:
			over = append(over, f.Run)
		}
		if f.Ending == run.Done {
			spent[f.Sweep] = [2]float64{spent[f.Sweep][0] + f.Took.Seconds(), spent[f.Sweep][1] + f.Cost}
		}
	}
	ledger.close()
	q.put(`DELETE FROM queue WHERE run IN (SELECT value FROM json_each(?))`, value.JSON(over))
	for snapshot, runs := range readers {
		q.admitReaders(snapshot, value.JSON(runs))
	}
	for sweep, sums := range spent {
		q.put(`UPDATE sweeps SET spent_seconds = spent_seconds + ?, spent_cost = spent_cost + ? WHERE id = ?`, sums[0], sums[1], sweep)
	}
	return accepted
}

// release deletes the claims that this worker still has of some attempts, and returns those attempts.
func (e Exchange) release(finishes []run.Finish) map[string]bool {
	runs := make([]any, len(finishes))
	released := make(map[string]bool, len(finishes))
	for i, f := range finishes {
		runs[i] = f.Run
	}
	// A worker has at most one claim on a run, but that may be a newer one.
	const chosen = ` FROM claims WHERE run IN (SELECT value FROM json_each(?)) AND worker = ?`
	var held string
	e.q.query(`SELECT coalesce(group_concat(attempt, ' '), '')`+chosen, value.JSON(runs), e.worker.id).first(&held)
	for attempt := range strings.FieldsSeq(held) {
		released[attempt] = true
	}
	runs = runs[:0]
	for _, f := range finishes {
		if released[f.Attempt] {
			runs = append(runs, f.Run)
		}
	}
	e.q.put(`DELETE`+chosen, value.JSON(runs), e.worker.id)
	return released
}

func (l ledger) add(f run.Finish) {
	ended := stamp(cmp.Or(f.Ended, f.Started.Add(f.Took)))
	if f.Log != "" {
		l.logs.add(f.Run, f.Attempt, f.Log)
	}
	var snapshot any
	if f.Reads != nil {
		snapshot = f.Reads.ID
	}
	if snapshot != nil || f.Command != "" || len(f.Warnings) > 0 {
		l.executions.add(f.Run, snapshot, orNull(f.Command), orNull(strings.Join(f.Warnings, "\n")))
	}
	rest := run.Progress{
		Claim: f.Claim, Points: f.Curve, Started: f.Begun, LogParts: f.LogParts, Restarted: f.Restarted, Streamed: f.Streamed,
	}
	if rest.Started == nil && f.Continues {
		rest.Started = map[string]bool{}
	}
	curves := l.q.storeProgress(rest, l.curves)
	if f.Ending == run.Interrupted || f.Retry {
		l.attempts.add(f.Run, f.Attempt, l.worker, f.Ending, orNull(f.Kernel), stamp(f.Started), ended, orNull(f.Error))
		return
	}
	if f.Continues || f.Ending == run.Pruned {
		metrics := map[string]any{}
		for name, end := range curves.ends {
			metrics[name] = value.Number(end.value)
		}
		maps.Copy(metrics, f.Metrics)
		f.Metrics = metrics
	}
	if isUsers(f.Setup) {
		l.q.noteMetrics(f.Setup, f.Metrics)
	}
	o := outcome{f.RunID, f.Ending, ended, f.Error, value.JSON(f.Metrics), math.NaN(), f.Took.Seconds()}
	if x, ok := value.Float(f.Metrics["excess_risk"]); ok && f.Ending == run.Done {
		o.risk = x
	}
	shared, metrics := cutMetrics(o.metrics, f.Setup)
	row := []any{
		f.Run, o.state, finiteOrNull(o.risk), o.seconds, ended, f.Attempt, orNull(f.Error),
		l.worker, orNull(f.Kernel), differingEnd(stamp(f.Started), ended), shared,
	}
	for _, text := range metrics {
		row = append(row, text)
	}
	l.outcomes.add(row...)
	l.checksums.add(f.Run, o.checksum()+curves.ends.sum())
}

// differingEnd returns a text from where it differs from another of its length.
func differingEnd(text, other string) string {
	for text != "" && text[0] == other[0] {
		text, other = text[1:], other[1:]
	}
	return text
}

// dropOutcomes deletes those of the runs in a table, and returns how many there were. Their attempts stay on record.
func (q *session) dropOutcomes(runs string) int64 {
	chosen := ` FROM outcomes WHERE EXISTS (SELECT 1 FROM outcomes) AND run IN (SELECT run FROM ` + runs + `)`
	q.exec(`INSERT OR REPLACE INTO other_attempts SELECT run, ` + attemptOfOutcome + chosen + ` AND worker NOTNULL`)
	return q.exec(`DELETE` + chosen)
}
