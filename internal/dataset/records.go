package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/sweep/sweep/internal/guarded"
	"github.com/sweep/sweep/internal/suggest"
)

const (
	headBytes  = 1 << 20 // the header must start within this much text
	headerRows = 100
)

// A layout says where the table lies in a file.
type layout struct {
	path       string
	separator  rune
	macintosh  bool // a carriage return alone ends a row, as in Excel's Macintosh CSV
	sparse     bool // a row with one filled cell is a row like any other
	headerLine int
	names      []string
}

// WithText calls use with the file's text, unzipped and in UTF-8.
func WithText(path string, use func(io.Reader) error) error {
	file, err := guarded.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var content io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if content, err = gzip.NewReader(file); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return use(bufio.NewReaderSize(&shortLines{text: Text(content)}, 1<<16))
}

// Text returns a file's content in UTF-8, without a byte order mark.
func Text(content io.Reader) io.Reader {
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop))
}

const longestLine = 16 << 20

// shortLines fails on a line past the limit, before a reader has to hold it.
type shortLines struct {
	text   io.Reader
	length int // of the line so far
}

func (s *shortLines) Read(p []byte) (int, error) {
	if s.length > longestLine {
		return 0, errors.New("a line is longer than the limit of 16 MiB, so this is no table")
	}
	n, err := s.text.Read(p)
	s.length += n
	if end := bytes.LastIndexAny(p[:n], "\r\n"); end >= 0 {
		s.length = n - end - 1
	}
	return n, err
}

func (l layout) reader(text io.Reader) *csv.Reader {
	if l.macintosh {
		text = transform.NewReader(text, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = l.separator, -1, true
	reader.LazyQuotes, reader.TrimLeadingSpace = true, l.separator != '\t'
	return reader
}

// tidy trims the cells in place, and returns how many are not empty.
func tidy(record []string) (filled int) {
	for i, cell := range record {
		if record[i] = strings.TrimSpace(cell); record[i] != "" {
			filled++
		}
	}
	return filled
}

// nameKey is what two spellings of a column's name share.
func nameKey(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(name), "_", " ")), " ")
}

// findLayout takes for the header the row that names the target, under the separator that
// splits it best. Whatever stands above it is a title.
func findLayout(path, target string) (layout, error) {
	head, err := readHead(path)
	if err != nil {
		return layout{}, err
	}
	macintosh := isMacintosh(head)
	var found, widest layout
	var foundWidth, widestWidth int
	for _, separator := range ",;\t|" {
		row := layout{path: path, separator: separator, macintosh: macintosh}
		reader := row.reader(bytes.NewReader(head))
		for range headerRows {
			record, err := reader.Read()
			if err != nil {
				break
			}
			width := tidy(record)
			line, _ := reader.FieldPos(0)
			row.headerLine, row.names = line, slices.Clone(record)
			if width > foundWidth && target != "" && slices.ContainsFunc(record, func(cell string) bool { return nameKey(cell) == nameKey(target) }) {
				found, foundWidth = row, width
			}
			if width > widestWidth && (widestWidth < 2 || separator == widest.separator || line <= widest.headerLine) {
				widest, widestWidth = row, width
			}
		}
	}
	switch {
	case foundWidth >= 2 && isNumber(target) && (found.headerLine > widest.headerLine || isExample(found.names)):
		return layout{}, fmt.Errorf("%s has no header that names a column %q; add a first row that names the columns", path, target)
	case foundWidth >= 2:
		found.names[0] = strings.TrimSpace(strings.TrimPrefix(found.names[0], "# "))
		return found, nil
	case widestWidth == 0:
		return layout{}, fmt.Errorf("%s is empty", path)
	case widestWidth == 1:
		return layout{}, fmt.Errorf("%s has only one column; separate columns with commas, semicolons or tabs", path)
	case !slices.ContainsFunc(widest.names, func(cell string) bool { _, ok := parseCell(cell, point); return !ok }):
		return layout{}, fmt.Errorf("%s has no header; add a first row that names the columns", path)
	case target == "":
		return layout{}, fmt.Errorf("%s: name the column to predict with --target%s", path, suggest.Hint("", widest.names))
	}
	_, err = widest.column(target)
	return layout{}, err
}

// isExample reports whether a row has fractions and no order, unlike a header of years, positions or wavelengths.
func isExample(cells []string) bool {
	var numbers []float64
	for _, cell := range cells {
		if x, ok := parsePlain(strings.Replace(cell, ",", ".", 1), point); ok {
			numbers = append(numbers, x)
		}
	}
	return !slices.IsSorted(numbers) && slices.ContainsFunc(numbers, func(x float64) bool { return x != math.Trunc(x) })
}

