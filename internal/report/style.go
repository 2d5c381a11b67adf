package report

import (
	"cmp"
	"encoding/hex"
	"image/color"
	"slices"
	"strings"

	"golang.org/x/image/colornames"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// Options for the figure, which every kind takes.
var (
	plotOption  = settings.Option{Name: "plot", Takes: settings.PlotFile, Doc: "also draw the report in `FILE`: .svg, .png, .pdf or .tex"}
	titleOption = settings.Option{Name: "title", Takes: settings.Text, Doc: "the figure's `TEXT`; what stands between dollars is LaTeX"}
	labelOption = settings.Option{
		Name:  "label",
		Takes: settings.Pairs,
		Doc:   "spell a name otherwise in the figure, as `NAME=TEXT`; may be repeated",
	}
	colorOption   = settings.Option{Name: "color", Takes: settings.Axes, Doc: "the `AXIS` that colours tell apart"}
	paletteOption = settings.Option{Name: "palette", Takes: settings.Text, Doc: "the `COLOURS` to use, such as black,#0072b2"}
	panelsOption  = settings.Option{Name: "panels", Takes: settings.Axes, Doc: "the `AXES` that panels tell apart"}
	columnsOption = settings.Option{Name: "columns", Takes: settings.Count, Doc: "set `COUNT` panels side by side"}
	widthOption   = settings.Option{
		Name:  "width",
		Takes: settings.Inches,
		Doc:   "make the figure so many `INCHES` wide, with its text at the same size",
	}
	heightOption = settings.Option{Name: "height", Takes: settings.Inches, Doc: "make it so many `INCHES` tall"}

	figureOptions = []settings.Option{
		plotOption,
		titleOption,
		labelOption,
		colorOption,
		paletteOption,
		panelsOption,
		columnsOption,
		widthOption,
		heightOption,
	}
)

// chooseLayout tells the study which axes the user wants in colours and in panels.
func (q request) chooseLayout() (err error) {
	if q.ColourBy, err = q.FindAxes("color", q.List(colorOption)...); err != nil {
		return err
	}
	q.PanelBy, err = q.FindAxes("panels", q.List(panelsOption)...)
	return err
}

func (q request) applyStyle(f *figure.Figure) error {
	f.Width = q.Number(widthOption)
	f.Height = q.Number(heightOption)
	f.Columns = cmp.Or(int(q.Number(columnsOption)), f.Columns)
	if title, given := q.Report[titleOption.Key()].(string); given {
		f.Title = figure.Markup(title)
	}
	for _, pair := range q.List(labelOption) {
		written, text, _ := strings.Cut(pair, "=")
		field, known := q.Names.Resolve(written)
		if !known {
			field = names.Field{Name: written}
		}
		if !f.Relabel(label(field.Name), figure.Markup(text)) && !known {
			return usage.Errorf("--label names %q, which is not in the figure%s", written, q.Names.Hint(written))
		}
	}
	for name := range strings.FieldsFuncSeq(q.Text(paletteOption), func(r rune) bool { return r == ',' || r == ' ' }) {
		c, known := colornames.Map[strings.ToLower(name)]
		if !known {
			rgb, err := hex.DecodeString(strings.TrimPrefix(name, "#"))
			if err != nil || len(rgb) != 3 {
				return usage.Errorf("--palette has %q, but a colour is a name such as black, or like #0072b2", name)
			}
			c = color.RGBA{rgb[0], rgb[1], rgb[2], 0xff}
		}
		f.Palette = append(f.Palette, color.NRGBA(c))
	}
	return nil
}

var showOption = settings.Option{
	Name: "show", Takes: settings.Text,
	Doc: "the `PANELS` to draw: of a law fit, residuals, budget and split, and of a frontier metric and winner",
}

// shownPanels returns those that the user has chosen. Without a choice, a figure for one column of a paper has only the first few.
func (q request) shownPanels(all []string, inColumn int) ([]string, error) {
	chosen := names.Split(q.Text(showOption))
	for _, name := range chosen {
		if !slices.Contains(all, name) {
			return nil, usage.Errorf("--show has no panel %q%s", name, suggest.Hint(name, all))
		}
	}
	if width := q.Number(widthOption); chosen == nil && width > 0 && width <= widestColumn {
		return all[:inColumn], nil
	} else if chosen == nil {
		return all, nil
	}
	return chosen, nil
}

const widestColumn = 4.5 // inches
