package reports_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/reports"
)

// A family has γ ∝ n^step, b = n^batch, T = n/b and L ∝ T^tail, with a constant added beside each of the three powers.
type family struct{ r, nu, step, batch, tail, share, noise, first, constant, d float64 }

const unlimited = 1e15

// limit is the exponent of the largest term of the risk. It is written from the theory, and shares no code with the solvers.
func (f family) limit() float64 {
	steps := 1 - f.batch
	horizon := max(0, f.step+steps)
	window := max(0, f.step+f.tail*steps)
	forgetting := 2*f.r + 1
	if f.tail == 1 && f.share == 1 {
		forgetting = min(forgetting, 2)
	}
	if f.noise == 0 {
		return max(-forgetting*horizon, f.step-f.batch-(2-f.nu)*horizon)
	}
	return max(-forgetting*horizon, f.step-f.batch+(f.nu-1)*window)
}

func drawFamily(random *rand.Rand) family {
	pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
	f := family{
		r: pick(0, 0.25, 0.5, 1), nu: pick(0.25, 0.5, 0.75), batch: pick(0, 0.2, 0.4, 0.6),
		tail: pick(0, 0.5, 1, 1), share: pick(0.25, 0.5, 1), noise: pick(1, 1, 1, 1, 0), first: pick(1e2, 1e2, 1e3, 1e12),
		constant: pick(0, 0, 3, 30), d: pick(unlimited, unlimited, unlimited, unlimited, 2, 8),
	}
	// Half of the families lie near the theorem's schedules, where a wrong verdict is likeliest.
	f.step = -pick(0, 0.1, 0.3, 0.5) * (1 - f.batch)
	if random.IntN(2) == 0 {
		f.step = min(0, 1/(2*f.r+1+f.nu)-(1-f.batch)+pick(-0.1, -0.03, 0, 0, 0.1))
	}
	return f
}

func ratesOf(t *testing.T, families []family) []reports.Rate {
	names := []string{"place", "r", "nu", "g", "beta", "lambda", "share", "noise", "first", "plus", "d"}
	columns := make([][]string, len(names))
	for place, f := range families {
		for i, x := range []float64{float64(place), f.r, f.nu, f.step, f.batch, f.tail, f.share, f.noise, f.first, f.constant, f.d} {
			columns[i] = append(columns[i], fmt.Sprint(x))
		}
	}
	text := "solver: exact\nzip: [[" + strings.Join(names, ", ") + "]]\ngrid:\n"
	for i, name := range names {
		text += fmt.Sprintf("  %s: [%s]\n", name, strings.Join(columns[i], ", "))
	}
	text += `  k: [1, 10, 100, 1000]
derive:
  n: first * k + 0 * place
  b: ceil(n^beta + plus)
  T: ceil(n / b)
  L: min(T, ceil(share * T^lambda + plus))
  gamma: 0.05 / (n^-g + plus)
`
	rates, err := reports.Rates(t.Context(), studies.Run(t, text), reports.Options{Along: "k"})
	if err != nil || len(rates) != len(families) {
		t.Fatal(len(rates), err)
	}
	return rates
}

func shiftByLargeD(t *testing.T, f family, rate reports.Rate) float64 {
	if f.d == unlimited {
		return 0
	}
	f.d = unlimited
	return math.Abs(rate.Slope - ratesOf(t, []family{f})[0].Slope)
}

