package figure

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	colourmap "gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"

	"github.com/sweep/sweep/internal/value"
)

// A scale maps values to shares of an axis, from 0 to 1.
type scale struct {
	low, high float64
	log       bool
	names     []string
	empty     bool
}

// tame brings a finite number into the range in which a scale can compute with it.
func tame(x float64) float64 {
	if x == 0 || !value.Finite(x) {
		return x
	}
	return math.Copysign(min(1e100, max(1e-150, math.Abs(x))), x)
}

// newScale covers some finite values, with a share of room at each end.
func newScale(a Axis, values []float64, room float64) scale {
	switch {
	case len(a.Names) > 0:
		return scale{low: -0.5, high: float64(len(a.Names)) - 0.5, names: a.Names}
	case len(values) == 0:
		return scale{high: 1, empty: true}
	}
	low := slices.Min(values)
	high := slices.Max(values)
	if a.Log && low > 0 {
		factor := math.Pow(high/low, room)
		if high/low < 1+1e-9 {
			factor = 1.05
		}
		return scale{low: low / factor, high: high * factor, log: true}
	}
	extra := room * (high - low)
	if high-low <= 1e-9*math.Abs(high) {
		extra = max(0.05*math.Abs(high), 1e-9)
	}
	return scale{low: low - extra, high: high + extra}
}

func (s scale) share(x float64) float64 {
	x = tame(x)
	if s.log {
		return (math.Log(max(x, 1e-200)) - math.Log(s.low)) / (math.Log(s.high) - math.Log(s.low))
	}
	return (x - s.low) / (s.high - s.low)
}

// withoutOutliers drops the largest values, if they would leave three quarters of all in a small part of the axis.
func withoutOutliers(values []float64, log bool) []float64 {
	if len(values) < 4 {
		return values
	}
	sorted := slices.Sorted(slices.Values(values))
	measure := func(x float64) float64 { return x }
	gap := 0.0
	factor := 20.0
	if log && sorted[0] > 0 {
		measure = math.Log10
		gap = 2
		factor = 5
	}
	low := measure(sorted[0])
	most := measure(sorted[(len(sorted)-1)*3/4])
	if most == low || measure(sorted[len(sorted)-1])-most <= max(gap, factor*(most-low)) {
		return values
	}
	return slices.DeleteFunc(sorted, func(x float64) bool { return measure(x) > most+2*(most-low) })
}

type tick struct {
	value float64
	text  string // empty for a minor one
}

// ticks returns the most whose labels keep apart on an axis of some length. room gives what a label takes along it.
func (s scale) ticks(along length, room func(text string) length) (ticks []tick) {
	var ends []tick // with only the outer two labels, since one alone gives no scale
	for most := 7; most > 0 && !s.empty; most-- {
		ticks = linearTicks(s.low, s.high, most)
		if s.log && s.high/s.low > 5 {
			ticks = logTicks(s.low, s.high, most)
		}
		end, apart := length(math.Inf(-1)), true
		for _, t := range ticks {
			if middle := along * length(s.share(t.value)); t.text != "" {
				apart, end = apart && middle-room(t.text)/2 > end, middle+room(t.text)/2
			}
		}
		labelled := slices.DeleteFunc(slices.Clone(ticks), func(t tick) bool { return t.text == "" })
		if apart && len(labelled) < 2 && ends != nil {
			return ends
		} else if apart {
			break
		}
		if first, last := labelled[0], labelled[len(labelled)-1]; ends == nil &&
			along*length(s.share(last.value)-s.share(first.value)) > (room(first.text)+room(last.text))/2 {
			ends = slices.Clone(ticks)
			for i, t := range ends {
				if t != first && t != last {
					ends[i].text = ""
				}
			}
		}
	}
	return ticks
}

