package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sweep/sweep/internal/value"
)

// A Series is a set of points with one look. If it has a name, the legend shows it.
type Series struct {
	Name     string
	Colour   int // an index into the palette, or Ink
	Marks    Marks
	Points   []Point
	Diverged []float64 // values of X, each marked by a cross at the top of the panel
}

// Ink is the colour of text.
const Ink = -1

// A Point may have a spread on both sides of Y. One that is not finite is not drawn.
type Point struct{ X, Y, Spread float64 }

// Marks say how a series is drawn. They combine.
type Marks int

// The marks.
const (
	Dots   Marks = 1 << iota // with error bars
	Line                     // solid
	Dashed                   // a dashed line
	Band                     // the spread, as a shaded area
	Ring                     // around each point
	Cross                    // at each point
)

// Colours is how many series can be told apart by colour. Further ones differ in their dots.
const Colours = 7

// palette is Okabe and Ito's, for colour-blind readers, with grey in place of yellow.
var palette = [Colours]color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x80, 0x80, 0x80, 0xff},
}

// Filled and open shapes alternate, so that a series does not hide the one before it.
var glyphs = []draw.GlyphStyle{
	{Radius: 2.2, Shape: draw.CircleGlyph{}}, {Radius: 3.6, Shape: draw.SquareGlyph{}}, {Radius: 2.8, Shape: draw.PyramidGlyph{}},
	{Radius: 3.2, Shape: draw.RingGlyph{}}, {Radius: 2.4, Shape: draw.BoxGlyph{}}, {Radius: 3.6, Shape: draw.TriangleGlyph{}},
}

func (s Series) colour() color.NRGBA {
	if s.Colour == Ink {
		return color.NRGBA(ink)
	}
	return palette[s.Colour%Colours]
}

// Plot draws the series, clipped to the panel.
func (s Series) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var centres, lows, highs []vg.Point
	for _, point := range s.Points {
		at := func(offset float64) vg.Point {
			return vg.Point{X: x(point.X), Y: y(max(point.Y+offset, p.Y.Min-math.Abs(p.Y.Min)/2))}
		}
		centres, lows, highs = append(centres, at(0)), append(lows, at(-point.Spread)), append(highs, at(point.Spread))
	}
	s.draw(c, centres, lows, highs)
}

func (s Series) draw(c draw.Canvas, centres, lows, highs []vg.Point) {
	line := draw.LineStyle{Color: s.colour(), Width: 1.2}
	if s.Marks&Band != 0 && len(centres) > 1 {
		shade, outline := s.colour(), slices.Clone(lows)
		shade.A = 0x40
		slices.Reverse(outline)
		c.FillPolygon(shade, c.ClipPolygonXY(append(outline, highs...)))
	}
	if s.Marks&Dashed != 0 {
		line.Dashes, line.Width = []vg.Length{4, 3}, 1
	}
	if s.Marks&(Line|Dashed) != 0 {
		c.StrokeLines(line, c.ClipLinesXY(centres)...)
	}
	for _, centre := range centres {
		if s.Marks&Ring != 0 {
			c.DrawGlyph(draw.GlyphStyle{Color: s.colour(), Radius: 5.5, Shape: draw.RingGlyph{}}, centre)
		} else if s.Marks&Cross != 0 {
			const arm = 2.5
			c.StrokeLine2(line, centre.X-arm, centre.Y-arm, centre.X+arm, centre.Y+arm)
			c.StrokeLine2(line, centre.X-arm, centre.Y+arm, centre.X+arm, centre.Y-arm)
		}
	}
	if s.Marks&Dots == 0 && (len(centres) != 1 || s.Marks&Line == 0) {
		return
	}
	glyph := glyphs[max(0, s.Colour)%len(glyphs)]
	glyph.Color = s.colour()
	for i, centre := range centres {
		c.StrokeLines(draw.LineStyle{Color: s.colour(), Width: 0.9}, c.ClipLinesXY([]vg.Point{lows[i], highs[i]})...)
		c.DrawGlyph(glyph, centre)
	}
}

// tame brings a finite number into the range in which an axis can compute with it.
func tame(x float64) float64 {
	if x == 0 || !value.Finite(x) {
		return x
	}
	return math.Copysign(min(1e100, max(1e-150, math.Abs(x))), x)
}

func drawable(s Series) Series {
	var points []Point
	for _, p := range s.Points {
		if !value.Finite(p.Spread) {
			p.Spread = 0
		}
		if value.Finite(p.X) && value.Finite(p.Y) {
			points = append(points, Point{tame(p.X), tame(p.Y), tame(p.Spread)})
		}
	}
	s.Points = points
	return s
}

func addSeries(p *plot.Plot, panel Panel) {
	var xs, ys []float64
	crossed := false
	p.Add(&plotter.Grid{Vertical: draw.LineStyle{Color: gridColor, Width: 0.5}, Horizontal: draw.LineStyle{Color: gridColor, Width: 0.5}})
	for _, s := range panel.Series {
		s = drawable(s)
		for _, point := range s.Points {
			xs, ys = append(xs, point.X), append(ys, point.Y, point.Y+point.Spread)
			if low := point.Y - point.Spread; low > point.Y/10 || point.Y <= 0 || !panel.Y.Log {
				ys = append(ys, low)
			}
		}
		for _, x := range s.Diverged {
			xs, crossed = append(xs, tame(x)), true
		}
		p.Add(s)
	}
	if len(xs) == 0 {
		p.Add(notice("no result to draw"))
		p.X.Tick.Marker, p.Y.Tick.Marker = plot.ConstantTicks{}, plot.ConstantTicks{}
		return
	}
	fitAxis(&p.X, panel.X, slices.Min(xs), slices.Max(xs))
	if p.Add(crosses(panel.Series)); len(ys) == 0 {
		p.Y.Min, p.Y.Max, p.Y.Tick.Marker = 0, 1, plot.ConstantTicks{}
		return
	}
	const headroom = 0.12 // for the crosses
	low, high := slices.Min(ys), slices.Max(ys)
	if crossed && panel.Y.Log && low > 0 {
		high *= math.Pow(high/low, headroom)
	} else if crossed {
		high += headroom * (high - low)
	}
	fitAxis(&p.Y, panel.Y, low, high)
}

// crosses marks where series diverged, one below another if they did so at the same place.
type crosses []Series

func (all crosses) Plot(c draw.Canvas, p *plot.Plot) {
	x, _ := p.Transforms(&c)
	stacked := map[float64]vg.Length{}
	for _, s := range all {
		for _, place := range s.Diverged {
			Series{Colour: s.Colour, Marks: Cross}.draw(c, []vg.Point{{X: x(tame(place)), Y: c.Max.Y - 4 - stacked[place]}}, nil, nil)
			stacked[place] = min(stacked[place]+6, 6*(Colours-1))
		}
	}
}

type notice string

func (n notice) Plot(c draw.Canvas, _ *plot.Plot) {
	c.FillText(centred(textStyle(10)), c.Center(), string(n))
}
