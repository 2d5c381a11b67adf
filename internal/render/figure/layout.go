package figure

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Sizes of text, and lengths.
const (
	titleSize, labelSize, keySize, tickSize length = 11, 9.5, 8.5, 8

	margin, panelGap, tickLength length = 5, 10, 3
	leastWidth, leastHeight      length = 60, 60 // of the data of a panel
	sharesBelow                  length = 120    // panels narrower than this share their y axis
)

type layout struct {
	*Figure
	*scene
	frames        []*frame
	rows, columns int
	shared        bool
	levels        *ramp
	heats         []*ramp
	reasons       []string // of the gaps that are drawn
	noted         map[string]int
	notes         []string
}

// A frame is a panel with its scales, and the room that it needs around its data.
type frame struct {
	Panel
	x, y               scale
	own                bool // its axes are not the figure's
	highIsGood         bool
	title              []string
	xLabel, yLabel     []string
	xTicks, yTicks     []tick
	xNames, yNames     [][]string
	upright            bool    // its names along x are
	nameSize, ySize    length  // of its names along x, and along y
	ceiling            float64 // above which a value is off the scale
	tickWidth, nameRun length
}

func (f *Figure) layOut(format string) *scene {
	l := &layout{Figure: f, scene: &scene{lettering: lettering{format}}}
	l.makeFrames()
	width, height := l.chooseGrid()
	// The margins depend on the ticks, and those on the size. A few rounds settle it, in which the width only shrinks.
	left, top, bottom := l.measure(width, height)
	for round := 0; f.Width > 0 && round < 6; round++ {
		fitting := max(20, (length(f.Width)*vg.Inch-2*margin-l.leftMargins(left))/length(l.columns)-panelGap)
		if round > 0 && fitting >= width {
			break
		}
		width = fitting
		left, top, bottom = l.measure(width, height)
	}
	l.width = max(length(f.Width)*vg.Inch, 2*margin+length(l.columns)*(width+panelGap)+l.leftMargins(left))
	title := l.wrap(f.Title, titleSize, l.width-2*margin)
	head := margin + heightOf(title, titleSize)
	for round := 0; f.Height > 0 && round < 2; round++ {
		trial := *l
		trial.scene = &scene{width: l.width, lettering: l.lettering}
		height = max(12, (length(f.Height)*vg.Inch-head-trial.drawLegend(0)-margin)/length(l.rows)-top-bottom)
		left, _, _ = l.measure(width, height)
		width = min(width, (l.width-2*margin-l.leftMargins(left))/length(l.columns)-panelGap)
		left, top, bottom = l.measure(width, height)
	}
	l.writeLines(title, at(l.width/2, (margin+head)/2), 0.5, titleSize, false)
	for i, each := range l.frames {
		x := margin + left + length(i%l.columns)*(width+panelGap+l.innerLeft(left))
		y := head + top + length(i/l.columns)*(top+height+bottom)
		l.drawFrame(each, box{Min: at(x, y), Max: at(x+width, y+height)})
	}
	l.height = l.drawLegend(head+length(l.rows)*(top+height+bottom)) + margin
	return l.scene
}

// innerLeft is the left margin of a panel that is not the first of its row.
func (l *layout) innerLeft(left length) length {
	if l.shared {
		return 0
	}
	return left
}

func (l *layout) leftMargins(left length) length { return left + length(l.columns-1)*l.innerLeft(left) }

func (l *layout) makeFrames() {
	panels := slices.Clone(l.Panels)
	if len(panels) > MaxPanels {
		rest := Panel{Title: fmt.Sprintf("the other %d panels, overlaid", len(panels)-MaxPanels+1)}
		for _, p := range panels[MaxPanels-1:] {
			rest.Series = append(rest.Series, p.Series...)
			if p.Heat != nil {
				rest.Title = fmt.Sprintf("%d more panels are left out", len(panels)-MaxPanels+1)
				for _, reason := range slices.Sorted(maps.Values(p.Heat.Gaps)) {
					rest.Series = append(rest.Series, Series{Colour: Ink, Gaps: []Gap{{math.NaN(), reason}}})
				}
			}
		}
		rest.X = Axis{Log: l.X.Log, Names: l.X.Names, Label: l.X.Label}
		rest.Y = Axis{Label: cmp.Or(l.Y.Label, "value"), Log: l.Y.Log}
		panels = append(panels[:MaxPanels-1], rest)
	} else if len(panels) == 0 {
		panels = []Panel{{}}
	}
	var levels []float64
	for _, p := range panels {
		f := &frame{Panel: p, own: p.Y.Label != "", highIsGood: l.HighIsGood}
		if !f.own {
			f.X, f.Y = l.X, l.Y
		}
		for _, s := range p.Series {
			if s.Level != nil {
				levels = append(levels, tame(*s.Level))
			}
		}
		l.frames = append(l.frames, f)
	}
	if levels != nil {
		l.levels = newRamp(l.Ramp, []float64{slices.Min(levels), slices.Max(levels)}, lineColours)
	}
	l.makeHeatRamps()
}

