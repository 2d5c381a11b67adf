package solver

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/sweep/sweep/solver/internal/leastsq"
)

func TestAStateComesBackWholeOrNotAtAll(t *testing.T) {
	shelf := fileShelf{filepath.Join(t.TempDir(), "run", "state.gz"), "id", "avx2"}
	state := leastsq.State{
		Step:    512,
		Iterate: []float64{0.1, -3},
		Sums:    [][]float64{{1, 2}},
		Curve:   []leastsq.Checkpoint{{Step: 1, ExcessRisk: 0.5}},
	}
	shelf.Save(state)
	if got := shelf.Load(); !reflect.DeepEqual(got, state) {
		t.Fatalf("got %+v", got)
	}
	if got := (fileShelf{shelf.path, "id", "neon"}).Load(); got.Step != 0 {
		t.Error("another kernel went on from it")
	}
	whole, _ := os.ReadFile(shelf.path)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{flipped, whole[:i]} {
			_ = os.WriteFile(shelf.path, damaged, 0o666)
			if got := shelf.Load(); got.Step != 0 && !reflect.DeepEqual(got, state) {
				t.Fatalf("damage at byte %d gave %+v", i, got)
			}
		}
	}
	shelf.Clear()
	if _, err := os.Stat(filepath.Dir(shelf.path)); err == nil {
		t.Error("the run's folder is left")
	}
}
