// Command peak prints, as JSON, the kernels that this core runs and the float64 that it can
// load, store and multiply-add in a nanosecond.
package main

import (
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A loop repeats one kind of operation on numbersInLoop numbers, in a buffer of that many.
type loop func(buffer *float64, repeats int)

func fastest(run loop) (perNanosecond float64) {
	const repeats = 5_000_000
	buffer := kernel.Aligned[float64](numbersInLoop)
	for range 20 {
		start := time.Now()
		run(&buffer[0], repeats)
		perNanosecond = max(perNanosecond, numbersInLoop*repeats/float64(time.Since(start)))
	}
	return perNanosecond
}

const numbersInLoop = 96

func main() {
	var kernels []string
	rates := map[string]float64{}
	for _, set := range kernel.Available() {
		kernels = append(kernels, set.Name)
		for name, run := range loops[set.Name] {
			rates[name] = max(rates[name], fastest(run))
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"kernels": kernels, "rates": rates}); err != nil {
		log.Fatal(err)
	}
}
