package commandline

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

// resumable goes on from its checkpoint, and waits after step 4 until the file go exists.
const resumable = `s=$(cat "$SWEEP_RUN_DIR/at" 2>/dev/null || echo 0)
while [ $s -lt 6 ]; do
  s=$((s + 1)); echo "{\"step\": $s, \"loss\": $((10 - s))}"; echo "said $s"; echo $s > "$SWEEP_RUN_DIR/at"
  while [ $s = 4 ] && [ ! -e go ]; do sleep 0.05; done
done`

func (l *lab) anyRun(where string) string {
	return l.column("SELECT min(run_id) FROM results WHERE " + where)
}

func (l *lab) prints(want string, args ...string) {
	l.Helper()
	if got := l.sweep(args...); !strings.Contains(got, want) {
		l.Fatalf("%q prints no %q:\n%s", args, want, got)
	}
}

func TestACurveAndALogAreLiveAndOutliveAKill(t *testing.T) {
	l := newLab(t)
	l.write("p.sh", resumable)
	l.write("a.yaml", `{command: [sh, p.sh], grid: {a: 1}}`)
	worker := l.start("run", "a.yaml")
	l.awaitRows(4, "curves")
	l.awaitRows(1, "run_attempts WHERE ending = 'running' AND log LIKE '%said 4%'")
	run := l.anyRun("true")
	l.prints("Curves so far", "show", run)
	l.prints(",running,1,6,", "runs", "--format=csv")
	follower := l.start("logs", run, "--follow")
	worker.signal(syscall.SIGKILL).exits(-1, "")
	l.prints(",pending,", "runs", "--format=csv")
	l.prints("no worker is running", "status")
	l.write("go", "")
	l.sweep("resume")
	l.gives("987654", "SELECT group_concat(CAST(value AS INTEGER), '') FROM curves")
	l.gives("1,lost\n2,done", "SELECT attempt, ending FROM run_attempts")
	if got := follower.exits(0, "attempt 2").stdout.String(); got != "said 1\nsaid 2\nsaid 3\nsaid 4\nsaid 5\nsaid 6\n" {
		t.Errorf("the follower printed %q", got)
	}
	l.sweep("check")
	l.prints("at", "files", run)
	l.sweep("remove", "a", "--yes")
	if _, err := os.Stat(l.path("sweep-runs/" + run)); err == nil {
		t.Error("the run's files have outlived it")
	}
}

func TestStopEndsOneRun(t *testing.T) {
	l := newLab(t)
	l.write("p.sh", resumable)
	l.write("a.yaml", `{command: [sh, p.sh, "{a}"], grid: {a: [1, 2, 3]}}`)
	worker := l.start("run", "a.yaml", "--workers=1")
	l.awaitRows(4, "curves")
	l.start("stop", l.anyRun("point ->> 'a' = 3")).exits(0, "is stopped")
	l.start("stop", l.anyRun("state = 'running'")).exits(0, "is stopped")
	l.write("go", "")
	if table := worker.exits(0, "1 done, 0 diverged, 0 failed, 1 stopped").stdout.String(); strings.Count(table, "stopped") != 3 {
		t.Errorf("a stopped run must enter no mean:\n%s", table)
	}
	l.has(10, "curves")
	l.start("stop", l.anyRun("state = 'done'")).exits(1, "already ended")
	l.sweep("check")
	l.sweep("retry", "a")
	l.start("resume").exits(0, "2 done")
	l.has(18, "curves")
}

func TestTimeLeftOfAProgramComesFromMeasuredTimes(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", `{command: [sh, -c, 'sleep 0.2; while [ {n} -lt 1000 ]; do sleep 1; done'], grid: {n: [1e6, 10, 20, 30, 40]}}`)
	worker := l.start("run", "a.yaml", "--workers=1")
	l.awaitRows(1, done)
	worker.signal(syscall.SIGINT).exits(130, "")
	took := l.rows("query", "SELECT seconds FROM "+done)[0]["seconds"].(float64)
	if left := l.rows("status")[0]["seconds_left"].(float64); left < 3.99*took || left > 4.01*took {
		t.Errorf("four runs of %v s are said to take %v s", took, left)
	}
}

