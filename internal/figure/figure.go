// Package figure draws reports as small multiples, with one legend outside them. It computes nothing.
package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// MaxPanels is how many panels a figure shows. It says so if there are more.
const MaxPanels = 36

// A Figure is a grid of panels with common axes.
type Figure struct {
	Title  string
	X, Y   Axis
	Scale  string // what a heat map's colours measure
	Panels []Panel
	Keys   []Series // legend entries beyond those of the named series
	Inches float64  // the width, or 0 for what suits the panels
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

// Width and height of one panel, of a panel that stands alone, and of the smallest that can be read.
const (
	panelWidth, panelHeight vg.Length = 230, 175
	aloneWidth, aloneHeight vg.Length = 420, 270
	leastWidth, leastHeight vg.Length = 150, 145
	margin, lineHeight      vg.Length = 8, 15
)

// Write draws the figure as svg, png or pdf.
func (f *Figure) Write(w io.Writer, format string) error {
	l := f.layOut()
	switch format {
	case "png":
		canvas := vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(l.width, l.height), vgimg.UseDPI(170))}
		l.draw(draw.New(canvas))
		_, err := canvas.WriteTo(w)
		return err
	case "pdf":
		canvas := vgpdf.New(l.width, l.height)
		l.draw(draw.New(outlinedText{canvas}))
		_, err := canvas.WriteTo(w)
		return err
	}
	canvas := vgsvg.New(l.width, l.height)
	l.draw(draw.New(canvas))
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// Arial and Helvetica have the widths of the font that the text was measured in.
	const family = `style="font-family:Liberation Sans`
	_, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")))
	return err
}

type layout struct {
	*Figure
	title                 []string
	panels                []Panel
	rows, columns         int
	legend                [][]Series
	colours               *colourScale // nil without heat maps
	width, height         vg.Length
	head, foot, rightSide vg.Length
}

func (f *Figure) layOut() *layout {
	l, title := &layout{Figure: f, panels: f.Panels}, f.Title
	if len(l.panels) > MaxPanels {
		l.panels, title = l.panels[:MaxPanels], fmt.Sprintf("%s (the first %d of %d panels)", title, MaxPanels, len(f.Panels))
	} else if len(l.panels) == 0 {
		l.panels = []Panel{{}}
	}
	count := len(l.panels)
	if l.columns = int(math.Ceil(math.Sqrt(float64(count)))); count <= 3 {
		l.columns = count
	}
	width, height := panelWidth, panelHeight
	if count == 1 {
		width, height = aloneWidth, aloneHeight
	} else if l.columns == count || l.panels[0].Heat != nil {
		width, height = 1.25*panelWidth, 1.25*panelHeight
	}
	if l.panels[0].Heat != nil {
		l.colours, l.rightSide = newColourScale(l.panels), colourBarWidth
	}
	if f.Inches > 0 {
		room := vg.Length(f.Inches)*vg.Inch - l.rightSide - 2*margin
		l.columns = max(1, min(l.columns, int(room/leastWidth)))
		fitted := room / vg.Length(l.columns)
		width, height = fitted, max(leastHeight, height*fitted/width)
	}
	l.rows = (count + l.columns - 1) / l.columns
	l.width = vg.Length(l.columns)*width + l.rightSide + 2*margin
	l.title, l.legend = wrap(title, textStyle(12), l.width-2*margin), l.legendRows(l.width-4*margin)
	l.head, l.foot = margin+vg.Length(len(l.title))*lineHeight, margin+vg.Length(len(l.legend))*lineHeight
	l.height = vg.Length(l.rows)*height + l.head + l.foot
	return l
}

func (l *layout) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	for i, line := range l.title {
		c.FillText(centred(textStyle(12)), vg.Point{X: l.width / 2, Y: l.height - margin - (vg.Length(i)+0.4)*lineHeight}, line)
	}
	l.drawLegend(c)
	area := draw.Crop(c, margin, -margin-l.rightSide, l.foot, -l.head)
	plots := make([][]*plot.Plot, l.rows)
	for r := range plots {
		plots[r] = make([]*plot.Plot, l.columns)
	}
	var titles [][]string
	var titleRoom vg.Length
	for i, panel := range l.panels {
		p := newPlot()
		titles = append(titles, wrap(panel.Title, textStyle(9.5), area.Size().X/vg.Length(l.columns)-40))
		titleRoom = max(titleRoom, 12*vg.Length(len(titles[i])))
		own := panel.Y.Label != ""
		if !own {
			panel.X, panel.Y = l.X, l.Y
		}
		if own || i%l.columns == 0 {
			p.Y.Label.Text = panel.Y.Label
		}
		if own || i+l.columns >= len(l.panels) {
			p.X.Label.Text = panel.X.Label
		}
		if panel.Heat != nil {
			addHeat(p, panel.Heat, l.colours)
		} else {
			addSeries(p, panel)
		}
		plots[i/l.columns][i%l.columns] = p
	}
	canvases := plot.Align(plots, draw.Tiles{Rows: l.rows, Cols: l.columns, PadX: 14, PadY: 8 + titleRoom, PadTop: 4 + titleRoom, PadBottom: 6, PadRight: 4}, area)
	for i, title := range titles {
		p, canvas := plots[i/l.columns][i%l.columns], canvases[i/l.columns][i%l.columns]
		p.Draw(canvas)
		// A plot's own title is not centred on its data, and moves with its labels.
		data := p.DataCanvas(canvas)
		for k, line := range title {
			c.FillText(centred(textStyle(9.5)), vg.Point{X: data.Center().X, Y: data.Max.Y + 12*vg.Length(len(title)-k) - 3}, line)
		}
	}
	if l.colours != nil {
		l.colours.drawBar(draw.Crop(c, l.width-l.rightSide, -margin, l.foot+40, -l.head-24), l.Scale)
	}
}

func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor, p.TextHandler = nil, handler
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		restyle(&axis.Label.TextStyle, 10)
		restyle(&axis.Tick.Label, 8.5)
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding, axis.Label.Padding = ink, ink, 4, 0, 3
	}
	return p
}
