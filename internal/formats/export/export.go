// Package export writes a row for each run, with every parameter and metric in a typed column of its own.
package export

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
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
// The first rows nearly always show all the columns. If a later one needs others, it starts again on the same snapshot.
func Write(ctx context.Context, db *store.Store, sweep, path string) (rows int64, err error) {
	newSink := sinks[strings.ToLower(filepath.Ext(path))]
	if newSink == nil {
		return 0, usage.Errorf("cannot tell what to write in %s; end its name in .csv, .jsonl or .parquet", path)
	}
	err = db.Scan(ctx, sweep, func(scanner store.Scanner) error {
		found := newSurvey()
		if err := found.sample(scanner, sampleSize(path)); err != nil {
			return err
		}
		write := func(w io.Writer) (err error) {
			rows, err = found.write(scanner, newSink(w, found.columns()))
			return err
		}
		err := atomicfile.Write(path, db.FileMode(), write)
		if errors.Is(err, errOtherColumns) {
			err = atomicfile.Write(path, db.FileMode(), write)
		}
		return err
	})
	return rows, err
}

var (
	errOtherColumns = errors.New("a row needs other columns")
	errSampled      = errors.New("enough rows were seen")
)

// sampleSize takes all rows for a pipe, where a write cannot start again.
func sampleSize(path string) int {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return math.MaxInt
	}
	return 2000
}

// sample surveys so many rows.
func (s *survey) sample(scanner store.Scanner, left int) error {
	err := scanner.Rows(func(row store.Row) error {
		if left--; left < 0 {
			return errSampled
		}
		return s.add(&row)
	})
	if errors.Is(err, errSampled) {
		return nil
	}
	return err
}

// write surveys all rows, and writes them for as long as they fit the columns that were known at the start.
func (s *survey) write(scanner store.Scanner, out sink) (rows int64, err error) {
	columns := s.columns()
	cells := make([]any, len(columns))
	fits := true
	err = pipeline.Run(scanner.Rows, func(row store.Row) error {
		s.grew = false
		if err := s.add(&row); err != nil {
			return err
		}
		if fits = fits && (!s.grew || slices.Equal(columns, s.columns())); !fits {
			return nil
		}
		for i, c := range columns {
			cells[i] = c.valueIn(s.cells)
		}
		rows++
		return out.Add(cells)
	})
	switch {
	case err != nil:
		return 0, err
	case !fits:
		return 0, errOtherColumns
	}
	return rows, out.Close()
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
