package export

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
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
	row parquet.Row
}

func newParquet(w io.Writer, columns []column) sink {
	nodes := map[kind]parquet.Node{
		whole: parquet.Int(64), decimal: parquet.Leaf(parquet.DoubleType), truth: parquet.Leaf(parquet.BooleanType), text: parquet.String(),
	}
	group, names := parquet.Group{}, namesOf(columns)
	for _, c := range columns {
		group[c.name] = parquet.Optional(nodes[c.kind])
	}
	fields := group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int { return slices.Index(names, a.Name()) - slices.Index(names, b.Name()) })
	return &parquetSink{Writer: parquet.NewWriter(w, parquet.NewSchema("run", orderedGroup{group, fields}),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(int64(cellsInGroup/len(columns))), parquet.PageBufferSize(64<<10))}
}

func (p *parquetSink) Add(row []any) error {
	p.row = p.row[:0]
	for i, v := range row {
		defined := 1
		if v == nil {
			defined = 0
		}
		p.row = append(p.row, parquet.ValueOf(v).Level(0, defined, i))
	}
	_, err := p.WriteRows([]parquet.Row{p.row})
	return err
}
