package web

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/listing"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// The drawing of parallel coordinates, in pixels.
const (
	mostStrands = 500
	railGap     = 170
	railMargin  = 90
	railTop     = 40
	railLength  = 340
	noValueAt   = railTop + railLength + 30
)

// A rail is one column, as an upright axis.
type rail struct {
	Name   string
	X      int
	Ticks  []tick
	height func(v any) float64 // from 0 at the foot to 1; NaN for no value
}

type tick struct {
	Text string
	Y    float64
}

// A strand is one run, as a line across the rails.
type strand struct {
	RunID, Points, Title, Colour string
	merit                        float64
}

type parallelPage struct {
	filtered
	Rails     []rail
	Strands   []strand
	Width     int
	ColourBy  string
	Larger    bool // is better
	NoValueAt int
}

func yOf(height float64) float64 {
	if math.IsNaN(height) {
		return noValueAt
	}
	return math.Round(railTop + railLength*(1-height))
}

// newRail spreads numbers by size, on a log scale if they span two decades, and other values evenly.
func newRail(name string, values []any) rail {
	values = slices.DeleteFunc(slices.Clone(values), func(v any) bool { return v == nil })
	slices.SortFunc(values, value.Compare)
	values = slices.CompactFunc(values, func(a, b any) bool { return value.Compare(a, b) == 0 })
	r, marked := rail{Name: name}, values
	r.height = func(v any) float64 {
		if at, found := slices.BinarySearchFunc(values, v, value.Compare); found {
			return (float64(at) + 0.5) / float64(len(values))
		}
		return math.NaN()
	}
	const mostTicks = 12
	if len(values) > 1 &&
		!slices.ContainsFunc(values, func(v any) bool { x, numeric := value.Float(v); return !numeric || !value.Finite(x) }) {
		low, _ := value.Float(values[0])
		high, _ := value.Float(values[len(values)-1])
		forth := func(x float64) float64 { return x }
		back := func(x float64) float64 { return x }
		if low > 0 && high >= 100*low {
			forth, back = math.Log, math.Exp
		}
		r.height = func(v any) float64 {
			if x, numeric := value.Float(v); numeric {
				return (forth(x) - forth(low)) / (forth(high) - forth(low))
			}
			return math.NaN()
		}
		if len(values) > 5 {
			marked = nil
			for i := range 5 {
				marked = append(marked, back(forth(low)+(forth(high)-forth(low))*float64(i)/4))
			}
		}
	}
	for i, v := range marked {
		if i%(1+len(marked)/mostTicks) == 0 {
			text := table.Spell(v)
			if x, isFloat := v.(float64); isFloat && len(values) > 5 {
				text = value.ShortExponent(fmt.Sprintf("%.4g", x))
			}
			r.Ticks = append(r.Ticks, tick{text, yOf(r.height(v))})
		}
	}
	return r
}

func (s *site) parallel(r *http.Request) (any, error) {
	page := parallelPage{NoValueAt: noValueAt}
	var err error
	atRandom := listing.Options{Sort: "run.run_id", Limit: mostStrands} // ids are hashes
	if page.filtered, err = s.filter(r, "Parallel coordinates", atRandom); page.Listing == nil {
		return page, err
	}
	t := page.Listing.Table
	aim := page.Status.Settings.Aim()
	var drawn []int
	colouring := -1
	for c, column := range t.Columns {
		if c < 2 || len(page.Query["column"]) == 0 && (column.Style == table.Seconds || column.Optional) {
			continue
		}
		values := make([]any, len(t.Rows))
		for i, row := range t.Rows {
			values[i] = row[c]
		}
		if column.Style == table.Measured && (colouring < 0 || column.Name == aim.Metric) {
			colouring = len(drawn)
			page.ColourBy = column.Name
		}
		added := newRail(column.Name, values)
		added.X = railMargin + railGap*len(drawn)
		drawn = append(drawn, c)
		page.Rails = append(page.Rails, added)
	}
	page.Larger = largerIsBetter(page.Status.Settings, page.ColourBy, r.FormValue("better"))
	for _, row := range t.Rows {
		finished := row[1] == run.Done || row[1] == run.Diverged
		line := strand{RunID: row[0].(string), Colour: "gray", merit: -1}
		var points, said []string
		for i, c := range drawn {
			height := page.Rails[i].height(row[c])
			points = append(points, fmt.Sprint(page.Rails[i].X, ",", yOf(height)))
			said = append(said, table.Pairs([]string{t.Columns[c].Name}, row[c:c+1]))
			if i == colouring && finished && !math.IsNaN(height) {
				line.merit = 1 - height
				if page.Larger {
					line.merit = height
				}
				line.Colour = fmt.Sprintf("color-mix(in oklch, #0072b2 %.0f%%, #e69f00)", 100*line.merit)
			}
		}
		line.Points = strings.Join(points, " ")
		line.Title = fmt.Sprint(row[1], "\n", strings.Join(said, "\n"))
		page.Strands = append(page.Strands, line)
	}
	slices.SortStableFunc(page.Strands, func(a, b strand) int { return cmp.Compare(a.merit, b.merit) }) // the best lie on top
	page.Width = 2*railMargin + railGap*max(0, len(drawn)-1)
	return page, err
}
