package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// distinctNames numbers the repeats among the columns' names, since a JSON object keeps only one of them.
func distinctNames(columns []Column) (names []string) {
	taken := map[string]bool{}
	for _, column := range columns {
		name := column.Name
		for repeat := 2; taken[name]; repeat++ {
			name = column.Name + "_" + strconv.Itoa(repeat)
		}
		taken[name] = true
		names = append(names, name)
	}
	return names
}

// JSONObject appends a row. It also escapes the control characters that JSON allows but terminals obey.
func JSONObject(b []byte, names []string, row []any) []byte {
	b = value.AppendObject(b, names, func(c int) any { return Datum(row[c]) })
	if !bytes.Contains(b, []byte{0xc2}) { // they all start with this byte
		return b
	}
	return highControl.ReplaceAllFunc(b, func(control []byte) []byte { return fmt.Appendf(nil, `\u%04x`, control[1]) })
}

var highControl = regexp.MustCompile(`[\x{80}-\x{9f}]`)

func jsonArray(b *bytes.Buffer, t *Table, p page) {
	names := distinctNames(t.Columns)
	if p.first {
		b.WriteByte('[')
	}
	for r, row := range t.Rows {
		if r > 0 || !p.first {
			b.WriteByte(',')
		}
		b.WriteByte('\n')
		b.Write(JSONObject(b.AvailableBuffer(), names, row))
	}
	if p.last && len(t.Rows) > 0 {
		b.WriteByte('\n')
	}
	if p.last {
		b.WriteString("]\n")
	}
}

func commaSeparated(b *bytes.Buffer, t *Table, p page) {
	w := csv.NewWriter(b)
	record := make([]string, len(t.Columns))
	for c, column := range t.Columns {
		record[c] = SpreadsheetText(column.Name)
	}
	if p.first {
		_ = w.Write(record) // a buffer does not fail
	}
	var digits []byte
	for _, row := range t.Rows {
		for c, cell := range row {
			switch v := Datum(cell).(type) {
			case nil:
				record[c] = ""
			case string:
				record[c] = SpreadsheetText(v)
			default:
				digits = value.AppendJSON(digits[:0], v)
				record[c] = string(digits)
			}
		}
		if len(record) == 1 && record[0] == "" {
			w.Flush()
			b.WriteString(`""`) // readers pass over an empty line
		}
		_ = w.Write(record)
	}
	w.Flush()
}

// SpreadsheetText puts an apostrophe before text that a spreadsheet would run as a formula.
func SpreadsheetText(text string) string {
	text = Printable(text, "\n\t")
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		if number, _ := value.ParseNumber(text); number == nil {
			return "'" + text
		}
	}
	return text
}

// WriteJoined writes the rows of several tables as one JSON array. Each row names its table's title under "report".
func WriteJoined(out io.Writer, tables []*Table) error {
	var b bytes.Buffer
	for _, t := range tables {
		for _, row := range t.Rows {
			titled := Table{
				Columns: append(slices.Clip(t.Columns), Column{Name: "report"}),
				Rows:    [][]any{append(slices.Clip(row), t.Title)},
			}
			jsonArray(&b, &titled, page{first: b.Len() == 0})
		}
	}
	jsonArray(&b, &Table{}, page{first: b.Len() == 0, last: true})
	_, err := b.WriteTo(out)
	return err
}
