// Command ownsolver is sweep with one more solver, which has a theory of its own:
//
//	go run ./examples/ownsolver run examples/ownsolver/smoothing.yaml
package main

import (
	"github.com/sweep/sweep/commandline"
	"github.com/sweep/sweep/solver"
)

func main() {
	solver.Register(smoother{})
	commandline.Main()
}
