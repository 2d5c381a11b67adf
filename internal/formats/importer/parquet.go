package importer

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sweep/sweep/internal/system/opendb"
	"github.com/sweep/sweep/internal/value"
)

func (r *reading) parquetRows(visit func(row) error) (err error) {
	defer func() { // the library panics on some damaged files
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s is damaged: %v", r.Path, cause)
		}
	}()
	file, err := opendb.Open(r.Path)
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
	var columns []parquetColumn
	note := pandasNoteOf(opened)
	ticks := note.durationTicks()
	declared := slices.DeleteFunc(
		slices.Clone(opened.Metadata().Schema[1:]),
		func(e format.SchemaElement) bool { return e.NumChildren.V > 0 },
	)
	for _, path := range opened.Schema().Columns() {
		leaf, _ := opened.Schema().Lookup(path...)
		name := strings.TrimSuffix(strings.TrimSuffix(strings.Join(path, "."), ".list.element"), ".list.item")
		if strings.HasPrefix(name, "__index_level_") {
			name = ""
			if leaf.Node.Type().Kind() == parquet.ByteArray {
				name = "index"
			}
		}
		names = append(names, name)
		columns = append(columns, parquetColumn{leaf, logicalType(leaf, declared[leaf.ColumnIndex]), ticks[name]})
	}
	index := note.namedRange()
	if index.Name != "" {
		names = append(names, index.Name)
	}
	reader := parquet.NewReader(opened)
	batch := make([]parquet.Row, 256)
	values := make([]any, len(names))
	for number := 1; ; {
		count, err := reader.ReadRows(batch)
		for _, cells := range batch[:count] {
			clear(values)
			if index.Name != "" {
				values[len(columns)] = index.Start + int64(number-1)*index.Step
			}
			for _, cell := range cells {
				columns[cell.Column()].put(&values[cell.Column()], cell)
			}
			if err := visit(row{place: " row " + strconv.Itoa(number), names: names, values: values, written: names}); err != nil {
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

// logicalType asks the library, which knows the older way to declare a type, and then the file, since the library drops Float16.
func logicalType(leaf parquet.LeafColumn, declared format.SchemaElement) any {
	if known := leaf.Node.Type().LogicalType(); known != nil {
		return known.Value
	}
	return declared.LogicalType.Value
}

type parquetColumn struct {
	parquet.LeafColumn
	logical any
	tick    time.Duration // 0 unless it holds durations
}

func (c parquetColumn) put(into *any, cell parquet.Value) {
	list, _ := (*into).([]any)
	// Above a list's item stand the list itself, which may be null, and its repetition.
	switch missing := c.MaxDefinitionLevel - cell.DefinitionLevel(); {
	case c.MaxRepetitionLevel == 0 && !cell.IsNull():
		*into = c.value(cell)
	case c.MaxRepetitionLevel == 0:
	case !cell.IsNull():
		list = append(list, c.value(cell))
		*into = list
	case missing == 1 && c.Node.Optional():
		list = append(list, nil)
		*into = list
	case missing == 1 || missing == 2 && c.Node.Optional():
		*into = []any{}
	}
}

func (c parquetColumn) value(cell parquet.Value) any {
	switch t := c.logical.(type) {
	case *format.DecimalType:
		x, _ := strconv.ParseFloat(fmt.Sprintf("%ve%d", unscaled(cell), -t.Scale), 64)
		return value.Number(x)
	case *format.DateType:
		return time.Unix(int64(cell.Int32())*86400, 0).UTC().Format(time.DateOnly)
	case *format.TimestampType:
		layout := time.RFC3339Nano
		if !t.IsAdjustedToUTC { // it is what a local clock showed
			layout = strings.TrimSuffix(layout, "Z07:00")
		}
		return time.Unix(0, cell.Int64()*int64(t.Unit.Value.Duration())).UTC().Format(layout)
	case *format.Float16Type:
		return value.Number(halfFloat(binary.LittleEndian.Uint16(cell.ByteArray())))
	case *format.IntType:
		if !t.IsSigned {
			return unsigned(cell)
		}
	}
	switch cell.Kind() {
	case parquet.Boolean:
		return cell.Boolean()
	case parquet.Int32:
		return int64(cell.Int32())
	case parquet.Int64:
		if c.tick > 0 {
			return value.Number((time.Duration(cell.Int64()) * c.tick).Seconds())
		}
		return cell.Int64()
	case parquet.Int96: // a time, as the nanoseconds of a Julian day
		const julianDayOf1970 = 2440588
		parts := cell.Int96()
		return time.Unix((int64(parts[2])-julianDayOf1970)*86400, int64(parts[1])<<32|int64(parts[0])).UTC().Format(time.RFC3339Nano)
	case parquet.Float: // by its shortest decimal, so that 0.1 stays 0.1
		x, _ := strconv.ParseFloat(strconv.FormatFloat(float64(cell.Float()), 'g', -1, 32), 64)
		return value.Number(x)
	case parquet.Double:
		return value.Number(cell.Double())
	}
	if !utf8.Valid(cell.ByteArray()) {
		return hex.EncodeToString(cell.ByteArray())
	}
	return string(cell.ByteArray())
}

// unscaled returns the digits of a decimal.
func unscaled(cell parquet.Value) any {
	switch cell.Kind() {
	case parquet.Int32:
		return cell.Int32()
	case parquet.Int64:
		return cell.Int64()
	}
	digits := new(big.Int).SetBytes(cell.ByteArray())
	if bits := 8 * len(cell.ByteArray()); bits > 0 && digits.BitLen() == bits { // the top bit is the sign
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	return digits
}

// unsigned returns text where a number would lose digits.
func unsigned(cell parquet.Value) any {
	switch {
	case cell.Kind() == parquet.Int32:
		return int64(cell.Uint32())
	case cell.Int64() < 0:
		return strconv.FormatUint(cell.Uint64(), 10)
	}
	return cell.Int64()
}

func halfFloat(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent := int(bits >> 10 & 31)
	fraction := float64(bits & 1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

var parquetFormat = sourceFormat{
	recognises: func(h head) bool { return strings.HasPrefix(h.start, "PAR1") },
	read:       func(r *reading) error { return r.tableOrHistory(r.parquetRows, nil) },
}
