package commandline

import (
	"math"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func (l *lab) unpackExamples() {
	for _, name := range exampleFiles.names() {
		text, err := exampleFiles.read(name)
		l.must(err)
		if !strings.Contains(name, ".") {
			name += ".yaml"
		}
		l.write(name, text)
	}
}

func TestEveryExampleRuns(t *testing.T) {
	testkit.Long(t)
	for _, name := range exampleFiles.names() {
		if strings.Contains(name, ".") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			if name == "program" {
				testkit.Program(t, "python3")
			}
			l := newLab(t)
			l.unpackExamples()
			rows := l.rows("run", name+".yaml", "--replicates=1", "--plot=a.svg")
			if len(rows) == 0 || !strings.Contains(l.read("a.svg"), "<svg") || strings.Contains(l.read("a.svg"), "nothing to draw") {
				t.Errorf("the table or the plot is empty: %v", rows)
			}
		})
	}
}

// slopes holds a table of slopes to figures that were computed independently.
func slopes(t *testing.T, rows []map[string]any, tolerance float64, want ...float64) {
	t.Helper()
	if len(rows) != len(want) {
		t.Fatalf("%d rows", len(rows))
	}
	for i, row := range rows {
		if math.Abs(row["slope"].(float64)-want[i]) > tolerance {
			t.Errorf("got %v, want a slope of %v", row, want[i])
		}
	}
}

func TestTwelveSimulatedSlopes(t *testing.T) {
	testkit.Long(t)
	if testing.Short() {
		t.Skip("it simulates 180 million samples")
	}
	l := newLab(t)
	l.unpackExamples()
	rows := l.rows("run", "rates.yaml")
	slopes(t, rows, 0.035, -0.660, -0.660, -0.583, -0.578, -0.737, -0.724, -0.675, -0.657, -0.828, -0.777, -0.675, -0.665)
	for _, off := range rows[10:] {
		if off["verdict"] == "agrees" || !strings.Contains(off["notes"].(string), "too small") {
			t.Errorf("a row that is off says %v", off)
		}
	}
	l.start("run", "rates.yaml").exits(0, "nothing to compute")
}

func TestExactSlopes(t *testing.T) {
	l := newLab(t)
	l.unpackExamples()
	var off []map[string]any
	rows := l.rows("run", "exact-rates.yaml")
	for _, row := range rows {
		if math.Abs(row["slope"].(float64)-row["theory"].(float64)) > 0.01 {
			off = append(off, row)
			beyondTolerance := math.Abs(row["slope"].(float64)-row["theory"].(float64)) > 0.05
			if beyondTolerance != (row["n_needed"].(float64) > 1e18) || len(rows) != 24 {
				t.Errorf("n_needed does not say why this is off: %v", row)
			}
		}
	}
	slopes(t, off, 0.0006, -0.871, -0.819)
	slopes(t, l.rows("run", "saturated-rates.yaml"), 0.0006, -0.571, -0.857, -0.444, -0.888, -0.363, -0.906)
}
