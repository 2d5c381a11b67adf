package figure

import (
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/sweep/sweep/internal/value"
)

const cellSize length = 7 // of the text in a cell

func (h *Heat) finiteValues() (values []float64) {
	for _, v := range slices.Concat(h.Values...) {
		if value.Finite(v) {
			values = append(values, tame(v))
		}
	}
	return values
}

func (l *layout) makeHeatRamps() {
	var scales []string
	values := map[string][]float64{}
	centred := map[string]bool{}
	for _, f := range l.frames {
		if f.Heat == nil {
			continue
		}
		if !slices.Contains(scales, f.Heat.Scale) {
			scales = append(scales, f.Heat.Scale)
		}
		values[f.Heat.Scale] = append(values[f.Heat.Scale], f.Heat.finiteValues()...)
		centred[f.Heat.Scale] = f.Heat.Centred
		for _, reason := range slices.Sorted(maps.Values(f.Heat.Gaps)) {
			l.noteReason(reason)
		}
	}
	for _, name := range scales {
		if all := values[name]; centred[name] && all != nil {
			reach := max(-slices.Min(all), slices.Max(all))
			l.heats = append(l.heats, newRamp(Axis{Label: name}, []float64{-reach, reach}, nil))
		} else {
			l.heats = append(l.heats, newRamp(Axis{Label: name, Log: true}, all, areaColours))
		}
	}
}

func spellCell(v float64, digits int) string {
	text := strconv.FormatFloat(v, 'g', digits, 64)
	if size := math.Abs(v); size >= 0.001 && size < 1e4 {
		text = strconv.FormatFloat(v, 'f', max(0, digits-1-int(math.Floor(math.Log10(size)))), 64)
	}
	return typographicMinus(value.ShortExponent(text))
}

// digits returns how many it takes to tell apart the values that are not near ties.
func (h *Heat) digits() int {
	const fewest, most = 2, 7
	values := slices.Sorted(slices.Values(h.finiteValues()))
	if len(values) == 0 {
		return fewest
	}
	kept := withoutOutliers(values, true)
	nearTie := (slices.Max(kept) - values[0]) / 100
	for digits := fewest; digits < most; digits++ {
		apart := true
		for i := 1; i < len(values); i++ {
			apart = apart && (values[i]-values[i-1] <= nearTie || spellCell(values[i], digits) != spellCell(values[i-1], digits))
		}
		if apart {
			return digits
		}
	}
	return most
}

func (l *layout) heatCellWidth(h *Heat) (width length) {
	digits := h.digits()
	for _, v := range h.finiteValues() {
		width = max(width, l.widthOf(spellCell(v, digits), cellSize)+3)
	}
	return width
}

func (l *layout) drawHeat(f *frame, b box) {
	h := f.Heat
	colours := l.heats[slices.IndexFunc(l.heats, func(r *ramp) bool { return r.label == h.Scale })]
	digits := h.digits()
	size := cellSize * min(1, b.Size().X/length(len(h.Columns))/l.heatCellWidth(h))
	legible := size >= 5 && b.Size().Y/length(len(h.Rows)) >= leading*size
	for r, row := range h.Values {
		for c, v := range row {
			cell := box{Min: f.place(b, float64(c)-0.49, float64(r)+0.48), Max: f.place(b, float64(c)+0.49, float64(r)-0.48)}
			centre := cell.Min.Add(cell.Max).Scale(0.5)
			if reason := h.Gaps[[2]int{r, c}]; reason != "" {
				l.fill(gridColor, corners(cell)...)
				l.markGap(reason, ink, centre)
			} else if value.Finite(v) {
				shade := colours.shade(v)
				l.fill(shade, corners(cell)...)
				if legible {
					l.labels = append(l.labels,
						label{text: spellCell(v, digits), anchor: centre, share: 0.5, size: size, colour: contrasting(shade)})
				}
			}
		}
	}
}

func contrasting(shade color.NRGBA) color.NRGBA {
	if color.GrayModel.Convert(shade).(color.Gray).Y > 0x80 {
		return color.NRGBA{0x11, 0x11, 0x11, 0xff}
	}
	return color.NRGBA{0xfe, 0xfe, 0xfe, 0xff}
}
