// Package figure draws reports as small multiples, with one legend below them. It computes nothing.
//
// A figure is first laid out as a scene of shapes and texts, which each format then writes. No text may overlap another:
// one that does not fit its place is cut, and given in full in a numbered note.
package figure

import (
	"image/color"
	"io"
	"regexp"
	"strings"
)

// MaxPanels is how many panels a figure shows. The series of any further ones share the last.
const MaxPanels = 36

// A Figure is a grid of panels with common axes.
type Figure struct {
	Title  string
	X, Y   Axis
	Panels []Panel
	Keys   []Series // legend entries beyond those of the named series
	Ramp   Axis     // what the levels of series measure

	HighIsGood bool // so the largest values are no outliers

	Width, Height float64 // in inches, or 0 for what suits the panels
	Columns       int
	Palette       []color.NRGBA // in place of the usual colours
}

// An Axis has a label. With Log it is logarithmic, provided that all its values are positive.
type Axis struct {
	Label string
	Log   bool
	Names []string // of the places 0, 1, …, if its values are not numbers
}

// A Panel holds series or a heat map.
type Panel struct {
	Title  string
	Series []Series
	Heat   *Heat
	X, Y   Axis // replace the figure's, if Y has a label
}

// A Series is a set of points with one look. If it has a name, the legend shows it.
type Series struct {
	Name   string
	Colour int      // an index into the palette, or Ink
	Level  *float64 // a place on the figure's ramp, in place of the colour
	Marks  Marks
	Points []XY
	Gaps   []Gap
}

// Ink is the colour of text.
const Ink = -1

// An XY may have a spread on both sides of Y. One that is not finite breaks the line.
type XY struct{ X, Y, Spread float64 }

// A Gap is a place without a value. It is marked at the top of the panel, or if X is NaN in its corner.
type Gap struct {
	X      float64
	Reason string // such as diverged, failed or pending
}

// Marks say how a series is drawn. They combine.
type Marks int

// The marks.
const (
	Dots   Marks = 1 << iota // with error bars
	Line                     // solid
	Dashed                   // a dashed line
	Band                     // the spread, as a shaded area
	Ring                     // around each point
)

// A Heat is a map of values by row and column. Maps with one Scale share their colours.
type Heat struct {
	Rows, Columns []string
	Values        [][]float64
	Gaps          map[[2]int]string // the reason why a cell has no value, by row and column
	Scale         string
	Centred       bool // its colours part at 0
}

// Write draws the figure as svg, png, pdf or tex.
func (f *Figure) Write(w io.Writer, format string) error {
	writers := map[string]func(*scene, io.Writer) error{"svg": (*scene).svg, "png": (*scene).png, "pdf": (*scene).pdf, "tex": (*scene).tex}
	write := writers[format]
	return write(f.layOut(format), w)
}

// Relabel replaces a name wherever it stands as a whole: in the label of an axis or a scale, and before " = " in titles and keys.
func (f *Figure) Relabel(name, label string) (found bool) {
	texts := []*string{&f.X.Label, &f.Y.Label, &f.Ramp.Label}
	for k := range f.X.Names {
		texts = append(texts, &f.X.Names[k])
	}
	for i := range f.Panels {
		p := &f.Panels[i]
		texts = append(texts, &p.X.Label, &p.Y.Label, &p.Title)
		for k := range p.X.Names {
			texts = append(texts, &p.X.Names[k])
		}
		if p.Heat != nil {
			texts = append(texts, &p.Heat.Scale)
		}
		for k := range p.Series {
			texts = append(texts, &p.Series[k].Name)
		}
	}
	whole := regexp.MustCompile(`(^|, |·|^difference in )` + regexp.QuoteMeta(name) + `($|, |·| = )`)
	for _, text := range texts {
		found = found || whole.MatchString(*text)
		*text = whole.ReplaceAllString(*text, "${1}"+strings.ReplaceAll(label, "$", "$$")+"${2}")
	}
	return found
}