func TestNoSettingWithAKnownLimitIsWronglySaidToAgree(t *testing.T) {
	testkit.Long(t)
	const tolerance = 0.05
	count := 1000
	random := rand.New(rand.NewPCG(12, 1))
	var reaching, agreeing, misleading, predicted, unpredicted, truncated int
	for range count / 50 {
		var families []family
		for len(families) < 50 {
			families = append(families, drawFamily(random))
		}
		rates := ratesOf(t, families)
		for i, rate := range rates {
			limit := families[i].limit()
			// A d that moves the measured slope voids all. Any other is taken for unlimited.
			if shift := shiftByLargeD(t, families[i], rate); !(shift <= 0.025) {
				truncated++
				if rate.Verdict != reports.Inconclusive && rate.Verdict != "" || !math.IsNaN(rate.Predicted) {
					t.Errorf("d moves the slope of %+v by %.3f, but got %+v", families[i], shift, rate)
				}
				continue
			}
			off := math.Abs(limit-rate.Theory) > 0.005
			right := map[string]bool{reports.Agrees: !off, reports.Slower: off && limit > rate.Theory, reports.Inconclusive: true}
			if !right[rate.Verdict] || math.Abs(rate.Predicted-limit) > 0.03 {
				t.Errorf("%+v has the limit %.3f, but got %+v", families[i], limit, rate)
			}
			if !off && families[i].first == 1e12 {
				reaching++
			}
			if rate.Verdict == reports.Agrees && families[i].first == 1e12 {
				agreeing++
			} else if off && math.Abs(rate.Slope-rate.Theory) <= tolerance {
				misleading++
			}
			if math.Abs(rate.Predicted-limit) <= 0.03 {
				predicted++
			} else if families[i].constant == 0 { // beside a small power, a constant may still lead at the largest n
				unpredicted++
			}
		}
	}
	t.Logf("of %d: %d of %d that reach the rate far out agree, %d only seem to, %d have too small a d, and %d are predicted",
		count, agreeing, reaching, misleading, truncated, predicted)
	if 10*agreeing < 9*reaching || reaching == 0 || misleading < count/60 || truncated == 0 ||
		unpredicted > count/50 || predicted < count/2 {
		t.Error("too few")
	}
}

