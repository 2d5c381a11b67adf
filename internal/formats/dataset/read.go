package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/value"
)

// A reading is a file whose columns are understood. A second pass then fills the matrix,
// so that no text is ever held in memory.
type reading struct {
	layout
	profiles []*profile // nil where the column is ignored
	target   int
	rows     int
	warnings []string

	summaries summaries
}

func read(o Options) (*Set, error) {
	r, err := survey(o)
	if err != nil {
		return nil, err
	}
	set := &Set{Target: r.label(r.target), Separator: r.separator, Warnings: r.warnings, HadTotals: r.summaries.anyWhole}
	firstFeature := make([]int, len(r.profiles)+1)
	for i, p := range r.profiles {
		switch {
		case p == nil:
			set.Ignored = append(set.Ignored, r.label(i))
		case i == r.target || p.empty():
		case p.numeric:
			set.Dim++
		default:
			set.Dim += len(p.categories)
		}
		firstFeature[i+1] = set.Dim
	}
	if set.Dim == 0 {
		return nil, fmt.Errorf("%s has no column left to use as a feature", o.Path)
	}
	withIntercept := set.Dim
	if !o.Raw {
		withIntercept++
	}
	if err := checkSize(o.Path, r.rows, withIntercept); err != nil {
		return nil, err
	}
	set.Stride = kernel.Pad(withIntercept, kernel.RowGroup)
	if err := r.fill(set, firstFeature); err != nil {
		return nil, err
	}
	scales := describeColumns(set.X, set.Stride, set.Dim)
	target := describeColumns(set.Y, 1, 1)[0]
	for i := range r.profiles {
		own := scales[firstFeature[i]:firstFeature[i+1]]
		if i == r.target {
			own = []scale{target}
		}
		set.Columns = append(set.Columns, r.describe(i, own, o.Raw))
	}
	if !o.Raw {
		set.standardize(scales)
	}
	if err := set.scaleTarget(target, o); err != nil {
		return nil, fmt.Errorf("%s: target %q %w", o.Path, set.Target, err)
	}
	return set, nil
}

func survey(o Options) (*reading, error) {
	l, err := findLayout(o.Path, o.Target, Layout{Header: o.Header, Separator: o.Separator, SkipRows: o.SkipRows})
	if err != nil {
		return nil, err
	}
	r := &reading{layout: l}
	r.target, err = l.targetColumn(o.Target)
	if err != nil {
		return nil, err
	}
	for i := range l.names {
		r.profiles = append(
			r.profiles,
			&profile{name: l.label(i), unnamed: l.names[i] == "", nominal: l.nominal[i], categories: map[string]int{}},
		)
	}
	for _, name := range o.Ignore {
		i, err := l.column(name)
		if err != nil {
			return nil, err
		} else if i == r.target {
			return nil, fmt.Errorf("%s: column %q is the target, and cannot be ignored", o.Path, name)
		}
		r.profiles[i] = nil
	}
	used := slices.DeleteFunc(slices.Clone(r.profiles), func(p *profile) bool { return p == nil })
	r.summaries = summaries{profiles: r.profiles, earlier: make([]tally, len(r.profiles))}
	err = l.eachRow(func(line int, cells []string) error {
		if !r.summaries.takes(line, cells) {
			r.rows++
		}
		return checkSize(o.Path, r.rows, len(used)-1)
	})
	switch {
	case err != nil:
		return nil, err
	case r.rows == 0:
		return nil, fmt.Errorf("%s has no rows below its header", o.Path)
	}
	if err := r.summaries.check(o.Path); err != nil {
		return nil, err
	}
	if first := r.profiles[0]; first != nil && r.target != 0 && first.isIndex() {
		r.profiles[0] = nil
		r.warnings = append(r.warnings, fmt.Sprintf("column %q of the data is the index that R or pandas wrote, and is left out",
			first.name))
	}
	byPosition := isNumber(o.Target) || strings.EqualFold(o.Target, "last")
	if byPosition && o.Header == nil && !l.declared && len(numbersIn(l.names)) > 0 {
		r.warnings = append(
			r.warnings,
			fmt.Sprintf(
				"line %d of the data holds numbers, but is read as the header; set header to false if it is an example",
				l.headerLine,
			),
		)
	}
	r.warnings = append(r.warnings, r.summaries.warnings()...)
	for i, p := range r.profiles {
		if p == nil {
			continue
		}
		if err := p.decide(o.Path, i == r.target); err != nil {
			return nil, err
		}
		r.warnings = append(r.warnings, p.doubts()...)
	}
	if p := r.profiles[r.target]; p.empty() {
		return nil, fmt.Errorf("%s: target %q is empty in every row", o.Path, p.name)
	} else if !p.numeric && len(p.categories) != 2 {
		return nil, fmt.Errorf("%s:%d: target %q must hold numbers or just two words, but has %.60q",
			o.Path, p.word.line, p.name, p.word.cell)
	}
	return r, chooseStyles(l, used, o.Decimal)
}

