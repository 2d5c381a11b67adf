package figure

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"io"
	"math"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/sweep/sweep/internal/render/table"
)

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02X%02X%02X", c.R, c.G, c.B) }

func opacity(c color.NRGBA) float64 { return float64(c.A) / 0xff }

func (s *scene) svg(w io.Writer) error {
	var b bytes.Buffer
	// Arial and Helvetica have the widths of the font that the text was measured in.
	fmt.Fprintf(
		&b,
		`<?xml version="1.0"?>`+"\n"+`<svg xmlns="http://www.w3.org/2000/svg" width="%.5gpt" height="%.5gpt" viewBox="0 0 %.5[1]g `+
			`%.5[2]g" `+
			`font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round">`+"\n",
		s.width,
		s.height,
	)
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" style="fill:%s"/>`+"\n", hex(paper))
	for _, each := range s.shapes {
		style := fmt.Sprintf("fill:%s;opacity:%.2g", hex(each.colour), opacity(each.colour))
		if each.width > 0 {
			style = fmt.Sprintf("fill:none;stroke:%s;stroke-width:%g", hex(each.colour), each.width)
		}
		if each.dashes != nil {
			style += ";stroke-dasharray:" + strings.Trim(fmt.Sprint(each.dashes), "[]")
		}
		if each.radius > 0 {
			fmt.Fprintf(&b, `<circle cx="%.1f" cy="%.1f" r="%g" style="%s"/>`+"\n", each.points[0].X, each.points[0].Y, each.radius, style)
		} else if len(each.points) > 1 {
			b.WriteString(`<path d="M`)
			for _, p := range each.points {
				fmt.Fprintf(&b, " %.1f,%.1f", p.X, p.Y)
			}
			fmt.Fprintf(&b, `" style="%s"/>`+"\n", style)
		}
	}
	for _, text := range s.labels {
		if strings.TrimSpace(text.text) != "" {
			svgText(&b, text)
		}
	}
	b.WriteString("</svg>\n")
	_, err := b.WriteTo(w)
	return err
}

func svgText(b *bytes.Buffer, text label) {
	lift := span{}.lift(text.size)
	baseline, turn := text.place(at(0, -lift)), ""
	if text.upright {
		turn = fmt.Sprintf(` transform="rotate(-90 %.1f %.1f)"`, baseline.X, baseline.Y)
	}
	fmt.Fprintf(b, `<text x="%.1f" y="%.1f"%s text-anchor="%s" font-size="%.3g" style="fill:%s">`,
		baseline.X, baseline.Y, turn, []string{"start", "middle", "end"}[int(2*text.share)], text.size, hex(text.colour))
	for _, s := range spans(text.text) {
		escaped := html.EscapeString(table.Printable(s.text, ""))
		if s.italic || s.lift(text.size) != lift || s.rise != 0 {
			style := "normal"
			if s.italic {
				style = "italic"
			}
			escaped = fmt.Sprintf(`<tspan dy="%.1f" font-size="%.3g" font-style="%s">%s</tspan>`,
				lift-s.lift(text.size), s.size(text.size), style, escaped)
		}
		b.WriteString(escaped)
		lift = s.lift(text.size)
	}
	b.WriteString("</text>\n")
}

// eachOutline visits the contours of a span's letters, as they lie in the scene.
func (s *scene) eachOutline(text label, part span, start point, visit func(vg.Path)) {
	for _, each := range s.letters(part) {
		path := each.outline(part.size(text.size))
		for i := range path {
			path[i].Pos = text.place(start.Add(path[i].Pos))
		}
		visit(path)
		start.X += each.advance(part.size(text.size))
	}
}

func (s *scene) png(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(s.width, s.height), vgimg.UseDPI(200), vgimg.UseBackgroundColor(paper))
	canvas.Translate(at(0, s.height))
	canvas.Scale(1, -1)
	for _, each := range s.shapes {
		var path vg.Path
		for i, p := range each.points {
			switch {
			case each.radius > 0:
				path.Move(p.Add(at(each.radius, 0)))
				path.Arc(p, each.radius, 0, 2*math.Pi)
			case i == 0:
				path.Move(p)
			default:
				path.Line(p)
			}
		}
		canvas.SetColor(each.colour)
		canvas.SetLineWidth(each.width)
		canvas.SetLineDash(each.dashes, 0)
		if each.width > 0 {
			canvas.Stroke(path)
		} else {
			canvas.Fill(path)
		}
	}
	for _, text := range s.labels {
		canvas.SetColor(text.colour)
		s.eachSpan(text, func(part span, start point) { s.eachOutline(text, part, start, canvas.Fill) })
	}
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

func (s *scene) pdf(w io.Writer) error {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: float64(s.width), Ht: float64(s.height)}})
	doc.SetCreationDate(time.Unix(0, 0).UTC()) // so that the same figure is the same file
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	for _, each := range s.shapes {
		pdfShape(doc, each)
	}
	doc.SetAlpha(1, "Normal")
	for _, text := range s.labels {
		s.eachSpan(text, func(part span, start point) { s.pdfSpan(doc, text, part, start) })
	}
	return doc.Output(w)
}

