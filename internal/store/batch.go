package store

import (
	"slices"
	"strings"
)

// batchRows is how many rows share a statement, which saves most of the driver's time.
const batchRows = 32

// A batch gathers the rows of an INSERT. They are stored at the latest by flush.
type batch struct {
	q         *session
	one, many string
	width     int
	args      []any
}

// batch starts one for a statement that ends before its VALUES.
func (q *session) batch(insert string, width int) *batch {
	row := `(?` + strings.Repeat(`, ?`, width-1) + `)`
	one := insert + ` VALUES ` + row
	return &batch{q: q, one: one, many: one + strings.Repeat(`, `+row, batchRows-1), width: width}
}

func (b *batch) add(row ...any) {
	b.args = append(b.args, row...)
	if len(b.args) == batchRows*b.width {
		b.q.put(b.many, b.args...)
		b.args = b.args[:0]
	}
}

func (b *batch) flush() {
	for row := range slices.Chunk(b.args, b.width) {
		b.q.put(b.one, row...)
	}
	b.args = b.args[:0]
}
