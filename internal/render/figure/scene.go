package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

// Lengths are in points, from the top left corner.
type (
	length = vg.Length
	point  = vg.Point
)

// A box has its top left corner in Min.
type box = vg.Rectangle

func at(x, y length) point { return point{X: x, Y: y} }

func corners(b box) []point { return []point{b.Min, at(b.Max.X, b.Min.Y), b.Max, at(b.Min.X, b.Max.Y)} }

// The page's style sheet finds these colours by value, to change them in dark mode.
var (
	ink       = color.NRGBA{0x22, 0x22, 0x22, 0xff}
	gridColor = color.NRGBA{0xe6, 0xe6, 0xe6, 0xff}
	paper     = color.NRGBA{0xff, 0xff, 0xff, 0xff}
)

// A shape is a line through points, or with no width the area within them. With a radius it is a circle about its one point.
type shape struct {
	points []point
	radius length
	colour color.NRGBA
	width  length
	dashes []length
}

// A label is one line of text. Its anchor lies at the middle of its height, and a share of the way along.
type label struct {
	text    string
	anchor  point
	share   length
	size    length
	upright bool // it reads from the bottom up
	colour  color.NRGBA
}

// A scene is a figure with all its places settled.
type scene struct {
	width, height length
	shapes        []shape
	labels        []label
	lettering
}

func (s *scene) stroke(colour color.NRGBA, width length, points ...point) {
	s.shapes = append(s.shapes, shape{points: points, colour: colour, width: width})
}

func (s *scene) fill(colour color.NRGBA, points ...point) {
	s.shapes = append(s.shapes, shape{points: points, colour: colour})
}

func (s *scene) write(text string, anchor point, share length) {
	s.labels = append(s.labels, label{text: text, anchor: anchor, share: share, size: tickSize, colour: ink})
}

// leading is the height of a line, for a size of 1.
const leading = 1.25

// writeLines sets lines about the middle of their block.
func (s *scene) writeLines(lines []string, middle point, share, size length, upright bool) {
	for i, line := range lines {
		offset := at(0, (length(i)-length(len(lines)-1)/2)*leading*size)
		if upright {
			offset = at(offset.Y, 0)
		}
		s.labels = append(s.labels, label{line, middle.Add(offset), share, size, upright, ink})
	}
}

func heightOf(lines []string, size length) length { return length(len(lines)) * leading * size }

// A glyph is a marker: a regular polygon, or with no corners a circle.
type glyph struct {
	corners int
	turn    float64 // as a share of a full one
	radius  length
	open    bool
}

// Filled and open shapes alternate, so that a series does not hide the one before it.
var glyphs = []glyph{{0, 0, 2.1, false}, {4, 0.125, 3.8, true}, {3, 0, 3, false}, {0, 0, 3, true}, {4, 0, 2.9, false}, {3, 0, 3.8, true}}

func (s *scene) mark(g glyph, colour color.NRGBA, centre point) {
	added := shape{colour: colour}
	if g.open {
		added.width = 0.9
	}
	if g.corners == 0 {
		added.points = []point{centre}
		added.radius = g.radius
	}
	for i := 0; i <= g.corners && g.corners > 0; i++ {
		sin, cos := math.Sincos(2 * math.Pi * (g.turn + float64(i)/float64(g.corners)))
		added.points = append(added.points, centre.Add(at(length(sin), -length(cos)).Scale(g.radius)))
	}
	s.shapes = append(s.shapes, added)
}

// offScale is the reason of a value that the axis leaves out, lest it flatten the others.
const offScale = "off the scale"

// markGap draws the sign for a reason.
func (s *scene) markGap(reason string, colour color.NRGBA, centre point) {
	arms := func(ends ...point) {
		for _, end := range ends {
			s.stroke(colour, 1.1, centre.Sub(end), centre.Add(end))
		}
	}
	switch reason {
	case "diverged":
		arms(at(2.5, 2.5), at(2.5, -2.5))
	case "failed":
		arms(at(3, 0), at(0, 3))
	case "pending":
		arms(at(2.5, 0))
	case offScale:
		s.stroke(colour, 1.1, centre.Add(at(-2.5, 2)), centre.Add(at(0, -2.5)), centre.Add(at(2.5, 2)))
	case "pruned":
		arms(at(2, -3))
	default:
		arms(at(0, 3))
	}
}
