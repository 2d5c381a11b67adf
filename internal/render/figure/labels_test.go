package figure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func (s *scene) boxOf(text label) box {
	width := s.widthOf(text.text, text.size)
	a := text.place(at(-text.share*width, -text.size/2))
	b := text.place(at((1-text.share)*width, text.size/2))
	return box{Min: at(min(a.X, b.X), min(a.Y, b.Y)), Max: at(max(a.X, b.X), max(a.Y, b.Y))}
}

func (s *scene) fault() string {
	texts := slices.DeleteFunc(slices.Clone(s.labels), func(text label) bool { return strings.TrimSpace(text.text) == "" })
	var boxes []box
	for i, text := range texts {
		a := s.boxOf(text)
		if a.Min.X < 0 || a.Min.Y < 0 || a.Max.X > s.width || a.Max.Y > s.height {
			return fmt.Sprintf("%q leaves the figure", text.text)
		}
		for k, b := range boxes {
			if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
				return fmt.Sprintf("%q overlaps %q", texts[i].text, texts[k].text)
			}
		}
		boxes = append(boxes, a)
	}
	return ""
}

func (s *scene) allText() (text string) {
	for _, each := range s.labels {
		text += strings.ReplaceAll(each.text, " ", "")
	}
	return text
}

func awkwardFigure(rng *rand.Rand) (f *Figure, names []string) {
	stem := []string{
		"m", "meta-llama/Llama-3.1-8B-Instruct-", "学習率の大きいモデルの名前", strings.Repeat("a_long_metric/", 8), strings.Repeat("W", 47),
	}[rng.IntN(5)]
	for i := range []int{3, 7, 24}[rng.IntN(3)] {
		names = append(names, fmt.Sprint(stem, i))
	}
	f = &Figure{
		Title: stem,
		X:     Axis{Label: stem + "x", Log: rng.IntN(2) == 0},
		Y:     Axis{Label: stem + "y", Log: rng.IntN(2) == 0},
		Width: []float64{0, 3.3, 7}[rng.IntN(3)],
	}
	kind := rng.IntN(3)
	size := math.Pow(10, float64(rng.IntN(24)-12))
	for i := range []int{1, 2, 3, 6}[rng.IntN(4)] {
		p := Panel{Title: names[i%len(names)]}
		heat := &Heat{Rows: names, Columns: names[:3], Scale: stem}
		for k, name := range names {
			y := size * (1 + math.Pow(10, float64(3*(i%3)-3))*rng.Float64())
			p.Series = append(
				p.Series,
				Series{Name: name, Colour: k, Marks: Dots, Points: []XY{{X: float64(k) * []float64{size, 1, 1}[kind], Y: y}}},
			)
			heat.Values = append(heat.Values, []float64{y, 2 * y, 3 * y})
		}
		if kind == 2 {
			p.Series, p.Heat = nil, heat
		}
		f.Panels = append(f.Panels, p)
	}
	if kind == 1 {
		f.X.Names = names
	}
	return f, names
}

func TestNoLabelOverlapsAnotherOrLeavesItsFigure(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 240 {
		f, names := awkwardFigure(rng)
		format := []string{"svg", "svg", "pdf", "tex"}[trial%4]
		s := f.layOut(format)
		if fault := s.fault(); fault != "" {
			t.Errorf("trial %d, %s, %d panels in %v inches: %s", trial, format, len(f.Panels), f.Width, fault)
		}
		for _, name := range append(names, f.X.Label, f.Y.Label) {
			if !strings.Contains(s.allText(), name) {
				t.Fatalf("trial %d does not show %q in full", trial, name)
			}
		}
	}
}

func threePanels() *Figure {
	line := Series{
		Name:   "a_b & 50%",
		Marks:  Dots | Line | Band,
		Points: []XY{{1, 2, 0.1}, {10, math.NaN(), 0}, {100, 3, 0.1}, {1000, 5, 0.1}},
		Gaps:   []Gap{{10, "failed"}},
	}
	panel := Panel{Title: "ν = 0.5", Series: []Series{line}}
	return &Figure{
		X:      Axis{Label: Markup(`step $\gamma_t$ for \$1`), Log: true},
		Y:      Axis{Label: "risk"},
		Width:  3.3,
		Panels: []Panel{panel, panel, panel},
	}
}

func TestAFigureTakesTheSizeOfAColumn(t *testing.T) {
	f := threePanels()
	if s := f.layOut("pdf"); math.Abs(float64(s.width)-3.3*72) > 0.01 || s.height > 2.5*72 {
		t.Errorf("it is %v by %v points", s.width, s.height)
	}
	f.Height, f.Columns = 4, 1
	if s := f.layOut("pdf"); math.Abs(float64(s.height)-4*72) > 0.5 || s.fault() != "" {
		t.Errorf("it is %v points tall: %s", s.height, s.fault())
	}
}

func TestNoRunIsHidden(t *testing.T) {
	f := threePanels()
	f.Panels = f.Panels[:1]
	f.Panels[0].Series = append(f.Panels[0].Series,
		Series{Colour: 1, Marks: Dots, Points: []XY{{2, 2.5, 0}, {3, 4, 0}, {4, 1e30, 0}}, Gaps: []Gap{{1e6, "pending"}}})
	s := f.layOut("svg")
	for _, want := range []string{"failed", "pending", "offthescale", "10^{6}"} {
		if !strings.Contains(s.allText(), want) {
			t.Errorf("there is no %s in %q", want, s.allText())
		}
	}
	for _, each := range s.shapes {
		if each.width == 1.2 && len(each.points) > 2 {
			t.Error("a line runs across the failed point")
		}
	}
	accuracies := &Heat{Values: [][]float64{{0.9877, 0.9901, 0.9928}}}
	if spellCell(0.9901, accuracies.digits()) == spellCell(0.9928, accuracies.digits()) {
		t.Error("two accuracies read the same")
	}
}

func TestTextStaysTextInPDFAndTeX(t *testing.T) {
	latex := testkit.Program(t, "pdflatex")
	reader := testkit.Program(t, "pdftotext")
	dir := t.TempDir()
	for name, content := range map[string][]byte{
		"figure.tex": written(t, threePanels(), "tex"), "figure.pdf": written(t, threePanels(), "pdf"),
		"paper.tex": []byte(`\documentclass{article}\usepackage{pgf}\begin{document}\input{figure.tex}\end{document}`),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	compile := exec.Command(latex, "-halt-on-error", "-interaction=batchmode", "paper.tex")
	compile.Dir = dir
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, name := range []string{"figure.pdf", "paper.pdf"} {
		text, _ := exec.Command(reader, filepath.Join(dir, name), "-").Output()
		for _, want := range []string{"risk", "γ", "ν = 0.5", "& 50%"} {
			if !strings.Contains(string(text), want) {
				t.Errorf("%s has no %q in %q", name, want, text)
			}
		}
	}
}
