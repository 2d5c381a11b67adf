package identity

import (
	"testing"

	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run"
)

func members(t *testing.T, text string) (all []run.Member) {
	loaded, err := spec.Load(spec.Source{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	resolver := NewResolver(loaded.Dir)
	if _, err := loaded.Expand(t.Context(), func(point spec.Resolved) error {
		m, err := resolver.Member(point)
		all = append(all, m)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAReseededPointIsTheOneThatItWouldBeAlone(t *testing.T) {
	alone := members(t, "grid: {r: 0, nu: 1, n: 10, tail: 1, seed: 12}")[0]
	among := members(t, "{grid: {n: 10, nu: 1, r: 0, L: 10}, replicates: 12}")[11]
	if alone.RunID != among.RunID || alone.ParamsJSON != among.ParamsJSON {
		t.Errorf("%+v differs from %+v", alone, among)
	}
}

func TestRunsOnOneTrainingSetAreNeighbours(t *testing.T) {
	all := members(t, "{solver: ridge, grid: {r: 0, nu: 1, n: 10, lambda: [1, 2]}, replicates: 2}")
	if all[0].Group != all[2].Group || all[0].Group == all[1].Group {
		t.Errorf("%+v", all)
	}
}
