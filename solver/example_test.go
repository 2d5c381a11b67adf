package solver_test

import (
	"context"
	"fmt"

	"github.com/sweep/sweep/solver"
)

func ExampleLookup() {
	exact, err := solver.Lookup("exact")
	if err != nil {
		fmt.Println(err)
		return
	}
	params := solver.Values{
		"r":     0.5,
		"nu":    0.5,
		"d":     int64(1),
		"n":     int64(1),
		"b":     int64(1),
		"T":     int64(1),
		"L":     int64(1),
		"gamma": 0.5,
		"noise": 0.0,
	}
	result, err := exact.Solve(context.Background(), solver.Task{Params: params}, solver.Run{})
	fmt.Println(result.Metrics["excess_risk"], err)
	// Output: 0.125 <nil>
}

// A Predictor asks how the settings of a series grow.
func ExampleSeries_Growth() {
	series := solver.Series{X: "n", At: func(float64) (solver.Values, bool) { return nil, false }}
	for _, b := range []float64{100, 1000, 10000} {
		series.Points = append(series.Points, solver.SeriesPoint{X: b * b, Params: solver.Values{"b": b}})
	}
	exponent, ok := series.Growth(func(v solver.Values) float64 { return v.Float("b") })
	fmt.Printf("b grows like n^%.1f: %v\n", exponent, ok)
	// Output: b grows like n^0.5: true
}