const notebook = `import os, sys, time, numpy as np, sweepdb
for i in range(2):
    with sweepdb.run("nb", {"optim": {"lr": np.float32(0.5)}, "share": 1.0}) as run:
        run.log(step=1, loss=np.float64(2 + i))
        run.log({"val/acc": 0.5})
        (run.dir / "file").write_text("x")
try:
    with sweepdb.run("nb", {"share": 2}):
        raise ValueError("bad\nvalue")
except ValueError:
    pass
assert sweepdb.query("SELECT count(*) AS n FROM results WHERE state = :s", {"s": "done"}) == [{"n": 2}]
assert list(sweepdb.frame("nb")["loss"][:2]) == [2, 3]
try:
    sweepdb.run("grid")
    sys.exit("a grid took a recorded run")
except sweepdb.Error as error:
    assert "has a grid" in str(error)
run = sweepdb.run("nb", {"share": 3})
for step in range(1000):
    run.log(step=step, loss=1)
os.kill(os.getpid(), 9)`

func TestThePythonPackage(t *testing.T) {
	l, python := newLab(t), scientificPython(t)
	if testing.Short() {
		t.Skip("it installs a package")
	}
	source, _ := filepath.Abs(root + "/python")
	l.startProgram(
		"sh",
		"-ec",
		`mkdir repository; cp -r "$0" repository; cd repository; git init -q; git add .; git -c user.name=a -c user.email=a@example.org `+
			`commit -qm a`,
		source,
	).exits(
		0,
		"",
	)
	for target, from := range map[string]string{
		"site": "git+file://" + l.path("repository") + "#subdirectory=python", "other": l.path("repository/python"),
	} {
		l.startProgram(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", target, from).exits(0, "")
	}
	l.sweep("plan", "r=0", "nu=1", "n=1", "--name=grid")
	l.env = []string{"PYTHONPATH=" + l.path("site")}
	l.startProgram(python, "-c", notebook).exits(-1, "")
	l.awaitRows(1, "results WHERE state = 'lost'")
	l.has(1002, "curves")
	l.has(2, `results WHERE params = '{"optim.lr":0.5,"share":1.0}' AND metrics ->> '$."val/acc"' = 0.5`)
	l.has(1, "run_attempts WHERE error = 'ValueError: bad value' AND log LIKE 'Traceback%'")
	l.prints("0.5,1.0,2,2.5,0.5", "report", "means", "nb", "--metric=loss", "--format=csv")
	l.sweep("check")
}

func TestARecordedRunWhoseRecorderDiesIsLost(t *testing.T) {
	l := newLab(t)
	l.write("p.sh", resumable)
	recorder := l.start("record", "tries", "a=1", "--", "sh", "p.sh")
	l.awaitRows(4, "curves")
	recorder.signal(syscall.SIGKILL).exits(-1, "")
	l.prints(",lost,", "runs", "--format=csv")
	l.start("resume").exits(0, "nothing to compute")
	l.has(1, "results WHERE state = 'lost' AND metrics ->> 'loss' = 6")
	l.sweep("check")
}

const foreignStores = `import math, os, optuna, mlflow
os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"
def objective(t):
    t.suggest_float("lr", 1e-3, 1, log=True); t.suggest_int("depth", 1, 9); t.suggest_categorical("rule", ["sgd", None, True])
    t.report(0.25, 1); t.report(math.nan if t.number == 1 else 0.5, 2)
    if t.number == 1: raise optuna.TrialPruned()
    if t.number == 2: raise ValueError()
    return t.number
study = optuna.create_study(storage="sqlite:///optuna.db", study_name="tuning", direction="maximize")
study.enqueue_trial({"lr": 1.0, "depth": 3, "rule": True})
study.optimize(objective, n_trials=5, catch=ValueError)
study.trials_dataframe().to_csv("optuna.csv")
for uri in ("sqlite:///mlflow.db", "file:mlruns"):
    mlflow.set_tracking_uri(uri); mlflow.set_experiment("trained")
    with mlflow.start_run(run_name="first"):
        mlflow.log_params({"lr": 1e-05, "share": 1.0, "depth": 3, "bias": True, "python": "3.10", "widths": [8, 16]})
        for step in (1, 2, 3): mlflow.log_metric("val/loss", 1 / step, step)
        mlflow.log_metric("acc", 0.5)
    with mlflow.start_run(): mlflow.log_metric("acc", math.nan)
    mlflow.start_run(); mlflow.end_run("FAILED")
    with mlflow.start_run() as gone: pass
    mlflow.delete_run(gone.info.run_id)
mlflow.search_runs().to_parquet("mlflow.parquet")`

func TestImportFromTheRealTrackers(t *testing.T) {
	l, python := newLab(t), scientificPython(t)
	if testing.Short() {
		t.Skip("the trackers take long to start")
	}
	l.env = []string{"MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true"}
	l.startProgram(python, "-c", foreignStores).exits(0, "")
	before := l.read("optuna.db") + l.read("mlflow.db")
	l.start("import", "optuna.db").exits(0, "tuning: 5 runs, 5 new")
	l.start("import", "optuna.db").exits(0, "5 runs, 0 new")
	l.gives("done pruned failed done done", "SELECT group_concat(state, ' ') FROM results")
	l.has(1, `results WHERE params = '{"depth":3,"lr":1.0,"rule":true}' AND seconds > 0 AND finished_at LIKE '2%Z'`)
	l.has(9, "curves WHERE value NOTNULL")
	if best := l.rows("report", "best")[0]; best["mean"] != 4.0 {
		t.Errorf("a study that maximises has the best %v", best)
	}
	l.start("import", "optuna.csv").exits(0, "5 new")
	l.has(3, "results WHERE sweep = 'optuna' AND state = 'done' AND metrics ->> 'value' NOTNULL AND params ->> 'depth' NOTNULL")
	for _, source := range []string{"mlflow.db", "mlruns"} {
		l.start("import", source, "--name", source).exits(0, "3 runs, 3 new")
		l.start("import", source, "--name", source).exits(0, "0 new")
		of := " FROM results WHERE sweep = '" + source + "'"
		l.gives("done diverged failed", "SELECT group_concat(state, ' ')"+of)
		l.has(
			1,
			of[6:]+` AND params = '{"bias":true,"depth":3,"lr":1e-05,"python":"3.10","share":1.0,"widths":[8,16]}' AND note = 'first' `+
				`AND metrics ->> 'acc' = 0.5`,
		)
		l.has(3, "curves WHERE metric = 'val/loss' AND run_id IN (SELECT run_id"+of+")")
	}
	l.start("import", "mlflow.parquet").exits(0, "3 new")
	l.has(1, "results WHERE sweep = 'mlflow' AND state = 'failed' AND seconds NOTNULL")
	if l.read("optuna.db")+l.read("mlflow.db") != before {
		t.Error("importing changed its source")
	}
	l.sweep("check")
	l.sweep("html", "--output=all.html")
}

func TestImportOfAnotherTrackersExport(t *testing.T) {
	l := newLab(t)
	l.sweep("import", testkit.DataFile(t, "marin_comma.csv"), "--metrics=eval/paloma/macro_loss", "--rename=parameter_count=N")
	l.has(1, `results WHERE point ->> 'N' = 669160448 AND metrics ->> '$."eval/paloma/macro_loss"' = 3.506753444671631`)
	if rows := l.rows("report", "rates", "--x=N"); len(rows) != 1 || rows[0]["slope_high"].(float64) >= 0 {
		t.Errorf("the pooled rate is %v", rows)
	}
}

func TestImportOfParquetKeepsEachType(t *testing.T) {
	l, python := newLab(t), scientificPython(t)
	l.startProgram(python, "-c", `
import decimal, numpy as np, pandas as pd
pd.DataFrame({
    "seed": np.uint32([3000000000]), "key": np.uint64([2**63 + 1]), "lr": [decimal.Decimal("-0.010")], "half": np.float16([-0.75]),
    "duration": pd.to_timedelta([1.5], unit="s"), "created": pd.to_datetime(["2026-01-31 14:05:00"], utc=True), "loss": [1.0],
}).to_parquet("a.parquet", use_deprecated_int96_timestamps=True)`).exits(0, "")
	l.sweep("import", "a.parquet", "--metrics=loss")
	l.has(1, `results WHERE params = '{"half":-0.75,"key":"9223372036854775809","lr":-0.01,"seed":3000000000}'`)
	l.has(1, "results, attempts WHERE seconds = 1.5 AND attempts.started_at LIKE '2026-01-31T14:05:00%'")
}