// chooseGrid settles the rows and columns and the scales, and returns a first size for the data of each panel.
func (l *layout) chooseGrid() (width, height length) {
	count := len(l.frames)
	l.columns = int(math.Ceil(math.Sqrt(float64(count))))
	width = 185
	height = 135
	if count <= 3 {
		l.columns = count
		width = 230
		height = 170
	}
	if count == 1 {
		width, height = 360, 230
	}
	l.columns = min(count, cmp.Or(l.Columns, l.columns))
	alike := !slices.ContainsFunc(l.frames, func(f *frame) bool { return f.own || f.Heat != nil })
	if l.Width > 0 {
		const axisRoom = 42
		room := length(l.Width)*vg.Inch - 2*margin
		least := leastWidth + axisRoom
		if alike {
			room, least = room-axisRoom, leastWidth
		}
		if l.Columns == 0 || length(l.Columns)*least > 2*room {
			l.columns = max(1, min(l.columns, int(room/least)))
		}
		width = room/length(l.columns) - (least - leastWidth)
		height = max(leastHeight, min(0.68*width, height, 7*vg.Inch/length((count+l.columns-1)/l.columns)))
		l.shared = alike && l.columns > 1 && width < sharesBelow
	}
	l.rows = (count + l.columns - 1) / l.columns
	l.makeScales()
	// Each name along an axis needs a line of its own.
	const mostNames = 150
	for _, f := range l.frames {
		if l.Width == 0 {
			width = max(width, leading*tickSize*length(min(len(f.x.names), mostNames)))
		}
		if l.Width == 0 && f.Heat != nil && len(f.x.names) <= 16 {
			width = max(width, length(len(f.x.names))*l.heatCellWidth(f.Heat))
		}
		height = max(height, leading*tickSize*length(min(len(f.y.names), mostNames)))
	}
	return width, height
}

// measure sets the texts of every frame, and returns the margins that suit them all.
func (l *layout) measure(width, height length) (left, top, bottom length) {
	l.noted, l.notes = map[string]int{}, nil
	for i, f := range l.frames {
		first := i%l.columns == 0
		last := i+l.columns >= len(l.frames)
		f.title = l.fit(f.Title, labelSize-0.5, width, 3)
		f.xLabel = nil
		f.yLabel = nil
		if f.own || first {
			f.yLabel = l.fit(f.Y.Label, labelSize, height, 2)
		}
		if f.own || last {
			f.xLabel = l.fit(f.X.Label, labelSize, width, 2)
		}
		l.measureY(f, height, first || !l.shared)
		l.measureX(f, width)
		left = max(left, heightOf(f.yLabel, labelSize)+f.tickWidth+tickLength+5)
		top = max(top, heightOf(f.title, labelSize)+7)
		bottom = max(bottom, tickLength+f.nameRun+heightOf(f.xLabel, labelSize)+7)
	}
	return left, top, bottom
}

// spacing returns the size at which names fit along an axis, and how many must be passed over between two if none does.
func (l *layout) spacing(names int, along length) (size length, stride int) {
	const smallest = 5
	size = min(tickSize, max(smallest, along/length(names)/leading))
	stride = int(math.Ceil(float64(size*leading*length(names)/along) - 1e-9))
	if note := "An axis has too many names for its length, so only some are shown; the table has all."; stride > 1 &&
		!slices.Contains(l.notes, note) {
		l.notes = append(l.notes, note)
	}
	return size, stride
}

func (l *layout) measureY(f *frame, height length, labelled bool) {
	f.yTicks = nil
	f.yNames = nil
	f.tickWidth = 0
	if f.y.names == nil {
		f.yTicks = f.y.ticks(height, func(string) length { return 1.6 * tickSize })
		for i := range f.yTicks {
			if !labelled && f.yTicks[i].text != "" {
				f.yTicks[i].text = " " // a grid line without a label
			}
			f.tickWidth = max(f.tickWidth, l.widthOf(f.yTicks[i].text, tickSize))
		}
		return
	}
	size, stride := l.spacing(len(f.y.names), height)
	f.yNames = make([][]string, len(f.y.names))
	f.ySize = size
	lines := int(min(max(height/length(len(f.y.names))/leading/size, 1), 3))
	widest := length(130)
	if l.Width > 0 {
		widest = min(widest, length(l.Width)*vg.Inch/length(l.columns)/4)
	}
	for i := 0; i < len(f.yNames); i += stride {
		f.yNames[i] = l.fit(f.y.names[i], size, widest, lines)
		f.tickWidth = max(f.tickWidth, l.widest(f.yNames[i], size))
	}
}

