package figure

import (
	"fmt"
	"slices"
)

const (
	swatchWidth, keyGap length = 18, 12
	mostKeys                   = 40
)

// A key is one entry of the legend: a series, or the reason of a gap.
type key struct {
	Series
	isGap bool
	lines []string
	width length
}

func (l *layout) keys() (keys []key) {
	seen, more := map[string]bool{"": true}, 0
	for _, f := range l.frames {
		for _, s := range f.Series {
			switch {
			case seen[s.Name]:
			case len(keys) < mostKeys:
				keys = append(keys, key{Series: s})
			default:
				more++
			}
			seen[s.Name] = true
		}
	}
	if more > 0 {
		keys = append(keys, key{Series: Series{Name: fmt.Sprintf("and %d more", more)}})
	}
	for _, s := range l.Keys {
		keys = append(keys, key{Series: s})
	}
	for _, reason := range l.reasons {
		keys = append(keys, key{Series: Series{Name: reason}, isGap: true})
	}
	for i := range keys {
		keys[i].lines = l.wrap(keys[i].Name, keySize, l.width-2*margin-swatchWidth-4)
		keys[i].width = swatchWidth + 4 + l.widest(keys[i].lines, keySize)
	}
	return keys
}

// drawLegend draws the keys, the ramps and the notes from a height down, and returns where they end.
func (l *layout) drawLegend(y length) length {
	for keys := l.keys(); len(keys) > 0; {
		count, used := 1, keys[0].width
		for count < len(keys) && used+keyGap+keys[count].width <= l.width-2*margin {
			used = used + keyGap + keys[count].width
			count++
		}
		x, height := (l.width-used)/2, length(0)
		for _, k := range keys[:count] {
			l.drawKey(k, at(x, y+1+leading*keySize/2))
			x = x + k.width + keyGap
			height = max(height, heightOf(k.lines, keySize)+2)
		}
		y, keys = y+height, keys[count:]
	}
	ramps := slices.Clone(l.heats)
	if l.levels != nil {
		ramps = append(ramps, l.levels)
	}
	for _, r := range ramps {
		y = l.drawRamp(r, y+2)
	}
	for _, note := range l.notes {
		lines := l.wrap(note, tickSize, l.width-2*margin)
		l.writeLines(lines, at(margin, y+2+heightOf(lines, tickSize)/2), 0, tickSize, false)
		y += heightOf(lines, tickSize) + 2
	}
	return y
}

func (l *layout) drawKey(k key, start point) {
	across := func(rise length, xs ...length) (points []point) {
		for _, x := range xs {
			points = append(points, start.Add(at(x, rise)))
		}
		return points
	}
	const pointMarks = Dots | Ring // drawn once in a swatch, and not across it
	swatch := box{Min: start.Sub(at(1, 8)), Max: start.Add(at(swatchWidth+1, 8))}
	lines := k.Series
	points := k.Series
	lines.Marks = k.Marks &^ pointMarks
	points.Marks = k.Marks & pointMarks
	l.drawStretch(lines, swatch, across(0, 0, swatchWidth), across(3.5, 0, swatchWidth), across(-3.5, 0, swatchWidth))
	l.drawStretch(points, swatch, across(0, swatchWidth/2), across(0, swatchWidth/2), across(0, swatchWidth/2))
	if k.isGap {
		l.markGap(k.Name, ink, across(0, swatchWidth/2)[0])
	}
	l.writeLines(k.lines, start.Add(at(swatchWidth+4, heightOf(k.lines, keySize)/2-leading*keySize/2)), 0, keySize, false)
}

func (l *layout) drawRamp(r *ramp, y length) length {
	const thickness, inset = 7, 25
	if r.empty {
		return y
	}
	title := r.label
	if r.capped {
		title += " (larger values have the last colour)"
	}
	lines := l.wrap(title, keySize, l.width-2*margin)
	width := min(220, l.width-2*inset)
	l.writeLines(lines, at(l.width/2, y+heightOf(lines, keySize)/2), 0.5, keySize, false)
	left := (l.width - width) / 2
	y = y + heightOf(lines, keySize) + 1
	for i, shade := range r.shades {
		l.fill(shade, corners(box{Min: at(left+width*length(i)/rampShades, y), Max: at(left+width, y+thickness)})...)
	}
	for _, t := range r.ticks(width, func(text string) length { return l.widthOf(text, tickSize) + 5 }) {
		if foot := at(left+width*length(r.share(t.value)), y+thickness); t.text != "" {
			l.stroke(ink, 0.5, foot, foot.Add(at(0, 2)))
			l.write(t.text, foot.Add(at(0, 3+leading*tickSize/2)), 0.5)
		}
	}
	return y + thickness + 3 + leading*tickSize
}
