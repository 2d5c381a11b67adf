package commandline

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/sweep/sweep/internal/value"
)

// writers makes each tool write random runs, and says what the tool's own reader, or its client, has of each:
// its x, its state, its last loss and the sum of its curve.
const writers = `import json, os, random, sys
os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false", MLFLOW_ALLOW_FILE_STORE="true", MLFLOW_DISABLE_TELEMETRY="true")
random.seed(1)
tool, rows = sys.argv[1], []
curves = {x: [random.random() for _ in range(random.randint(2, 9))] for x in range(1, 6)}
if tool in ("journal", "optuna"):
    import optuna
    from optuna.storages.journal import JournalFileBackend, JournalStorage
    storage = "sqlite:///source" if tool == "optuna" else JournalStorage(JournalFileBackend("source"))
    study = optuna.create_study(study_name="s", storage=storage)
    for x, curve in curves.items():
        study.enqueue_trial({"x": x}); trial = study.ask(); trial.suggest_int("x", 1, 5)
        for step, y in enumerate(curve): trial.report(y, step)
        study.tell(trial, state=optuna.trial.TrialState.PRUNED) if x == 2 else study.tell(trial, curve[-1])
    states = {"COMPLETE": "done", "PRUNED": "pruned"}
    rows = [[t.params["x"], states[t.state.name], t.value, sum(t.intermediate_values.values())] for t in study.trials]
elif tool == "mlflow":
    import mlflow
    mlflow.set_tracking_uri("file://" + os.path.abspath("source")); mlflow.set_experiment("s")
    for x, curve in curves.items():
        with mlflow.start_run():
            mlflow.log_param("x", x)
            for step, y in enumerate(curve): mlflow.log_metric("value", y, step=step)
    for run in mlflow.search_runs(output_format="list"):
        history = mlflow.MlflowClient().get_metric_history(run.info.run_id, "value")
        rows.append([int(run.data.params["x"]), "done", run.data.metrics["value"], sum(m.value for m in history)])
elif tool == "tensorboard":
    from tensorboardX import SummaryWriter
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
    for x, curve in curves.items():
        with SummaryWriter(f"source/{x}") as w:
            for step, y in enumerate(curve): w.add_scalar("value", y, step)
            w.add_hparams({"x": x}, {"other": 1})
        read = [e.value for e in EventAccumulator(f"source/{x}").Reload().Scalars("value")]
        rows.append([x, "done", read[-1], sum(read)])
elif tool == "wandb":
    import wandb
    os.mkdir("source")
    for x, curve in curves.items():
        run = wandb.init(dir="source", config={"x": x}, project="s")
        for y in curve: run.log({"value": y, "long": "a" * 20000})
        run.finish(exit_code=int(x == 2))
        rows.append([x, "failed" if x == 2 else "done", curve[-1], sum(curve)])
elif tool == "workbook":
    import openpyxl
    book = openpyxl.Workbook()
    for row in [["My runs"], [], ["x", "value"], *([x, round(curve[0], 9)] for x, curve in curves.items())]: book.active.append(row)
    book.save("source")
    rows = [[x, "done", round(curve[0], 9), 0] for x, curve in curves.items()]
json.dump(sorted(rows), open("rows.json", "w"))`

func TestAnImportEqualsWhatTheToolItselfReads(t *testing.T) {
	for _, tool := range []string{"optuna", "journal", "mlflow", "tensorboard", "wandb", "workbook"} {
		t.Run(tool, func(t *testing.T) {
			l := newLab(t)
			l.write("write.py", writers)
			l.startProgram(scientificPython(t), "write.py", tool).exits(0, "")
			l.sweep("import", "source", "--metrics=val*")

			var want [][4]any
			l.must(json.Unmarshal([]byte(l.read("rows.json")), &want))
			got := l.rows("query", `SELECT params ->> 'x' AS x, state, metrics ->> 'value' AS last,
				(SELECT total(value) FROM curves c WHERE c.run_id = r.run_id) AS sum FROM results r ORDER BY 1`)
			if len(got) != len(want) {
				t.Fatalf("got %v", got)
			}
			for i, row := range got {
				if w := want[i]; row["x"] != w[0] || row["state"] != w[1] || row["last"] != w[2] || value.Differ(row["sum"], w[3]) {
					t.Errorf("got %v, want %v", row, w)
				}
			}
		})
	}
}

