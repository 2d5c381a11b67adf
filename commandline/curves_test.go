package commandline

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func TestUnchangedScriptsWithTheirOwnLoggers(t *testing.T) {
	const loop = "import sys\nlr = float(sys.argv[1])\n%s\nfor step in range(1, 41):\n    %s\n%s\n"
	for name, c := range map[string]struct{ from, start, log, end string }{
		"torch": {
			"tensorboard", "from torch.utils.tensorboard import SummaryWriter; w = SummaryWriter()",
			"w.add_scalar('train/loss', lr * step, step, new_style=step > 20)", "w.close()",
		},
		"wandb": {"wandb", "import wandb; wandb.init(project='p')", "wandb.log({'train/loss': lr * step}, step=step)", "wandb.finish()"},
		"wandb in its own folder, with epochs": {
			"wandb", "import wandb; wandb.init(dir='.')", "wandb.log({'train/loss': lr * step, 'epoch': step // 2})", "wandb.finish()",
		},
		"mlflow": {"mlflow", "import mlflow; mlflow.start_run()", "mlflow.log_metric('train/loss', lr * step, " +
			"step=step)", "mlflow.end_run()"},
		"lightning": {"tensorboard", `import lightning, torch
class Model(lightning.LightningModule):
    def __init__(self): super().__init__(); self.w = torch.nn.Parameter(torch.ones(1))
    def configure_optimizers(self): return torch.optim.SGD(self.parameters(), lr)
    def training_step(self, batch, i): self.log("train/loss", lr * (i + 1)); return self.w.sum()
lightning.Trainer(max_epochs=1, log_every_n_steps=1).fit(Model(), torch.zeros(40, 1))`, "pass", ""},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			l.write("train.py", fmt.Sprintf(loop, c.start, c.log, c.end))
			spec := `{command: [` + scientificPython(t) + `, train.py, "{lr}"], grid: {lr: [0.5, 2]}`
			l.write("a.yaml", spec+`, metrics: {from: `+c.from+`}}`)
			l.sweep("run", "a.yaml")
			l.gives("0.5,20,40,410\n2,80,40,1640", `SELECT point ->> 'lr', metrics ->> 'train/loss', count(*), CAST(sum(value) AS INTEGER)
				FROM results JOIN curves USING (run_id) WHERE metric = 'train/loss' GROUP BY 1`)
			l.start("run", "a.yaml").exits(0, "0 new")
			if name == "torch" {
				l.write("b.yaml", spec+"}")
				l.start("run", "b.yaml", "lr=1").exits(0, "add metrics: {from: tensorboard}")
			}
		})
	}
}

func TestEveryPointAndTheWholeLogAreKept(t *testing.T) {
	l := newLab(t)
	l.write("p.py", `import json
print("no", {"a": 1})
for step in [1, 2, 3, 2, 3, 4]: print({"step": step, "loss": 1 / step, "on": True, "name": "it's"})
for line in range(30000): print("line", line)
print(json.dumps({"accuracy": 0.5, "predictions": [0.123456] * 300000, **{f"class{i}": i for i in range(3000)}}))`)
	l.sweep("record", "r", "--", testkit.Program(t, "python3"), "p.py")
	l.gives("1:1 2:2 3:3 4:2 5:3 6:4", `SELECT group_concat(sequence || ':' || step, ' ') FROM curves`)
	l.gives("0.5,2999,it's", `SELECT metrics ->> 'accuracy', metrics ->> 'class2999', metrics ->> 'name' FROM results`)
	if log := l.sweep("logs", l.anyRun("true")); strings.Count(log, "\nline ") != 30000 {
		t.Errorf("the log has %d lines", strings.Count(log, "\n"))
	}
	for by, want := range map[string]int{"step": 4, "sequence": 6} {
		if rows := l.rows("report", "curves", "--x", by); len(rows) != want {
			t.Errorf("by %s: %v", by, rows)
		}
	}
	l.sweep("check")
}

func (l *lab) python(name, script string) *process {
	source, _ := filepath.Abs("../python")
	l.env = append(l.env, "PYTHONPATH="+source, "PYTHONDONTWRITEBYTECODE=1")
	l.write("p.py", script)
	return l.startProgram(name, "p.py")
}

