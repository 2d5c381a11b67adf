package figure

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sweep/sweep/internal/value"
)

// A Heat is a map of values by row and column. NaN is an empty cell, and +Inf one that diverged.
type Heat struct {
	Rows, Columns []string
	Values        [][]float64
}

const colourBarWidth vg.Length = 78

// A colourScale is shared by all panels. It is logarithmic if every value is positive.
type colourScale struct {
	low, high        float64
	diverged, capped bool
	ramp             []color.Color
}

func newColourScale(panels []Panel) *colourScale {
	s := &colourScale{low: 1, high: 1}
	var values []float64
	for _, panel := range panels {
		for _, row := range panel.Heat.Values {
			for _, v := range row {
				if s.diverged = s.diverged || math.IsInf(v, 1); value.Finite(v) {
					values = append(values, tame(v))
				}
			}
		}
	}
	if slices.Sort(values); len(values) > 0 {
		s.low, s.high = values[0], values[len(values)-1]
		// A few cells that are blowing up would leave all others in one colour.
		if most := values[len(values)*9/10]; s.low > 0 && s.high > 1e3*most {
			s.high, s.capped = 10*most, true
		}
	}
	if room := max(0.05*math.Abs(s.high), 1e-300); s.high-s.low < room/100 {
		s.low, s.high = s.low-room, s.high+room
	}
	// Blue through green to yellow, with lightness rising evenly, reads in any kind of colour vision.
	ramp, _ := moreland.NewLuminance([]color.Color{
		color.RGBA{0x2d, 0x2f, 0x6b, 0xff}, color.RGBA{0x33, 0x6e, 0x8e, 0xff}, color.RGBA{0x4f, 0xad, 0x86, 0xff}, color.RGBA{0xf2, 0xe4, 0x5c, 0xff},
	})
	ramp.SetMax(1)
	for i := range 64 {
		shade, _ := ramp.At((float64(i) + 0.5) / 64)
		s.ramp = append(s.ramp, shade)
	}
	return s
}

func (s *colourScale) normalizer() plot.Normalizer {
	if s.low > 0 {
		return plot.LogScale{}
	}
	return plot.LinearScale{}
}

func box(x0, y0, x1, y1 vg.Length) []vg.Point {
	return []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}}
}

func drawDiverged(c draw.Canvas, corners []vg.Point) {
	c.FillPolygon(gridColor, corners)
	c.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: min(4, (corners[2].Y-corners[0].Y)/2), Shape: draw.CrossGlyph{}}, corners[0].Add(corners[2]).Scale(0.5))
}

func (s *colourScale) drawBar(c draw.Canvas, label string) {
	const width = 11
	if s.diverged {
		drawDiverged(c, box(c.Min.X, c.Min.Y-24, c.Min.X+width, c.Min.Y-24+width))
		c.FillText(textStyle(8.5), vg.Point{X: c.Min.X + width + 4, Y: c.Min.Y - 24 + width/2}, "diverged")
	}
	for i, shade := range s.ramp {
		c.FillPolygon(shade, box(c.Min.X, c.Y(float64(i)/float64(len(s.ramp))), c.Min.X+width, c.Max.Y))
	}
	ticks := linearTicks
	if s.low > 0 {
		ticks = logTicks
	}
	for _, tick := range ticks(s.low, s.high) {
		if y := c.Y(s.normalizer().Normalize(s.low, s.high, tick.Value)); tick.Label != "" {
			c.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.5}, c.Min.X+width, y, c.Min.X+width+3, y)
			c.FillText(textStyle(8.5), vg.Point{X: c.Min.X + width + 5, Y: y}, tick.Label)
		}
	}
	if s.capped {
		c.FillText(textStyle(8.5), vg.Point{X: c.Min.X, Y: c.Max.Y + 8}, "and above")
	}
	upright := centred(textStyle(10))
	upright.Rotation = math.Pi / 2
	c.FillText(upright, vg.Point{X: c.Max.X - 5, Y: c.Center().Y}, shorten(label, textStyle(10), c.Size().Y))
}

type heatPlotter struct {
	*Heat
	*colourScale
}

func addHeat(p *plot.Plot, h *Heat, s *colourScale) {
	p.Add(heatPlotter{h, s})
	nameTicks(&p.X, h.Columns, 9)
	nameTicks(&p.Y, h.Rows, 14)
	if len(strings.Join(h.Columns[:min(9, len(h.Columns))], "  ")) > 52 {
		p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/5, draw.XRight, draw.YTop
	}
}

func (h heatPlotter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for r, row := range h.Values {
		for k, v := range row {
			corners := box(x(float64(k)-0.49), y(float64(r)-0.48), x(float64(k)+0.49), y(float64(r)+0.48))
			if math.IsInf(v, 1) {
				drawDiverged(c, corners)
			} else if value.Finite(v) {
				h.drawCell(c, corners, v)
			}
		}
	}
}

func (h heatPlotter) drawCell(c draw.Canvas, corners []vg.Point, v float64) {
	share := h.normalizer().Normalize(h.low, h.high, min(h.high, tame(v)))
	c.FillPolygon(h.ramp[max(0, min(len(h.ramp)-1, int(share*float64(len(h.ramp)))))], corners)
	style, size := centred(textStyle(7)), corners[2].Sub(corners[0])
	if style.Color = (color.Gray{0xfe}); share > 0.5 {
		style.Color = color.Gray{0x11}
	}
	if size.X > style.Width("0.00088") && size.Y > 9 {
		c.FillText(style, corners[0].Add(size.Scale(0.5)), value.ShortExponent(strconv.FormatFloat(v, 'g', 2, 64)))
	}
}
