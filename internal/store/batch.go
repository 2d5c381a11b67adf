package store

import (
	"context"
	"database/sql/driver"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/system/pipeline"
)

// batchRows is how many rows share a statement, which saves most of the driver's time.
const batchRows = 32

// A batch gathers the rows of an INSERT. They are stored at the latest by flush.
// It speaks to the driver itself, since database/sql would copy and check each value again.
type batch struct {
	q         *session
	one, many string
	width     int
	args      []driver.NamedValue
}

// batch starts one for a statement that ends before its VALUES. Each row starts with the given numbers, which add leaves out.
func (q *session) batch(insert string, width int, constants ...int64) *batch {
	row := `(`
	for _, constant := range constants {
		row += strconv.FormatInt(constant, 10) + `, `
	}
	row += `?` + strings.Repeat(`, ?`, width-1) + `)`
	one := insert + ` VALUES ` + row
	return &batch{q: q, one: one, many: one + strings.Repeat(`, `+row, batchRows-1), width: width}
}

func (b *batch) add(row ...any) {
	for _, v := range row {
		switch typed := v.(type) {
		case nil, int64, float64, string, bool:
		case stencil:
			v = b.q.saveStencil(typed)
		default:
			var err error
			v, err = driver.DefaultParameterConverter.ConvertValue(v)
			b.q.fail(err)
		}
		b.args = append(b.args, driver.NamedValue{Ordinal: len(b.args) + 1, Value: v})
	}
	if len(b.args) == batchRows*b.width {
		b.q.putRaw(b.many, b.args)
		b.args = b.args[:0]
	}
}

func (b *batch) flush() {
	for first := 0; first < len(b.args); first += b.width {
		row := b.args[first:][:b.width]
		for i := range row {
			row[i].Ordinal = i + 1
		}
		b.q.putRaw(b.one, row)
	}
	b.args = b.args[:0]
}

func (q *session) putRaw(query string, args []driver.NamedValue) {
	if q.err != nil {
		return
	}
	q.err = q.conn.Raw(func(conn any) error {
		if q.preparedRaw[query] == nil {
			statement, err := conn.(driver.Conn).Prepare(query)
			if err != nil {
				return err
			}
			q.preparedRaw[query] = statement
		}
		_, err := q.preparedRaw[query].(driver.StmtExecContext).ExecContext(context.Background(), args)
		return err
	})
}

// load inserts rows that are made on another core.
func (q *session) load(rows *batch, produce func(add func(row []any) error) error) {
	q.fail(pipeline.Run(produce, func(row []any) error {
		rows.add(row...)
		q.fail(q.ctx.Err())
		return q.err
	}))
	rows.flush()
}
