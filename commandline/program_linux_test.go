package commandline

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func TestNoDescendantSurvives(t *testing.T) {
	for name, end := range map[string]func(*lab, *process){
		"timeout":               func(*lab, *process) {},
		"cancel":                func(l *lab, p *process) { l.sweep("cancel", "a"); p.exits(0, "") },
		"Ctrl-C":                func(_ *lab, p *process) { p.signal(syscall.SIGINT).exits(130, "") },
		"Ctrl-C of a function":  func(_ *lab, p *process) { p.signal(syscall.SIGINT).exits(130, "") },
		"kill -9 of a function": func(_ *lab, p *process) { p.signal(syscall.SIGKILL).exits(-1, "") },
		"kill -9":               func(_ *lab, p *process) { p.signal(syscall.SIGKILL).exits(-1, "") },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			const family = `trap "" TERM; sleep 300 & a=$!; setsid sleep 300 & echo $$ $a $! > p; mv p pids; wait`
			spec := `{replicates: 1, command: [sh, -c, '` + family + `']`
			if strings.HasSuffix(name, "function") {
				l.write("f.py", "import os\ndef f(seed): os.system('"+family+"')")
				spec = `{replicates: 1, function: "f:f", python: ` + testkit.Program(t, "python3")
			}
			if name == "timeout" {
				spec += ", timeout: 1s, retries: 1000" // each attempt is a new chance to start in time
			}
			l.write("a.yaml", spec+"}")
			p := l.start("run", "a.yaml")
			l.await("the program", func() bool { return l.read("pids") != "" })
			end(l, p)
			for pid := range strings.FieldsSeq(l.read("pids")) {
				l.awaitEnd(pid)
			}
		})
	}
}

// capped runs sweep with little memory and processor time, so that only a quick refusal can pass.
func (l *lab) capped(args ...string) *process {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		l.Skip("the race detector needs more memory than the cap")
	}
	return l.startProgram("sh", append([]string{"-c", `ulimit -d 500000 && ulimit -t 20 && exec sweep "$@"`, "sh"}, args...)...)
}

func TestInputPastALimitIsRefusedQuickly(t *testing.T) {
	l := newLab(t)
	var axes []string
	bomb := "grid:\n  a0: &a0 [1, 2]\n"
	for i := range 30 {
		axes = append(axes, fmt.Sprintf("a%d=1,2", i))
		bomb += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	l.write("program.yaml", "command: ['true']")
	l.write("bomb.yaml", bomb)
	l.write("big.yaml", "grid: {n: 1}\n#"+strings.Repeat("x", 1<<20))
	var cells strings.Builder
	cells.WriteString("a,b,y\n")
	for i := range 110_000 {
		fmt.Fprintf(&cells, "k%d,k%[1]d,%d\n", i%990, i%7)
	}
	l.write("cells.csv", cells.String())
	for cause, args := range map[string][]string{
		"1073741824 points, but the limit is 20,000,000": append([]string{"program.yaml"}, axes...),
		"the limit of 1 MiB":                             {"big.yaml"},
		"aliases expand":                                 {"bomb.yaml"},
		"16777216":                                       {"r=0", "nu=1", "n=1", "d=16777217"},
		"[0, 8192]":                                      {"data=cells.csv", "target=y", "features=8193"},
		"200 million cells":                              {"data=cells.csv", "target=y"},
	} {
		l.capped(append([]string{"run"}, args...)...).exits(2, cause)
	}
}

func TestAFloodOfOutputKeepsItsEnds(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", `{replicates: 1, command: [sh, -c, 'echo first; head -c 700000000 /dev/zero; echo; echo "{\"a\": 1"; echo last']}`)
	l.capped("run", "a.yaml").exits(0, "1 done")
	l.has(
		1,
		"logs WHERE length(CAST(log AS BLOB)) BETWEEN 131072 AND 131200 AND log LIKE 'first%' AND instr(CAST(log AS BLOB), "+
			"CAST('last' AS BLOB))",
	)
}

// The first program exits as if it had caught a signal to the whole job. The second then brings that signal to the worker.
func TestAnExitJustBeforeTheSchedulersSignalIsNoResult(t *testing.T) {
	l := newLab(t)
	l.env = append(l.env, "SLURM_JOB_ID=1")
	l.write("p.sh", `echo '{"step": 1, "loss": 1}'
[ $1 = first ] && echo $$ > pid && exit 0
until [ -s pid ] && ! kill -0 $(cat pid); do sleep 0.01; done
sleep 0.05; kill -TERM $PPID; sleep 100`)
	l.write("a.yaml", `{command: [sh, p.sh, "{k}"], grid: {k: [first, second]}}`)
	l.start("run", "a.yaml", "--workers=2").exits(143, "")
	l.has(2, "results WHERE state = 'pending'")

	l.startProgram("sh", "-c", `rm pid; sweep record tries -- sh p.sh first &
until [ -s pid ] && ! kill -0 $(cat pid); do sleep 0.01; done
sleep 0.05; kill -TERM $!; wait`).exits(0, "in tries: stopped")
}

func TestARunThatMayHaveReadTwoVersionsIsKeptButNotCounted(t *testing.T) {
	l := newLab(t)
	script := `echo started > started; until [ -e go ]; do sleep 0.05; done; sleep 0.1; cat value`
	l.write("value", `{"loss": 1}`)
	l.write("a.yaml", `{command: [sh, -c, '`+script+`'], inputs: [value], replicates: 1}`)
	worker := l.start("run", "a.yaml")
	l.await("the start", func() bool { return l.read("started") != "" })
	l.write("value", `{"loss": 100}`)
	l.write("go", "")
	worker.exits(1, "value has changed")
	l.has(1, "results WHERE sweep IS NULL AND state = 'done'")
	l.has(1, "results WHERE sweep = 'a' AND state = 'pending'")
	l.start("resume", "--accept-changes").exits(0, "nothing to compute")
	l.has(1, "results WHERE sweep = 'a' AND state = 'done'")
}

func TestPriorityHoldsWhileResultsSettle(t *testing.T) {
	l := newLab(t)
	l.env = append(l.env, "SLURM_JOB_ID=1")
	for priority, name := range []string{"low", "high"} {
		l.write(name+".yaml", fmt.Sprintf(`{command: [sh, -c, 'echo %s >> order; echo "{\"x\": {seed}}"'], replicates: 2, priority: %d}`,
			name, priority))
		l.sweep("plan", name+".yaml")
	}
	l.sweep("resume", "--workers=1")
	if order := l.read("order"); order != "high\nhigh\nlow\nlow\n" {
		t.Errorf("the order was %q", order)
	}
}