// column returns the place of the column that name means.
func (l layout) column(name string) (int, error) {
	var matches []int
	for i, have := range l.names {
		if nameKey(have) == nameKey(name) || have == "" && name == l.label(i) {
			matches = append(matches, i)
		}
	}
	if exact := slices.DeleteFunc(slices.Clone(matches), func(i int) bool { return l.names[i] != name }); len(exact) > 0 {
		matches = exact
	}
	switch len(matches) {
	case 0:
		if !utf8.ValidString(strings.Join(l.names, "")) {
			return 0, fmt.Errorf("%s:%d: there is no column %q, and the header is not UTF-8; save the file as CSV in UTF-8", l.path, l.headerLine, name)
		} else if strings.Contains(name, ",") {
			return 0, fmt.Errorf("%s:%d: there is no column %q; write several as a list, in brackets", l.path, l.headerLine, name)
		}
		return 0, fmt.Errorf("%s:%d: there is no column %q%s", l.path, l.headerLine, name, suggest.Hint(name, l.names))
	case 1:
		return matches[0], nil
	}
	return 0, fmt.Errorf("%s:%d: columns %d and %d are both named %q; rename one", l.path, l.headerLine, matches[0]+1, matches[1]+1, name)
}

// label is a column's name, or its place if it has none.
func (l layout) label(i int) string {
	if l.names[i] == "" {
		return fmt.Sprintf("column%d", i+1)
	}
	return l.names[i]
}

// holdsRows reports whether a quoted cell runs over lines that are all rows of the table,
// which shows that its quote was a stray one.
func (l layout) holdsRows(cell string) bool {
	if strings.IndexByte(cell, '\n') < 0 {
		return false
	}
	lines := strings.Split(cell, "\n")
	inner := slices.DeleteFunc(lines[1:len(lines)-1], func(line string) bool { return strings.TrimSpace(line) == "" })
	return len(inner) > 0 && !slices.ContainsFunc(inner[:min(len(inner), 3)], func(line string) bool {
		cells := strings.Split(line, string(l.separator))
		return len(cells) < len(l.names) || !slices.ContainsFunc(cells, isNumber)
	})
}

// eachRow visits the data rows, each as wide as the header. It passes over empty rows, comments,
// repeats of the header, and one-cell notes below the table. Within the table, such a row counts as all missing.
func (l layout) eachRow(visit func(line int, cells []string) error) error {
	return WithText(l.path, func(text io.Reader) error {
		reader := l.reader(text)
		width, named, noteLine, lone := len(l.names), len(l.names), 0, 0
		for named > 0 && l.names[named-1] == "" {
			named--
		}
		for {
			record, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return fmt.Errorf("cannot read %s: %w", l.path, err)
			}
			line, _ := reader.FieldPos(0)
			if slices.ContainsFunc(record, l.holdsRows) {
				return fmt.Errorf("%s:%d: a quote opens a cell and does not close it, so it swallows the rows below; close or delete it", l.path, line)
			}
			filled := tidy(record)
			isNote := filled == 1 && record[0] != "" && (len(record) == 1 || !isNumber(record[0]) && named > 2 && !l.sparse) && width > 1
			switch {
			case line <= l.headerLine, filled == 0, slices.Equal(record, l.names):
				continue
			case strings.HasPrefix(record[0], "#") && (len(record) != width || isNote):
				continue
			case isNote:
				if noteLine == 0 && len(record) == 1 {
					noteLine = line
				}
				lone++
				continue
			case noteLine != 0:
				return fmt.Errorf("%s:%d: the row has one cell, but the header has %d", l.path, noteLine, named)
			case len(record) == width+1 && line == l.headerLine+1 && record[0] == "1" && record[width] != "":
				return fmt.Errorf("%s:%d: the header has no name for the first column, which seems to number the rows; in R, write with row.names = FALSE", l.path, l.headerLine)
			case len(record) < named || len(record) > width && tidy(record[width:]) > 0:
				return fmt.Errorf("%s:%d: the row has %d cells, but the header has %d; quote any cell that holds a %q", l.path, line, len(record), named, l.separator)
			}
			for ; lone > 0 && !l.sparse; lone-- {
				if err := visit(line, make([]string, width)); err != nil {
					return err
				}
			}
			for len(record) < width {
				record = append(record, "")
			}
			if err := visit(line, record[:width]); err != nil {
				return err
			}
		}
	})
}
