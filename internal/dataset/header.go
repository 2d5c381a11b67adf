package dataset

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const headerRows = 100

// findLayout finds the table of examples in a file.
func findLayout(path, target string, given Layout) (layout, error) {
	head, err := readHead(path)
	if err != nil {
		return layout{}, err
	}
	start := layout{path: path, skip: given.SkipRows, macintosh: isMacintosh(head)}
	pieces := bytes.SplitN(head, []byte{'\n'}, min(given.SkipRows, len(head))+1)
	switch below := pieces[len(pieces)-1]; {
	case arffStart.Match(below):
		return arffLayout(start)
	case given.Header == nil && given.Separator == 0 && libsvmStart.Match(below):
		return libsvmLayout(start)
	}

	named, hasNamed := start.rowNaming(target, head, given)
	l, rows := start.byShape(head, given)
	switch {
	case hasNamed && (!isNumber(target) || given.Header != nil):
		return named, nil
	case len(rows) == 0:
		return l, fmt.Errorf("%s is empty", path)
	case l.width < 2:
		return l, fmt.Errorf("%s has only one column; separate columns with commas, semicolons, tabs or spaces, or set separator", path)
	case given.Header != nil:
		return l.withHeader(rows, *given.Header), nil
	case !hasNamed && len(rows) == 1 && len(head) == headBytes:
		return l, fmt.Errorf("%s has more than %d columns, but the limit is 8,192 features", path, l.width-1)
	}
	headed := startsWithNames(rows)
	if hasNamed && !headed && named.headerLine <= rows[0].line && !isExample(named.names) {
		// The target is a number, and the first row holds it: as a name, like a year, or by chance.
		place, isPlace := l.withHeader(rows, false).position(target)
		if !isPlace || countsUp(named.names) {
			return named, nil
		} else if slices.IsSorted(numbersIn(named.names)) {
			return l, fmt.Errorf("%s:%d: target %s may be a name in this row, or column %d of a file with no header; set header to true or false", path, named.headerLine, target, place+1)
		}
	}
	return l.withHeader(rows, headed), nil
}

// rowNaming takes for the header the row that names the target, under the separator that
// splits it best. Whatever stands above it is a title.
func (l layout) rowNaming(target string, head []byte, given Layout) (found layout, ok bool) {
	if target == "" || given.Header != nil && !*given.Header {
		return found, false
	}
	widest := 1
	for _, separator := range given.separators(",;\t|") {
		l.separator = separator
		rows := l.firstRows(head)
		for i, row := range rows {
			if (separator != ' ' && separator != '\t' || splitsLikeTheRest(rows[i:], separator)) && row.filled > widest && slices.ContainsFunc(row.cells, func(cell string) bool { return nameKey(cell) == nameKey(target) }) {
				found, widest, ok = l.withHeader(rows[i:], true), row.filled, true
			}
		}
	}
	return found, ok
}

// splitsLikeTheRest guards against a title, which splits at spaces, and against a stray tab among columns that are aligned with them.
func splitsLikeTheRest(rows []headRow, separator rune) bool {
	width, _ := commonWidth(rows[1:])
	return len(rows) == 1 || width == len(rows[0].cells) || separator == '\t' && width > 1
}

// byShape takes the separator that gives most rows one width, and returns the first rows of the table, without any title.
func (l layout) byShape(head []byte, given Layout) (best layout, table []headRow) {
	var bestScore int
	var settled bool // spaces are tried only if no mark splits most rows
	for _, separator := range given.separators("\t;,| ") {
		l.separator = separator
		rows := l.firstRows(head)
		width, count := commonWidth(rows)
		at := slices.IndexFunc(rows, func(r headRow) bool {
			if separator == ' ' {
				return len(r.cells) == width || len(r.cells) == width-1 && width > 2
			}
			return len(r.cells) >= width-1 && 2*r.filled > min(width, 4) || r.filled == width
		})
		score := count*min(width-1, 1)*1000 + min(width, 999)
		if at < 0 || score <= bestScore || separator == ' ' && settled {
			continue
		}
		// Split at spaces, a title can have as many words as the table has columns.
		for separator == ' ' && at+2 < len(rows) && len(rows[at+1].cells) == width && len(numbersIn(rows[at+1].cells)) == 0 &&
			2*len(numbersIn(rows[at+2].cells)) > width {
			at++
		}
		l.width = width
		best, table, bestScore = l, rows[at:], score
		settled = width > 1 && 2*count > len(rows) && len(numbersIn(strings.Fields(rows[len(rows)/2].cells[0]))) < 4
	}
	return best, table
}

