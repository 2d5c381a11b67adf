package dataset

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxCategories = 1000
	fewRows       = 10 // below this, a column of distinct values need not be an id
)

var (
	idName     = regexp.MustCompile(`^((?i:id|.*[ _.]id|index|idx|row|unnamed: 0)|.*[a-z]I[dD])$`)
	indexName  = regexp.MustCompile(`(?i)^(row[._ ]?names?|unnamed: 0)$`)
	nearNumber = regexp.MustCompile(`^[^\pL\d]*\d`)
	packedDate = regexp.MustCompile(`^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$`)
)

// A sighting is a cell worth quoting in an error.
type sighting struct {
	line int
	cell string
}

func (s *sighting) keepFirst(line int, cell string) {
	if s.line == 0 {
		*s = sighting{line, strings.Clone(cell)}
	}
}

// A profile gathers what the first pass sees in one column, and then says how to read it.
type profile struct {
	name                        string
	numbers, words, missing     int
	fractions, blanks, dates    int
	nearNumbers                 int // words that start like a number
	unnamed, unordered, nominal bool
	bare, padded                bool    // some number has no mark; some ambiguous one ends in 0
	last, before                float64 // the last number, and the sum of those before it
	categories                  map[string]int
	word, ambiguous, garbled    sighting
	only                        [2]sighting // a number that only this style can read

	numeric bool
	style   style
}

// lacks reports whether a cell has no value. Where the categories are declared, only a question mark has none.
func (p *profile) lacks(cell string) bool {
	if p.nominal {
		return cell == "?"
	}
	return isMissing(cell)
}

func (p *profile) category(cell string) string {
	if p.nominal {
		return cell
	}
	return category(cell)
}

func (p *profile) see(line int, cell string) {
	if p.lacks(cell) {
		p.missing++
		return
	}
	x, asPoint := parseCell(cell, point)
	y, asComma := x, asPoint
	// Once a column is known to use points, a number with a point says nothing new.
	if !asPoint || strings.Contains(cell, ",") || p.only[point].line == 0 && strings.Contains(cell, ".") {
		y, asComma = parseCell(cell, comma)
	}
	switch {
	case asPoint && asComma && x != y:
		p.ambiguous.keepFirst(line, cell)
		p.padded = p.padded || strings.HasSuffix(cell, "0")
	case asPoint && asComma:
		p.bare = p.bare || x >= 100
	case asPoint && !asComma:
		p.only[point].keepFirst(line, cell)
	case asComma && !asPoint:
		p.only[comma].keepFirst(line, cell)
		x = y
	case !asPoint:
		p.seeWord(line, cell)
		return
	}
	if x != math.Trunc(x) {
		p.fractions++
	}
	p.unordered = p.unordered || p.numbers > 0 && x <= p.last
	if len(cell) == 8 && p.dates == p.numbers && packedDate.MatchString(cell) {
		p.dates++
	}
	p.numbers++
	p.before += p.last
	p.last = x
	p.addCategory(cell)
}

func (p *profile) seeWord(line int, cell string) {
	if !utf8.ValidString(cell) && isNumber(strings.ToValidUTF8(cell, "")) {
		p.garbled.keepFirst(line, cell)
	}
	if !p.nominal && isMissingNumber(strings.ToLower(cell)) {
		p.blanks++
	} else {
		p.words++
		if nearNumber.MatchString(cell) {
			p.nearNumbers++
		}
		p.word.keepFirst(line, cell)
	}
	if len(p.categories) <= maxCategories && datePattern.MatchString(cell) {
		p.dates++
	}
	p.addCategory(cell)
}

func (p *profile) addCategory(cell string) {
	if len(p.categories) > maxCategories {
		return
	}
	key := p.category(cell)
	if _, seen := p.categories[key]; !seen {
		p.categories[strings.Clone(key)] = 0
	}
}

func (p *profile) empty() bool { return p.numbers+p.words == 0 }

// isIndex reports whether a first column only names the rows.
func (p *profile) isIndex() bool {
	return indexName.MatchString(p.name) || p.unnamed && !p.empty() && p.fractions == 0 &&
		(p.words == 0 || len(p.categories) >= min(p.words, maxCategories))
}

