//go:build unix

package commandline

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// risks returns the metrics of each run that is done, by its id.
func (l *lab) risks(db string) map[string]map[string]any {
	l.Helper()
	risks := map[string]map[string]any{}
	for _, row := range l.rows("query", "--db="+db, "SELECT run_id, state, excess_risk, metrics ->> 'last_risk' AS last FROM results") {
		risks[row["run_id"].(string)] = row
	}
	return risks
}

func TestARunInAGridGivesWhatItGivesAlone(t *testing.T) {
	l := newLab(t)
	var rows strings.Builder
	for i := range 300 {
		fmt.Fprintf(&rows, "%.4f,%.4f,%.4f\n", math.Sin(float64(i)), math.Cos(float64(3*i)), math.Sin(float64(i))+math.Sin(float64(i*i)))
	}
	l.write("data.csv", "u,v,y\n"+rows.String())
	const nine = "gamma: [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 30]"
	for name, c := range map[string]struct {
		grid string
		form string
	}{
		"tails": {"r: [-0.2, 0, 0.5], nu: [0.5, 1], n: 3000, d: 70, tail: [0.1, 0.5, 1], passes: [1, 2.5]", "shared"},
		"prefixes": {"r: 0, nu: 0.5, n: [100, 1000, 3000], b: [1, 10], sampling: [fresh, shuffle], anneal: [none, cosine], momentum: " +
			"[0, 0.5]", "shared"},
		"averages": {"r: [0, 1], nu: 0.5, n: 900, d: 40, ema: [5, 50], design: [gaussian, rademacher], model_size: [10, 40]", "shared"},
		"signs":    {"r: 0, nu: 0.5, n: 3000, d: 70, b: [1, 4], tail: [0.1, 1], decay: [0, 0.1], " + nine, "lockstep"},
		"momentum": {"r: 0, nu: 0.5, n: 3000, d: 70, b: [1, 2], momentum: [0.5, 0.9], nesterov: [false, true], " + nine, "lockstep"},
		"matrices": {"r: 0, nu: 0.5, n: 3000, d: 150, design: gaussian, b: [1, 2, 12, 100], tail: [0.1, 1], " + nine, "lockstep"},
		"batches":  {"data: data.csv, target: y, passes: 5, b: [2, 5], " + nine, "lockstep"},
		"rows":     {"data: data.csv, target: y, passes: [3, 5], sampling: [shuffle, replacement], " + nine, "lockstep"},
	} {
		l.write(name+".yaml", "replicates: 2\ngrid: {"+c.grid+"}\n")
		l.write(name+"-alone.yaml", "resources: {cpus: 1}\n"+l.read(name+".yaml")) // which keeps runs out of groups
		l.sweep("run", name+".yaml", "--workers=3", "--db="+name+".db")
		l.sweep("run", name+"-alone.yaml", "--db="+name+"-alone.db")
		forms := l.rows("query", "--db="+name+".db", "SELECT DISTINCT body ->> 'form' AS form FROM setups")
		if len(forms) != 1 || forms[0]["form"] != c.form {
			t.Errorf("%s has the forms %v, want %s", name, forms, c.form)
		}
		together := l.risks(name + ".db")
		for id, alone := range l.risks(name + "-alone.db") {
			for column, want := range alone {
				got, _ := together[id][column].(float64)
				x, numeric := want.(float64)
				if near := numeric && c.form == "lockstep" && math.Abs(got-x) <= 1e-11*x; !near && together[id][column] != want {
					t.Fatalf("%s: got %v, but alone %v", name, together[id], alone)
				}
			}
		}
	}
}

func TestLockstepGivesTheSameBitsHoweverItIsWorkedOff(t *testing.T) {
	l := newLab(t)
	l.write(
		"a.yaml",
		"replicates: 3\ngrid: {gamma: {from: 0.001, to: 5, count: 40, scale: log}, r: 0, nu: 0.5, n: 1e5, d: 64, tail: [0.3, 1], "+
			"checkpoints: 4}",
	)
	l.sweep("run", "a.yaml", "--workers=1", "--db=one.db")
	l.sweep("run", "a.yaml", "--workers=7", "--db=seven.db")
	l.sweep("plan", "a.yaml")
	l.sweep("shard", "a", "--count=4")
	shards, _ := filepath.Glob(l.path("shards/*.db"))
	for _, shard := range shards {
		if split := l.rows("query", "--db="+shard, "SELECT 1 FROM results GROUP BY seed, gamma HAVING count(*) <> 2"); len(split) > 0 {
			t.Errorf("%s has one tail of a trajectory without the other", shard)
		}
		l.sweep("resume", "--db="+shard)
	}
	l.sweep(append([]string{"merge"}, shards...)...)
	if want := l.outcomes("one.db"); len(shards) != 4 || l.outcomes("seven.db") != want || l.outcomes("sweep.db") != want {
		t.Errorf("the results differ, or %d shards are not 4", len(shards))
	}
}

func TestALongGroupGoesOnAfterAKillAndLetsOneRunBeStopped(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=0.5", "n=1e13", "d=64", "gamma={from: 0.01, to: 0.08, count: 8}")
	states := func() []string {
		files, _ := filepath.Glob(l.path("sweep-runs/*/sgd-state.gz"))
		return files
	}
	p := l.start("resume", "--workers=8")
	l.await("the states", func() bool { return len(states()) == 8 })
	p.signal(syscall.SIGKILL).exits(-1, "")
	saved := l.read(strings.TrimPrefix(states()[0], l.dir))

	// The runs are suspects now, and so go on in a child process.
	p = l.start("resume", "--workers=8")
	l.await("a later state", func() bool { return l.read(strings.TrimPrefix(states()[0], l.dir)) != saved })
	l.awaitRows(8, running)
	l.sweep("stop", filepath.Base(filepath.Dir(states()[0])))
	l.awaitRows(1, "results WHERE state = 'stopped'")
	l.has(7, running)
	p.signal(syscall.SIGINT).exits(130, "")
	l.has(7, pending)
}
