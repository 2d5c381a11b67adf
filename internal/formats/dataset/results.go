package dataset

import (
	"cmp"
	"errors"
	"fmt"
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
	Values []any // nil, a number, a bool or a text; a number may have a spreadsheet's ornaments

	convention convention
}

// Results is a table of results, in which any cell may be empty.
type Results struct {
	layout     layout
	convention convention
}

// OpenResults reads a file once, to find its layout and how it writes numbers.
func OpenResults(path string, given Layout) (Results, error) {
	l, err := findResults(path, given)
	if err != nil {
		return Results{}, err
	}
	c, err := l.convention(given.Decimal)
	return Results{l, c}, err
}

// EachRow reads the file again, and holds one row at a time.
func (r Results) EachRow(visit func(Row) error) error {
	values := make([]any, len(r.layout.names))
	return r.layout.eachRow(func(line int, cells []string) error {
		for i, cell := range cells {
			values[i] = typed(cell, r.convention.style)
		}
		return visit(Row{line, r.layout.names, cells, values, r.convention})
	})
}

// findResults takes the first row of the table for its header.
func findResults(path string, given Layout) (layout, error) {
	head, err := readHead(path)
	if err != nil {
		return layout{}, err
	}
	l, rows := layout{path: path, skip: given.SkipRows, macintosh: isMacintosh(head), sparse: true}.byShape(head, given)
	switch {
	case len(rows) == 0:
		return l, fmt.Errorf("%s is empty", path)
	case given.Header == nil && !slices.ContainsFunc(rows[0].cells, func(name string) bool { return name != "" && !isNumber(name) }):
		return l, fmt.Errorf("%s:%d: the first row holds numbers, not names; add a header, or give --header=false", path, rows[0].line)
	}
	return l.withHeader(rows, given.Header == nil || *given.Header), nil
}

// separators returns the one that is set, or else the usual ones.
func (given Layout) separators(usual string) []rune {
	if given.Separator != 0 {
		return []rune{given.Separator}
	}
	return []rune(usual)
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

// A convention is how one file writes its numbers.
type convention struct {
	style
	groups bool // it parts thousands with the other mark
}

// Setting returns a cell as a parameter. That is a number only if the file's convention leaves no doubt, as it would of "(100,)"
// or "64,128".
func (r Row) Setting(i int) any {
	cell := r.Cells[i]
	otherMark := map[style]string{point: ",", comma: "."}[r.convention.style]
	isGrouped := r.convention.groups && grouped[r.convention.style].MatchString(cell)
	if _, numeric := value.Float(r.Values[i]); numeric {
		if strings.ContainsAny(cell, "()") || strings.HasSuffix(cell, "-") || strings.Contains(cell, otherMark) && !isGrouped {
			return cell
		}
	}
	return r.Values[i]
}

// convention takes the decimal mark that more columns show. Between commas, only a number such as "0,5" shows a decimal comma.
func (l layout) convention(given string) (c convention, err error) {
	shown := make([][2]bool, len(l.names))
	var groups [2]bool
	var doubt error
	err = l.eachRow(func(line int, cells []string) error {
		for i, cell := range cells {
			if !strings.ContainsAny(cell, ".,") || strings.Contains(cell, "(") {
				continue
			}
			if shown[i][point] && strings.Count(cell, ".") == 1 && !strings.Contains(cell, ",") && !strings.HasSuffix(cell, "000") {
				continue // it can show nothing new
			}
			_, byPoint := parseCell(cell, point)
			_, byComma := parseCell(cell, comma)
			s := comma
			if byPoint {
				s = point
			}
			switch hasBoth := strings.Contains(cell, ".") && strings.Contains(cell, ","); {
			case byPoint != byComma && (byPoint || hasBoth || l.separator != ',' || strings.HasPrefix(strings.TrimLeft(cell, "-"), "0,")):
				shown[i][s] = true
				groups[s] = groups[s] || hasBoth || strings.HasSuffix(cell, ",000,000") || strings.HasSuffix(cell, ".000.000")
			case byPoint && byComma && strings.HasSuffix(cell, "000") && !strings.HasPrefix(cell, "0"):
				groups[point] = groups[point] || strings.Contains(cell, ",")
				groups[comma] = groups[comma] || strings.Contains(cell, ".")
				fallthrough
			case byPoint && byComma:
				if doubt == nil && l.separator != ',' && strings.Contains(cell, ",") {
					doubt = fmt.Errorf("%s:%d: %q in column %q may have a decimal comma or a thousands comma; give --decimal",
						l.path, line, cell, l.label(i))
				}
			}
		}
		return nil
	})

	var columns [2]int
	for _, column := range shown {
		for s, is := range column {
			if is {
				columns[s]++
			}
		}
	}
	if given == "comma" || given == "" && columns[comma] > columns[point] {
		c.style = comma
	}
	c.groups = groups[c.style]
	if given == "" && columns == [2]int{} {
		err = cmp.Or(err, doubt)
	}
	return c, err
}
