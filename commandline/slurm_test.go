//go:build unix

package commandline

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

// onSlurm uses only the cluster that .ci/slurm started for the tests, never one that the machine belongs to.
// Its arrays hold three tasks at most. The lab's folder has an awkward name.
func onSlurm(t *testing.T) *lab {
	config := filepath.Join(testkit.Variable(t, "SWEEP_TEST_SLURM"), "slurm.conf")
	l := newLab(t)
	l.dir = l.path(`it's 100%a $(touch x) "q"`)
	l.env = []string{"SLURM_CONF=" + config}
	l.must(os.Mkdir(l.dir, 0o777))
	return l
}

// Runs with a seed above 6 wait for the file "go".
const gatedSpec = `
command: [sh, -c, 'echo {seed} >> started; while [ {seed} -gt 6 ] && [ ! -e go ]; do sleep 0.05; done;
  echo {seed} >> ran; echo "{\"step\": 1, \"x\": {seed}}"']
replicates: 14
`

func TestSlurmCancelCollectAndSubmitAgain(t *testing.T) {
	l := onSlurm(t)
	l.write("a.yaml", gatedSpec)
	l.sweep("plan", "a.yaml")
	id := strings.TrimSpace(l.sweep("submit", "a", "--tasks=2", "--", "--time=5"))
	l.await("both tasks to reach the gate", func() bool { return strings.Count(l.read("started"), "\n") == 8 })
	l.await("a snapshot", func() bool { l.sweep("collect"); return l.count(done) == 6 })
	l.start("resume").exits(0, "on Slurm")
	l.start("submit", "a", "--tasks=2").exits(0, "nothing to submit")
	if status := l.sweep("status"); !strings.Contains(status, "Slurm job "+id+": tasks 2 running") {
		t.Errorf("status is\n%s", status)
	}
	l.start("cancel", "a").exits(0, "cancelled Slurm job "+id)
	l.start("collect", "--wait").exits(0, "8 runs left, now pending again")
	l.has(6, done)
	l.write("go", "")
	if ids := l.sweep("submit", "a", "--tasks=7", "--wait"); strings.Count(ids, "\n") != 3 {
		t.Errorf("seven tasks went into the arrays %q", ids)
	}
	if ran := strings.Count(l.read("ran"), "\n"); ran != 14 {
		t.Errorf("the program finished %d times", ran)
	}
	l.sweep("run", "a.yaml", "--db=local.db")
	if l.outcomes("sweep.db") != l.outcomes("local.db") {
		t.Error("the rows differ from those of a local run")
	}
	l.sound()
	l.has(0, "jobs")
	if logs, _ := filepath.Glob(l.path("sweep-jobs/*/*.log")); len(logs) != 9 {
		t.Errorf("the logs are %q", logs)
	}
}

func TestSlurmTaskUsesItsCoresAndSurvivesARequeue(t *testing.T) {
	l := onSlurm(t)
	l.write("a.yaml", gatedSpec)
	l.sweep("plan", "a.yaml")
	id := strings.TrimSpace(l.sweep("submit", "a", "--tasks=1", "--", "--cpus-per-task=2", "--requeue"))
	l.await("two runs to wait at the gate", func() bool { return strings.Count(l.read("started"), "\n") == 8 })
	l.await("a snapshot", func() bool { l.sweep("collect"); return l.count(done) == 6 })
	l.startProgram("scontrol", "requeue", id).exits(0, "")
	l.await("the task to be queued again", func() bool { return strings.Contains(l.sweep("status"), "tasks 1 pending") })
	l.start("collect").exits(0, "1 task still queued")
	l.write("go", "")
	// Slurm would wait two minutes. It fails a job that starts again within the second in which it was stopped.
	l.startProgram("scontrol", "update", "JobId="+id, "StartTime=now+2").exits(0, "")
	l.start("collect", "--wait").exits(0, "collected 8 results")
	l.has(14, done)
	l.has(0, "workers WHERE slots <> 2")
	if ran := strings.Count(l.read("ran"), "\n"); ran != 14 {
		t.Errorf("the program finished %d times", ran)
	}
}

func TestSlurmFaultsLoseNothing(t *testing.T) {
	l := onSlurm(t)
	l.sweep("plan", "r=0", "nu=1", "n=10", "--replicates=4", "--name=a")
	l.start("submit", "a", "--tasks=2", "--", "--partition=none").exits(1, "sbatch failed")
	l.has(4, "queue")
	l.sweep("submit", "a", "--tasks=2", "--", "--hold")

	// Nothing listens on the port of this copy of the configuration.
	config, err := os.ReadFile(strings.TrimPrefix(l.env[0], "SLURM_CONF="))
	l.must(err)
	l.write("down.conf", regexp.MustCompile(`SlurmctldPort=\d+`).ReplaceAllString(string(config),
		"SlurmctldPort="+closedPort(l)+"\nMessageTimeout=1"))
	down := &lab{t, l.dir, []string{"SLURM_CONF=" + l.path("down.conf")}}
	down.start("collect").exits(1, "cannot tell which jobs have ended")
	if status := down.sweep("status"); !strings.Contains(status, "state unknown") {
		t.Errorf("status is\n%s", status)
	}
	l.has(4, "submitted")

	shards, _ := filepath.Glob(l.path("sweep-jobs/*/1.db"))
	l.must(os.Truncate(shards[0], 5000))
	l.sweep("cancel", "a")
	l.start("collect", "--wait").exits(1, "1.db")
	l.has(4, "submitted")
	l.must(os.Remove(shards[0]))
	l.sweep("submit", "a", "--tasks=1", "--wait")
	l.has(4, done)
}

