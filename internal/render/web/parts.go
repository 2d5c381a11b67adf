package web

import (
	"slices"

	"github.com/mattn/go-runewidth"

	"github.com/sweep/sweep/internal/render/table"
)

const (
	pageWidth = 118 // characters, which fit a sheet of A4 and a laptop's screen
	wrapsAt   = 28  // a longer cell takes several lines
)

// A cell knows its column's name, for a screen too narrow for a header.
type cell struct {
	table.Cell
	Label     string
	Long, Key bool
}

// A part is some columns of a table.
type part struct {
	Header []cell
	Rows   [][]cell
}

// parts cuts a wide table into several that each fit the page. Each repeats the columns that tell the rows apart.
func parts(v table.View) (all []part) {
	widths := make([]int, len(v.Header))
	for _, row := range append([][]table.Cell{v.Header}, v.Rows...) {
		for c, each := range row {
			widths[c] = max(widths[c], min(runewidth.StringWidth(each.Text), wrapsAt)+2)
		}
	}
	var keys []int
	keyWidth := 0
	for c := 0; c < min(max(v.Keys, 1), len(widths)) && keyWidth+widths[c] < pageWidth*2/3; c++ {
		keys = append(keys, c)
		keyWidth += widths[c]
	}
	chosen, width := keys, keyWidth
	for c := len(keys); c < len(widths); c++ {
		if width+widths[c] > pageWidth && len(chosen) > len(keys) {
			all = append(all, pick(v, chosen))
			chosen = keys
			width = keyWidth
		}
		chosen = append(slices.Clip(chosen), c)
		width += widths[c]
	}
	return append(all, pick(v, chosen))
}

func pick(v table.View, columns []int) (p part) {
	cells := func(row []table.Cell) (picked []cell) {
		for _, c := range columns {
			picked = append(picked, cell{row[c], v.Header[c].Text, runewidth.StringWidth(row[c].Text) > wrapsAt, c < v.Keys})
		}
		return picked
	}
	p.Header = cells(v.Header)
	for _, row := range v.Rows {
		p.Rows = append(p.Rows, cells(row))
	}
	return p
}
