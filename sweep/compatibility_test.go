package sweep_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sweep/sweep/sweep"
)

// If an id moves, every stored result stops being reused. Only a solver's new version may do that.
func TestGoldenRunIDs(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.csv": "x,y\n1,2\n2,5\n4,3\n", "in.txt": "input\n", "t.sh": "echo 1\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for text, want := range map[string]string{
		"grid: {r: 0.5, nu: 0.75, n: 1e5, schedule: single}":                     "a58374c5d7ec6ad5922e400a",
		"{solver: exact, grid: {r: 2, nu: 1, n: 1e18, schedule: minibatch}}":     "091aa388d7a75f0261bd26f9",
		"{command: [sh, t.sh, '{x}'], grid: {x: 1}}":                             "aa5c607e061e464fc364f94a",
		"grid: {data: a.csv, target: y, features: 4}":                            "57165cb6908d3fad6165e78f",
		"{solver: descent, grid: {data: a.csv, target: y, T: 9}}":                "167b2b959a8dd6d928f26738",
		"{command: [go, '{x}'], inputs: [in.txt], grid: {x: [[1e-7, é, true]]}}": "3a784ce58ea6e9afdaaba68a",
	} {
		spec, err := sweep.Load(sweep.Source{File: filepath.Join(dir, "a.yaml"), Text: text})
		if err != nil {
			t.Fatal(err)
		}
		if _, points, err := spec.Preview(t.Context(), 1); err != nil || points[0].RunID != want {
			t.Errorf("%s: got %v, %v", text, points, err)
		}
	}
}