func TestARecordedRunFollowsItsProcess(t *testing.T) {
	l := newLab(t)
	l.python(testkit.Program(t, "python3"), `import multiprocessing, os, sys, sweepdb
def child(run): run.log(spawned=1)
if __name__ == "__main__":
    os.mkdir("other"); os.chdir("other")
    run = sweepdb.run("r", {"x": 1})
    if os.fork() == 0:
        run.log(forked=1); sys.exit(0)
    os.wait()
    helper = multiprocessing.get_context("spawn").Process(target=child, args=(run,)); helper.start(); helper.join()
    run.log(last=1)`).exits(0, "")
	l.gives("done,3", `SELECT state, (SELECT count(*) FROM json_each(metrics)) FROM results`)

	l.python("python3", "import sweepdb\nsweepdb.run('broken').log(a=1)\n1 / 0").exits(1, "")
	l.has(1, "results WHERE error LIKE 'ZeroDivisionError%'")

	l.write(
		"p.py",
		"import sys, sweepdb\ndef f(x): print(end='a'); sweepdb.run('inner').log(y=int(x))\nif __name__ == '__main__': f(sys.argv[1])",
	)
	l.write("f.yaml", "{function: p.py:f, grid: {x: [1, 2]}}")
	l.sweep("run", "f.yaml")
	l.sweep("run", "x=1,2", "--", "python3", "p.py", "{x}")
	l.has(4, "results WHERE metrics ->> 'y' = params ->> 'x'")
	l.has(0, "sweeps WHERE name = 'inner'")
}

func TestANotebookKeepsVersionsOfACellApart(t *testing.T) {
	l := newLab(t)
	l.write("m.py", "def f(x):\n    for step in (1, 2): yield {'step': step, 'a': x * step, 'b': 0}")
	l.python(scientificPython(t), `import sweepdb
def cell(text): exec(compile(text, "<cell>", "exec"), scope)
scope = {"__name__": "__main__", "sweepdb": sweepdb}
loop = "for i in range(2):\n    with sweepdb.run('n', {'lr': 1}) as run: run.log(loss=scale * %d)"
for text in ["scale = 1", loop % 1, loop % 1, loop % 100, "scale = 2", loop % 100]: cell(text)
frame = sweepdb.sweep({"function": "m.py:f", "grid": {"x": range(1, 3)}})
assert sorted(frame["a"]) == [2, 4] and "excess_risk" not in frame, frame
curves = sweepdb.curves("notebook")
assert sorted(curves["a"] / curves["x"]) == [1, 1, 2, 2], curves`).exits(0, "2 points")
	if rows := l.rows("report", "means", "n"); len(rows) != 3 {
		t.Errorf("three versions give %v", rows)
	}
}

func TestEachKindOfSettingInANotebookCounts(t *testing.T) {
	l := newLab(t)
	l.python(testkit.Program(t, "python3"), `import argparse, functools, glob, os, sweepdb
def cell(text): exec(compile(text, "<cell>", "exec"), scope)
scope = {**globals(), "losses": [], "table": {}}
os.mkdir("data")
for name, (setting, use) in enumerate([
    ("W = [%d]", "W[0]"),
    ("C = {'s': %d, 'model': object()}", "C['s']"),
    ("class K: s = %d", "K.s"),
    ("a = argparse.Namespace(s=%d)", "a.s"),
    ("@functools.cache\ndef f(): return %d", "f()"),
    ("os.system('echo 1 > data/%d')", "sum(int(open(p).read()) for p in glob.glob('data/*'))"),
]):
    for scale in (1, 1, 100):
        cell(setting % scale)
        cell(f"with sweepdb.run('n{name}', {{'lr': 1}}) as run: run.log(loss={use})\nlosses.append(1)\ntable[len(losses)] = 1")
for text in ["class C: rate = 0", "seen, order, rates = [], [0], [1, 2]", "def train(into): into += [1]"] + ["""for lr in rates:
    C.rate, order[0] = lr, lr
    with sweepdb.run("same", {"lr": lr}) as run: train(seen)""", "rates = [3]"] * 2:
    cell(text)`).exits(0, "")
	l.gives("2 2 2 2 2 2 1",
		`SELECT group_concat(versions, ' ') FROM (SELECT count(DISTINCT code) AS versions FROM results GROUP BY sweep)`)
}
