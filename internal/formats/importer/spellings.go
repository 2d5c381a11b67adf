package importer

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

var bareExponent = regexp.MustCompile(`^\d+e\d+$`)

// looksLikeHash reports whether a text that reads as a number is more likely a commit's, such as 52413e17.
func looksLikeHash(text string) bool {
	const shortestHash = 7
	if !bareExponent.MatchString(text) {
		return false
	}
	_, overflow := strconv.ParseFloat(text, 64)
	return len(text) >= shortestHash || overflow != nil && text != "9e999"
}

var trailingZero = regexp.MustCompile(`\.\d+0$`)

// isOurSpelling reports whether our export, or a spreadsheet that saved it again, could have written a value as that cell.
func isOurSpelling(cell string, v any) bool {
	return v != nil && !trailingZero.MatchString(cell) && !strings.ContainsAny(cell, "%$€£¥")
}

// spellings watches how the numbers of one parameter are written in a text file.
type spellings struct {
	first map[any]string // by number, for the first of them
	doubt string
}

// read returns a cell's value, and notes one that may have been misread.
func (s *spellings) read(name, cell string, v any) any {
	const watched = 1000
	if looksLikeHash(cell) {
		s.doubt = fmt.Sprintf(
			"%s in column %q looks like a hash, and is read as text; write a number with a point, or a sign in its exponent",
			cell,
			name,
		)
		return cell
	}
	if x, numeric := value.Float(v); !numeric || !value.Finite(x) || s.doubt != "" {
		return v
	}
	earlier, seen := s.first[v]
	switch {
	case !seen && len(s.first) < watched:
		s.first[v] = strings.Clone(cell)
	case seen && earlier != cell:
		s.doubt = fmt.Sprintf("column %q has both %s and %s, which are read as one number", name, earlier, cell)
	}
	return v
}