func TestTablesAreReadAsTheyAreMeant(t *testing.T) {
	l := newLab(t)
	const settings = `SELECT group_concat(params, ' ') FROM results WHERE sweep = `
	for i, c := range []struct{ text, want string }{
		{"h,loss\n\"(100,)\",1\n\"64,128\",0.5\n\"64,64\",2\n", `{"h":"(100,)"} {"h":"64,128"} {"h":"64,64"}`},
		{"h;loss\n0,5;1,25\n1.000;0,5\n", `{"h":0.5} {"h":1000}`},
		{"h,loss\nsum,1\nmean,3\nnone,7\nTotal,11\n", `{"h":"sum"} {"h":"mean"} {"h":"none"}`},
		{"epoch,loss\n0,3\n1,2\n2,1\n", `{}`},
		{"epoch,step,loss\n0,49,3\n0,49,\n1,99,1\n", `{}`},
	} {
		name := "t" + strconv.Itoa(i)
		l.write(name+".csv", c.text)
		l.sweep("import", name+".csv", "--metrics=loss")
		if got := l.rows("query", settings+"'"+name+"'")[0]; !slices.Contains(slices.Collect(maps.Values(got)), any(c.want)) {
			t.Errorf("%q gives %v", c.text, got)
		}
	}
	for _, file := range []string{"a.csv", "b.csv", "a.csv"} {
		l.write(file, "x,loss\n1,2\n")
		l.sweep("import", file, "--metrics=loss", "--name=two")
	}
	l.has(2, "results WHERE sweep = 'two'")
}

func TestAwkwardValuesComeBackFromEachExport(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", `{command: [sh, -c, 'cat > /dev/null; echo "{\"a\": 1e-300, \"b\": -0.1}"'], grid: {
  x: [.inf, -.inf, 1e-310, 0.1, 123456789012], y: ["(1,2)", "=1+1", "a,\"b", "é\n2", "007", "64,64"]}}`)
	l.sweep("run", "a.yaml")
	const all = `SELECT CAST(params ->> 'x' AS REAL), params -> 'y', metrics FROM results ORDER BY 1, 2`
	for _, file := range []string{"a.csv", "a.jsonl", "a.parquet"} {
		l.sweep("export", "--output="+file)
		l.sweep("import", file, "--db="+file+".db")
		if got, want := l.sweep("query", all, "--format=csv", "--db="+file+".db"), l.sweep("query", all, "--format=csv"); got != want {
			t.Errorf("%s gives\n%.600s\nwant\n%.600s", file, got, want)
		}
	}
}

func TestWhatIsDerivedFromAMetricIsOne(t *testing.T) {
	l := newLab(t)
	l.write("t.csv", "batch size,seed,val/loss\n1,1,1\n1,2,3\n2,1,1.9\n2,2,1.7\n")
	l.sweep("import", "t.csv", "--metrics=val/loss", "--derive=twice=val/loss*2", "--derive=b=batch size*8")
	l.expect(l.rows("report", "best", "--metric=twice", "--minimize")[0], map[string]any{"b": 16.0})
	l.start("import", "t.csv", "--metrics=val/loss", "--derive=x=2*").exits(2, "cannot read --derive x=2*")

	l.write("h.csv", "epoch,loss\n1,5\n2,4\n3,3\n4,2\n5,1\n")
	l.sweep("import", "h.csv", "--derive=tokens=epoch*100", "--derive=twice=2*loss")
	l.expect(l.rows("report", "curves", "--metric=loss", "--x=tokens")[1], map[string]any{"tokens": 200.0, "mean": 4.0})
	l.expect(l.rows("report", "curves", "--metric=twice")[1], map[string]any{"step": 2.0, "mean": 8.0})
}
