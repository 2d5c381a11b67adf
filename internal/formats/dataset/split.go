package dataset

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// A nextRecord returns a row's cells, which the next call may reuse, and its line. It ends with io.EOF.
type nextRecord func() (cells []string, line int, err error)

// A splitter turns one line into cells. It gives none for a line that holds no row.
type splitter func(line string) ([]string, error)

// records reads the rows that follow the lines which the layout skips.
func (l layout) records(text io.Reader) nextRecord {
	if l.macintosh {
		text = transform.NewReader(text, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	lines := bufio.NewReader(text)
	skipped := 0
	for ; skipped < l.skip; skipped++ {
		if _, err := lines.ReadString('\n'); err != nil {
			return func() ([]string, int, error) { return nil, 0, err }
		}
	}
	switch {
	case l.split != nil:
		return splitLines(lines, skipped, l.split)
	case l.separator == ' ':
		return splitLines(lines, skipped, splitAtSpaces)
	}
	reader := csv.NewReader(lines)
	reader.Comma = l.separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = l.separator != '\t'
	return func() ([]string, int, error) {
		record, err := reader.Read()
		if err != nil {
			return nil, 0, err
		}
		line, _ := reader.FieldPos(0)
		return record, skipped + line, nil
	}
}

func splitLines(text io.Reader, line int, split splitter) nextRecord {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, 2*longestLine)
	return func() ([]string, int, error) {
		for scanner.Scan() {
			line++
			cells, err := split(strings.TrimSpace(scanner.Text()))
			if err != nil {
				return nil, line, fmt.Errorf("line %d: %w", line, err)
			} else if len(cells) > 0 {
				return cells, line, nil
			}
		}
		return nil, line, cmp.Or(scanner.Err(), io.EOF)
	}
}

var spacedCell = regexp.MustCompile(`"[^"]*"|\S+`)

// splitAtSpaces reads columns that are aligned with spaces or tabs. The # with which NumPy starts a header is no column.
func splitAtSpaces(line string) ([]string, error) {
	if rest, marked := strings.CutPrefix(line, "#"); marked {
		line = "#" + strings.TrimSpace(rest)
	}
	if !strings.Contains(line, `"`) {
		return strings.Fields(line), nil
	}
	cells := spacedCell.FindAllString(line, -1)
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, `"`)
	}
	return cells, nil
}
