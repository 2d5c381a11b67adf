package figure

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

var typographicMinus = strings.NewReplacer("-", "−").Replace

// fitAxis gives an axis the range of its values with a little room, and its ticks.
func fitAxis(a *plot.Axis, spec Axis, low, high float64) {
	switch {
	case len(spec.Names) > 0:
		nameTicks(a, spec.Names, 6)
	case spec.Log && low > 0:
		room := math.Pow(max(high/low, 1.5), 0.05)
		a.Min, a.Max, a.Scale, a.Tick.Marker = low/room, high*room, plot.LogScale{}, plot.TickerFunc(logTicks)
	default:
		room := 0.05 * (high - low)
		if room <= 1e-9*math.Abs(high) {
			room = max(0.05*math.Abs(high), 1e-9)
		}
		a.Min, a.Max, a.Tick.Marker = low-room, high+room, plot.TickerFunc(linearTicks)
	}
}

// nameTicks labels the places 0, 1, … with about most of their names.
func nameTicks(a *plot.Axis, names []string, most int) {
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += (len(names) + most - 1) / most {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(names[i], a.Tick.Label, 90)})
	}
	a.Min, a.Max, a.Tick.Marker = -0.5, float64(len(names))-0.5, ticks
}

func linearTicks(low, high float64) []plot.Tick {
	unit := math.Pow(10, math.Floor(math.Log10((high-low)/3)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if (high-low)/(unit*multiple) <= 7 {
			unit *= multiple
			break
		}
	}
	var ticks []plot.Tick
	for k := math.Ceil(low / unit); k*unit <= high && len(ticks) < 10; k++ {
		ticks = append(ticks, plot.Tick{Value: k * unit, Label: typographicMinus(strconv.FormatFloat(k*unit+0, 'g', 6, 64))})
	}
	return ticks
}

// logTicks labels powers of ten, and within a narrow range their multiples too.
func logTicks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high) - math.Log10(low)
	if decades < 0.7 {
		return linearTicks(low, high)
	}
	stride := int(decades/7) + 1
	narrow := decades < 1.5 || math.Floor(math.Log10(high)) <= math.Ceil(math.Log10(low))
	for power := int(math.Floor(math.Log10(low))); power <= int(math.Ceil(math.Log10(high))); power++ {
		for multiple := 1; multiple == 1 || multiple < 10 && decades < 6; multiple++ {
			tick := plot.Tick{Value: float64(multiple) * math.Pow10(power)}
			if label := "10" + raise + typographicMinus(strconv.Itoa(power)); multiple == 1 && power%stride == 0 {
				tick.Label = label
			} else if narrow && (multiple == 2 || multiple == 5) {
				tick.Label = strconv.Itoa(multiple) + "×" + label
			}
			if tick.Label != "" && narrow && low > 0.005 && high < 1e5 {
				tick.Label = strconv.FormatFloat(tick.Value, 'g', 6, 64)
			}
			if tick.Value >= low && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}
