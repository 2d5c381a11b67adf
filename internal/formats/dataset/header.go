package dataset

import (
	"bytes"
	"fmt"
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
	case given.Header == nil && given.Separator == 0 && isLIBSVM(below):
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
	if startsWithNames(rows) {
		return l.withHeader(rows, true), nil
	}
	bare := l.withHeader(rows, false)
	_, isPlace := bare.position(target)
	switch {
	// The target is a number, and the first row holds it: as a name, like a year, or by chance.
	case hasNamed && named.headerLine <= rows[0].line && !isExample(named.names):
		if !isPlace || countsUp(named.names) || standsApart(rows) || hasOwnWord(rows) {
			return named, nil
		}
	case !standsApart(rows):
		return bare, nil
	}
	return l, fmt.Errorf("%s:%d: this row may be a header of numbers, or the first example; set header to true or false",
		path, rows[0].line)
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
			if (separator != ' ' && separator != '\t' || splitsLikeTheRest(rows[i:], separator)) && row.filled > widest &&
				slices.ContainsFunc(row.cells, func(cell string) bool { return nameKey(cell) == nameKey(target) }) {
				found = l.withHeader(rows[i:], true)
				widest = row.filled
				ok = true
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
	var bestCount int
	var settled bool // spaces are tried only if no mark splits most rows
	for _, separator := range given.separators("\t;,| ") {
		l.separator = separator
		rows := l.firstRows(head)
		width, count := commonWidth(rows)
		at := slices.IndexFunc(rows, func(r headRow) bool {
			if separator == ' ' {
				return len(r.cells) == width || len(r.cells) == width-1 && width > 2
			}
			overIndex := r.line == 1 && len(r.cells) == width && r.cells[0] == "" && r.filled == width-1
			return len(r.cells) >= width-1 && 2*r.filled > min(width, 4) || r.filled == width || overIndex
		})
		if width < 2 {
			count = 0
		}
		// On a tie the earlier mark wins, since a comma may be a decimal one.
		better := count > bestCount || table == nil || separator == ' ' && count == bestCount && width > best.width
		if at < 0 || !better || separator == ' ' && settled {
			continue
		}
		// Split at spaces, a title can have as many words as the table has columns.
		for separator == ' ' && at+2 < len(rows) && len(rows[at+1].cells) == width && len(numbersIn(rows[at+1].cells)) == 0 &&
			2*len(numbersIn(rows[at+2].cells)) > width {
			at++
		}
		l.width = width
		best = l
		table = rows[at:]
		bestCount = count
		cell := rows[len(rows)/2].cells[0]
		aligned := strings.Contains(cell, "  ") && len(numbersIn(strings.Fields(cell))) > 1
		settled = 2*count > len(rows) && !aligned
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
		for l.width > 2 && !slices.ContainsFunc(rows, func(r headRow) bool { return len(r.cells) >= l.width && r.cells[l.width-1] != "" }) {
			l.width-- // the rows end in a separator
		}
		l.headerLine = rows[0].line - 1
		l.names = make([]string, l.width)
		l.headless = true
		for i := range l.names {
			l.names[i] = "column" + strconv.Itoa(i+1)
		}
		return l
	}
	l.headerLine = rows[0].line
	l.names = slices.Clone(rows[0].cells)
	l.names[0] = strings.TrimSpace(strings.TrimPrefix(l.names[0], "# "))
	if l.separator == ' ' {
		l.names[0] = strings.TrimPrefix(l.names[0], "#")
	}
	if l.separator != ',' && hasRowNames(rows) { // a comma too many may be a decimal one
		l.names = slices.Insert(l.names, 0, "")
	}
	return l
}
