package commandline

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

const lossesOfSweep = `SELECT group_concat(metrics ->> 'loss', ' ') FROM (SELECT * FROM results WHERE sweep = 's' ORDER BY point)`

func TestAFileThatARunLookedForCounts(t *testing.T) {
	python := testkit.Program(t, "python3")
	for name, c := range map[string]struct{ command, script, added, text string }{
		"exists": {python + ", t.py", `import os; print({"loss": 2 if os.path.exists("flag") else 1})`, "flag", "on"},
		"shell":  {"sh, t.py", `L=1; [ -f local.sh ] && . ./local.sh; echo "{\"loss\": $L}"`, "local.sh", "L=2"},
		"import": {python + ", t.py", "try: from local import L\nexcept ImportError: L = 1\nprint({'loss': L})", "local.py", "L = 2"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			l.write("t.py", c.script)
			l.write("s.yaml", "{command: ["+c.command+"], grid: {}}")
			l.sweep("run", "s.yaml")
			l.write("plot.py", "import matplotlib")
			l.start("run", "s.yaml").exits(0, "nothing to compute")
			l.write(c.added, c.text)
			l.start("run", "s.yaml").exits(0, c.added)
			l.gives("2", lossesOfSweep)
		})
	}
}

// inShell changes the lab's files.
func (l *lab) inShell(script string) {
	l.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = l.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		l.Fatalf("%s: %v: %s", script, err, out)
	}
}

func TestWhatARunReachesInOtherWaysCounts(t *testing.T) {
	python := testkit.Program(t, "python3")
	for name, c := range map[string]struct{ before, loss, edit string }{
		"a folder with a module": {
			"mkdir d; touch d/get.py d/a.csv", `len(list((Path.cwd() / "d").glob("*.csv")))`, "touch d/b.csv",
		},
		"a folder that it makes sure of": {
			"mkdir -p d/cat", `os.makedirs("d/done", exist_ok=True) or len(os.listdir("d")) - 1`, "mkdir d/dog",
		},
		"a link that it resolves": {
			"mkdir d d/1 d/2; echo 1 > d/1/x; echo 2 > d/2/x; ln -s 1 d/last",
			`int((Path("d/last").resolve() / "x").read_text())`, "ln -sfn 2 d/last",
		},
		"a hidden folder": {"mkdir .cache; echo 1 > .cache/x", `int(open(".cache/x").read())`, "echo 2 > .cache/x"},
		"a source of make": {
			`printf 'x: y\n\tcp y x\n' > Makefile; echo 1 > y; touch -t 200101010000 y; cp -p y x`,
			`os.system("make -s") or int(open("x").read())`, "echo 2 > y",
		},
		"a tree that git looks over": {
			"git init -q; echo 1 > x; echo > plot.py; git add .",
			`os.system("git status; git diff") or int(open("x").read())`, "echo 2 > x",
		},
		"a folder that find walks": {"mkdir d; touch d/a", `len(os.popen("find d -type f").readlines())`, "touch d/b"},
		"a size": {
			"printf a > x", `__import__("multiprocessing").get_context("fork").Pool(1).map(os.path.getsize, ["x"])[0]`, "printf ab > x",
		},
		"a pattern beside the script": {"touch a.csv", `len(list(Path(__file__).parent.glob("*.csv")))`, "touch b.csv"},
		"a relative pattern":          {"touch a.csv", `len(__import__("glob").glob("*.csv"))`, "touch b.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, tool := range []string{"make", "git"} {
				if strings.Contains(c.loss, `"`+tool) {
					testkit.Program(t, tool)
				}
			}
			l := newLab(t)
			l.inShell(c.before)
			l.write("t.py", "import os\nfrom pathlib import Path\nprint({'loss': "+c.loss+"})")
			l.write("s.yaml", "{command: ["+python+", t.py], grid: {}}")
			l.sweep("run", "s.yaml")
			l.write("plot.py", "import matplotlib")
			l.start("run", "s.yaml").exits(0, "nothing to compute")
			l.gives("1", lossesOfSweep)
			l.inShell(c.edit)
			l.sweep("run", "s.yaml")
			l.gives("2", lossesOfSweep)
		})
	}
}

func TestASignalToARunIsNoEdit(t *testing.T) {
	l := newLab(t)
	l.write("s.yaml", `{command: [sh, -c, '[ -e stop ]; [ -e go ]; echo waits; until [ -e go ]; do sleep 0.01; done'], grid: {}}`)
	worker := l.start("run", "s.yaml")
	l.awaitRows(1, "logs WHERE log LIKE 'waits%'")
	l.write("go.tmp", "now")
	l.must(os.Rename(l.path("go.tmp"), l.path("go")))
	worker.exits(0, "1 done")
	l.write("stop", "")
	l.start("run", "s.yaml").exits(0, "nothing to compute")
}

