package table

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

// An underscore inside a word is no emphasis, and a bracket makes a link only before a parenthesis.
var markdownSyntax = regexp.MustCompile("[\\\\|*`~$]|\\b_+|_+\\b|\\]\\(|\\]:|^[#+]")

var markdownEntities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func markdownText(text string) string {
	return markdownSyntax.ReplaceAllStringFunc(markdownEntities.Replace(text), func(syntax string) string {
		return `\` + strings.Join(strings.Split(syntax, ""), `\`)
	})
}

func markdown(b *bytes.Buffer, t *Table, p page) {
	v := t.View()
	line := func(cells []Cell, spell func(Cell) string) {
		for _, cell := range cells {
			b.WriteString("| " + spell(cell) + " ")
		}
		b.WriteString("|\n")
	}
	text := func(cell Cell) string { return markdownText(cell.Text) }
	if p.first {
		if v.Title != "" {
			fmt.Fprintf(b, "**%s**\n\n", markdownText(v.Title))
		}
		if v.Caption != "" {
			fmt.Fprintf(b, "%s\n\n", markdownText(v.Caption))
		}
		line(v.Header, text)
		line(v.Header, func(cell Cell) string {
			if cell.Right {
				return "---:"
			}
			return "---"
		})
	}
	for _, row := range v.Rows {
		line(row, text)
	}
	for _, note := range v.Notes {
		fmt.Fprintf(b, "\n%s\n", markdownText(note))
	}
}
