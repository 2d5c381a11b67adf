// Command sample writes the examples' data file: correlated measurements, and a target that is nearly linear in them.
package main

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
)

const rows, columns = 600, 8

func main() {
	random := rand.New(rand.NewPCG(1, 1))
	var out bytes.Buffer
	out.WriteString("# Generated data for the examples: eight correlated measurements and a noisy target.\nx1,x2,x3,x4,x5,x6,x7,x8,y\n")
	for range rows {
		x := random.NormFloat64()
		y := 0.5 * random.NormFloat64()
		for j := range columns {
			x = 0.7*x + 0.7*random.NormFloat64()
			y += (x + math.Sin(2*x)) * math.Cos(float64(j)) / float64(j+1)
			fmt.Fprintf(&out, "%.2f,", x)
		}
		fmt.Fprintf(&out, "%.2f\n", y)
	}
	if err := os.WriteFile(os.Args[1], out.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}