func TestAFolderOfOutputsMayComeAndGo(t *testing.T) {
	l := newLab(t)
	l.must(os.Mkdir(l.path("out"), 0o777))
	l.write("s.yaml", `{command: [sh, -c, '[ -d out ] || mkdir out; [ -f out/{x} ] || echo > out/{x}'], grid: {x: [1, 2]}}`)
	l.sweep("run", "s.yaml")
	l.must(os.RemoveAll(l.path("out")))
	l.start("run", "s.yaml").exits(0, "nothing to compute")
}

func TestWhatOneRunBuildsRestsOnWhatItRead(t *testing.T) {
	l := newLab(t)
	l.write("t.sh", `[ $1 = 1 ] && cp raw clean; echo "{\"loss\": $(($1 * $(cat clean)))}"`)
	l.write("s.yaml", `{command: [sh, t.sh, "{x}"], grid: {x: [1]}}`)
	for _, c := range [][2]string{{"1", "1 2 3"}, {"100", "100 200 300"}} {
		l.write("raw", c[0])
		l.sweep("run", "s.yaml", "--name=first")
		l.sweep("run", "s.yaml", "x=1,2,3", "--name=s")
		l.gives(c[1], lossesOfSweep)
	}
}

func TestAStageFindsTheFilesOfItsOwnVersion(t *testing.T) {
	l := newLab(t)
	l.write("p.yaml", `{command: [cp, raw, clean], grid: {}}`)
	l.write("s.yaml", `{after: p.yaml, command: [sh, -c, 'echo "{\"loss\": $(cat clean)}"']}`)
	for _, raw := range []string{"1", "5", "1"} {
		l.write("raw", raw)
		l.sweep("run", "s.yaml")
		l.gives(raw, lossesOfSweep)
	}
}

func TestAFrozenRunTakesNoEditByAFullPath(t *testing.T) {
	l := newLab(t)
	l.must(os.Mkdir(l.path("lib"), 0o777))
	l.env = []string{"PYTHONPATH=" + l.path("lib")}
	l.write("lib/h.py", "L = 1")
	l.write("l.sh", "L=1")
	l.write("s.yaml", "{freeze: true, command: ["+testkit.Program(t, "python3")+`, -c, 'import h; print(dict(loss=h.L))'], grid: {}}`)
	l.write("b.yaml", `{freeze: true, command: [sh, -c, '. `+l.path("l.sh")+`; echo "{\"loss\": $L}"'], grid: {}}`)
	l.sweep("plan", "s.yaml")
	l.sweep("plan", "b.yaml")
	l.write("lib/h.py", "L = 2")
	l.write("l.sh", "L=2")
	l.sweep("resume", "s")
	l.gives("1", lossesOfSweep)
	l.start("resume", "b").exits(1, "l.sh")
	l.has(0, "results WHERE sweep = 'b' AND state = 'done'")
}

func TestAFrozenRunDoesNotMissWhatLiesBesideTheProject(t *testing.T) {
	l := newLab(t)
	l.inShell("mkdir data project; touch data/a")
	l.write("project/s.yaml", `{freeze: true, command: [sh, -c, 'echo "{\"loss\": $(ls ../data | wc -l)}"'], grid: {}}`)
	l.start("run", "project/s.yaml").exits(1, "data by a path that leaves the frozen copy")
	l.has(0, "results WHERE state = 'done'")
}

func TestAKeyThatIsAloneInItsFileStaysPrivate(t *testing.T) {
	l := newLab(t)
	l.inShell("mkdir home project; echo MARKED_1 > project/token.txt; echo MARKED_2 > home/.wandb_key")
	l.write("project/c.yaml", "wandb_key: MARKED0123456789abcdef")
	l.write("project/s.yaml", `{command: [sh, -c, 'cat token.txt ../home/.wandb_key c.yaml'], grid: {}}`)
	l.sweep("run", "project/s.yaml")
	if logs := l.sweep("logs", l.anyRun("true")); strings.Count(logs, "***") != 3 || strings.Contains(l.read("sweep.db"), "MARKED") {
		t.Errorf("a key is stored: %s", logs)
	}
}

