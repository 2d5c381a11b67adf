package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"strings"
	"testing"

	"math/rand/v2"
)

func written(t *testing.T, f *Figure, format string) []byte {
	var out bytes.Buffer
	if err := f.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestEveryFormatIsWritten(t *testing.T) {
	f := &Figure{Title: "<script>γ", X: Axis{Label: "ν", Log: true}, Panels: []Panel{{Series: []Series{
		{Name: "a & b", Marks: Dots | Line | Band, Points: []XY{{1, 2, 0.1}, {1000, 3, 0.1}}},
	}}}}
	svg := string(written(t, f, "svg"))
	for _, want := range []string{"&lt;script&gt;γ", ">ν<", "a &amp; b", "Helvetica"} {
		if !strings.Contains(svg, want) {
			t.Errorf("no %q in the SVG", want)
		}
	}
	if _, err := png.Decode(bytes.NewReader(written(t, f, "png"))); err != nil {
		t.Error(err)
	}
	if pdf := written(t, f, "pdf"); !bytes.HasPrefix(pdf, []byte("%PDF")) {
		t.Error("the PDF is broken")
	}
}

func TestAnyNumbersGiveASoundPicture(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	odd := []float64{0, 1, -1, 2, 1e-200, math.NaN(), math.Inf(1), 5e-324, 1e299, -1e308, 1e308, 1 + 1e-15}
	for trial := range 400 {
		v := make([]float64, 6)
		for i := range v {
			v[i] = odd[rng.IntN(len(odd))]
		}
		f := &Figure{X: Axis{Log: true}, Y: Axis{Log: trial%2 == 0}, Panels: []Panel{{Series: []Series{
			{Marks: Dots | Line | Band, Points: []XY{{v[0], v[1], math.Abs(v[2])}, {v[3], v[4], math.Abs(v[5])}}},
		}}}}
		if trial%3 == 0 {
			f.Panels = []Panel{{Heat: &Heat{Rows: []string{"a", "b"}, Columns: []string{"x", "y", "z"}, Values: [][]float64{v[:3], v[3:]}}}}
		}
		svg := written(t, f, "svg")
		var err error
		for decoder := xml.NewDecoder(bytes.NewReader(svg)); err == nil; {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) || bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
			t.Fatalf("the SVG of %v in trial %d is broken: %v", v, trial, err)
		}
	}
}
