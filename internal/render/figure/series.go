package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/sweep/sweep/internal/value"
)

// Colours is how many series can be told apart by colour. Further ones differ in their dots and dashes.
const Colours = 7

// palette is Okabe and Ito's, for colour-blind readers, with grey in place of yellow.
var palette = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x80, 0x80, 0x80, 0xff},
}

// lineDashes tell apart the lines that share a colour. None is that of Dashed.
var lineDashes = [][]length{nil, {1.2, 1.6}, {7, 1.6, 1.2, 1.6}, {10, 2}}

// A look is how a series is drawn.
type look struct {
	colour color.NRGBA
	glyph  glyph
	dashes []length
	width  length
}

func (l *layout) lookOf(s Series) look {
	colours := palette
	if l.Palette != nil {
		colours = l.Palette
	}
	k := look{colour: ink, glyph: glyphs[0], width: 1.2}
	switch {
	case s.Level != nil:
		k.colour = l.levels.shade(*s.Level)
	case s.Colour != Ink:
		k.colour = colours[s.Colour%len(colours)]
		k.glyph = glyphs[s.Colour%len(glyphs)]
		k.dashes = lineDashes[s.Colour/len(colours)%len(lineDashes)]
	}
	if s.Marks&Dashed != 0 {
		k.dashes, k.width = []length{4, 3}, 1
	}
	return k
}

func (p XY) finite() bool { return value.Finite(p.X) && value.Finite(p.Y) }

func (p XY) spread() float64 {
	if !value.Finite(p.Spread) {
		return 0
	}
	return tame(p.Spread)
}

// extent returns the values that a frame's axes must cover, and whether it has gaps.
func (f *frame) extent() (xs, ys []float64, gaps bool) {
	var centres []float64
	for _, s := range f.Series {
		for _, p := range s.Points {
			if p.finite() {
				xs = append(xs, tame(p.X))
				centres = append(centres, tame(p.Y))
			}
		}
		for _, gap := range s.Gaps {
			gaps = true
			if value.Finite(gap.X) {
				xs = append(xs, tame(gap.X))
			}
		}
	}
	if ys = centres; !f.highIsGood {
		ys = withoutOutliers(centres, f.Y.Log)
	}
	if len(ys) == 0 {
		return xs, nil, gaps
	}
	low, high := slices.Min(ys), slices.Max(ys)
	for _, s := range f.Series {
		for _, p := range s.Points {
			if y := tame(p.Y); p.finite() && y <= high {
				ys = append(ys, min(y+p.spread(), high+3*max(high-low, math.Abs(high))))
				if y-p.spread() > y/10 || y <= 0 || !f.Y.Log {
					ys = append(ys, y-p.spread())
				}
			}
			gaps = gaps || p.finite() && tame(p.Y) > high
		}
	}
	return xs, ys, gaps
}

func (l *layout) makeScales() {
	const room, headroom = 0.05, 0.12 // the latter for the marks of gaps
	var allYs []float64
	anyGaps := false
	for _, f := range l.frames {
		_, ys, gaps := f.extent()
		allYs = append(allYs, ys...)
		anyGaps = anyGaps || gaps
	}
	for _, f := range l.frames {
		if f.Heat != nil {
			f.x = newScale(Axis{Names: f.Heat.Columns}, nil, 0)
			f.y = newScale(Axis{Names: f.Heat.Rows}, nil, 0)
			continue
		}
		xs, ys, gaps := f.extent()
		if l.shared {
			ys, gaps = allYs, anyGaps
		}
		f.x = newScale(f.X, xs, room)
		f.y = newScale(f.Y, ys, room)
		f.ceiling = f.y.high
		if gaps && f.y.log {
			f.y.high *= math.Pow(f.y.high/f.y.low, headroom)
		} else if gaps {
			f.y.high += headroom * (f.y.high - f.y.low)
		}
		for _, s := range f.Series {
			for _, gap := range f.gapsOf(s) {
				l.noteReason(gap.Reason)
			}
		}
	}
}

func (l *layout) noteReason(reason string) {
	if !slices.Contains(l.reasons, reason) {
		l.reasons = append(l.reasons, reason)
	}
}

// gapsOf adds to a series' own gaps the points above the axis. A bare line gets one where it leaves.
func (f *frame) gapsOf(s Series) []Gap {
	gaps, wasAbove := slices.Clone(s.Gaps), false
	for _, p := range s.Points {
		above := p.finite() && tame(p.Y) > f.ceiling
		if above && (s.Marks&Dots != 0 || !wasAbove) {
			gaps = append(gaps, Gap{p.X, offScale})
		}
		wasAbove = above
	}
	return gaps
}

func (l *layout) drawSeries(f *frame, b box) {
	if f.x.empty && f.y.empty && !slices.ContainsFunc(f.Series, func(s Series) bool { return s.Gaps != nil }) {
		l.write("no result", b.Min.Add(b.Max).Scale(0.5), 0.5)
	}
	stacked := map[length]length{}
	for _, s := range f.Series {
		var centres, lows, highs []point
		for i, p := range s.Points {
			if p.finite() {
				centres = append(centres, f.place(b, p.X, p.Y))
				lows = append(lows, f.place(b, p.X, tame(p.Y)-p.spread()))
				highs = append(highs, f.place(b, p.X, tame(p.Y)+p.spread()))
			}
			if !p.finite() || i == len(s.Points)-1 {
				l.drawStretch(s, b, centres, lows, highs)
				centres = nil
				lows = nil
				highs = nil
			}
		}
		for _, gap := range f.gapsOf(s) {
			x := b.Min.X + 4
			if value.Finite(gap.X) {
				x = length(math.Round(float64(f.place(b, gap.X, 0).X)))
			}
			l.markGap(gap.Reason, l.lookOf(s).colour, at(x, b.Min.Y+4+stacked[x]))
			stacked[x] = min(stacked[x]+6.5, b.Size().Y/2)
		}
	}
}

// drawStretch draws points between two gaps, clipped to a box.
func (l *layout) drawStretch(s Series, b box, centres, lows, highs []point) {
	k := l.lookOf(s)
	clip := draw.Canvas{Rectangle: b}
	strokeWithin := func(width length, dashes []length, points []point) {
		for _, line := range clip.ClipLinesXY(points) {
			l.shapes = append(l.shapes, shape{points: line, colour: k.colour, width: width, dashes: dashes})
		}
	}
	if s.Marks&Band != 0 && len(centres) > 1 && !slices.Equal(lows, highs) {
		shade, outline := k.colour, slices.Clone(lows)
		shade.A = 0x40
		slices.Reverse(outline)
		l.fill(shade, clip.ClipPolygonXY(append(outline, highs...))...)
	}
	if s.Marks&(Line|Dashed) != 0 && len(centres) > 1 {
		strokeWithin(k.width, k.dashes, centres)
	}
	for i, centre := range centres {
		if !clip.Contains(centre) {
			continue
		}
		if s.Marks&Ring != 0 {
			l.mark(glyph{radius: 5.5, open: true}, k.colour, centre)
		}
		if s.Marks&Dots != 0 || len(centres) == 1 && s.Marks&Line != 0 {
			if lows[i] != highs[i] {
				strokeWithin(0.9, nil, []point{lows[i], highs[i]})
			}
			l.mark(k.glyph, k.colour, centre)
		}
	}
}
