//go:build unix

package commandline

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sweep/sweep/internal/testkit"
)

var soak = flag.Int("soak", 1, "multiplies the signals and the runs of TestSignalsAtRandomMoments")

const (
	running = "results WHERE state = 'running'"
	pending = "results WHERE state = 'pending'"
	done    = "results WHERE state = 'done'"
)

func TestFourProcessesRunEachPointOnce(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", "command: [sh, -c, 'echo {seed} >> ran; sleep 0.02']\nreplicates: 200")
	var all []*process
	for range 4 {
		all = append(all, l.start("run", "a.yaml", "--workers=2"))
	}
	for _, p := range all {
		p.exits(0, "")
	}
	l.has(200, done)
	l.has(200, "attempts")
	if ran, workers := strings.Count(l.read("ran"), "\n"), l.count("(SELECT DISTINCT worker FROM attempts)"); ran != 200 || workers < 2 {
		t.Errorf("the program ran %d times, under %d workers", ran, workers)
	}
}

func TestResultsDoNotDependOnTheWorkerCount(t *testing.T) {
	l := newLab(t)
	for _, workers := range []string{"1", "8"} {
		l.sweep("run", "r=0.5", "nu=0.5", "n=300,3000", "b=1,7", "design=gaussian,rademacher", "d=70", "checkpoints=3",
			"--replicates=5", "--workers", workers, "--db", workers)
	}
	if one := l.outcomes("1"); one != l.outcomes("8") || strings.Count(one, ",done,") != 40 {
		t.Errorf("the results differ, or are missing:\n%s", one)
	}
}

func TestAReaderDoesNotBlockARun(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=10", "--replicates=500")
	db := l.open()
	defer db.Close()
	reading, err := db.Begin()
	l.must(err)
	l.must(reading.QueryRow("SELECT count(*) FROM results").Scan(new(int)))
	l.sweep("resume")
	l.must(reading.Rollback())
	l.has(500, done)
}

func TestSignalsAtRandomMoments(t *testing.T) {
	l := newLab(t)
	rng := rand.New(rand.NewPCG(1, uint64(*soak)))
	signals := []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT}
	landed := 0
	midPlan := 0
	midWork := 0
	for round := 0; landed < testkit.Effort(25, 100)**soak || midPlan == 0 || midWork == 0; round++ {
		db := "--db=" + strconv.Itoa(round) + ".db"
		words := []string{"run", "r=0.5", "nu=0.5", "n=10,1e5", "d=64", "checkpoints=2", "--replicates=300", "--name=a"}
		start := time.Now()
		if l.sweep(append(words, "--db=calm"+db[5:])...); round > 50**soak {
			t.Fatal("too few signals found a process at work")
		}
		// Moments are spread over the length of a calm run, with more of them early, during planning.
		span := time.Since(start)
		for finished := false; !finished; {
			pair := []*process{l.start(append(words, db)...), l.start(append(words, db)...)}
			for _, p := range pair {
				time.Sleep(time.Duration(rng.Float64() * rng.Float64() * float64(span) / 2))
				p.signal(signals[rng.IntN(len(signals))])
			}
			for _, p := range pair {
				switch _ = p.Wait(); p.ProcessState.ExitCode() {
				case 0:
					finished = true
				case -1, 130, 143:
					if landed++; !strings.Contains(p.stderr.String(), "600 points") {
						midPlan++
					} else if p.stdout.String() == "" {
						midWork++
					}
				default:
					t.Fatalf("%v: %s", p.ProcessState, &p.stderr)
				}
			}
		}
		l.sweep("resume", db)
		if l.outcomes(db[5:]) != l.outcomes("calm"+db[5:]) {
			t.Fatal("the rows differ from those of an undisturbed run")
		}
		l.must(os.Rename(l.path(db[5:]), l.path("sweep.db")))
		l.sound()
		l.has(600, "attempts WHERE ending = 'done'")
		l.has(0, "attempts WHERE ending = 'failed'")
		l.has(0, "(SELECT run FROM claims UNION ALL SELECT run FROM queue)")
	}
	t.Logf("%d signals landed: %d before the plan was stored, and %d during work", landed, midPlan, midWork)
}

