// Command api prints, as JSON, the seconds that the Go interface takes to plan, work off and read a spec.
//
// usage: api SPEC DATABASE
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func check[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func main() {
	sweep.ServeChild()
	ctx := context.Background()
	seconds := map[string]float64{}
	measure := func(name string, call func()) {
		start := time.Now()
		call()
		seconds[name] = time.Since(start).Seconds()
	}

	spec := check(sweep.Load(sweep.Source{File: os.Args[1]}))
	db := check(sweep.Open(ctx, os.Args[2]))
	measure("Plan", func() { check(db.Plan(ctx, spec)) })
	measure("Work", func() { check(db.Work(ctx, sweep.WorkOptions{})) })
	measure("Results", func() {
		for result, err := range db.Results(ctx, "") {
			check(result, err)
		}
	})
	measure("Rates", func() { check(reports.Rates(ctx, db, reports.Options{})) })
	check(0, db.Close())
	check(0, json.NewEncoder(os.Stdout).Encode(seconds))
}