func TestVerdictsOutsideTheSchedules(t *testing.T) {
	for _, c := range []struct {
		grid, verdict, note string
		predicted           float64
	}{
		{"r: 0.5, nu: 0.5, schedule: minibatch, L: 1, n: [1e4, 1e5, 1e6]", reports.Slower, "too few iterates", -0.6},
		{"r: 1, nu: 0.5, gamma: 0.003, n: [1e2, 1e3, 1e4, 1e5, 1e6, 1e7]", reports.Slower, "the sum of the steps grows " +
			"like n^1.00", -0.5},
		{"r: 0, nu: 0.75, schedule: minibatch, d: 8, n: [1e5, 1e6, 1e7]", reports.Inconclusive, "d is too small", math.NaN()},
		{"r: 2, nu: 0.5, schedule: minibatch, tail: 1, d: 1e9, n: [1e14, 1e16, 1e18]", reports.Slower, "saturates", -2 / 5.5},
		{"r: 0.5, nu: 0.5, schedule: single, d: 1e9, n: [1e12, 1e15, 1e18]", reports.Agrees, "", -0.8},
	} {
		rates, err := reports.Rates(t.Context(), studies.Run(t, "{solver: exact, grid: {"+c.grid+"}}"), reports.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := rates[0]
		notes := strings.Join(rates[0].Notes, "; ")
		if got.Verdict != c.verdict || math.Abs(got.Predicted-c.predicted) > 0.005 ||
			math.IsNaN(got.Predicted) != math.IsNaN(c.predicted) ||
			!strings.Contains(notes, c.note) {
			t.Errorf("%s: got %+v", c.grid, got)
		}
	}
}

func TestTheNoteOnASmallDimensionGivesTheTrueShift(t *testing.T) {
	const grid = "{solver: exact, grid: {r: [0, 0.25, 1], nu: [0.5, 0.75], b: [1, 10], d: %v, n: {from: 1e3, to: 316228, count: 6, " +
		"scale: log}}, " +
		"derive: {gamma: 0.1 * b * n^(1/(2*r+1+nu) - 1)}}"
	ratesAt := func(d float64) []reports.Rate {
		rates, err := reports.Rates(t.Context(), studies.Run(t, fmt.Sprintf(grid, d)), reports.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return rates
	}
	large, noted := ratesAt(1e12), 0
	for _, d := range []float64{4, 32, 256} {
		for i, rate := range ratesAt(d) {
			var said float64
			for _, note := range rate.Notes {
				if _, err := fmt.Sscanf(note, "d is too small: a larger one would move the slope by %f",
					&said); err == nil {
					noted++
				}
			}
			shift := large[i].Slope - rate.Slope
			if said == 0 && math.Abs(shift) > 0.025 || said != 0 && math.Abs(said-shift) > 0.01 {
				t.Errorf("d = %v: the slope moves by %.3f, but the notes say %v: %+v", d, shift, said, rate)
			}
		}
	}
	if noted == 0 {
		t.Error("no dimension was too small")
	}
}

func TestTheSlopeIsNearItsLimitFromTheNeededSize(t *testing.T) {
	const grid = "{solver: exact, grid: {r: 1, nu: 0.5, schedule: minibatch, d: 1e9, n: [%.0f, %.0f, %.0f]}}"
	rateAround := func(n float64) reports.Rate {
		rates, err := reports.Rates(t.Context(), studies.Run(t, fmt.Sprintf(grid, n/3, n, 3*n)), reports.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return rates[0]
	}
	needed := rateAround(1e4).Needed
	before := rateAround(needed / 10)
	after := rateAround(needed * 10)
	if math.Abs(before.Slope-before.Predicted) < 0.05 || !(math.Abs(after.Slope-after.Predicted) < 0.05) {
		t.Errorf("n_needed is %v, but the slope is %v before it and %v after", needed, before.Slope, after.Slope)
	}
}

func TestTheNeededSizeHoldsWhenTheStepsOutgrowTheSamples(t *testing.T) {
	const spec = "{solver: sgd, grid: {r: -0.35, nu: 0.25, d: 4096, n: [20, 40, 80]}, derive: {T: ceil(n^(1/(2*r+1+nu)))}}"
	rates, err := reports.Rates(t.Context(), studies.Run(t, spec), reports.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// With fresh samples, the exact slope is −0.553 from n = 100 to 1,000, and its limit is −0.545.
	if !(rates[0].Needed <= 100) {
		t.Errorf("got %+v", rates[0])
	}
}

func TestEachMethodsPredictionMeetsItsExactSlope(t *testing.T) {
	testkit.Long(t)
	for _, method := range []string{
		`anneal: '"cosine"', L: 1`, `anneal: '"linear"', warmup: 0.1, tail: 1`,
		`momentum: 0.9, nesterov: true`, `ema: 1000`, `ema: ceil(n^0.7)`,
		`weight_decay: 1e-3`, `weight_decay: n^-0.2`, `model_size: 50`, `model_size: ceil(n^0.1)`,
	} {
		text := "{solver: exact, grid: {r: [-0.2, 0.5], nu: 0.5, d: 1e12, n: [1e16, 1e17, 1e18]}, derive: {gamma: " +
			"0.05 * n^-0.4, " + method + "}}"
		rates, err := reports.Rates(t.Context(), studies.Run(t, text), reports.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, got := range rates {
			if !(math.Abs(got.Predicted-got.Slope) < 0.03) {
				t.Errorf("%s: got %+v", method, got)
			}
		}
	}
}

func TestASlopeThatOnlySeemsToAgree(t *testing.T) {
	const counterexample = "r: 0.5, nu: 0.5, n: [1e4, 1e5, 1e6], schedule: minibatch, L: 1"
	for _, c := range []struct {
		spec, note string
		bestOver   []string
		predicted  float64
	}{
		{"grid: {r: 0, nu: 0.75, n: [1e3, 1e4, 1e5], gamma: 0.02, tail: [0.25, 0.5, 0.75, 0.9, " +
			"0.99, 1]}", "tends to the predicted", []string{"tail"}, -0.25},
		{"grid: {" + counterexample + "}, derive: {warmup: 3 / ceil(n^0.4)}", "too few iterates", nil, -0.6},
		{"grid: {r: 1, nu: 0.5, n: [1e8, 1e10, 1e12, 1e14], d: 1e12}, derive: {gamma: " +
			"0.005 * n^-0.745 * log(n)}", "tends to the predicted", nil, -0.765},
		{"grid: {r: 0.5, nu: 0.5, n: [1e4, 1e5, 1e6], schedule: minibatch}, derive: {c: " +
			"0.01 * log(n)}", "diverges in the end", nil, math.NaN()},
		{"grid: {r: 0.5, nu: 0.5, n: [1e3, 1e4, 1e5, 1e10], schedule: minibatch, c: 3.3, noise: 10}", "does not last", nil, math.NaN()},
		{"grid: {r: 0.5, nu: 0.5, n: [1e4, 1e6, 1e8], schedule: single}, derive: {ema: n / 20}", "keeps too much of the start", nil, 0},
	} {
		rates, err := reports.Rates(t.Context(), studies.Run(t, "{solver: exact, "+c.spec+"}"), reports.Options{BestOver: c.bestOver})
		if err != nil {
			t.Fatal(err)
		}
		got := rates[0]
		predicted := math.Abs(got.Predicted-c.predicted) < 0.005 || math.IsNaN(got.Predicted) && math.IsNaN(c.predicted)
		if got.Verdict == reports.Agrees || !predicted || !strings.Contains(strings.Join(got.Notes, "; "), c.note) {
			t.Errorf("%s: got %+v", c.spec, got)
		}
	}
}

func TestANoteIsGivenOnlyWhereItHolds(t *testing.T) {
	const synthetic = "r: 0.5, nu: 0.5, n: [1e4, 1e5, 1e6], schedule: minibatch"
	for _, c := range []struct {
		spec, note string
		holds      bool
	}{
		{"solver: sgd, replicates: 3, grid: {r: 0, nu: 1, d: 64, n: [200, 400, 800], gamma: 0.009}", "d is too small", true},
		{"solver: sgd, replicates: 3, grid: {r: 0, nu: 1, d: 64, n: [200, 400, 800], schedule: " +
			"single}", "fit the noise of its samples", false},
		{"solver: exact, grid: {" + synthetic + "}, derive: {momentum: 0.1 / log(n)}", "is not known", false},
		{"solver: exact, grid: {" + synthetic + "}, derive: {c: 0.2 / log(log(n))}", "tends to the predicted", false},
		{"solver: exact, grid: {" + synthetic + "}", "is not known", false},
		{"solver: exact, grid: {r: 0.5, nu: 0.5, n: [1e7, 1e8, 1e9], weight_decay: 0.01}", "truncation shows", false},
		{"solver: exact, grid: {r: 1, nu: 0.5, n: [1e3, 1e4, 1e5], tail: 1, decay: 0.4}", "uniform averaging saturates", false},
		{"solver: ridge, replicates: 3, grid: {r: 1, nu: 0.5, n: [100, 300, 1000], d: 16, lambda: 0.1}", "ridge saturates", false},
	} {
		rates, err := reports.Rates(t.Context(), studies.Run(t, "{"+c.spec+"}"), reports.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(strings.Join(rates[0].Notes, "; "), c.note) != c.holds {
			t.Errorf("%s: got %+v", c.spec, rates[0])
		}
	}
}

func TestTunedSettingsHaveTheLimitOfTheBestChoice(t *testing.T) {
	testkit.Long(t)
	const steps = "gamma: {from: 1e-12, to: 0.1, count: 45, scale: log}"
	random := rand.New(rand.NewPCG(3, 1))
	for range 40 {
		r := 0.25 * float64(random.IntN(5))
		nu := 0.25 * float64(1+random.IntN(2))
		tail := []float64{0.5, 1}[random.IntN(2)]
		tuned := [][]string{{"gamma"}, {"gamma", "b"}}[random.IntN(2)]
		batches := map[int]string{1: "1", 2: "[1, 100]"}[len(tuned)]
		spec := fmt.Sprintf("{solver: exact, grid: {r: %v, nu: %v, tail: %v, d: 1e15, n: [1e9, 1e11, 1e13], b: %s, %s}}",
			r, nu, tail, batches, steps)
		rates, err := reports.Rates(t.Context(), studies.Run(t, spec), reports.Options{BestOver: tuned})
		if err != nil {
			t.Fatal(err)
		}
		forgetting, verdict := 2*r+1, reports.Agrees
		if tail == 1 && forgetting > 2 {
			forgetting, verdict = 2, reports.Slower
		}
		if got := rates[0]; !(math.Abs(got.Predicted+forgetting/(forgetting+nu)) < 0.005) || got.Verdict != verdict {
			t.Errorf("%s: got %+v", spec, got)
		}
	}
}
