package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// A View is a table as people see it. Its text is printable, but not yet escaped for any markup.
type View struct {
	Title, Caption string
	Header         []Cell
	Rows           [][]Cell
	Notes          []string
	Keys           int // how many of the first columns tell the rows apart
}

// A Cell is the text of one value.
type Cell struct {
	Text   string
	Name   string // in a header, the column's own
	Right  bool   // its column holds numbers
	Number bool   // it is one itself
	Run    string // the id of the run that it stands for
	Tone   string // good, warn, bad, quiet or empty
}

var tones = map[string]string{
	"agrees": "good", "done": "good", "inconclusive": "warn", "diverged": "warn", "running": "warn",
	"slower": "bad", "faster": "bad", "failed": "bad", "lost": "bad", "pending": "quiet", "pruned": "quiet", "stopped": "quiet",
}

// View spells a table for people.
func (t *Table) View() View {
	v := View{Title: Printable(t.Title, ""), Rows: make([][]Cell, len(t.Rows))}
	var foldedNames, footnotes []string
	var folded []any
	for c := range t.Columns {
		if t.Columns[c].Optional && !t.holdsValue(c) {
			continue
		}
		column := t.Columns[c]
		values := make([]any, len(t.Rows))
		for r, row := range t.Rows {
			values[r] = row[c]
		}
		if column.Unless != "" && t.blankRepeats(values, column.Unless) {
			continue
		}
		if column.Style == Setting && len(values) > 0 &&
			!slices.ContainsFunc(values, func(x any) bool { return value.Compare(x, values[0]) != 0 }) {
			foldedNames = append(foldedNames, column.Name)
			folded = append(folded, values[0])
			continue
		}
		if column.Style == Remarks {
			footnotes = numberRemarks(values)
			if len(footnotes) == 0 {
				continue
			}
		}
		if column.Style == Seconds {
			column.Name = strings.Replace(column.Name, "seconds", "time", 1)
		}
		cells, right := spellColumn(values, column.Style)
		v.Header = append(v.Header, Cell{Text: Printable(column.Name, ""), Name: t.Columns[c].Name, Right: right})
		if c < t.Keys {
			v.Keys++
		}
		for r, cell := range cells {
			cell.Right = right
			v.Rows[r] = append(v.Rows[r], cell)
		}
	}
	v.Caption = Pairs(foldedNames, folded)
	for _, note := range slices.Concat(footnotes, t.Notes) {
		v.Notes = append(v.Notes, Printable(note, ""))
	}
	return v
}

// blankRepeats empties the values that equal those of another column, and reports whether that is all of them.
func (t *Table) blankRepeats(values []any, other string) (all bool) {
	at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == other })
	all = len(values) > 0
	for r, v := range values {
		if Datum(v) != nil && Datum(v) == Datum(t.Rows[r][at]) {
			values[r] = Absent("")
		} else {
			all = false
		}
	}
	return all
}

func (t *Table) holdsValue(column int) bool {
	return slices.ContainsFunc(t.Rows, func(row []any) bool {
		return Datum(row[column]) != nil && (t.Columns[column].Style != Count || Datum(row[column]) != int64(0))
	})
}

func spellColumn(values []any, style Style) (cells []Cell, right bool) {
	var numbers []float64
	for _, v := range values {
		if x, ok := value.Float(Datum(v)); ok {
			numbers = append(numbers, x)
		}
	}
	measured := measuredNotation(numbers)
	rounded := slices.ContainsFunc(numbers, func(x float64) bool { return math.Abs(x) >= math.MaxInt64 }) // then all large ones are
	for _, v := range values {
		datum := Datum(v)
		x, numeric := value.Float(datum)
		cell := Cell{Number: numeric && style != Seconds}
		switch word, absent := v.(Absent); {
		case absent:
			cell.Text = string(word)
			cell.Tone = tones[string(word)]
		case datum == nil:
			cell.Text, cell.Tone = "-", "quiet"
		case style == ID:
			cell.Text = fmt.Sprintf("%.10s", datum)
			cell.Run = value.Text(datum)
		case numeric && rounded && math.Abs(x) >= 1e15 && (style == Plain || style == Setting):
			cell.Text = value.ShortExponent(strconv.FormatFloat(x, 'g', 6, 64))
		case numeric && style == Measured:
			cell.Text = measured(x)
		case numeric && style == Estimate:
			cell.Text = value.ShortExponent(strings.TrimSuffix(fmt.Sprintf("%#.4g", x), "."))
		case numeric && style == Slope:
			cell.Text = strings.Replace(strconv.FormatFloat(x, 'f', 3, 64), "-0.000", "0.000", 1)
		case numeric && style == Size && x >= 1000:
			cell.Text = value.ShortExponent(strconv.FormatFloat(x, 'e', 1, 64))
		case numeric && style == Seconds:
			cell.Text = Duration(x)
		case numeric && style == Plain && x == math.Trunc(x) && math.Abs(x) < 1e9:
			cell.Text = value.JSON(datum) // most likely a count
		default:
			cell.Text = Spell(datum)
			if style == Outcome {
				cell.Tone = tones[cell.Text]
			}
		}
		cells = append(cells, cell)
	}
	return cells, len(numbers) > 0 || style == Measured || style == Slope
}
