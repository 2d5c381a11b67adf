// Package export writes a row for each run, with every parameter and metric in a typed column of its own.
package export

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/system/pipeline"
	"github.com/sweep/sweep/internal/usage"
)

// A sink takes rows whose values have their columns' types.
type sink interface {
	Add(row []any) error
	Close() error
}

var sinks = map[string]func(io.Writer, []column) sink{".csv": newCSV, ".jsonl": newLines, ".ndjson": newLines, ".parquet": newParquet}

// Write exports one sweep, or with no name the whole database, in the format of the file's extension.
// It reads one snapshot twice: first for the columns, then for the rows.
func Write(ctx context.Context, db *store.Store, sweep, path string) (rows int64, err error) {
	newSink := sinks[strings.ToLower(filepath.Ext(path))]
	if newSink == nil {
		return 0, usage.Errorf("cannot tell what to write in %s; end its name in .csv, .jsonl or .parquet", path)
	}
	err = atomicfile.Write(path, db.FileMode(), func(w io.Writer) error {
		return db.Scan(ctx, sweep, func(scanner store.Scanner) error {
			found := newSurvey()
			if err := pipeline.Run(scanner.Values, found.add); err != nil {
				return err
			}
			columns := found.columns()
			out := newSink(w, columns)
			cells := make([]any, len(columns))
			err := pipeline.Run(scanner.Rows, func(row store.Row) error {
				if err := found.read(&row); err != nil {
					return err
				}
				for i, c := range columns {
					cells[i] = c.valueIn(found.cells)
				}
				rows++
				return out.Add(cells)
			})
			if err != nil {
				return err
			}
			return out.Close()
		})
	})
	return rows, err
}

func namesOf(columns []column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

func newCSV(w io.Writer, columns []column) sink {
	return table.NewWriter(w, table.Columns(table.Plain, namesOf(columns)...), table.Options{Format: "csv"})
}

type lines struct {
	out    io.Writer
	names  []string
	buffer []byte
}

func newLines(w io.Writer, columns []column) sink { return &lines{out: w, names: namesOf(columns)} }

func (l *lines) Add(row []any) error {
	l.buffer = append(table.JSONObject(l.buffer[:0], l.names, row), '\n')
	_, err := l.out.Write(l.buffer)
	return err
}

func (l *lines) Close() error { return nil }
