package store

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// rowWidth is how many values a row of the table points holds.
const rowWidth = 12

// pointValue is the SQL for the value in a row p of the metric that a layout l names.
var pointValue = func() string {
	text := "CASE l.slot"
	for slot := range rowWidth {
		text += fmt.Sprintf(" WHEN %d THEN p.v%[1]d", slot)
	}
	return text + " END"
}()

// allPoints joins each row p to each of its metrics l.
const allPoints = ` points p CROSS JOIN layouts l ON l.id = p.layout `

// A curveWriter appends points to curves. They are stored once it is flushed.
//
// Points that follow each other with one step and different metrics are one report, and get one number in the run's sequence.
type curveWriter struct {
	q                   *session
	rows, layouts, ends *batch
	known               map[string]int64 // layouts, by their names
	key                 []byte
	row                 []any
}

// curveWriter returns one for the tables with a prefix.
func (q *session) curveWriter(prefix string) *curveWriter {
	return &curveWriter{
		q:       q,
		rows:    q.batch(`INSERT INTO `+prefix+`points`, 4+rowWidth),
		layouts: q.batch(`INSERT OR IGNORE INTO `+prefix+`layouts`, 3),
		ends:    q.batch(`INSERT OR REPLACE INTO `+prefix+`curve_ends`, 4),
		known:   map[string]int64{},
	}
}

func (w *curveWriter) flush() {
	w.rows.flush()
	w.layouts.flush()
	w.ends.flush()
}

// A curveEnd is where a metric's curve has come to.
type curveEnd struct {
	value    float64
	sum      int64
	sequence int64
	moved    bool
}

// curveEnds are those of a run, by metric.
type curveEnds map[string]*curveEnd

func (ends curveEnds) sum() (sum int64) {
	for _, end := range ends {
		sum += end.sum
	}
	return sum
}

func (q *session) storedEnds(run int64) curveEnds {
	ends := curveEnds{}
	var metric string
	var end curveEnd
	for range q.query(`SELECT metric, value, sum FROM curve_ends WHERE run = ?`, run).into(&metric, (*number)(&end.value), &end.sum) {
		ends[metric] = new(end)
	}
	return ends
}

// computedEnds works them out again from a run's points.
func (q *session) computedEnds(run int64) curveEnds {
	ends := curveEnds{}
	for sequence, c := range q.eachPoint(run) {
		if ends[c.Metric] == nil {
			ends[c.Metric] = &curveEnd{}
		}
		ends[c.Metric].value = c.Value
		ends[c.Metric].sum += pointSum(sequence, c)
	}
	return ends
}

// A tail is where a run's curves have come to.
type tail struct {
	sequence int64
	step     float64
	ends     curveEnds
}

func (q *session) tailOf(run int64) *tail {
	t := &tail{ends: q.storedEnds(run)}
	var metric string
	for range q.query(`SELECT sequence, step, metric FROM`+allPoints+`
		WHERE run = ?1 AND sequence = (SELECT max(sequence) FROM points WHERE run = ?1)`, run).into(&t.sequence,
		(*number)(&t.step), &metric) {
		if t.ends[metric] != nil {
			t.ends[metric].sequence = t.sequence
		}
	}
	return t
}

// add appends points to a run's curves, and moves their tail, which is empty for a run that has none.
func (w *curveWriter) add(id int64, t *tail, points []run.Checkpoint) {
	if t.ends == nil && len(points) > 0 {
		t.ends = curveEnds{}
	}
	first := 0 // of the row that is being filled
	for i, c := range points {
		end := t.ends[c.Metric]
		if end == nil {
			end = &curveEnd{}
			t.ends[c.Metric] = end
		}
		isNext := t.sequence == 0 || c.Step != t.step || end.sequence == t.sequence
		if isNext || i-first == rowWidth {
			w.addRow(id, t, points[first:i])
			first = i
		}
		if isNext {
			t.sequence++
			t.step = c.Step
		}
		*end = curveEnd{c.Value, end.sum + pointSum(t.sequence, c), t.sequence, true}
	}
	w.addRow(id, t, points[first:])

	for metric, end := range t.ends {
		if end.moved {
			w.ends.add(id, metric, finiteOrNull(end.value), end.sum)
		}
	}
}

func (w *curveWriter) addRow(id int64, t *tail, points []run.Checkpoint) {
	if len(points) == 0 {
		return
	}
	w.row = append(w.row[:0], id, t.sequence, w.layoutOf(points), value.Number(t.step))
	for _, c := range points {
		w.row = append(w.row, finiteOrNull(c.Value))
	}
	for range rowWidth - len(points) {
		w.row = append(w.row, nil)
	}
	w.rows.add(w.row...)
}

func (w *curveWriter) layoutOf(points []run.Checkpoint) int64 {
	w.key = w.key[:0]
	for _, c := range points {
		w.key = append(binary.AppendUvarint(w.key, uint64(len(c.Metric))), c.Metric...)
	}
	id, known := w.known[string(w.key)]
	if !known {
		sum := sha256.Sum256(w.key)
		id = int64(binary.BigEndian.Uint64(sum[:]) >> 17) // SQLite stores that in six bytes
		w.known[string(w.key)] = id
		for slot, c := range points {
			w.layouts.add(id, c.Metric, int64(slot))
		}
	}
	return id
}

// eachPoint visits a run's points in their order, with their numbers in its sequence.
func (q *session) eachPoint(id int64) iter.Seq2[int64, run.Checkpoint] {
	return func(yield func(int64, run.Checkpoint) bool) {
		var sequence int64
		var c run.Checkpoint
		for range q.query(`SELECT sequence, metric, step, `+pointValue+` FROM`+allPoints+`WHERE run = ? ORDER BY sequence`, id).
			into(&sequence, &c.Metric, (*number)(&c.Step), (*number)(&c.Value)) {
			if !yield(sequence, c) {
				return
			}
		}
	}
}

// cutCurves drops what earlier attempts reported from the step on at which this one starts each metric.
// So a program that starts again gets a new curve, and one that goes on from a checkpoint keeps the whole.
func (q *session) cutCurves(id int64, points []run.Checkpoint, started map[string]bool) {
	var cut int64
	for _, c := range points {
		if started[c.Metric] {
			continue
		}
		started[c.Metric] = true
		cut += q.exec(`DELETE FROM points WHERE run = ? AND step >= ? AND layout IN (SELECT id FROM layouts WHERE metric = ?)`,
			id, c.Step, c.Metric)
	}

	if cut == 0 {
		return
	}

	q.exec(`DELETE FROM curve_ends WHERE run = ?`, id)
	for metric, end := range q.computedEnds(id) {
		q.put(`INSERT INTO curve_ends VALUES (?, ?, ?, ?)`, id, metric, finiteOrNull(end.value), end.sum)
	}
}

func (q *session) dropCurves(id int64) {
	q.exec(`DELETE FROM points WHERE run = ?`, id)
	q.exec(`DELETE FROM curve_ends WHERE run = ?`, id)
}

const valueColumns = ", v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11"
