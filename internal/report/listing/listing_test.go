package listing_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/sweep/sweep/internal/report/listing"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

func init() { solver.Register(studies.Echo{}) }

func TestRunsAreFilteredSortedAndPaged(t *testing.T) {
	db, sweep := studies.Stored(t, studies.Run(t, `
solver: echo
grid: {opt: [adam, sgd], batch size: [1, 2, 3]}
derive: {out_loss: 1 / batch size}`))
	for want, o := range map[string]listing.Options{
		`3: ["adam",1] ["adam",2] ["adam",3]`: {Where: "opt = adam"},
		`2: ["sgd",3] ["sgd",2]`:              {Where: "opt != adam && loss < 1", Sort: "loss"},
		`6: ["sgd",3] ["adam",2]`:             {Sort: "-`batch size`", Offset: 1, Limit: 2},
		`2: ["adam",2] ["sgd",2]`:             {Where: "batch size * loss = 1, mod(batch size, 2) = 0"},
		`0:`:                                  {State: "failed"},
	} {
		o.Columns = []string{"opt", "batch size"}
		o.Limit = cmp.Or(o.Limit, 10)
		page, err := listing.List(t.Context(), db, sweep, o)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(page.Matches, ":")
		for _, row := range page.Table.Rows {
			got += " " + value.JSON(row[2:])
		}
		if got != want {
			t.Errorf("%+v gives %s, want %s", o, got, want)
		}
	}
}

func TestADefaultThatNoTaskStoresCanBeFiltered(t *testing.T) {
	db, sweep := studies.Stored(t, studies.Plan(t, "{solver: exact, grid: {r: 0, nu: 0.5, n: [10, 20]}}"))
	page, err := listing.List(t.Context(), db, sweep,
		listing.Options{Where: "momentum = 0 and anneal = none and state = pending", Limit: 9})
	if err != nil || page.Matches != 2 {
		t.Error(page, err)
	}
}
