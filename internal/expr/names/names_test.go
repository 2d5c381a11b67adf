package names

import (
	"slices"
	"testing"
)

func TestWhatANameMeans(t *testing.T) {
	c := Catalogue{Params: []string{"nu", "seconds", "N", "n", "Model Size"}, Metrics: []string{"N", "loss"}}
	for written, want := range map[string]string{
		"ν": "params.nu", "N": "params.N", "n": "params.n", "metrics.N": "metrics.N", "LOSS": "metrics.loss", "seconds": "params.seconds",
		"run.seconds": "run.seconds", "`model size`": "params.Model Size", "tag": "run.tags", "run.state": "run.state",
	} {
		if got, found := c.ResolveAny(written); !found || got.Qualified() != want {
			t.Errorf("%s is %v, want %s", written, got, want)
		}
	}
	if _, found := c.ResolveAny("metrics.nu"); found {
		t.Error("a prefix was passed over")
	}
}

func TestListsAreCutAtCommasOnly(t *testing.T) {
	if got := Split("a, Model Size,`b,c`,\"d,e\","); !slices.Equal(got, []string{"a", "Model Size", "b,c", "d,e"}) {
		t.Errorf("got %q", got)
	}
}
