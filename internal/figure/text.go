package figure

import (
	"image/color"
	"strings"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The page's style sheet finds these colours by value, to change them in dark mode.
var (
	ink       = color.RGBA{0x22, 0x22, 0x22, 0xff}
	gridColor = color.RGBA{0xe6, 0xe6, 0xe6, 0xff}
)

// raise starts an exponent in a tick's label. It is a control character, so printable text never holds it.
const raise = "\x0e"

// exponents draws plain text, and what follows raise as a superscript. The font has no superscript digits.
type exponents struct{ text.Plain }

var handler = exponents{text.Plain{Fonts: font.NewCache(liberation.Collection())}}

func (h exponents) Box(s string, f font.Font) (width, height, depth vg.Length) {
	base, exponent, _ := strings.Cut(s, raise)
	width, height, depth = h.Plain.Box(base, f)
	raised, _, _ := h.Plain.Box(exponent, font.From(f, 0.75*f.Size))
	return width + raised, height, depth
}

func (h exponents) Draw(c vg.Canvas, s string, style text.Style, at vg.Point) {
	base, exponent, found := strings.Cut(s, raise)
	if !found {
		h.Plain.Draw(c, s, style, at)
		return
	}
	at.X += vg.Length(style.XAlign) * style.Width(s)
	style.XAlign = draw.XLeft
	h.Plain.Draw(c, base, style, at)
	at.X, at.Y = at.X+style.Width(base), at.Y+vg.Length(0.45+0.25*style.YAlign)*style.Font.Size
	style.Font.Size *= 0.75
	h.Plain.Draw(c, exponent, style, at)
}

func textStyle(size vg.Length) text.Style {
	style := text.Style{YAlign: draw.YCenter}
	restyle(&style, size)
	return style
}

func restyle(style *text.Style, size vg.Length) {
	style.Color, style.Handler, style.Font = ink, handler, font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func centred(style text.Style) text.Style {
	style.XAlign = draw.XCenter
	return style
}

// shorten cuts text to a width.
func shorten(s string, style text.Style, width vg.Length) string {
	letters := []rune(s)
	for letters = letters[:min(len(letters), 300)]; len(letters) > 0 && style.Width(s) > width; {
		letters = letters[:len(letters)-1]
		s = string(letters) + "…"
	}
	return s
}

// wrap breaks text after commas into at most three lines.
func wrap(s string, style text.Style, width vg.Length) (lines []string) {
	if s == "" {
		return nil
	}
	for part := range strings.SplitAfterSeq(s, ", ") {
		if last := len(lines) - 1; last == 2 || last >= 0 && style.Width(lines[last]+part) <= width {
			lines[last] += part
		} else {
			lines = append(lines, part)
		}
	}
	for i, line := range lines {
		lines[i] = shorten(strings.TrimSpace(line), style, width)
	}
	return lines
}

// outlinedText draws letters as shapes. The PDF canvas itself knows one code page, which has no Greek.
type outlinedText struct{ vg.CanvasSizer }

func (c outlinedText) FillString(face font.Face, at vg.Point, s string) {
	var buffer sfnt.Buffer
	var path vg.Path
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	unit := face.Font.Size / vg.Length(em)
	for _, r := range s {
		// A letter that the font lacks has index 0, whose shape is a box.
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		var pen vg.Point
		for _, segment := range segments {
			point := func(i int) vg.Point {
				return vg.Point{X: at.X + unit*vg.Length(segment.Args[i].X), Y: at.Y - unit*vg.Length(segment.Args[i].Y)}
			}
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				pen = point(0)
				path.Move(pen)
			case sfnt.SegmentOpLineTo:
				pen = point(0)
				path.Line(pen)
			default: // a TrueType curve is quadratic, and PDF has only cubic ones
				toward := func(from vg.Point) vg.Point { return from.Add(point(0).Sub(from).Scale(2.0 / 3)) }
				path.CubeTo(toward(pen), toward(point(1)), point(1))
				pen = point(1)
			}
		}
		at.X += face.Width(string(r))
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
