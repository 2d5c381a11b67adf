package table

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
)

var terminalColours = map[string]string{"good": "32", "warn": "33", "bad": "31", "quiet": "2", "strong": "1"}

func terminal(b *bytes.Buffer, t *Table, p page) {
	paint := func(text, tone string) string {
		if !p.colour || tone == "" {
			return text
		}
		return "\x1b[" + terminalColours[tone] + "m" + text + "\x1b[0m"
	}
	v := t.View()
	if !p.first {
		b.WriteByte('\n')
	}
	if v.Title != "" {
		fmt.Fprintln(b, paint(v.Title, "strong"))
	}
	if v.Caption != "" {
		fmt.Fprintln(b, paint(v.Caption, "quiet"))
	}
	if v.Title+v.Caption != "" {
		b.WriteByte('\n')
	}
	alignDecimals(v.Rows)
	var grid strings.Builder
	w := newGrid(&grid, v.Header)
	for _, row := range v.Rows {
		texts := make([]string, len(row))
		for c, cell := range row {
			texts[c] = paint(cell.Text, cell.Tone)
		}
		_ = w.Append(texts) // strings and a builder do not fail
	}
	_ = w.Render()
	for line := range strings.Lines(grid.String()) {
		fmt.Fprintln(b, strings.TrimRight(line, " \n"))
	}
	if len(v.Notes) > 0 {
		fmt.Fprintf(b, "\n%s\n", strings.Join(v.Notes, "\n"))
	}
}

func newGrid(out *strings.Builder, header []Cell) *tablewriter.Table {
	var names []string
	var alignment tw.CellAlignment
	for _, cell := range header {
		side := tw.AlignLeft
		if cell.Right {
			side = tw.AlignRight
		}
		names = append(names, cell.Text)
		alignment.PerColumn = append(alignment.PerColumn, side)
	}
	w := tablewriter.NewTable(out,
		tablewriter.WithRendition(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbolCustom("open").WithRow("─").WithColumn("  ").WithCenter("  "),
			Settings: tw.Settings{
				Lines:      tw.Lines{ShowTop: tw.Off, ShowBottom: tw.Off, ShowHeaderLine: tw.On},
				Separators: tw.Separators{BetweenRows: tw.Off, BetweenColumns: tw.On},
			},
		}),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off), tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(alignment), tablewriter.WithRowAlignmentConfig(alignment))
	w.Header(names)
	return w
}

// alignDecimals pads numbers on the right, so that their decimal points line up.
func alignDecimals(rows [][]Cell) {
	fraction := func(cell Cell) int {
		if at := strings.IndexByte(cell.Text, '.'); at >= 0 && cell.Number {
			return len(cell.Text) - at
		}
		return 0
	}
	for c := 0; len(rows) > 0 && c < len(rows[0]); c++ {
		longest := 0
		for _, row := range rows {
			longest = max(longest, fraction(row[c]))
		}
		for _, row := range rows {
			if row[c].Number {
				row[c].Text += strings.Repeat(" ", longest-fraction(row[c]))
			}
		}
	}
}
