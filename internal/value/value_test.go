package value

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

// Run ids hash this text, so it must never change.
func TestAValueHasOneSpelling(t *testing.T) {
	for want, all := range map[string][]any{
		"1000":                      {int64(1000), 1e3, Number(1000)},
		"0.1":                       {0.1, Tidy(0.3 - 0.2)},
		"null":                      {nil, math.NaN(), math.Inf(-1)},
		`{"a":[true,"é\n"],"b":-2}`: {map[string]any{"b": -2.0, "a": []any{true, "é\n"}}},
	} {
		for _, v := range all {
			if got := JSON(v); got != want {
				t.Errorf("%#v is spelt %s, want %s", v, got, want)
			}
		}
	}
}

func TestJSONIsValidAndComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		x := math.Float64frombits(random.Uint64())
		if !Finite(x) {
			continue
		}
		object := map[string]any{"x": Number(x), "whole": random.Int64N(1e18), "text": string(rune(random.IntN(0x300))) + `"\`}
		text := JSON(object)
		if back, err := ParseObject(text); err != nil || !json.Valid([]byte(text)) || !reflect.DeepEqual(back, object) {
			t.Fatalf("%s came back as %#v, %v", text, back, err)
		}
	}
}

func TestCeilIgnoresRoundingError(t *testing.T) {
	for x, want := range map[float64]float64{math.Nextafter(100, 200): 100, 100.001: 101, 99.5: 100} {
		if got := Ceil(x); got != want {
			t.Errorf("Ceil(%v) = %v", x, got)
		}
	}
}

func TestNumbersCompareBySize(t *testing.T) {
	if Compare(int64(9), 10.5) >= 0 || Compare(2.0, int64(2)) != 0 || Compare("b", "a") <= 0 {
		t.Error("the order is wrong")
	}
}

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]any{
		"1e3": int64(1000), "-0.25": -0.25, "999999999999999999": int64(999999999999999999), "adam": nil,
	} {
		if got, _ := ParseNumber(text); got != want {
			t.Errorf("%s is %#v", text, got)
		}
	}
}