func TestSlurmIsolatesARunThatKilledItsTask(t *testing.T) {
	l := onSlurm(t)
	l.sweep("plan", "--solver=fragile", "does=die,nothing", "--name=a")
	l.start("submit", "a", "--tasks=1", "--wait").exits(1, "pending again")
	l.start("submit", "a", "--tasks=1", "--wait").exits(1, "the run killed its process")
	l.has(1, done)
}

func TestSlurmResultsMoveWithTheirFolder(t *testing.T) {
	l := onSlurm(t)
	l.sweep("plan", "r=0", "nu=1", "n=10", "--replicates=4", "--name=a")
	l.sweep("submit", "a", "--tasks=1")
	l.await("the job to end", func() bool { return strings.Contains(l.sweep("status"), "not yet collected") })
	l.must(os.Rename(l.dir, l.dir+"-moved"))
	l.dir += "-moved"
	l.must(os.Rename(l.path("sweep-jobs"), l.path("away")))
	l.start("collect").exits(1, "is missing")
	l.must(os.Rename(l.path("away"), l.path("sweep-jobs")))
	l.sweep("collect")
	l.has(4, done)
}

// closedPort returns a port that this test opened and closed.
func closedPort(l *lab) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	l.must(err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// standIn puts a script in front of one of Slurm's commands. It reaches the real one as $REAL.
func (l *lab) standIn(name, script string) {
	l.must(os.MkdirAll(l.path("bin"), 0o777))
	l.write("bin/"+name, "#!/bin/sh\nREAL="+testkit.Program(l, name)+"\n"+script)
	l.env = append(l.env, "PATH="+l.path("bin")+":"+os.Getenv("PATH"))
}

func TestSlurmJobsSurviveOddAnswersOfSbatch(t *testing.T) {
	l := onSlurm(t)
	l.sweep("plan", "r=0", "nu=1", "n=10", "--replicates=2", "--name=a")
	for _, owned := range []string{"--arr=1-2", "-vW", "--test", "--wr=true", "-Ha1"} {
		l.start("submit", "a", "--tasks=1", "--", owned).exits(2, "cannot be given")
	}
	l.env = append(l.env, "SBATCH_WAIT=1")
	id := strings.TrimSpace(l.start("submit", "a", "--tasks=1", "--", "--quiet", "--hold", "--out",
		"mine-%a.txt").exits(0, "mine-%a.txt").stdout.String())
	l.has(2, "submitted")
	l.start("cancel", "a").exits(0, "cancelled Slurm job "+id)
	l.start("collect", "--wait").exits(0, "mine-%a.txt")

	l.standIn("sbatch", `"$REAL" "$@" >/dev/null; echo "sbatch: error: Socket timed out" >&2; exit 1`)
	l.start("submit", "a", "--tasks=1", "--wait").exits(0, "Socket timed out")
	l.has(2, done)
}

func TestSlurmCancelSparesAnotherJobWithTheSameID(t *testing.T) {
	l := onSlurm(t)
	l.sweep("plan", "r=0", "nu=1", "n=10", "--name=a")
	l.sweep("submit", "a", "--tasks=1")
	l.await("the job to end", func() bool { return strings.Contains(l.sweep("status"), "not yet collected") })
	other := strings.TrimSpace(l.startProgram("sbatch", "--parsable", "--hold", "--array=0", "--wrap=true").exits(0, "").stdout.String())
	defer func() { l.startProgram("scancel", other).exits(0, "") }()
	db := l.open()
	defer db.Close()
	_, err := db.Exec("UPDATE jobs SET slurm_id = ?", other)
	l.must(err)
	l.sweep("cancel", "a")
	if state := l.startProgram("squeue", "--noheader", "--format=%T", "--job="+other).exits(0, "").stdout.String(); state != "PENDING\n" {
		t.Errorf("the other job is %q", state)
	}
	l.start("collect").exits(0, "collected 1 result; 0 tasks")
}

func TestSlurmJobsThatAColleagueCannotSeeAreKept(t *testing.T) {
	l := onSlurm(t)
	if os.Getuid() != 0 {
		t.Skip("only root can act as two users")
	}
	var err error
	l.dir, err = os.MkdirTemp("", "sweep") // unlike t.TempDir, another user can reach it
	l.must(err)
	defer os.RemoveAll(l.dir)
	l.sweep("plan", "r=0", "nu=1", "n=10", "--name=a")
	l.sweep("submit", "a", "--tasks=1", "--", "--hold")
	l.startProgram("sh", "-c", `cp "$(command -v sweep)" sweep && chmod -R a+rwX .`).exits(0, "")
	l.startProgram("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "./sweep", "collect").exits(1, "hides each user's jobs")
	l.has(1, "submitted")
	l.start("cancel", "a").exits(0, "cancelled Slurm job")
}

func TestSlurmCarriesTheRoundsOfASearch(t *testing.T) {
	l := onSlurm(t)
	l.write("f.py", `import os
def f(x):
    open(os.environ["SWEEP_RUN_DIR"] + "/weights", "w").close()
    return ({"step": step, "loss": (x - 0.3) ** 2 + 1 / step} for step in range(1, 10))`)
	l.write("a.yaml", `{function: "f.py:f", python: `+testkit.Program(t,
		"python3")+`, search: {over: {x: {from: 0, to: 1}}, trials: 18, parallel: 6, prune: true}}`)
	l.sweep("plan", "a.yaml")
	l.sweep("submit", "a", "--tasks=2", "--wait")
	l.prints("weights", "files", l.anyRun("state = 'done'"))
	l.has(18, "executions WHERE snapshot IN (SELECT id FROM snapshots)")
	l.sweep("run", "a.yaml", "--db=local.db")
	if l.count("results WHERE state = 'pruned'") == 0 || l.outcomes("sweep.db") != l.outcomes("local.db") {
		t.Errorf("nothing was pruned, or the trials differ from those of a local run:\n%s", l.outcomes("sweep.db"))
	}
}

const searchInThreeRounds = `{solver: exact, grid: {r: 0.5, nu: 0.5, n: 1e4}, search: {over: {gamma: {from: 1e-4, to: 0.1, scale: ` +
	`log}}, trials: 6, parallel: 2}}`

func TestSlurmRoundsGoOnWithoutWaiting(t *testing.T) {
	l := onSlurm(t)
	l.write("a.yaml", searchInThreeRounds)
	l.sweep("plan", "a.yaml")
	l.sweep("submit", "a", "--tasks=1")
	l.await("the job to end", func() bool { return strings.Contains(l.sweep("status"), "not yet collected") })
	l.sweep("cancel", "a")
	l.start("submit", "a", "--tasks=1").exits(0, "2 runs in 1 task")
	l.start("collect", "--wait").exits(0, "a has another round")
	l.has(4, done)
	l.has(2, "results WHERE state = 'pending'")
}

func TestSlurmWaitsForRunsInAnotherSweepsJob(t *testing.T) {
	l := onSlurm(t)
	for _, name := range []string{"a", "b"} {
		l.write(name+".yaml", searchInThreeRounds)
		l.sweep("plan", name+".yaml")
	}
	id := strings.TrimSpace(l.sweep("submit", "a", "--tasks=1", "--", "--hold"))
	l.sweep("cancel", "b")
	waiting := l.start("submit", "b", "--tasks=1", "--wait")
	l.await("b to wait for the job of a", func() bool { return strings.Contains(waiting.stderr.String(), "job "+id+": tasks 1 pending") })
	waiting.signal(syscall.SIGSTOP)
	l.startProgram("scontrol", "release", id).exits(0, "")
	l.start("collect", "b", "--wait").exits(0, "b has another round") // which must not pass for runs that were left
	waiting.signal(syscall.SIGCONT).exits(0, "")
	l.has(6, "results WHERE sweep = 'b' AND state = 'done'")
}

func TestSlurmCancelSendsOneTermAndFinishesNothing(t *testing.T) {
	l := onSlurm(t)
	l.write("p.py", `import signal, sys, time
def save(*_):
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.argv[1] == "slow":
        time.sleep(1)
        open("saved", "w").close()
    sys.exit(0)
signal.signal(signal.SIGTERM, save)
print('{"step": 1, "loss": 1}')
open(sys.argv[1], "w").write("started")
time.sleep(600)`)
	l.write("a.yaml", `{command: [`+testkit.Program(t, "python3")+`, p.py, "{exit}"], grid: {exit: [slow, quick]}, grace: 15s}`)
	l.sweep("plan", "a.yaml")
	l.sweep("submit", "a", "--tasks=1", "--", "--cpus-per-task=2")
	l.await("both programs", func() bool { return l.read("slow") != "" && l.read("quick") != "" })
	l.sweep("cancel", "a")
	l.start("collect", "--wait").exits(0, "2 runs left, now pending again")
	if _, err := os.Stat(l.path("saved")); err != nil {
		t.Error("the program was not left to save its work:", err)
	}

	l.write("p.py", "# edited") // no result is of the old code, so the runs start afresh
	l.start("submit", "a", "--tasks=1", "--wait").exits(0, "collected 2 results")
}
