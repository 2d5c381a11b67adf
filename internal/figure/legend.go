package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	swatchWidth, keyGap vg.Length = 20, 16
	pointMarks                    = Dots | Ring | Cross // drawn once in a swatch, and not across it
	mostKeys                      = 40
)

func keyWidth(s Series) vg.Length { return swatchWidth + 4 + textStyle(9).Width(s.Name) + keyGap }

// legendRows gives each name one entry, and breaks the entries into rows.
func (l *layout) legendRows(width vg.Length) (rows [][]Series) {
	var keys, last []Series
	for _, panel := range l.panels {
		for _, s := range panel.Series {
			if s.Name != "" && len(keys) < mostKeys && !slices.ContainsFunc(keys, func(key Series) bool { return key.Name == s.Name }) {
				keys = append(keys, s)
			}
			if len(s.Diverged) > 0 {
				last = []Series{{Name: "diverged", Colour: Ink, Marks: Cross}}
			}
		}
	}
	used := width
	for _, key := range slices.Concat(keys, l.Keys, last) {
		key.Name = shorten(key.Name, textStyle(9), width-swatchWidth)
		if used += keyWidth(key); used > width {
			rows, used = append(rows, nil), keyWidth(key)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], key)
	}
	return rows
}

func (l *layout) drawLegend(c draw.Canvas) {
	for r, row := range l.legend {
		at := vg.Point{X: (l.width + keyGap) / 2, Y: l.foot - (vg.Length(r)+0.5)*lineHeight}
		for _, key := range row {
			at.X -= keyWidth(key) / 2
		}
		for _, key := range row {
			across := func(rise vg.Length, xs ...vg.Length) (points []vg.Point) {
				for _, x := range xs {
					points = append(points, at.Add(vg.Point{X: x, Y: rise}))
				}
				return points
			}
			Series{Colour: key.Colour, Marks: key.Marks &^ pointMarks}.draw(c, across(0, 0, swatchWidth), across(-3.5, 0, swatchWidth), across(3.5, 0, swatchWidth))
			Series{Colour: key.Colour, Marks: key.Marks & pointMarks}.draw(c, across(0, swatchWidth/2), across(-5, swatchWidth/2), across(5, swatchWidth/2))
			c.FillText(textStyle(9), at.Add(vg.Point{X: swatchWidth + 4}), key.Name)
			at.X += keyWidth(key)
		}
	}
}
