package commandline

import (
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

// scientificPython has NumPy, pandas, Hydra, Optuna and MLflow.
func scientificPython(t *testing.T) string { return testkit.Variable(t, "SWEEP_TEST_PYTHON") }

func (l *lab) column(query string) string {
	l.Helper()
	_, rows, _ := strings.Cut(strings.TrimSpace(l.sweep("query", "--format=csv", query)), "\n")
	return rows
}

func (l *lab) gives(want, query string) {
	l.Helper()
	if got := l.column(query); got != want {
		l.Fatalf("%s gives\n%s\nwant\n%s", query, got, want)
	}
}

func TestAnArgparseScriptAsItIs(t *testing.T) {
	l := newLab(t)
	l.write("train.py", `import argparse
p = argparse.ArgumentParser()
p.add_argument("--lr", type=float); p.add_argument("--batch-size", type=int); p.add_argument("--bias", action="store_true")
p.add_argument("--widths", nargs="*", type=float); p.add_argument("--name")
a = p.parse_args()
print(a.lr, a.batch_size, a.bias, a.widths, a.name)`)
	l.write("a.yaml", `{command: [`+testkit.Program(t,
		"python3")+`, train.py, "{args}"], grid: {lr: -1e-5, batch-size: 1e3, bias: [true, false], widths: [[1, -2e-7]], name: "-a b"}}`)
	l.sweep("run", "a.yaml")
	l.has(1, "logs WHERE log = '-1e-05 1000 True [1.0, -2e-07] -a b' || char(10)")
	l.has(1, "logs WHERE log LIKE '% False %'")
}

func TestAHydraApplicationAsItIs(t *testing.T) {
	l := newLab(t)
	l.startProgram("mkdir", "-p", "conf/train/loss").exits(0, "")
	l.write(
		"conf/config.yaml",
		"defaults: [train/loss: l1, _self_]\noptim: {lr: 1}\nbias: false\nwidths: []\ntag: x\nmodel: {depth: 1, act: relu}\n",
	)
	l.write("conf/train/loss/l1.yaml", "power: 1")
	l.write("conf/train/loss/l2.yaml", "power: 2")
	l.write("app.py", `import json, hydra
from omegaconf import OmegaConf
@hydra.main(version_base=None, config_path="conf", config_name="config")
def main(c):
    print(json.dumps({"got": json.dumps(OmegaConf.to_container(c, resolve=True), sort_keys=True)}))
main()`)
	l.write("a.yaml", `command: [`+scientificPython(t)+`, app.py, "{args}"]
args: hydra
grid: {optim.lr: 1.0, bias: true, widths: [[8, "true", 1e-5]], train/loss: l2, tag: ["010", "it's ${a}, b=\\"], model: [{depth: 2}]}`)
	l.sweep("run", "a.yaml")
	for _, tag := range []string{`"010"`, `"it''s ${a}, b=\\"`} {
		l.has(1, `results WHERE metrics ->> 'got' = '{"bias": true, "model": {"act": "relu", "depth": 2}, "optim": {"lr": 1.0}, "tag": `+
			tag+`, "train": {"loss": {"power": 2}}, "widths": [8, "true", 1e-05]}'`)
	}
	if said := l.start("run", "a.yaml").exits(0, "2 reused").stderr.String(); strings.Contains(said, "other code") {
		t.Errorf("Hydra's own output was taken for code: %s", said)
	}
	l.write("conf/train/loss/l2.yaml", "power: 3")
	l.start("run", "a.yaml").exits(0, "changed since: conf/train/loss/l2.yaml")
}

const troubledFunction = `import os, subprocess, sys, time
import numpy as np
import helper

def objective(does, share=None):
    print("about to", does)
    if does == "crash": os.kill(os.getpid(), 11)
    if does == "exit": os._exit(0)
    if does == "quit": sys.exit(3)
    if does == "hang": time.sleep(300)
    if does == "raise": raise ValueError("bad value")
    if does == "text": return "good"
    if does == "nan": return np.float32("nan")
    if does == "spawn": subprocess.run("setsid sleep 300 > /dev/null 2>&1 & echo $! > child", shell=True)
    if does == "file": open(os.environ["SWEEP_RUN_DIR"] + "/made", "w").close(); os.chdir("/")
    if does == "curve": return ({"step": np.int64(i), "loss": np.float32(1 / i)} for i in (1, 2, 4))
    return {"pid": os.getpid(), "is_float": isinstance(share, float), "three": helper.three, "here": os.path.exists("f.py")}
`

func TestAFunctionKeepsEveryPromiseOfAProgram(t *testing.T) {
	l := newLab(t)
	l.write("f.py", troubledFunction)
	l.write("helper.py", "three = 3")
	l.write("a.yaml", `{function: "f.py:objective", python: `+scientificPython(t)+`,
grid: {does: [a, raise, quit, text, nan, curve, b, file, spawn, c, crash, d, exit, e], share: 1.0}}`)
	l.start("run", "a.yaml", "--workers=1").exits(1, "8 done, 1 diverged, 5 failed")
	l.gives(`raise,ValueError: bad value
quit,SystemExit: 3
text,"TypeError: the function gave a str, but must give a number or a mapping of metrics"
crash,the interpreter ended during the call (signal: segmentation fault): about to crash
exit,the interpreter ended during the call (exit status 0): about to exit`,
		`SELECT params ->> 'does', replace(error, ' (core dumped)', '') FROM results WHERE state = 'failed'`)
	l.gives(
		"a b spawn\nc\nd\ne",
		`SELECT group_concat(params ->> 'does', ' ') FROM results WHERE metrics ->> 'is_float' AND metrics ->> 'here'
		GROUP BY metrics ->> 'pid' ORDER BY min(finished_at)`,
	)
	l.gives("1,1\n2,0.5\n4,0.25", `SELECT step, value FROM curves`)
	l.has(
		14,
		`run_attempts a JOIN results USING (run_id) WHERE log LIKE 'about to ' || (params ->> 'does') || char(10) || '%'
			AND log NOT LIKE '%about%about%'`,
	)
	l.has(1, `logs WHERE log LIKE '%Traceback%f.py%ValueError%' AND log NOT LIKE '%<string>%'`)
	l.awaitEnd(strings.TrimSpace(l.read("child")))
	l.startProgram("sh", "-c", "test $(ls sweep-runs | wc -l) = 1 && test -e sweep-runs/*/made").exits(0, "")
	l.write("helper.py", "three = 4")
	l.start("run", "a.yaml", "does=a").exits(0, "1 new")
	l.has(1, `results WHERE metrics ->> 'three' = 4`)
	l.write("b.yaml", `{function: "f:objective", python: `+scientificPython(t)+`, timeout: 1s, grid: {does: hang}}`)
	l.start("run", "b.yaml").exits(1, "timed out after 1s")
}

func (l *lab) awaitEnd(pid string) {
	l.Helper()
	l.await("the end of "+pid, func() bool {
		stat := (&lab{dir: "/proc"}).read(pid + "/stat")
		return stat == "" || strings.Contains(stat, ") Z")
	})
}

func TestEachKindOfOptionGetsBothTruthValues(t *testing.T) {
	l := newLab(t)
	l.write("train.py", `import argparse
p = argparse.ArgumentParser()
p.add_argument("--a", type=bool, default=True)
p.add_argument("--b", type=lambda word: ["false", "true"].index(word), default=1)
p.add_argument("--c", action="store_true")
print({"got": [bool(v) for v in vars(p.parse_args()).values()]})`)
	l.write("s.yaml", `{command: [`+testkit.Program(t, "python3")+`, train.py, "{args}"], grid: {a: [true, false]}, derive: {b: a, c: a}}`)
	l.sweep("run", "s.yaml")
	l.gives("\"[false,false,false]\"\n\"[true,true,true]\"", `SELECT metrics -> 'got' FROM results ORDER BY params ->> 'a'`)
}

func TestAParserIsAskedHowItTakesFalse(t *testing.T) {
	l := newLab(t)
	l.write("train.py", `import argparse
p = argparse.ArgumentParser()
p.add_argument("--a", type=lambda word: word.lower() not in ("false", "0"), default=True)
p.add_argument("--b", default="yes")
p.add_argument("--c", action="store_true", default=True)
p.add_argument("--skip-c", dest="c", action="store_false")
p.add_argument("--d", action="store_true")
p.add_argument("--no-d-graphs", action="store_true")
p.add_argument("--e", type=int, default=1)
p.add_argument("--no_f", action="store_true")
p.add_argument("--g", nargs="?", type=int, const=5, default=3)
got, _ = p.parse_known_args()
print({"got": " ".join(map(str, vars(got).values()))})`)
	l.write("t.sh", testkit.Program(t, "python3")+` train.py "$@" 2>&1 | cat`)
	l.write("s.yaml", `{command: [sh, t.sh, "{args}"], grid: {a: [true, false]}, derive: {b: a, c: a, d: a, e: a, f: a, g: a}}`)
	l.sweep("run", "s.yaml")
	l.gives("False no False False False 0 True 0\nTrue yes True True False 1 False 5",
		`SELECT metrics ->> 'got' FROM results ORDER BY params ->> 'a'`)

	l.write("train.py", `import argparse
p = argparse.ArgumentParser()
p.add_argument("--a", action="store_true", default=True)
p.parse_args()`)
	l.start("run", "a=false", "--", testkit.Program(t, "python3"), "train.py", "{args}").exits(1, "no option that turns it off")
}

func TestAnExitSetsTheStateOfARecordedRun(t *testing.T) {
	l := newLab(t)
	l.python(testkit.Program(t, "python3"), `import multiprocessing, sys, sweepdb
def job(): sweepdb.run("forked").log(a=1)
child = multiprocessing.get_context("fork").Process(target=job); child.start(); child.join()
sweepdb.run("exits").log(a=1)
sys.exit("no data")`).exits(1, "")
	l.python("python3", `import sys, sweepdb
sweepdb.run("caught").log(a=1)
def careful():
    try: sys.exit(2)
    except SystemExit: pass
careful()`).exits(0, "")
	l.gives("caught,done\nexits,failed\nforked,done", `SELECT sweep, state FROM results ORDER BY 1`)
}

func TestOnlyTrialsThatMayWinSetTheBarForPruning(t *testing.T) {
	l := newLab(t)
	l.write("m.py", "def g(w):\n    for s in range(1, 10): yield {'step': s, 'acc': w * s / 9}\n    yield {'latency': w * 10}")
	l.write("s.yaml", `{function: m.py:g, python: `+testkit.Program(t, "python3")+`,
search: {over: {w: {from: 0, to: 1}}, trials: 25, maximize: acc, prune: true, require: [latency < 5]}}`)
	l.sweep("run", "s.yaml")
	l.gives("1", `SELECT max(metrics ->> 'acc') > 0.45 FROM results WHERE state = 'done' AND metrics ->> 'latency' < 5`)
}

func TestBlocksOfASweptScriptCannotOverwriteEachOther(t *testing.T) {
	l := newLab(t)
	l.write("t.py", "import sweepdb\nfor fold in (1, 2):\n    with sweepdb.run('a', {'fold': fold}) as run: run.log(loss=fold)")
	l.python(testkit.Program(t, "python3"), `import subprocess, sys
sys.exit(subprocess.call(["sweep", "run", "--", sys.executable, "t.py"]))`).exits(1, "two of its sweepdb.run blocks")
}

func TestEachScriptOfASweepHasItsOwnFormOfFalse(t *testing.T) {
	l := newLab(t)
	for name, option := range map[string]string{"a.py": `"store_true"`, "b.py": "argparse.BooleanOptionalAction, default=True"} {
		l.write(name, `import argparse
p = argparse.ArgumentParser()
p.add_argument("--on", action=`+option+`)
print({"on": int(p.parse_args().on)})`)
	}
	l.write("s.yaml", `{command: [`+testkit.Program(t, "python3")+`, "{_script}", "{args}"], grid: {_script: [a.py, b.py], "on": false}}`)
	l.sweep("run", "s.yaml", "--workers=1")
	l.gives("0\n0", `SELECT metrics ->> 'on' FROM results`)
}