func (l *lab) startWaiting() *process {
	l.write("a.yaml", "solver: fragile\nreplicates: 2\ngrid: {does: [nothing, wait]}")
	p := l.start("run", "a.yaml", "--workers=4")
	l.awaitRows(2, done)
	l.awaitRows(2, running)
	return p
}

func TestAnInterruptedRunIsPending(t *testing.T) {
	// Children inherit a hangup that is ignored, as under nohup, but not one that is caught.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	for stop, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143, syscall.SIGHUP: 129} {
		t.Run(stop.String(), func(t *testing.T) {
			l := newLab(t)
			l.startWaiting().signal(stop).exits(status, "sweep resume")
			l.has(2, done)
			l.has(2, pending)
		})
	}
}

func TestNohupSurvivesAHangup(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "--solver=fragile", "does=wait")
	p := l.startProgram("nohup", "sweep", "resume")
	l.awaitRows(1, running)
	p.signal(syscall.SIGHUP)
	l.write("go", "")
	p.exits(0, "1 done")
}

func TestADeadWorkersRunsAreTakenBackAtOnce(t *testing.T) {
	l := newLab(t)
	l.startWaiting().signal(syscall.SIGKILL).exits(-1, "")
	if status := l.rows("status")[0]; status["running"] != 0.0 || status["pending"] != 2.0 {
		t.Errorf("status is %v", status)
	}
	l.write("go", "")
	l.start("resume").exits(0, "took back 2 runs")
	l.has(4, done)
}

func TestASleepingWorkerKeepsItsRuns(t *testing.T) {
	l := newLab(t)
	p := l.startWaiting().signal(syscall.SIGSTOP)
	db := l.open()
	defer db.Close()
	_, err := db.Exec("UPDATE claims SET started_at = '2001-01-01T00:00:00.000Z'") // as after a jump of the clock
	l.must(err)
	l.write("go", "")
	l.start("resume").exits(0, "suspended")
	l.has(2, running)
	p.signal(syscall.SIGCONT).exits(0, "4 done")
	l.has(4, "attempts")
}

func TestAWorkerThatLosesItsLockStops(t *testing.T) {
	l := newLab(t)
	p := l.startWaiting()
	l.must(os.RemoveAll(l.path("sweep.db-locks")))
	p.exits(1, "moved or deleted")
	l.write("go", "")
	l.sweep("resume")
	l.has(4, done)
}

func TestADatabaseMadeThroughALinkHasOneLockFolder(t *testing.T) {
	l := newLab(t)
	l.must(os.Symlink("real.db", l.path("sweep.db")))
	l.startWaiting()
	if status := l.rows("status")[0]; status["running"] != 2.0 {
		t.Errorf("status is %v", status)
	}
}

func TestQuickFailuresDoNotHaltSlowSuccesses(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", "solver: fragile\ngrid: {k: {from: 1, to: 40, step: 1}}\nderive: {does: \"k == 1 ? 'wait' : 'panic'\", cost: 1 / k}")
	p := l.start("run", "a.yaml", "--workers=2")
	l.awaitRows(23, "outcomes")
	l.write("go", "")
	p.exits(1, "1 done, 0 diverged, 39 failed")
}

func TestCancelStopsOtherProcesses(t *testing.T) {
	l := newLab(t)
	p := l.startWaiting()
	l.sweep("cancel", "a")
	p.exits(0, "a was cancelled")
	l.write("go", "")
	l.sweep("resume")
	l.has(2, pending)
	l.sweep("resume", "a")
	l.has(4, done)
}

func TestAPanicFailsOneRun(t *testing.T) {
	l := newLab(t)
	l.start("run", "--solver=fragile", "does=panic,misstep,nothing", "--replicates=3").exits(1,
		"panic: as asked").exits(1, "step of value is NaN")
	l.has(3, done)
}

func TestARunThatKillsItsWorkerIsFailedAlone(t *testing.T) {
	l := newLab(t)
	l.start("run", "--solver=fragile", "does=die,nap,nothing", "--workers=3").exits(-1, "")
	l.start("resume").exits(1, "the run killed its process")
	l.has(2, done)
}

