package settings

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/value"
)

func TestOptionsOutlastBeingStored(t *testing.T) {
	over := Option{Name: "best-over", Takes: Axes}
	top := Option{Name: "top", Takes: Count}
	r := NewReport("best")
	if err := errors.Join(over.Set(r, "lr, batch size"), top.Set(r, "1e2")); err != nil {
		t.Fatal(err)
	}
	var stored Report
	if err := json.Unmarshal([]byte(value.JSON(r)), &stored); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(stored.List(over), []string{"lr", "batch size"}) || stored.Number(top) != 100 {
		t.Error(stored)
	}
	if top.Set(r, "2.5") == nil || (Option{Name: "width", Takes: Inches}).Set(r, "99") == nil {
		t.Error("a senseless value was taken")
	}
}
