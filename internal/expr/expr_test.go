package expr

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"modernc.org/sqlite"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/value"
)

var sample = map[string]any{
	"n": int64(100), "optim.lr": 0.000316227766, "batch-size": int64(8), "Model Size": int64(3), "opt": "momentum", "momentum": 0.9,
	"model": "resnet-50", "wd": nil, "aug": true, "widths": []any{int64(64), int64(32)}, "beta": 0.1000001,
	"a": int64(6), "b": int64(2), "a/b": int64(0), "seed": int64(1<<53 + 1), "val/loss": 12346.2, "tags": []any{"paper"},
}

var catalogue = names.Catalogue{
	Params:  slices.DeleteFunc(slices.Sorted(maps.Keys(sample)), func(name string) bool { return name == "val/loss" || name == "tags" }),
	Metrics: []string{"val/loss"},
}

var scope = Scope{Names: slices.Concat(catalogue.Params, catalogue.Metrics), Resolve: catalogue.ResolveAny}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"n / 8": "12.5", "-2 ^ 2": "-4", "2 ** -1": "0.5", "2 ^ 3 ^ 2": "512", "8 - 2 - 1": "5", "ceil(1e5 ^ (1/5))": "10",
		"mod(-1, 3)": "2", "n % -3": "-2", "min(pow(2,3), n)": "8", "1_000 * .5": "500", "aug * 3": "3",
		"n > 9 ? 'a//b' : 'run 01'": `"a//b"`, "n = 1 ? 'x' : 'A = B OR C'": `"A = B OR C"`, "not n in [1, 2] ? 1 : 2": "1",
		"opt + '-' + model": `"momentum-resnet-50"`, "[a, b * 2]": "[6,4]", "opt * 2": "null", `'it\'s'`: `"it's"`,
		"`batch-size` + batch-size": "16", "Model Size * 2": "6", "a / b": "3", "`a/b`": "0", "params.n": "100",
	} {
		e, err := Parse(text, scope)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := value.JSON(e.Eval(func(f names.Field) any { return sample[f.Name] })); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestConditions(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"0.1 * 3 == 0.3", "n = 100 AND NOT (n <> 100)", "n>=100 OR n=1", "n IN (10, 100)", "n in [1, 100] && n in [1,100]",
			"not n = 2", "not n = 100 || n = 100", "n * 0.003 in [0.3]", "1 < a <= 6", "n > 1, a < 7", "!(n < 1)", "aug", "aug = True",
			"opt = momentum", "model = resnet-50", "model in (vgg, resnet-50)", "opt != adam && n = 100", "a = b * 3", "a = a",
			"wd = null", "n != None", "tag = paper", "tag in (x, paper)", "64 in widths", "widths = [64, 32]", "wd != 1",
			"optim.lr = 0.000316228", "val/loss = 1.235e+04", "metrics.val/loss > 1", "seed = 9007199254740993", "model = `resnet-50`",
		},
		false: {
			"n not in (100)", "1 < a < 6", "opt < 1", "wd < 1", "wd >= 1", "tag != paper", "opt = 'tag = paper'", "n in ()",
			"beta = 0.1", "val/loss = 12346", "optim.lr = 0.0003162", "seed = 9007199254740992", "wd",
		},
	} {
		for _, text := range texts {
			e, err := ParseCondition(text, scope)
			if err != nil {
				t.Errorf("%s: %v", text, err)
			} else if e.Holds(func(f names.Field) any { return sample[f.Name] }) != want {
				t.Errorf("%s is not %v", text, want)
			}
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"max(0,5, 1/n) > 1": "a comma splits a number", "min(n, 1,000) > 1": "thousands commas", "n < 0,5": "write decimals with a point",
		"n // 10": "write floor(a / b)", "n /* 2 */": "no operator", "n in 1..4": "belongs under grid", "sqr(n)": `did you mean "sqrt"`,
		"pow(n) > 1": "pow takes 2 arguments", "q > 1": `unknown name "q"`, "n >": "a value is missing before the end",
		"(n > 1": ") is missing", "n = 10k": `an operator is missing before "k"`, "opt = 'x": "is not closed", "n + 1": "true or false",
		"n = 100 or 200": "for one of several values",
		"a/b > 1":        "also reads as arithmetic", "n > 1; a > 1": `";" cannot stand`, strings.Repeat("(", 500): "nested deeper",
	} {
		if _, err := ParseCondition(text, scope); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

var randomValues = []any{
	nil, true, false, int64(0), int64(1), int64(3), int64(-2), int64(1e12), 0.3, 0.1 + 0.2,
	0.30000001, 0.299999999999, 2.0001, -0.5, 1e-300,
	"", "adam", "None", "3", "y",
}

func randomText(rng *rand.Rand, depth int) string {
	pick := func(choices string) string {
		all := strings.Fields(choices)
		return all[rng.IntN(len(all))]
	}
	if depth == 0 {
		return pick("x y z x y z 0 1 3 -2 0.3 0.3000 2.000 1e12 1e18 'adam' '3' '' true null")
	}
	part := func() string { return randomText(rng, rng.IntN(depth)) }
	switch rng.IntN(8) {
	case 0:
		return fmt.Sprintf("(%s %s %s)", part(), pick("+ - * / % ^"), part())
	case 1:
		return fmt.Sprintf("(%s(%s))", pick("sqrt abs log exp ceil floor round - not"), part())
	case 2:
		return fmt.Sprintf("(%s %s not %s)", pick("x y z"), pick("and or"), part())
	case 3:
		return fmt.Sprintf("(%s ? %s : min(%s, %s))", part(), part(), part(), part())
	case 4:
		return fmt.Sprintf("(%s in (adam, %s))", pick("x y"), part())
	}
	return fmt.Sprintf("(%s %s %s)", part(), pick("= != < <= > >="), part())
}

func TestGoAndSQLAgree(t *testing.T) {
	sqlite.MustRegisterDeterministicScalarFunction(SQLFunction, -1,
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			plain := make([]any, len(args))
			for i, arg := range args {
				plain[i] = arg
			}
			return Apply(plain)
		})
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	known := names.Catalogue{Params: []string{"x", "y"}, Metrics: []string{"z"}}
	rng := rand.New(rand.NewPCG(1, 2))
	held := 0
	const trials = 4000
	for range trials {
		text := randomText(rng, 3)
		e, err := Parse(text, Scope{Resolve: known.Resolve})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		row := map[string]any{}
		for _, name := range []string{"x", "y", "z"} {
			row[name] = randomValues[rng.IntN(len(randomValues))]
		}
		lookup := func(f names.Field) any { return row[f.Name] }
		column := func(f names.Field) string { return f.Name }
		var holds bool
		var got any
		query := fmt.Sprintf("SELECT %s, %s FROM (SELECT ? AS x, ? AS y, ? AS z)", e.ConditionSQL(column), e.SQL(column))
		if err := db.QueryRow(query, row["x"], row["y"], row["z"]).Scan(&holds, &got); err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		want := e.Eval(lookup)
		if x, numeric := number(want); numeric {
			want = x
		}
		if holds != e.Holds(lookup) || value.JSON(got) != value.JSON(want) {
			t.Fatalf("%s at %v: SQL gives %v and %v, and Go %v and %v", text, row, got, holds, want, e.Holds(lookup))
		}
		if holds {
			held++
		}
	}
	if held < trials/5 || held > trials*4/5 {
		t.Errorf("%d of %d conditions held, so they test little", held, trials)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("n in (1, 2) and not opt = adam ? -2 ^ `a/b` : max(val/loss, 1e3)")
	f.Fuzz(func(_ *testing.T, text string) {
		if e, err := Parse(text, scope); err == nil {
			e.Eval(func(f names.Field) any { return sample[f.Name] })
			e.ConditionSQL(func(f names.Field) string { return f.Name })
		}
	})
}
