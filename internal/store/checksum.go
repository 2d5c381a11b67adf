package store

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/sweep/sweep/internal/run"
)

// An outcome is a run's result as it is stored. A number that it lacks is NaN.
type outcome struct {
	runID, state, finishedAt, failure, metrics string
	risk, seconds                              float64
}

// checksum covers a result without its curve. Stored checksums depend on this recipe, so it must never change.
func (o outcome) checksum() int64 {
	return hashOf([]string{o.runID, o.state, o.finishedAt, o.failure, o.metrics}, o.risk, o.seconds)
}

// pointHash covers a point without its place in the curve. The ids of imported runs and the checksums of format 2 rest on it.
func pointHash(c run.Checkpoint) int64 { return hashOf([]string{c.Metric}, c.Step, c.Value) }

// pointSum is added to the checksum for each point of the curve. The factor is odd, so that no bit of the hash is lost.
func pointSum(sequence int64, c run.Checkpoint) int64 { return pointHash(c) * (2*sequence + 1) }

func hashOf(texts []string, numbers ...float64) int64 {
	bytes := make([]byte, 0, 512)
	for _, text := range texts {
		bytes = append(binary.AppendUvarint(bytes, uint64(len(text))), text...)
	}
	for _, x := range numbers {
		if x-x != 0 {
			x = math.Inf(1) // all that is not finite is stored as NULL
		}
		bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(x+0)) // SQLite drops the sign of zero
	}
	sum := sha256.Sum256(bytes)
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

// eachChecksum computes the checksum of each outcome o that meets a condition.
func (q *session) eachChecksum(condition string, visit func(run, computed int64, stored *int64)) {
	var o outcome
	var run int64
	var stored *int64
	var hasCurve bool
	for range q.query(`SELECT o.run, run_id, state, coalesce(finished_at, ''), coalesce(error, ''),
			`+metricsOfOutcome+`, excess_risk, seconds,
		(SELECT sum FROM checksums WHERE run = o.run), EXISTS (SELECT 1 FROM curve_ends WHERE run = o.run)
		FROM outcomes o CROSS JOIN runs x ON x.id = o.run WHERE `+condition).
		into(&run, &o.runID, &o.state, &o.finishedAt, &o.failure, &o.metrics, (*number)(&o.risk),
			(*number)(&o.seconds), &stored, &hasCurve) {
		sum := o.checksum()
		if hasCurve {
			sum += q.storedEnds(run).sum()
		}
		visit(run, sum, stored)
	}
}

// addChecksums gives one to each outcome o that meets a condition.
func (q *session) addChecksums(condition string) {
	sums := q.batch(`INSERT OR REPLACE INTO checksums`, 2)
	q.eachChecksum(condition, func(run, computed int64, _ *int64) { sums.add(run, computed) })
	sums.flush()
}
