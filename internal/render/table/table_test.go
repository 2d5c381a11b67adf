package table

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func render(t *testing.T, table *Table, o Options) string {
	var out strings.Builder
	if err := Write(&out, table, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sample() *Table {
	return &Table{
		Title: "risk",
		Columns: []Column{
			{Name: "γ", Style: Setting},
			{Name: "d", Style: Setting},
			{Name: "mean", Style: Measured},
			{Name: "slope", Style: Slope},
			{Name: "verdict", Style: Outcome},
			{Name: "notes", Style: Remarks},
		},
		Rows: [][]any{
			{0.25, int64(1e9), 0.00123456789, -2.0 / 3, "agrees", []string(nil)},
			{int64(10), int64(1e9), Absent("diverged"), math.NaN(), nil, []string{"a", "b"}},
		},
	}
}

func TestEachFormat(t *testing.T) {
	for format, want := range map[string]string{
		"table": `risk
d = 1e9

    γ       mean   slope  verdict  notes
─────  ─────────  ──────  ───────  ──────
 0.25  1.235e-03  -0.667  agrees
10      diverged       -  -        [1, 2]

[1] a
[2] b
`,
		"markdown": "**risk**\n\nd = 1e9\n\n| γ | mean | slope | verdict | notes |\n| ---: | ---: | ---: | --- | --- |\n" +
			"| 0.25 | 1.235e-03 | -0.667 | agrees |  |\n| 10 | diverged | - | - | [1, 2] |\n\n[1] a\n\n[2] b\n",
		"csv": "γ,d,mean,slope,verdict,notes\n0.25,1000000000,0.00123456789,-0.6666666666666666,agrees,\n10,1000000000,,,,a; b\n",
		"json": `[
{"γ":0.25,"d":1000000000,"mean":0.00123456789,"slope":-0.6666666666666666,"verdict":"agrees","notes":""},
{"γ":10,"d":1000000000,"mean":null,"slope":null,"verdict":null,"notes":"a; b"}
]
`,
	} {
		if got := render(t, sample(), Options{Format: format}); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", format, got, want)
		}
	}
	if got := render(t, sample(), Options{Format: "table", Colour: true}); !strings.Contains(got, "\x1b[32magrees\x1b[0m") {
		t.Errorf("no colour in %q", got)
	}
}

func hostile() *Table {
	table := &Table{Title: "a\n\\end{document}", Columns: Columns(Plain, "=a|b_%", "x"), Notes: []string{"γκ² ≥ ¼ & (γL)^ν √T ±1 …"}}
	for _, text := range []string{"=1+1", "-2+3", "@x", "<b>x</b>", "a|b\nc", "\x1b[2J\u009b", `\input{x} $ ` +
		`# ~ ^ "`, "[a](b)", "*c*", "é 日本 😀 þ"} {
		table.Add(text, -1.5e-7)
	}
	return table
}

func TestUsersTextStaysText(t *testing.T) {
	for _, format := range Formats {
		if got := render(t, hostile(), Options{Format: format}); strings.ContainsAny(got, "\x1b\u009b") {
			t.Errorf("%s lets a terminal escape through", format)
		}
	}
	records, err := csv.NewReader(strings.NewReader(render(t, hostile(), Options{Format: "csv"}))).ReadAll()
	if err != nil || records[0][0] != "'=a|b_%" || records[1][0] != "'=1+1" || records[2][0] != "'-2+3" || records[1][1] != "-1.5e-07" {
		t.Errorf("csv: %q, %v", records, err)
	}
	markdown := render(t, hostile(), Options{Format: "markdown"})
	for _, want := range []string{`| &lt;b&gt;x&lt;/b&gt; |`, `| a\|b\\nc |`, `| [a\]\(b) |`, `| \*c\* |`} {
		if !strings.Contains(markdown, want) {
			t.Errorf("no %s in\n%s", want, markdown)
		}
	}
	var rows []map[string]any
	if err := json.Unmarshal([]byte(render(t, hostile(), Options{Format: "json"})), &rows); err != nil ||
		rows[5]["=a|b_%"] != "\x1b[2J\u009b" {
		t.Errorf("json: %v, %v", rows, err)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	pdflatex := testkit.Program(t, "pdflatex")
	dir := t.TempDir()
	body := render(t, sample(), Options{Format: "latex"}) + render(t, hostile(), Options{Format: "latex"})
	document := `\documentclass{article}\usepackage{booktabs}\begin{document}` + "\n" + body + `\typeout{reached the end}\end{document}`
	if err := os.WriteFile(filepath.Join(dir, "a.tex"), []byte(document), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(pdflatex, "-interaction=nonstopmode", "-halt-on-error", "a.tex")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "reached the end") ||
		!strings.Contains(body, `$1.235 \times 10^{-3}$`) {
		t.Errorf("%v\n%s\n%s", err, out, body)
	}
}

func TestAWriterStreamsWholeTables(t *testing.T) {
	for _, count := range []int{0, pageRows, 2*pageRows + 1} {
		var out strings.Builder
		w := NewWriter(&out, Columns(Plain, "a", "a"), Options{Format: "json"})
		for i := range count {
			_ = w.Add([]any{i, nil})
		}
		early := out.Len() > 0
		var rows []map[string]any
		if err := w.Close(); err != nil || json.Unmarshal([]byte(out.String()), &rows) != nil ||
			len(rows) != count || early != (count > pageRows) {
			t.Errorf("%d rows came out as %d", count, len(rows))
		} else if count > 0 && len(rows[0]) != 2 {
			t.Errorf("a repeated name was lost: %v", rows[0])
		}
	}
}