func TestKillsFromOutsideAreNeverChargedToARun(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "--solver=fragile", "does=wait")
	for kills := range 5 {
		p := l.start("resume")
		l.awaitRows(kills, "attempts")
		l.awaitRows(1, running)
		p.signal(syscall.SIGKILL).exits(-1, "")
	}
	l.write("go", "")
	l.sweep("resume")
	l.has(1, done)
}

func TestAWorkerOnWhichEverythingFailsStops(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", "command: [sh, -c, 'exit 3']\ngrid: {a: {from: 1, to: 20, step: 1}, b: {from: 1, to: 20, step: 1}}")
	l.start("run", "a.yaml", "--workers=2").exits(1, "left the rest pending")
	if failed := l.count("results WHERE state = 'failed'"); failed < 20 || l.count(pending) < 200 {
		t.Errorf("%d runs failed", failed)
	}
}

func TestOneBadAxisValueNeverHaltsASweep(t *testing.T) {
	l := newLab(t)
	l.start("run", "--solver=fragile", "does=panic,nothing", "--replicates=100").exits(1, "100 done, 0 diverged, 100 failed")
}

func TestPriorityAndCostSetTheOrder(t *testing.T) {
	l := newLab(t)
	for name, priority := range map[string]string{"low": "0", "high": "5"} {
		l.write(name+".yaml", "command: [sh, -c, 'echo "+name+"{n} >> ran']\ngrid: {n: [1, 300, 20]}\npriority: "+priority)
		l.sweep("plan", name+".yaml")
	}
	l.sweep("resume", "--workers=1")
	if got := strings.Join(strings.Fields(l.read("ran")), " "); got != "high300 high20 high1 low300 low20 low1" {
		t.Errorf("the order was %s", got)
	}
}

func TestTimeLeftFollowsCostAndNotCount(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=1e10", "--name=one long")
	l.sweep("plan", "r=0", "nu=1", "n=10", "--replicates=1000", "--name=many short")
	if status := l.rows("status"); status[0]["seconds_left"].(float64) < 100*status[1]["seconds_left"].(float64) {
		t.Errorf("status is %v", status)
	}
}

// A limit on the size of files fails writes as a full disk does, and needs no privileges.
func TestAFullDiskStopsTheWorkAndLosesNothing(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=10", "d=1", "--replicates=2000")
	l.startProgram("sh", "-c", "ulimit -f 600; exec sweep resume").exits(1, "disk is full")
	l.sound()
	l.sweep("resume")
	l.has(2000, done)
	l.has(2000, "attempts WHERE ending = 'done'")
}

func TestALockThatNeverClearsStopsTheWork(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=10")
	db := l.open()
	defer db.Close()
	writing, err := db.Begin()
	l.must(err)
	_, err = writing.Exec("UPDATE sweeps SET cancelled = 0")
	l.must(err)
	l.env = []string{"SWEEP_LOCK_TIMEOUT=300ms"}
	l.start("resume").exits(1, "locked by another program")
	l.must(writing.Rollback())
	l.env = nil
	l.start("resume").exits(0, "1 done")
}

func TestAReadOnlyFolderCanBeReadButNotWorkedOn(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "sweep") // unlike t.TempDir, another user can reach it
	l := &lab{T: t, dir: dir}
	l.must(err)
	t.Cleanup(func() { _ = os.Chmod(dir, 0o700); _ = os.RemoveAll(dir) })
	l.sweep("plan", "r=0", "nu=1", "n=10")
	l.startProgram("sh", "-c", `cp "$(command -v sweep)" sweep && chmod 555 . sweep && chmod 444 sweep.db`).exits(0, "")
	for command, want := range map[string]string{"status": "pending", "resume": "read-only"} {
		cmd := exec.Command("./sweep", command)
		if cmd.Dir = dir; os.Getuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		if out, err := cmd.CombinedOutput(); !strings.Contains(string(out), want) || (err == nil) != (command == "status") {
			t.Errorf("%s: %v\n%s", command, err, out)
		}
	}
}

func TestCtrlCStopsAQueryThatSpins(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=10")
	p := l.start("query", "--format=csv", "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT i FROM c WHERE i <= 1500")
	l.await("the first rows", func() bool { return strings.Contains(p.stdout.String(), "\n1000\n") })
	p.signal(syscall.SIGINT).exits(130, "")
}