func TestSettingsThatWereReadBeforeSweepdbCount(t *testing.T) {
	l := newLab(t)
	l.write("config.py", "import json; LOSS = json.load(open('c.json'))")
	for _, loss := range []string{"1", "1", "100"} {
		l.write("c.json", loss)
		l.python(testkit.Program(t, "python3"), "import config, sweepdb\nsweepdb.run('s').log(loss=config.LOSS)").exits(0, "")
	}
	if rows := l.rows("report", "means", "s"); len(rows) != 2 {
		t.Errorf("two versions give %v", rows)
	}
}

func TestRunsNeverShareAnEventFile(t *testing.T) {
	l := newLab(t)
	l.must(os.Mkdir(l.path("logs"), 0o777))
	l.write("t.py", `import sys, time, tensorboardX
time.sleep(2 - time.time() % 2)
w = tensorboardX.SummaryWriter("logs"); w.add_scalar("loss", int(sys.argv[1]), 0); w.close(); time.sleep(0.5)`)
	l.write("s.yaml", `{command: [`+scientificPython(t)+`, t.py, "{x}"], metrics: {from: tensorboard}, grid: {x: [1, 2, 3]}}`)
	l.sweep("run", "s.yaml", "--workers=3")
	l.gives("1 2 3", lossesOfSweep)
}

func TestSecretsThatASpecOrAFileSpellsOutStayPrivate(t *testing.T) {
	l := newLab(t)
	l.must(os.Mkdir(l.path("own"), 0o700))
	l.write("own/c.yaml", "note: MARKED_folder")
	l.write(".env", "OPENAI_API_KEY=MARKED_dotenv")
	l.write("t.sh", `cat own/c.yaml > /dev/null; . ./.env; echo "401 for $OPENAI_API_KEY and $2"; echo "{\"loss\": ${#2}}"`)
	l.write("s.yaml", `command: [sh, t.sh, --api-key, MARKED_flag]
# WANDB_API_KEY: MARKED_comment
grid: {_sort_key: length, _eos_token: endoftext}
notify: [sh, -c, "SLACK_TOKEN=MARKED_notify_1 true"]`)
	l.sweep("run", "s.yaml")
	l.gives("11", lossesOfSweep)
	l.has(1, "results WHERE params ->> '_sort_key' = 'length' AND params ->> '_eos_token' = 'endoftext'")
	l.sweep("record", "r", "api_key=MARKED_word", "--", "sh", "t.sh", "x", "{api_key}")
	l.has(2, "results WHERE metrics ->> 'loss' = 11")
	l.sweep("html", "s", "--output=page.html")
	logs := l.sweep("logs", l.anyRun("sweep = 's'"))
	if all := l.read("sweep.db") + l.read("page.html") + logs; strings.Contains(all, "MARKED") || !strings.Contains(logs, "*** and ***") {
		t.Errorf("a secret is stored: %.40q", all[max(0, strings.Index(all, "MARKED")):])
	}
}

func TestStagesShareAFolderOfOutputs(t *testing.T) {
	l := newLab(t)
	l.must(os.Mkdir(l.path("ckpt"), 0o777))
	l.write("a.yaml", `{command: [sh, -c, 'sleep 0.3; echo {x} > ckpt/{x}.pt; echo {x} >> log'], grid: {x: [1, 2, 3]}}`)
	l.write("s.yaml", `{after: a.yaml, command: [sh, -c, 'cat log >&2; echo "{\"loss\": $(cat ckpt/{x}*)}"']}`)
	l.sweep("run", "s.yaml", "--workers=1")
	l.gives("1 2 3", lossesOfSweep)
	l.start("run", "s.yaml").exits(0, "nothing to compute")
}

func TestAFolderThatWasMovedOrCopiedResumesInItsNewPlace(t *testing.T) {
	l := newLab(t)
	l.must(os.Mkdir(l.path("a"), 0o777))
	l.write("a/t.sh", `echo '{"loss": 1}'`)
	l.write("a/s.yaml", `{command: [sh, t.sh], grid: {}}`)
	l.sweep("plan", "a/s.yaml", "--db=a/sweep.db")
	l.startProgram("sh", "-c", `cp -r a copy && sed -i s/1/2/ copy/t.sh && sweep resume --db=copy/sweep.db &&
		mv a moved && sweep resume --db=moved/sweep.db`).exits(0, "")
	for folder, want := range map[string]string{"copy": "\n2\n", "moved": "\n1\n"} {
		if got := l.sweep("query", lossesOfSweep, "--format=csv", "--db="+folder+"/sweep.db"); !strings.HasSuffix(got, want) {
			t.Errorf("%s gives %s", folder, got)
		}
	}
}
