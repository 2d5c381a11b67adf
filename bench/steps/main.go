// Command steps solves some step sizes on one seed, and nothing else, so that an emulator can count its instructions.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/sweep/sweep/solver"
)

func main() {
	d := flag.Int64("d", 64, "dimension")
	b := flag.Int64("b", 1, "batch size")
	steps := flag.Int64("T", 512, "steps")
	runs := flag.Int("runs", 1, "step sizes; more than one are in lockstep")
	design := flag.String("design", "rademacher", "of the samples")
	flag.Parse()
	var members []solver.Member
	for k := range *runs {
		task := solver.Task{Params: solver.Values{
			"r": 0.5, "nu": 0.5, "noise": 1, "n": *b * *steps, "d": *d, "b": *b, "T": *steps,
			"L": *steps / 2, "gamma": 0.001 * float64(k+1),
			"design": *design, "sampling": "replacement",
		}}
		if *runs > 1 {
			task.Form = "lockstep"
		}
		members = append(members, solver.Member{Task: task, Ctx: context.Background(), Done: func(result solver.Result, err error) {
			if err != nil || result.Diverged {
				log.Fatal("a run has no result: ", err)
			}
		}})
	}
	solver.Default().(solver.GroupSolver).SolveGroup(context.Background(), members)
}