// A headRow is one of a file's first rows that is not empty.
type headRow struct {
	line, filled int
	cells        []string
}

func (l layout) firstRows(head []byte) (rows []headRow) {
	for next := l.records(bytes.NewReader(head)); len(rows) < headerRows; {
		record, line, err := next()
		if err != nil {
			break
		}
		if filled := tidy(record); filled > 0 {
			rows = append(rows, headRow{line, filled, slices.Clone(record)})
		}
	}
	return rows
}

// commonWidth returns the number of cells that most rows have, and how many have it. Rows of one cell count last.
func commonWidth(rows []headRow) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		cells := len(row.cells)
		counts[cells]++
		if width < 2 && cells >= width || cells > 1 && counts[cells] >= count {
			width, count = cells, counts[cells]
		}
	}
	return width, count
}

// withHeader starts the table at the first of the rows.
func (l layout) withHeader(rows []headRow, named bool) layout {
	if !named {
		l.headerLine, l.names, l.headless = rows[0].line-1, make([]string, l.width), true
		for i := range l.names {
			l.names[i] = "column" + strconv.Itoa(i+1)
		}
		return l
	}
	l.headerLine, l.names = rows[0].line, slices.Clone(rows[0].cells)
	l.names[0] = strings.TrimSpace(strings.TrimPrefix(l.names[0], "# "))
	if l.separator == ' ' {
		l.names[0] = strings.TrimPrefix(l.names[0], "#")
	}
	if hasRowNames(rows) {
		l.names = slices.Insert(l.names, 0, "")
	}
	return l
}

// hasRowNames reports whether each row starts with a name of its own that the header has no cell for, as R's write.table has it.
func hasRowNames(rows []headRow) bool {
	seen := map[string]bool{}
	for _, row := range rows[1:] {
		if len(row.cells) != len(rows[0].cells)+1 || row.cells[len(row.cells)-1] == "" || seen[row.cells[0]] {
			return false
		}
		seen[row.cells[0]] = true
	}
	return len(seen) > 1 && (rows[1].cells[0] == "1" || !isNumber(rows[1].cells[0]))
}

// startsWithNames reports whether the first row is a header: it has a word above a column of numbers,
// or only words that do not come again below, or it counts the columns, as pandas does.
func startsWithNames(rows []headRow) bool {
	first, recurs := rows[0].cells, false
	for i, cell := range first {
		var numbers, words int
		for _, row := range rows[1:] {
			switch {
			case i >= len(row.cells) || isMissing(row.cells[i]):
			case isNumber(row.cells[i]):
				numbers++
			default:
				words, recurs = words+1, recurs || row.cells[i] == cell
			}
		}
		if numbers > words && !isNumber(cell) && !isMissing(cell) && !isMissingNumber(strings.ToLower(cell)) {
			return true
		}
	}
	return len(numbersIn(first)) == 0 && !recurs || len(first) > 2 && countsUp(first)
}

func numbersIn(cells []string) (numbers []float64) {
	for _, cell := range cells {
		if x, ok := parsePlain(strings.Replace(cell, ",", ".", 1), point); ok {
			numbers = append(numbers, x)
		}
	}
	return numbers
}

// countsUp reports whether the cells are 0, 1, 2, … or 1, 2, 3, …, perhaps after the empty name of an index.
func countsUp(cells []string) bool {
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) && cells[0] == "0" || cell != strconv.Itoa(i+1) && cells[0] != "0" {
			return false
		}
	}
	return true
}

// isExample reports whether a row has fractions and no order, unlike a header of years, positions or wavelengths.
func isExample(cells []string) bool {
	numbers := numbersIn(cells)
	return !slices.IsSorted(numbers) && slices.ContainsFunc(numbers, func(x float64) bool { return x != math.Trunc(x) })
}
