package solver

import (
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

// A reference is a risk that was computed independently of this code.
type reference struct {
	words               string
	risk, standardError float64
}

func references(t *testing.T, name string) (all []reference) {
	file, err := os.Open("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		var r reference
		for i, column := range records[0] {
			switch column {
			case "excess_risk":
				r.risk, _ = strconv.ParseFloat(record[i], 64)
			case "standard_error":
				r.standardError, _ = strconv.ParseFloat(record[i], 64)
			default:
				if record[i] == "" {
					continue
				}
				r.words += column + "=" + record[i] + " "
			}
		}
		all = append(all, r)
	}
	return all
}

func TestExactMeetsTheReference(t *testing.T) {
	rows := references(t, "expected_risk.csv")
	if len(rows) != 40 {
		t.Fatalf("%d rows", len(rows))
	}
	for _, r := range rows {
		got := solve(t, exact{}, r.words, nil)
		tolerance := 1e-9
		if got.Int("d") > 2048 {
			tolerance = 1e-6
		}
		within(t, r.words, got.Float("excess_risk"), r.risk, tolerance*r.risk)
	}
}

// Each mean must lie within four standard errors, and together they must show no bias.
func TestMeanOfSGDMeetsTheReference(t *testing.T) {
	rows := references(t, "simulated_risk.csv")
	for _, r := range append(references(t, "expected_risk.csv"), references(t, "methods_risk.csv")...) {
		rows = append(rows, reference{r.words + "sampling=fresh", r.risk, 0})
	}
	budget := testkit.Effort(0.02, 0.2) // in the solver's own estimate of seconds, for each row
	if testing.Short() {
		budget = 0.2 / 60
	}
	var tested, sum float64
	for _, r := range rows {
		task, err := resolve(sgd{}, r.words, nil)
		seeds := int(min(2000, budget/task.Cost))
		if err != nil || seeds < 30 {
			continue // out of a simulation's reach
		}
		mean, standardError := overSeeds(t, sgd{}, r.words, nil, "excess_risk", seeds)
		standardError = math.Hypot(standardError, r.standardError) + 1e-9*r.risk
		within(t, r.words, mean, r.risk, 4*standardError)
		tested++
		sum += (mean - r.risk) / standardError
	}
	if t.Logf("%v of %d rows, with a sum of %.1f", tested, len(rows), sum); tested < 10 || math.Abs(sum) > 4*math.Sqrt(tested) {
		t.Errorf("%v rows were tested, and their errors add up to %.1f standard errors", tested, sum)
	}
}

func TestSaturationAndBatchFigures(t *testing.T) {
	for r, want := range map[float64][2]float64{1: {4.3e-4, 4.4e-4}, 2: {1.2e-3, 2.5e-4}, 3: {2.8e-3, 1.9e-4}} {
		for i, tail := range []float64{1, 0.5} {
			got := solve(t, exact{}, "n=1e4 nu=0.5 d=1000", Values{"r": r, "tail": tail, "gamma": 4 * math.Pow(1e4, -(2*r+0.5)/(2*r+1.5))})
			within(t, "the risk", got.Float("excess_risk"), want[i], 0.04*want[i])
		}
	}
	for b, want := range map[int64]float64{1: 3.1e-4, 16: 3.1e-4, 256: 3.1e-4, 1024: 1.7e-3} {
		got := solve(t, exact{}, "n=16384 r=0.5 nu=0.5", Values{"b": b, "gamma": 0.002 * float64(b)})
		within(t, "the risk along γ/b", got.Float("excess_risk"), want, 0.02*want)
	}
}

func TestHousingFigures(t *testing.T) {
	file := Values{"data": testkit.DataFile(t, "california_housing.csv"), "target": "median_house_value"}
	whole, err := loadData(file, "")
	if err != nil {
		t.Fatal(err)
	}
	spectrum, _ := whole.Spectrum(t.Context())
	within(t, "the least risk with the text column", spectrum.LeastRisk, 0.176768084, 1e-9)

	file["ignore"] = []any{"ocean_proximity"}
	set, err := loadData(file, "")
	if err != nil || set.Rows != 20433 || set.Dim != 9 {
		t.Fatal(set, err)
	}
	spectrum, _ = set.Spectrum(t.Context())
	within(t, "the least risk", spectrum.LeastRisk, 0.181544157, 1e-9)
	within(t, "the largest eigenvalue", spectrum.Values[0], 3.907284, 1e-6)
	within(t, "κ²", set.Kappa2, 1252.98, 0.005)
	within(t, "full batches", solve(t, sgd{}, "sampling=full gamma=0.2 T=200 L=100", file).Float("excess_risk"), 8.866443481e-4, 1e-12)
	mean, standardError := overSeeds(t, sgd{}, "n=2000 b=8 T=250 L=125 gamma=0.01", file, "excess_risk", 2000)
	within(t, "mini-batches", mean, 5.044e-2, 4*math.Hypot(standardError, 5e-5))

	for words, want := range map[string][2]float64{
		"loss=squared radius=0.5": {648.7105, 4423.171781}, "loss=squared radius=2": {2528.1783, 5937.522906},
		"loss=absolute radius=2": {35.3974, 549.787766},
	} {
		got := solve(t, descent{}, "method=ogd "+words, file)
		within(t, words+": G", got.Float("G"), want[0], 1e-4)
		within(t, words+": regret", got.Float("regret"), want[1], 1e-5)
		within(t, words+": certificate", got.Float("optimum_gap"), 0, 1e-6*want[1])
	}
	// One step leaves the mean iterate at 0, whose loss is the mean of |y|.
	atZero := 0.0
	for _, y := range set.Y {
		atZero += math.Abs(y) / float64(set.Rows)
	}
	within(t, "the least absolute loss", atZero-solve(t, descent{}, "method=gd loss=absolute radius=2 T=1", file).Float("suboptimality"),
		0.429586633, 1e-9)
}

func TestWineFileWorksAsPublished(t *testing.T) {
	file := Values{"data": testkit.DataFile(t, "winequality_white.csv"), "target": "quality"}
	if got := solve(t, sgd{}, "sampling=full gamma=0.3 T=3000 L=1", file); got.Int("n") != 4898 ||
		got.Int("d") != 12 || got.Float("excess_risk") > 1e-12 {
		t.Errorf("got %v", got)
	}
}

// If one of these moves, the solver's version must rise with it.
func TestGoldenResults(t *testing.T) {
	for _, c := range []struct {
		solver        Solver
		version       int
		words, metric string
		want          float64
	}{
		{sgd{}, 1, "r=0.5 nu=0.5 n=5000", "excess_risk", 0.007222080716},
		{sgd{}, 1, "r=0 nu=1 n=999 b=7 passes=3 sampling=shuffle design=gaussian d=33 seed=4", "excess_risk", 0.01451824138},
		{sgd{}, 1, "data=../examples/sample.csv target=y features=32 n=300 b=4", "excess_risk", 0.2157953874},
		{exact{}, 1, "r=1 nu=0.75 n=1e12 schedule=minibatch d=1e9", "excess_risk", 3.643584485e-07},
		{descent{}, 1, "data=../examples/sample.csv target=y loss=absolute T=500 b=2 gradient_noise=0.5", "suboptimality", 0.06459786208},
	} {
		within(t, c.words, solve(t, c.solver, c.words, nil).Float(c.metric), c.want, 1e-9*c.want)
		if version := c.solver.Describe().Version; version != c.version {
			t.Errorf("%s: the figure is of version %d, not %d", c.words, c.version, version)
		}
	}
}
