package store

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// A pace turns a run's cost into seconds.
type pace func(cost float64) float64

// pace returns nil if nothing is known yet.
func (q *session) pace(sweep Sweep) pace {
	if sweep.Settings.External() {
		return q.measuredPace(sweep)
	}
	factor := 1.0
	if sweep.spentCost > 0 {
		factor = sweep.spentSeconds / sweep.spentCost
	}
	return func(cost float64) float64 { return factor * cost }
}

// measuredPace is for a user's code, whose cost is only a guess at the order of its runs. It takes the mean time of
// the latest runs of the same cost. For another cost, it fits a power to those means, which is 0 while there is only one.
func (q *session) measuredPace(sweep Sweep) pace {
	if sweep.spentCost == 0 {
		return nil
	}
	means := map[float64]float64{}
	var cost, seconds float64
	var logCosts, logTimes []float64
	for range q.query(`SELECT cost, max(avg(seconds), 1e-6) FROM (SELECT o.run, seconds FROM outcomes o
		CROSS JOIN members m INDEXED BY members_by_run USING (run)
		WHERE m.sweep = ? AND state IN ('done', 'pruned') AND seconds NOTNULL ORDER BY o.run DESC LIMIT 2000) JOIN runs ON id = run
			GROUP BY cost`, sweep.ID).into(&cost, &seconds) {
		means[cost] = seconds
		logCosts = append(logCosts, math.Log(cost))
		logTimes = append(logTimes, math.Log(seconds))
	}
	if len(means) == 0 {
		return nil
	}
	power := 0.0
	if len(means) > 1 {
		_, power = stat.LinearRegression(logCosts, logTimes, nil, false)
		power = min(max(power, 0), 3)
	}
	centre := stat.Mean(logCosts, nil)
	level := stat.Mean(logTimes, nil)
	return func(cost float64) float64 {
		if mean, measured := means[cost]; measured {
			return mean
		}
		return math.Exp(level + power*(math.Log(cost)-centre))
	}
}
