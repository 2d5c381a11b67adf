package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sweep/sweep/internal/dataset"
	"github.com/sweep/sweep/internal/guarded"
	"github.com/sweep/sweep/internal/program"
	"github.com/sweep/sweep/internal/value"
)

func (r *reading) textRows(visit func(row) error) error {
	checked := false
	return dataset.EachRow(r.Path, r.Layout, func(in dataset.Row) error {
		for i := 0; i < len(in.Header) && !checked; i++ {
			if first := slices.Index(in.Header, in.Header[i]); first < i && in.Header[i] != "" {
				return fmt.Errorf("%s: columns %d and %d are both named %q; rename one", r.Path, first+1, i+1, in.Header[i])
			} else if in.Header[i] == "" && in.Values[i] != nil {
				r.notes = append(r.notes, fmt.Sprintf("column %d has no name, as an index has none, and is left out", i+1))
			}
		}
		checked = true
		return visit(row{strconv.Itoa(in.Line), in.Header, in.Values, in.Header})
	})
}

const longestJSON = 64 << 20

// jsonRows reads an object from each line. A file that starts with a bracket is one list of them.
func (r *reading) jsonRows(visit func(row) error) error {
	return dataset.WithText(r.Path, func(text io.Reader) error {
		lines := bufio.NewScanner(text)
		lines.Buffer(nil, longestJSON)
		var list []byte
		for number := 1; lines.Scan(); number++ {
			line := bytes.TrimSpace(lines.Bytes())
			if list != nil || bytes.HasPrefix(line, []byte("[")) {
				if list = append(append(list, line...), '\n'); len(list) > longestJSON {
					return fmt.Errorf("%s is one JSON list, larger than the limit of 64 MiB; write an object on each line", r.Path)
				}
			} else if err := r.visitObjects(line, func(int) string { return strconv.Itoa(number) }, visit); err != nil {
				return err
			}
		}
		return cmp.Or(lines.Err(), r.visitObjects(list, func(i int) string { return " item " + strconv.Itoa(i+1) }, visit))
	})
}

func (r *reading) visitObjects(text []byte, place func(i int) string, visit func(row) error) error {
	objects, err := program.ParseObjects(text)
	if err != nil {
		return fmt.Errorf("%s:%s: this is no JSON object on a line of its own: %w", r.Path, place(0), err)
	}
	for i, object := range objects {
		flat := row{place: place(i)}
		flat.addObject("", object)
		if r.runs+r.skipped == 0 { // our own export is known by the order of its names
			flat.written = slices.SortedStableFunc(slices.Values(flat.names), func(a, b string) int {
				return bytes.Index(text, []byte(value.JSON(a)+":")) - bytes.Index(text, []byte(value.JSON(b)+":"))
			})
		}
		if err := visit(flat); err != nil {
			return err
		}
	}
	return nil
}

func (r *row) addObject(prefix string, object map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if inner, nested := object[name].(map[string]any); nested {
			r.addObject(prefix+name+".", inner)
		} else {
			r.names, r.values = append(r.names, prefix+name), append(r.values, object[name])
		}
	}
}

func (r *reading) parquetRows(visit func(row) error) (err error) {
	defer func() { // the library panics on some damaged files
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s is damaged: %v", r.Path, cause)
		}
	}()
	file, err := guarded.Open(r.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	opened, err := parquet.OpenFile(file, info.Size())
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", r.Path, err)
	}
	var names []string
	var leaves []parquet.LeafColumn
	for _, path := range opened.Schema().Columns() {
		leaf, _ := opened.Schema().Lookup(path...)
		name := strings.TrimSuffix(strings.TrimSuffix(strings.Join(path, "."), ".list.element"), ".list.item")
		if strings.HasPrefix(name, "__index_level_") {
			name = ""
		}
		names, leaves = append(names, name), append(leaves, leaf)
	}
	reader, batch, values := parquet.NewReader(opened), make([]parquet.Row, 256), make([]any, len(names))
	for number := 1; ; {
		count, err := reader.ReadRows(batch)
		for _, cells := range batch[:count] {
			clear(values)
			for _, cell := range cells {
				putParquet(&values[cell.Column()], cell, leaves[cell.Column()])
			}
			if err := visit(row{" row " + strconv.Itoa(number), names, values, names}); err != nil {
				return err
			}
			number++
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read %s: %w", r.Path, err)
		}
	}
}

func putParquet(into *any, cell parquet.Value, leaf parquet.LeafColumn) {
	if cell.IsNull() {
		return
	}
	var v any
	switch cell.Kind() {
	case parquet.Boolean:
		v = cell.Boolean()
	case parquet.Int32, parquet.Int64:
		v = parquetWhole(cell.Int64(), leaf)
		if cell.Kind() == parquet.Int32 {
			v = parquetWhole(int64(cell.Int32()), leaf)
		}
	case parquet.Float: // by its shortest decimal, so that 0.1 stays 0.1
		x, _ := strconv.ParseFloat(strconv.FormatFloat(float64(cell.Float()), 'g', -1, 32), 64)
		v = value.Number(x)
	case parquet.Double:
		v = value.Number(cell.Double())
	default:
		v = string(cell.ByteArray())
	}
	if list, _ := (*into).([]any); leaf.MaxRepetitionLevel > 0 {
		list = append(list, v)
		v = list
	}
	*into = v
}

func parquetWhole(whole int64, leaf parquet.LeafColumn) any {
	logical := leaf.Node.Type().LogicalType()
	if logical == nil {
		return whole
	}
	switch t := logical.Value.(type) {
	case *format.DecimalType:
		return value.Number(float64(whole) / math.Pow10(int(t.Scale)))
	case *format.DateType:
		return time.Unix(whole*86400, 0).UTC().Format(time.DateOnly)
	case *format.TimestampType:
		return time.Unix(0, whole*int64(t.Unit.Value.Duration())).UTC().Format(time.RFC3339Nano)
	}
	return whole
}
