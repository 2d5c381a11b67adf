package commandline

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sweep/sweep/internal/testkit"
)

func TestStagesOutlastKills(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", `{command: [sh, -c, 'sleep 0.03; echo {k} > "$SWEEP_RUN_DIR/k"'], grid: {k: {from: 1, to: 60, step: 1}}}`)
	l.write("b.yaml", `{after: a.yaml, command: [sh, -c, 'echo $(({j} * $(cat {after.run_dir}/k))) > {run_dir}/p'], grid: {j: [2, 3]}}`)
	l.write("c.yaml", `{after: b.yaml, command: [sh, -c, 'sleep 0.03; echo "{\"p\": $(cat {after.run_dir}/p)}"']}`)
	random := rand.New(rand.NewPCG(1, 2))
	for range testkit.Effort(10, 100) {
		worker := l.start("run", "c.yaml", "--workers=2")
		time.Sleep(time.Duration(random.IntN(250)) * time.Millisecond)
		_ = worker.Process.Signal(syscall.SIGKILL) // it may have finished
	}
	l.sweep("run", "c.yaml")
	const right = `SELECT count(*) || ' ' || sum(metrics ->> 'p' = (point ->> 'k') * (point ->> 'j')) FROM results WHERE sweep = 'c'`
	if got := l.sweep("query", right, "--format=csv"); !strings.Contains(got, "120 120") {
		t.Error(got)
	}
	l.sweep("check")
}

func TestALaterRunDoesNotWaitForOtherEarlierOnes(t *testing.T) {
	l := newLab(t)
	order := filepath.Join(t.TempDir(), "order")
	l.env = []string{"ORDER=" + order}
	l.write("a.yaml", `{command: [sh, -c, 'sleep 0.5; echo a >> "$ORDER"', "{k}"], grid: {k: [1, 2, 3, 4, 5, 6]}}`)
	l.write("b.yaml", `{after: a.yaml, command: [sh, -c, 'echo b >> "$ORDER"']}`)
	l.sweep("run", "b.yaml", "--workers=1")
	if got, _ := os.ReadFile(order); len(got) != 24 || !strings.HasPrefix(string(got), "a\nb\n") {
		t.Errorf("%q", got)
	}
}

func TestSlurmWorksThroughStagesAndNotifiesOnce(t *testing.T) {
	l := onSlurm(t)
	l.write("a.yaml", `{command: [sh, -c, 'echo {k} > "$SWEEP_RUN_DIR/k"'], grid: {k: [4, 5]}}`)
	l.write("b.yaml", `{after: a.yaml, command: [sh, -c, 'echo "{\"k2\": $(cat "$0/k")}"', "{after.run_dir}"],
notify: [sh, -c, 'echo "$0" >> told', "{summary}"]}`)
	l.sweep("plan", "b.yaml")
	l.sweep("submit", "b", "--tasks=1", "--wait")
	l.sweep("collect", "b")
	l.has(2, "(SELECT 1 FROM results WHERE metrics ->> 'k2' = point ->> 'k')")
	if told := l.read("told"); told != "finished: 2 done, 0 diverged, 0 failed\n" {
		t.Errorf("%q", told)
	}
}

func TestALaterRunReadsOnlyWhatItsOwnEarlierRunWrote(t *testing.T) {
	l := newLab(t)
	l.write("s.yaml", `{after: prep.yaml, command: [sh, -c, 'echo "{\"loss\": $(cat made)}"']}`)
	prepare := func(sizes string) {
		l.write("prep.yaml", `{command: [sh, -c, 'echo {size} > made'], grid: {size: `+sizes+`}}`)
	}
	prepare("1")
	l.sweep("run", "s.yaml")
	prepare("100")
	l.sweep("run", "s.yaml")
	l.gives("100", lossesOfSweep)
	prepare("1")
	l.sweep("run", "s.yaml", "--rerun")
	l.gives("1", lossesOfSweep)

	prepare("[2, 3]")
	l.sweep("run", "prep.yaml", "--workers=1")
	l.start("run", "s.yaml").exits(1, "another run has overwritten")
	l.gives("3", lossesOfSweep)
}

func TestAStageThatIsNamedMustBeCurrent(t *testing.T) {
	l := newLab(t)
	l.write("raw", "1")
	l.write("prep.yaml", `{command: [cat, raw], grid: {}}`)
	l.write("s.yaml", `{after: prep, command: [echo, '{{"loss": 1}}']}`)
	l.sweep("run", "prep.yaml")
	l.sweep("run", "s.yaml")
	l.write("raw", "2")
	l.start("run", "s.yaml").exits(2, "the results of prep are not current, since raw changed")
	l.start("run", "s.yaml", "--accept-changes").exits(0, "nothing to compute")
}
