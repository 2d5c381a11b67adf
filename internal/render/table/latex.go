package table

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// latexSymbols spells the characters that pdflatex treats specially or lacks.
var latexSymbols = func() map[rune]string {
	symbols := map[rune]string{
		'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`, '<': `\textless{}`, '>': `\textgreater{}`,
		'|': `\textbar{}`, '"': `\texttt{"}`, '[': `{[}`, ']': `{]}`, '*': `{*}`, '`': "{`}", '…': `\ldots{}`, '–': "--", '—': "---",
		'²': `$^2$`, '¼': `$\frac14$`, '½': `$\frac12$`, '−': `$-$`, 'ο': "o",
	}
	for _, r := range "&%$#_{}" {
		symbols[r] = `\` + string(r)
	}
	macros := strings.Fields(
		`alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi omega
		Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega geq leq pm times surd infty approx cdot`,
	)
	for i, r := range []rune("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≥≤±×√∞≈·") {
		symbols[r] = `$\` + macros[i] + `$`
	}
	return symbols
}()

// The default font encoding has the accented Latin letters, but for these.
const latexLacks = "ªºðÐþÞąĄęĘįĮųŲđĐŋŊħĦŧŦĸŀĿŉſ"

var latexHeaders = map[string]string{
	"r": "$r$", "n": "$n$", "b": "$b$", "d": "$d$", "T": "$T$", "L": "$L$", "nu": `$\nu$`, "gamma": `$\gamma$`, "eta": `$\eta$`,
	"slope_low": "low", "slope_high": "high", "standard_error": "s.e.", "held_out": "held out", "excess_risk": "excess risk",
}

// SymbolOf returns the character that a macro of LaTeX stands for, or else its name.
func SymbolOf(macro string) string {
	for r, spelt := range latexSymbols {
		if spelt == `$\`+macro+`$` {
			return string(r)
		}
	}
	return macro
}

// LaTeX writes text so that pdflatex sets it as it is.
func LaTeX(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case latexSymbols[r] != "":
			b.WriteString(latexSymbols[r])
		case r < 0x80 || r < 0x180 && unicode.Is(unicode.Latin, r) && !strings.ContainsRune(latexLacks, r):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `{[}%U{]}`, r)
		}
	}
	return b.String()
}

func latexCell(cell Cell) string {
	if !cell.Number {
		return LaTeX(cell.Text)
	}
	mantissa, exponent, scientific := strings.Cut(cell.Text, "e")
	power, _ := strconv.Atoi(exponent)
	switch {
	case !scientific:
		return "$" + mantissa + "$"
	case mantissa == "1":
		return fmt.Sprintf("$10^{%d}$", power)
	}
	return fmt.Sprintf(`$%s \times 10^{%d}$`, mantissa, power)
}

// latex writes a tabular for the booktabs package, and leaves the float and its caption to the paper.
func latex(b *bytes.Buffer, t *Table, p page) {
	v := t.View()
	if p.first {
		for _, comment := range []string{v.Title, v.Caption} {
			if comment != "" {
				fmt.Fprintf(b, "%% %s\n", LaTeX(comment))
			}
		}
		var sides string
		var names []string
		for _, cell := range v.Header {
			name, symbolic := latexHeaders[cell.Text]
			if !symbolic {
				name = LaTeX(cell.Text)
			}
			side := "l"
			if cell.Right {
				side = "r"
			}
			sides += side
			names = append(names, name)
		}
		fmt.Fprintf(b, "\\begin{tabular}{%s}\n\\toprule\n%s \\\\\n\\midrule\n", sides, strings.Join(names, " & "))
	}
	for _, row := range v.Rows {
		texts := make([]string, len(row))
		for c, cell := range row {
			texts[c] = latexCell(cell)
			isBold := func(column Column) bool { return column.Bold && column.Name == v.Header[c].Text }
			if cell.Text != "-" && cell.Text != "" && slices.ContainsFunc(t.Columns, isBold) {
				texts[c] = `\textbf{\boldmath ` + texts[c] + `}`
			}
		}
		b.WriteString(strings.Join(texts, " & ") + " \\\\\n")
	}
	if p.last {
		b.WriteString("\\bottomrule\n\\end{tabular}\n")
	}
	for _, note := range v.Notes {
		fmt.Fprintf(b, "\\par{\\footnotesize %s\\par}\n", LaTeX(note))
	}
}
