package table

import (
	"bytes"
	"io"
	"slices"
)

// pageRows is how many rows a Writer holds. A terminal table is aligned within each page.
const pageRows = 1000

// A renderer writes one page of a table.
type renderer func(b *bytes.Buffer, t *Table, p page)

type page struct{ first, last, colour bool }

var renderers = map[string]renderer{"table": terminal, "markdown": markdown, "csv": commaSeparated, "json": jsonArray, "latex": latex}

// Options say how to render.
type Options struct {
	Format string // one of Formats
	Colour bool
}

// Write renders a whole table.
func Write(out io.Writer, t *Table, o Options) error {
	return (&Writer{out: out, options: o, page: *t}).Close()
}

// A Writer renders any number of rows in constant memory.
type Writer struct {
	out     io.Writer
	options Options
	page    Table
	started bool
}

// NewWriter starts a table with the given columns.
func NewWriter(out io.Writer, columns []Column, o Options) *Writer {
	return &Writer{out: out, options: o, page: Table{Columns: columns}}
}

// Add copies a row into the table.
func (w *Writer) Add(row []any) (err error) {
	if len(w.page.Rows) == pageRows {
		err = w.flush(false)
	}
	w.page.Add(slices.Clone(row)...)
	return err
}

// Close ends the table.
func (w *Writer) Close() error { return w.flush(true) }

func (w *Writer) flush(last bool) error {
	var b bytes.Buffer
	renderers[w.options.Format](&b, &w.page, page{!w.started, last, w.options.Colour})
	w.started, w.page.Rows = true, w.page.Rows[:0]
	_, err := b.WriteTo(w.out)
	return err
}
