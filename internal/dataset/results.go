package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// A Layout settles what a file leaves open. What it does not set is told from the file.
type Layout struct {
	Header    *bool
	Separator rune // a space stands for any run of spaces and tabs
	SkipRows  int  // lines above the table
	Decimal   string
}

// A Row is one row of a table of results. Its slices are reused.
type Row struct {
	Line   int
	Header []string
	Cells  []string
	Values []any // nil, a number, a bool or a text
}

// EachRow reads a table of results, in which any cell may be empty. It reads the file twice, and holds one row at a time.
func EachRow(path string, given Layout, visit func(Row) error) error {
	l, err := findResults(path, given)
	if err != nil {
		return err
	}
	styles, err := l.decimalStyles(given.Decimal)
	if err != nil {
		return err
	}
	values := make([]any, len(l.names))
	return l.eachRow(func(line int, cells []string) error {
		for i, cell := range cells {
			values[i] = typed(cell, styles[i])
		}
		return visit(Row{line, l.names, cells, values})
	})
}

// findResults takes the separator that gives most rows one width, and for the header the first row that fills most of it.
func findResults(path string, given Layout) (layout, error) {
	head, err := readHead(path)
	if err != nil {
		return layout{}, err
	}
	var best layout
	var bestScore int
	for _, separator := range given.separators() {
		l := layout{path: path, separator: separator, macintosh: isMacintosh(head), sparse: true}
		rows := l.firstRows(head, given.SkipRows)
		width, count := commonWidth(rows)
		at := slices.IndexFunc(rows, func(r headRow) bool {
			return len(r.cells) >= width-1 && 2*r.filled > min(width, 4) || r.filled == width
		})
		score := count*min(width-1, 1)*1000 + width
		if at < 0 || score <= bestScore || separator == ' ' && given.Separator == 0 && bestScore > 1000 {
			continue
		}
		best, bestScore = l.withHeader(rows[at], width, given.Header == nil || *given.Header), score
	}
	switch {
	case bestScore == 0:
		return best, fmt.Errorf("%s is empty", path)
	case given.Header == nil && !slices.ContainsFunc(best.names, func(name string) bool { return name != "" && !isNumber(name) }):
		return best, fmt.Errorf("%s:%d: the first row holds numbers, not names; add a header, or give --header=false", path, best.headerLine)
	}
	return best, nil
}

func (given Layout) separators() []rune {
	if given.Separator != 0 {
		return []rune{given.Separator}
	}
	return []rune{'\t', ';', ',', '|', ' '}
}

func readHead(path string) (head []byte, err error) {
	err = WithText(path, func(text io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(text, headBytes))
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	case bytes.ContainsRune(head, 0):
		return nil, fmt.Errorf("%s is not a text table; save it as CSV in UTF-8, and end its name in .gz if it is gzipped", path)
	}
	return head, nil
}

func isMacintosh(head []byte) bool {
	return bytes.Count(head, []byte{'\r'}) > 2*bytes.Count(head, []byte{'\n'})
}

// A headRow is one of a file's first rows that is not empty.
type headRow struct {
	line, filled int
	cells        []string
}

func (l layout) firstRows(head []byte, skip int) (rows []headRow) {
	for reader := l.reader(bytes.NewReader(head)); len(rows) < headerRows; {
		record, err := reader.Read()
		if err != nil {
			break
		}
		line, _ := reader.FieldPos(0)
		if filled := tidy(record); filled > 0 && line > skip {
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

// withHeader starts the table at a row. R leaves the first column out of a header.
func (l layout) withHeader(row headRow, width int, named bool) layout {
	l.headerLine, l.names = row.line, row.cells
	switch {
	case !named:
		l.headerLine, l.names = row.line-1, make([]string, width)
		for i := range l.names {
			l.names[i] = "column" + strconv.Itoa(i+1)
		}
	case len(row.cells) == width-1:
		l.names = slices.Insert(l.names, 0, "")
	}
	l.names[0] = strings.TrimSpace(strings.TrimPrefix(l.names[0], "# "))
	return l
}

// decimalStyles finds each column's decimal mark from its own cells, or else from those of the others.
func (l layout) decimalStyles(given string) ([]style, error) {
	styles := make([]style, len(l.names))
	if given != "" {
		return slices.Repeat([]style{map[string]style{"comma": comma}[given]}, len(l.names)), nil
	}
	evidence, doubts := make([][2]bool, len(l.names)), make([]error, len(l.names))
	var anywhere [2]bool
	err := l.eachRow(func(line int, cells []string) error {
		for i, cell := range cells {
			if !strings.ContainsAny(cell, ".,") || evidence[i][point] {
				continue
			}
			_, byPoint := parseCell(cell, point)
			_, byComma := parseCell(cell, comma)
			switch {
			case byPoint != byComma:
				shown := map[bool]style{true: point, false: comma}[byPoint]
				evidence[i][shown], anywhere[shown] = true, true
			case byPoint && doubts[i] == nil && l.separator != ',' && strings.Contains(cell, ","):
				doubts[i] = fmt.Errorf("%s:%d: %q in column %q may have a decimal comma or a thousands comma; give --decimal", l.path, line, cell, l.label(i))
			}
		}
		return nil
	})
	for i, shown := range evidence {
		if !shown[point] && !shown[comma] {
			shown = anywhere
		}
		if shown[comma] && !shown[point] {
			styles[i] = comma
		} else if !shown[point] && err == nil {
			err = doubts[i]
		}
	}
	return styles, err
}

var paddedCode = regexp.MustCompile(`^0\d+$`)

func typed(cell string, s style) any {
	if whole, err := strconv.ParseInt(cell, 10, 64); err == nil && !paddedCode.MatchString(cell) {
		return whole
	}
	if x, ok := parseCell(cell, s); ok && !paddedCode.MatchString(cell) {
		return value.Number(x)
	}
	if x, err := strconv.ParseFloat(cell, 64); !value.Finite(x) && !errors.Is(err, strconv.ErrRange) {
		return x
	}
	switch {
	case isMissing(cell):
		return nil
	case strings.EqualFold(cell, "true"), strings.EqualFold(cell, "false"):
		return strings.EqualFold(cell, "true")
	}
	return cell
}

// ParseSeparator reads a separator as a user names it. Nothing gives 0.
func ParseSeparator(text string) (rune, error) {
	named := map[string]rune{"": 0, "comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "space": ' ', "whitespace": ' '}
	if separator, known := named[strings.ToLower(text)]; known {
		return separator, nil
	}
	if letters := []rune(text); len(letters) == 1 && !strings.ContainsAny(text, "\"\r\n\x00\uFFFD") {
		return letters[0], nil
	}
	return 0, fmt.Errorf("separator is %q, but must be one character, or comma, semicolon, tab or space", text)
}