func (l *layout) measureX(f *frame, width length) {
	f.xTicks = nil
	f.xNames = nil
	f.nameRun = leading * tickSize
	if f.x.names == nil {
		f.xTicks = f.x.ticks(width, func(text string) length { return l.widthOf(text, tickSize) + 5 })
		// A label at an end must not reach into the next panel, or out of the figure.
		for i, t := range f.xTicks {
			half := l.widthOf(t.text, tickSize) / 2
			place := width * length(f.x.share(t.value))
			if half-place > 3 || half-(width-place) > panelGap-4 {
				f.xTicks[i].text = ""
			}
		}
		return
	}
	const lines, longest = 3, 110
	slot := width/length(len(f.x.names)) - 3
	f.upright = slices.ContainsFunc(f.x.names, func(name string) bool {
		wrapped := l.wrap(name, tickSize, slot)
		return len(wrapped) > lines || l.widest(wrapped, tickSize) > slot || len(wrapped) > 1 && slot < 45
	})
	size, stride := l.spacing(len(f.x.names), width)
	f.xNames = make([][]string, len(f.x.names))
	f.nameSize = size
	for i := 0; i < len(f.xNames); i += stride {
		if f.upright {
			f.xNames[i] = l.fit(f.x.names[i], size, longest, int(min(max(slot/leading/size, 1), lines)))
			f.nameRun = max(f.nameRun, l.widest(f.xNames[i], size)+2)
		} else {
			f.xNames[i] = l.wrap(f.x.names[i], size, slot)
			f.nameRun = max(f.nameRun, heightOf(f.xNames[i], size))
		}
	}
}

func (l *layout) drawFrame(f *frame, b box) {
	centre := b.Min.Add(b.Max).Scale(0.5)
	l.writeLines(f.title, at(centre.X, b.Min.Y-5-heightOf(f.title, labelSize)/2), 0.5, labelSize-0.5, false)
	l.writeLines(f.xLabel, at(centre.X, b.Max.Y+tickLength+f.nameRun+2+heightOf(f.xLabel, labelSize)/2), 0.5, labelSize, false)
	l.writeLines(f.yLabel, at(b.Min.X-tickLength-f.tickWidth-5-heightOf(f.yLabel, labelSize)/2, centre.Y), 0.5, labelSize, true)
	for _, t := range f.xTicks {
		foot := at(f.place(b, t.value, 0).X, b.Max.Y)
		l.drawTick(t, foot, at(foot.X, b.Min.Y), at(0, tickLength))
		l.write(t.text, foot.Add(at(0, tickLength+leading*tickSize/2+1)), 0.5)
	}
	for _, t := range f.yTicks {
		foot := at(b.Min.X, f.place(b, 0, t.value).Y)
		l.drawTick(t, foot, at(b.Max.X, foot.Y), at(-tickLength, 0))
		l.write(t.text, foot.Add(at(-tickLength-2, 0)), 1)
	}
	for i, lines := range f.xNames {
		foot := at(f.place(b, float64(i), 0).X, b.Max.Y+tickLength+1)
		if f.upright {
			l.writeLines(lines, foot, 1, f.nameSize, true)
		} else {
			l.writeLines(lines, foot.Add(at(0, heightOf(lines, f.nameSize)/2)), 0.5, f.nameSize, false)
		}
	}
	for i, lines := range f.yNames {
		l.writeLines(lines, at(b.Min.X-tickLength-2, f.place(b, 0, float64(i)).Y), 1, f.ySize, false)
	}
	if f.Heat != nil {
		l.drawHeat(f, b)
		return
	}
	l.stroke(ink, 0.6, b.Min, at(b.Min.X, b.Max.Y), b.Max)
	l.drawSeries(f, b)
}

func (l *layout) drawTick(t tick, foot, across, outward point) {
	if t.text == "" {
		outward = outward.Scale(0.5)
	} else {
		l.stroke(gridColor, 0.5, foot, across)
	}
	l.stroke(ink, 0.5, foot, foot.Add(outward))
}

func (f *frame) place(b box, x, y float64) point {
	clamp := func(share float64) length { return length(min(max(share, -100), 100)) }
	return at(b.Min.X+b.Size().X*clamp(f.x.share(x)), b.Max.Y-b.Size().Y*clamp(f.y.share(y)))
}
