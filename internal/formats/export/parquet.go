package export

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/sweep/sweep/internal/value"
)

// cellsInGroup bounds memory, since a row group is held until it is full.
const cellsInGroup = 1 << 20

// orderedGroup keeps the order of columns, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type parquetSink struct {
	*parquet.Writer
	values  []parquet.Value // of the waiting rows
	waiting []parquet.Row
}

func newParquet(w io.Writer, columns []column) sink {
	nodes := map[kind]parquet.Node{
		whole: parquet.Int(64), decimal: parquet.Leaf(parquet.DoubleType), truth: parquet.Leaf(parquet.BooleanType), text: parquet.String(),
	}
	group := parquet.Group{}
	names := namesOf(columns)
	for _, c := range columns {
		group[c.name] = parquet.Optional(nodes[c.kind])
	}
	fields := group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int { return slices.Index(names, a.Name()) - slices.Index(names, b.Name()) })
	return &parquetSink{Writer: parquet.NewWriter(w, parquet.NewSchema("run", orderedGroup{group, fields}),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(int64(cellsInGroup/len(columns))), parquet.PageBufferSize(64<<10))}
}

// Add lets rows wait, since the writer visits every column for each call.
func (p *parquetSink) Add(row []any) error {
	const mostWaiting = 1 << 13 // values
	first := len(p.values)
	for i, v := range row {
		cell, defined := parquet.NullValue(), 1
		switch v := v.(type) {
		case int64:
			cell = parquet.Int64Value(v)
		case value.Real:
			cell = parquet.DoubleValue(float64(v))
		case float64:
			cell = parquet.DoubleValue(v)
		case bool:
			cell = parquet.BooleanValue(v)
		case string:
			cell = parquet.ByteArrayValue([]byte(v))
		default:
			defined = 0
		}
		p.values = append(p.values, cell.Level(0, defined, i))
	}
	if p.waiting = append(p.waiting, p.values[first:]); len(p.values) < mostWaiting {
		return nil
	}
	return p.writeWaiting()
}

func (p *parquetSink) writeWaiting() error {
	_, err := p.WriteRows(p.waiting)
	p.values = p.values[:0]
	p.waiting = p.waiting[:0]
	return err
}

func (p *parquetSink) Close() error {
	if err := p.writeWaiting(); err != nil {
		return err
	}
	return p.Writer.Close()
}
