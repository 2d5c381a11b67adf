package dataset

import (
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
)

func TestASpectrumIsComputedOnceUnlessItsFileIsDamaged(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("SWEEP_CACHE", folder)
	want := &Spectrum{Values: []float64{2, 0.1}, Vectors: [][]float64{{0.6, 0.8}, {-0.8, 0.6}}, Optimum: []float64{1, 3}, LeastRisk: 0.3}
	var computed atomic.Int64
	ask := func(key string) {
		got, err := storedSpectrum(key, func() (*Spectrum, error) { computed.Add(1); return want, nil })
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	has := func(count int64, after string) {
		if computed.Load() != count {
			t.Fatalf("%d were computed after %s, want %d", computed.Load(), after, count)
		}
	}
	var askers sync.WaitGroup
	for range 4 {
		askers.Go(func() { ask("a") })
	}
	askers.Wait()
	has(1, "four askers")
	files, _ := filepath.Glob(filepath.Join(folder, "*"+storedEnding))
	content, _ := os.ReadFile(files[0])
	content[len(content)-6] ^= 1
	_ = os.WriteFile(files[0], content, 0o666)
	ask("a")
	ask("a")
	has(2, "damage")
	ask("b")
	has(3, "another key")
	t.Setenv("SWEEP_CACHE", "")
	ask("a")
	has(4, "the cache was turned off")
}

func TestTheKeyOfASpectrumCoversEveryNumber(t *testing.T) {
	set := &Set{Rows: 2, Dim: 4, Stride: 4, X: make([]float64, 8), Y: make([]float64, 2)}
	seen := map[string]bool{set.digest(): true}
	for _, numbers := range [][]float64{set.X, set.Y} {
		for i := range numbers {
			numbers[i]++
			seen[set.digest()] = true
		}
	}
	if len(seen) != 11 {
		t.Errorf("11 sets have %d keys", len(seen))
	}
}