// spellNumber writes a number to so many digits, with a power of ten if it is very large or small.
func spellNumber(x float64, digits int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	if power > -4 && power < 5 {
		return typographicMinus(strconv.FormatFloat(x+0, 'f', max(0, digits-1-power), 64))
	}
	factor := mantissa + `{\times}`
	if mantissa == "1" {
		factor = ""
	}
	return mathMark + factor + "10^{" + strconv.Itoa(power) + "}" + mathMark
}

func linearTicks(low, high float64, most int) (ticks []tick) {
	decade := math.Floor(math.Log10((high - low) / float64(most)))
	unit := math.Pow(10, decade)
	for _, multiple := range []float64{1, 2, 5, 10} {
		if (high-low)/(unit*multiple) <= float64(most) || multiple == 10 {
			unit *= multiple
			decade += math.Floor(multiple / 10)
			break
		}
	}
	for k := math.Ceil(low / unit); k*unit <= high && len(ticks) <= most; k++ {
		text := "0"
		if k != 0 {
			digits := math.Floor(math.Log10(math.Abs(k*unit))+1e-12) - decade + 1
			text = spellNumber(k*unit, int(min(max(digits, 1), 15)))
		}
		ticks = append(ticks, tick{k * unit, text})
	}
	return ticks
}

// logTicks labels powers of ten, and within a narrow range their multiples too.
func logTicks(low, high float64, most int) (ticks []tick) {
	decades := math.Log10(high) - math.Log10(low)
	stride := int(decades/float64(most)) + 1
	narrow := decades < 1.5 && most > 3 || math.Floor(math.Log10(high)) <= math.Ceil(math.Log10(low)) && most > 1
	for power := int(math.Floor(math.Log10(low))); power <= int(math.Ceil(math.Log10(high))); power++ {
		for multiple := 1; multiple == 1 || multiple < 10 && decades < 6; multiple++ {
			t := tick{value: float64(multiple) * math.Pow10(power)}
			switch {
			case narrow && (multiple == 1 || multiple == 5 || multiple == 2 && most > 2):
				t.text = spellNumber(t.value, 1)
			case multiple == 1 && power%stride == 0:
				t.text = mathMark + "10^{" + strconv.Itoa(power) + "}" + mathMark
			}
			if t.value >= low && t.value <= high && (t.text != "" || decades < 30) {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

// A ramp gives colours to a scale.
type ramp struct {
	scale
	label  string
	shades []color.NRGBA
	capped bool // larger values have its last colour
}

const rampShades = 64

// The lightness of both rises evenly, so they read in any kind of colour vision. That for lines ends before it is too pale.
var (
	areaColours = []color.Color{
		color.RGBA{0x2d, 0x2f, 0x6b, 0xff},
		color.RGBA{0x33, 0x6e, 0x8e, 0xff},
		color.RGBA{0x4f, 0xad, 0x86, 0xff},
		color.RGBA{0xf2, 0xe4, 0x5c, 0xff},
	}
	lineColours = []color.Color{
		color.RGBA{0x4a, 0x2f, 0x9b, 0xff},
		color.RGBA{0x1f, 0x74, 0xb0, 0xff},
		color.RGBA{0x35, 0xa8, 0x72, 0xff},
		color.RGBA{0xe8, 0xb0, 0x10, 0xff},
	}
)

func newRamp(a Axis, values []float64, colours []color.Color) *ramp {
	kept := withoutOutliers(values, a.Log)
	r := &ramp{scale: newScale(a, kept, 0), label: a.Label, capped: len(kept) < len(values)}
	var shades colourmap.ColorMap = moreland.SmoothBlueRed()
	if colours != nil {
		shades, _ = moreland.NewLuminance(colours) // their lightness is known to rise
	}
	shades.SetMax(1)
	for i := range rampShades {
		shade, _ := shades.At((float64(i) + 0.5) / rampShades)
		r.shades = append(r.shades, color.NRGBAModel.Convert(shade).(color.NRGBA))
	}
	return r
}

func (r *ramp) shade(x float64) color.NRGBA {
	return r.shades[int(min(max(r.share(x)*rampShades, 0), rampShades-1))]
}