// fill encodes the rows that have no missing cell.
func (r *reading) fill(set *Set, firstFeature []int) error {
	set.X = kernel.Aligned[float64](r.rows * set.Stride)
	set.Y = make([]float64, r.rows)
	err := r.eachRow(func(line int, cells []string) error {
		if _, isSummary := slices.BinarySearch(r.summaries.lines, line); isSummary {
			return nil
		}
		if set.Rows == r.rows {
			return fmt.Errorf("%s changed while it was read", r.path)
		}
		row := set.Row(set.Rows)
		for i, p := range r.profiles {
			if p == nil || p.empty() && i != r.target {
				continue
			}
			x := 1.0
			place := firstFeature[i]
			ok := true
			if p.numeric {
				x, ok = parseCell(cells[i], p.style)
			}
			switch {
			case p.lacks(cells[i]) || !ok && isMissingNumber(strings.ToLower(cells[i])):
				clear(row)
				set.RowsDropped++
				return nil
			case !ok:
				return fmt.Errorf("%s:%d: %.60q in column %q does not have the decimal mark that was set", r.path, line, cells[i], p.name)
			case i == r.target && !p.numeric:
				set.Y[set.Rows] = float64(p.categories[p.category(cells[i])])
			case i == r.target:
				set.Y[set.Rows] = x
			case p.numeric:
				row[place] = x
			default:
				row[place+p.categories[p.category(cells[i])]] = 1
			}
		}
		set.Rows++
		return nil
	})
	if err == nil && set.Rows == 0 {
		err = fmt.Errorf("%s: every row has a missing cell; leave out the emptiest columns with ignore", r.path)
	}
	set.X = set.X[:set.Rows*set.Stride]
	set.Y = set.Y[:set.Rows]
	return err
}

func (r *reading) describe(i int, scales []scale, raw bool) Column {
	p := r.profiles[i]
	column := Column{Name: r.label(i), Mean: math.NaN(), Deviation: math.NaN()}
	switch {
	case p == nil:
		column.ReadAs = "ignored"
		return column
	case p.empty():
		column.ReadAs = "empty, dropped"
	case p.numeric:
		column.ReadAs = "number"
		column.Mean = scales[0].mean
		column.Deviation = scales[0].deviation
		column.Missing = p.blanks
		if p.style == comma {
			column.ReadAs += " with a decimal comma"
		}
	case i == r.target:
		column.ReadAs = strings.Join(p.sortedCategories(), " = 0, ") + " = 1"
	default:
		column.ReadAs = "text, " + value.Count(len(p.categories), "indicator")
	}
	column.Missing += p.missing
	if i == r.target {
		column.ReadAs = "target: " + column.ReadAs
	} else if !raw && len(scales) == 1 && scales[0].deviation == 0 {
		column.ReadAs = "constant, dropped"
	}
	return column
}