func pdfShape(doc *fpdf.Fpdf, each shape) {
	c, style := each.colour, "F"
	doc.SetAlpha(opacity(c), "Normal")
	doc.SetFillColor(int(c.R), int(c.G), int(c.B))
	if each.width > 0 {
		var dashes []float64
		for _, dash := range each.dashes {
			dashes = append(dashes, float64(dash))
		}
		style = "D"
		doc.SetDrawColor(int(c.R), int(c.G), int(c.B))
		doc.SetLineWidth(float64(each.width))
		doc.SetDashPattern(dashes, 0)
	}
	if each.radius > 0 {
		doc.Circle(float64(each.points[0].X), float64(each.points[0].Y), float64(each.radius), style)
	} else if len(each.points) > 1 {
		doc.MoveTo(float64(each.points[0].X), float64(each.points[0].Y))
		for _, p := range each.points[1:] {
			doc.LineTo(float64(p.X), float64(p.Y))
		}
		doc.DrawPath(style)
	}
}

// pdfSpan sets text in the embedded font. A span with letters that it lacks is drawn as shapes.
func (s *scene) pdfSpan(doc *fpdf.Fpdf, text label, part span, start point) {
	c := text.colour
	if strings.ContainsFunc(asDrawn(part.text), func(r rune) bool { _, has := find(ownFonts()[part.italic], r); return !has }) {
		doc.SetFillColor(int(c.R), int(c.G), int(c.B))
		s.eachOutline(text, part, start, func(path vg.Path) {
			for _, piece := range path {
				step := doc.LineTo
				if piece.Type == vg.MoveComp {
					step = doc.MoveTo
				}
				step(float64(piece.Pos.X), float64(piece.Pos.Y))
			}
			doc.DrawPath("F")
		})
		return
	}
	style := ""
	if part.italic {
		style = "I"
	}
	origin := text.place(start)
	doc.AddUTF8FontFromBytes("LiberationSans", style, fontFiles[part.italic])
	doc.SetFont("LiberationSans", style, float64(part.size(text.size)))
	doc.SetTextColor(int(c.R), int(c.G), int(c.B))
	doc.TransformBegin()
	if text.upright {
		doc.TransformRotate(90, float64(origin.X), float64(origin.Y))
	}
	doc.Text(float64(origin.X), float64(origin.Y), asDrawn(part.text))
	doc.TransformEnd()
}

// tex writes a picture for \input. It chooses no font, so its text is set in the paper's.
func (s *scene) tex(w io.Writer) error {
	var b bytes.Buffer
	place := func(p point) string { return fmt.Sprintf(`{\pgfqpoint{%.2fbp}{%.2fbp}}`, p.X, s.height-p.Y) }
	colour := func(c color.NRGBA) string {
		return fmt.Sprintf(`\color[rgb]{%.3f,%.3f,%.3f}`, float64(c.R)/0xff, float64(c.G)/0xff, float64(c.B)/0xff)
	}
	fmt.Fprintf(
		&b,
		"%% Load \\usepackage{pgf} or tikz, and \\input this file.\n\\begin{pgfpicture}\n\\pgfpathrectanglecorners%s%s\\pgfusepath{use "+
			"as bounding box}\\pgfsetroundjoin\n",
		place(at(0, 0)),
		place(at(s.width, s.height)),
	)
	for _, each := range s.shapes {
		b.WriteString(`\begin{pgfscope}` + colour(each.colour))
		for i, p := range each.points {
			switch {
			case each.radius > 0:
				fmt.Fprintf(&b, `\pgfpathcircle%s{%gbp}`, place(p), each.radius)
			case i == 0:
				b.WriteString(`\pgfpathmoveto` + place(p))
			default:
				b.WriteString("%\n" + `\pgfpathlineto` + place(p))
			}
		}
		var dashes string
		for _, dash := range each.dashes {
			dashes += fmt.Sprintf("{%gbp}", dash)
		}
		if each.width > 0 {
			fmt.Fprintf(&b, `\pgfsetlinewidth{%gbp}\pgfsetdash{%s}{0bp}\pgfusepath{stroke}`, each.width, dashes)
		} else {
			fmt.Fprintf(&b, `\pgfsetfillopacity{%.2g}\pgfusepath{fill}`, opacity(each.colour))
		}
		b.WriteString("\\end{pgfscope}\n")
	}
	for _, text := range s.labels {
		parts := strings.Split(text.text, mathMark)
		for i := 0; i < len(parts); i += 2 {
			parts[i] = table.LaTeX(parts[i])
		}
		angle := 0
		if text.upright {
			angle = 90
		}
		fmt.Fprintf(
			&b,
			`\pgftext[base,%sat=%s,rotate=%d]{%s\fontsize{%.3g}{%.3[5]g}\selectfont %s}`+"\n",
			[]string{"left,", "", "right,"}[int(2*text.share)],
			place(
				text.place(at(0, -span{}.lift(text.size))),
			),
			angle,
			colour(text.colour),
			text.size,
			strings.Join(parts, "$"),
		)
	}
	b.WriteString("\\end{pgfpicture}%\n")
	_, err := b.WriteTo(w)
	return err
}