// decide settles whether the column holds numbers or categories, or says why it is neither.
func (p *profile) decide(path string, isTarget bool) error {
	ignore := fmt.Sprintf("leave it out with ignore: %q", p.name)
	cells := p.numbers + p.words + p.blanks
	namedAsID := p.unnamed || idName.MatchString(p.name)
	switch {
	case p.nominal && len(p.categories) <= maxCategories && (!isTarget || p.words > 0):
		p.numberCategories()
	case p.words == 0:
		p.numeric = true
		isID := namedAsID && p.fractions == 0 && p.numbers > 2 &&
			(!p.unordered || p.numbers >= fewRows && len(p.categories) >= min(p.numbers, maxCategories))
		if isID && !isTarget {
			return fmt.Errorf("%s: column %q looks like an id, which is no feature; %s", path, p.name, ignore)
		} else if p.dates == p.numbers && p.numbers > 2 && !isTarget {
			return fmt.Errorf("%s: column %q holds dates, such as %.0f; %s", path, p.name, p.last, ignore)
		}
	case p.garbled.line > 0:
		return fmt.Errorf("%s:%d: the number %.60q in column %q has a sign or space that is not UTF-8; save the file as CSV in UTF-8",
			path, p.garbled.line, p.garbled.cell, p.name)
	case p.numbers >= p.words || p.fractions > 0 && 10*p.numbers >= p.words:
		return fmt.Errorf("%s:%d: column %q holds numbers, but this row has %.60q; mend or empty the cell, or %s",
			path, p.word.line, p.name, p.word.cell, ignore)
	case 2*p.dates > min(p.words, maxCategories):
		return fmt.Errorf("%s:%d: column %q holds dates or times, such as %.60q; %s", path, p.word.line, p.name, p.word.cell, ignore)
	case len(p.categories) > maxCategories || cells >= fewRows && 2*len(p.categories) > cells ||
		cells > 2 && len(p.categories) == cells && namedAsID:
		return fmt.Errorf("%s:%d: column %q looks like an id or free text, such as %.60q: it has too many values to be categories; %s",
			path, p.word.line, p.name, p.word.cell, ignore)
	default:
		p.numberCategories()
	}
	return nil
}

func (p *profile) numberCategories() {
	for i, key := range p.sortedCategories() {
		p.categories[key] = i
	}
}

// doubts says how a column of undeclared categories may have been misread.
func (p *profile) doubts() (warnings []string) {
	if p.numeric || p.nominal {
		return nil
	}
	if 2*(p.numbers+p.nearNumbers) > p.numbers+p.words {
		warnings = append(
			warnings,
			fmt.Sprintf(
				"column %q looks like numbers, but is read as %d categories, for cells such as %.60q on line %d",
				p.name,
				len(p.categories),
				p.word.cell,
				p.word.line,
			),
		)
	}
	if a, b, found := p.lookAlikes(); found {
		warnings = append(
			warnings,
			fmt.Sprintf(
				"column %q has both %+.60q and %+.60q, which are read as two categories; spell them alike if they are one",
				p.name,
				a,
				b,
			),
		)
	}
	return warnings
}

// lookAlikes returns two categories that may be one: they differ only in spaces, a final period, or how Unicode spells their letters.
func (p *profile) lookAlikes() (a, b string, found bool) {
	spellings := map[string]string{}
	for _, name := range p.sortedCategories() {
		plain := strings.TrimRight(strings.Join(strings.Fields(norm.NFKC.String(name)), " "), ". ")
		if other, seen := spellings[plain]; seen {
			return other, name, true
		}
		spellings[plain] = name
	}
	return "", "", false
}

func (p *profile) sortedCategories() []string {
	return slices.Sorted(maps.Keys(p.categories))
}

// chooseStyles settles the decimal mark of each numeric column: by the option, by the
// column's own cells, or by the other columns. It never guesses between 1.234 and 1234.
func chooseStyles(l layout, profiles []*profile, option string) error {
	var seen [2]bool
	for _, p := range profiles {
		for s := range seen {
			seen[s] = seen[s] || p.numeric && p.only[s].line > 0
		}
	}
	for _, p := range profiles {
		hasPoint := p.only[point].line > 0
		hasComma := p.only[comma].line > 0
		switch {
		case !p.numeric:
		case option != "":
			if option == "comma" {
				p.style = comma
			}
		case hasPoint && hasComma:
			return fmt.Errorf("%s: column %q has a decimal point on line %d (%s) and a decimal comma on line %d (%s)",
				l.path, p.name, p.only[point].line, p.only[point].cell, p.only[comma].line, p.only[comma].cell)
		case hasPoint || p.ambiguous.line == 0 && !hasComma:
		case hasComma || seen[comma] && !seen[point]:
			p.style = comma
		case seen[point] && !seen[comma]:
		case l.separator == ';' || l.separator != ',' && p.bare && p.padded || strings.Contains(p.ambiguous.cell, ","):
			return fmt.Errorf("%s:%d: %s in column %q could have a decimal mark or a thousands separator; set decimal to point or comma",
				l.path, p.ambiguous.line, p.ambiguous.cell, p.name)
		}
	}
	return nil
}
