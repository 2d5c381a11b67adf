package dataset

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const arffQuoted = `'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"`

var (
	arffStart     = regexp.MustCompile(`(?i)^(\s|%.*)*@relation\s`)
	arffAttribute = regexp.MustCompile(`(?i)^@attribute\s+(` + arffQuoted + `|[^\s{]+)\s*(\S.*)$`)
	arffToken     = regexp.MustCompile(arffQuoted + `|%.*|[,{}]|[^\s,{}%]+`)
	arffEscape    = regexp.MustCompile(`\\(.)`)
)

// arffLayout reads the declarations of Weka's format.
func arffLayout(l layout) (layout, error) {
	var absent []string // what a sparse row means by leaving a column out
	l.separator = ','
	l.declared = true
	l.nominal = map[int]bool{}
	l.split = func(line string) ([]string, error) { return []string{line}, nil }
	err := WithText(l.path, func(text io.Reader) error {
		for next := l.records(text); ; {
			record, line, err := next()
			if err != nil {
				return fmt.Errorf("%s: the ARFF header does not reach @data: %w", l.path, err)
			}
			lower := strings.ToLower(record[0])
			declaration := arffAttribute.FindStringSubmatch(record[0])
			switch {
			case strings.HasPrefix(lower, "@data"):
				l.skip = line
				return nil
			case lower == "" || lower[0] == '%' || strings.HasPrefix(lower, "@relation"):
				continue
			case declaration == nil || strings.HasPrefix(strings.ToLower(declaration[2]), "relational"):
				return fmt.Errorf("%s:%d: %.60q is not an ARFF attribute that holds numbers or words", l.path, line, record[0])
			}
			zero := "0"
			if values := arffCells(declaration[2]); declaration[2][0] == '{' && len(values) > 1 {
				zero, l.nominal[len(l.names)] = values[1], true
			}
			l.names = append(l.names, arffUnquote(declaration[1]))
			absent = append(absent, zero)
		}
	})
	if err == nil && len(l.names) < 2 {
		err = fmt.Errorf("%s declares fewer than two ARFF attributes", l.path)
	}
	l.split = func(line string) ([]string, error) { return arffRow(line, absent) }
	return l, err
}

func arffRow(line string, absent []string) ([]string, error) {
	cells := arffCells(line)
	if !strings.HasPrefix(line, "{") {
		if len(cells) > 0 && len(cells) != len(absent) {
			return nil, fmt.Errorf("the row has %d values, but the ARFF header declares %d; weights are not read", len(cells), len(absent))
		}
		return cells, nil
	}
	if len(cells)%2 != 0 || cells[len(cells)-1] != "}" {
		return nil, fmt.Errorf("a sparse ARFF row must be {INDEX VALUE, …}")
	}
	row := append([]string(nil), absent...)
	for at := 1; at < len(cells)-1; at += 2 {
		index, err := strconv.Atoi(cells[at])
		if err != nil || index < 0 || index >= len(row) {
			return nil, fmt.Errorf("%.40q is not the index of an ARFF attribute", cells[at])
		}
		row[index] = cells[at+1]
	}
	return row, nil
}

// arffCells returns the values and braces of a line, without its commas and its comment.
func arffCells(line string) (cells []string) {
	for _, token := range arffToken.FindAllString(line, -1) {
		if token != "," && token[0] != '%' {
			cells = append(cells, arffUnquote(token))
		}
	}
	return cells
}

func arffUnquote(token string) string {
	if len(token) < 2 || token[0] != '\'' && token[0] != '"' || token[1:len(token)-1] == "?" { // only a bare ? is missing
		return token
	}
	return arffEscape.ReplaceAllString(token[1:len(token)-1], "$1")
}
