//go:build unix

package commandline

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func (l *lab) shell(script string) *process { return l.startProgram("sh", "-ec", script) }

// startHalfway starts a worker that finishes three runs and then waits for the file "go".
func (l *lab) startHalfway() *process {
	l.write("half.yaml", "solver: fragile\ngrid: {k: [1, 2, 3, 4, 5]}\nderive: {does: \"k > 3 ? 'wait' : 'nothing'\", cost: 10 - k}")
	p := l.start("run", "half.yaml", "--workers=1")
	l.awaitRows(3, done)
	return p
}

func TestAMovedDatabaseKeepsItsResults(t *testing.T) {
	for _, move := range []string{"mv sweep.db keep.db", "rm sweep.db-wal", "ln sweep.db keep.db; rm sweep.db*; true"} {
		t.Run(move, func(t *testing.T) {
			l := newLab(t)
			p := l.startHalfway()
			l.shell(strings.Replace(move, "rm sweep.db*", "rm -r sweep.db*", 1)).exits(0, "")
			p.exits(1, "moved or deleted")
			l.shell("[ ! -e keep.db ] || mv keep.db sweep.db; touch go").exits(0, "")
			l.start("check").exits(0, "3 results")
			l.start("resume").exits(0, "2 done")
		})
	}
}

func TestAHardLinkIsRefused(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=10")
	l.must(os.Link(l.path("sweep.db"), l.path("other.db")))
	l.start("resume", "--db=other.db").exits(1, "hard link")
	l.sweep("status", "--db=other.db")
}

func TestAFileThatIsOpenUnderAnotherNameIsRefused(t *testing.T) {
	l := newLab(t)
	p := l.startHalfway()
	p.signal(syscall.SIGSTOP)
	l.must(os.Rename(l.path("sweep.db"), l.path("keep.db")))
	l.start("resume", "--db=keep.db").exits(1, "under another name")
	p.signal(syscall.SIGCONT).exits(1, "moved or deleted")
	l.start("check", "--db=keep.db").exits(0, "3 results")
}

func TestAFileWithoutItsLogOrWithAnothersIsNamed(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=10")
	l.shell("cp sweep.db early.db").exits(0, "")
	p := l.startHalfway()
	l.start("backup", "whole.db").exits(0, "3 results")
	p.signal(syscall.SIGKILL).exits(-1, "")
	l.shell("mkdir crashed; cp sweep.db sweep.db-wal crashed; cp sweep.db alone.db").exits(0, "")

	l.start("merge", "alone.db", "--db=new.db").exits(1, "without its log")
	l.start("check", "--db=alone.db").exits(1, "without its log")
	l.start("status", "--db=alone.db").exits(0, "without its log")
	l.write("go", "")
	l.start("resume", "--db=alone.db").exits(0, "without its log")
	l.start("check", "--db=alone.db").exits(0, "is sound")

	for _, backup := range []string{"early.db", "whole.db"} {
		l.shell("cp "+backup+" sweep.db").exits(0, "")
		l.start("resume").exits(1, "the log of another copy")
		if l.read("sweep.db") != l.read(backup) {
			t.Errorf("%s was changed", backup)
		}
	}
	// Another program may join the log to its file.
	l.shell("cp crashed/* .").exits(0, "")
	l.has(3, done)
	l.start("check").exits(0, "3 results")

	l.shell("rm crashed/sweep.db").exits(0, "")
	l.start("run", "r=0", "nu=1", "n=10", "--db=crashed/sweep.db").exits(0, "left by a database that is gone")
}

func TestReadingLeavesNoFilesBehind(t *testing.T) {
	l := newLab(t)
	l.sweep("run", "r=0", "nu=1", "n=10")
	l.sweep("query", "SELECT 1")
	if files, _ := os.ReadDir(l.dir); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
	l.shell("rm sweep.db; touch sweep.db-wal sweep.db-shm").exits(0, "")
	l.sweep("run", "r=0", "nu=1", "n=10")
}

func TestACommandThatNamesTheDatabaseKeepsItsLocks(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", `{command: [sh, -c, 'touch started; while [ ! -e go ]; do sleep 0.05; done', sweep.db, sweep.db-shm], replicates: 2}`)
	p := l.start("run", "a.yaml")
	l.await("a run", func() bool { _, err := os.Stat(l.path("started")); return err == nil })
	l.has(0, done) // a reader that took itself for the last would delete the log
	l.write("go", "")
	p.exits(0, "2 done")
	l.has(2, done)
	l.write("b.yaml", "{command: [true], inputs: [sweep.db], replicates: 1}")
	l.start("run", "b.yaml").exits(2, "the database in use")
}

func TestOutputsDestroyNothing(t *testing.T) {
	l := newLab(t)
	l.write("d.csv", l.sweep("example", "sample.csv"))
	l.write("spec.svg", "grid: {data: d.csv, target: y, n: [10, 20, 40]}")
	l.sweep("run", "spec.svg", "--name=a")
	l.sweep("backup", "other.csv")
	l.start("export", "--output=d.csv").exits(2, "an input")
	l.start("report", "--plot=spec.svg").exits(2, "the spec")
	l.start("html", "--output=other.csv").exits(2, "is a database")
	l.start("html", "--output=sweep.db-wal").exits(2, "the database itself")
	l.start("backup", "other.csv").exits(2, "--replace")
	l.sweep("backup", "other.csv", "--replace")

	l.shell(`umask 077; touch real.csv; umask 022; ln -s real.csv soft.csv; mkfifo pipe.csv; echo left > .real.csv.partial
		sweep export --output soft.csv; test -L soft.csv; test -s real.csv; ls -l real.csv | grep -q '^-rw-------'
		touch one.csv; ln one.csv two.csv; sweep export --output one.csv; cmp two.csv real.csv
		cat pipe.csv > piped & sweep export --output pipe.csv; wait; test -p pipe.csv; cmp piped real.csv
		mkdir -p shards/.shards.partial; touch shards/.shards.partial/0
		sweep plan r=0 nu=1 n=10 --name b; sweep shard b --count 1`).exits(0, "")
	left, _ := filepath.Glob(l.path(".*"))
	if inShards, _ := filepath.Glob(l.path("shards/.*")); len(left)+len(inShards) > 0 {
		t.Errorf("%v and %v are left", left, inShards)
	}
}

func TestAFullDiskCanBeReadAndSaysWhatItLacks(t *testing.T) {
	l := newLab(t)
	if err := l.startProgram(testkit.Program(t, "unshare"), "-rm", "mount", "-t", "tmpfs", "none", l.dir).Wait(); err != nil {
		t.Skip("this process may not mount a small disk")
	}
	out := l.startProgram("unshare", "-rm", "sh", "-ec", `mkdir disk; mount -t tmpfs -o size=3m none disk; cd disk
		fill() { cat /dev/zero >> filler 2>/dev/null || true; }
		sweep run r=0 nu=1 n=10 --name a >/dev/null; fill
		sweep export --output ../one.csv; rm filler
		sweep run r=0 nu=1 n=10 d=1 --replicates 20000 --name b && exit 9
		rm filler 2>/dev/null || true
		sweep plan r=0 nu=1 n=10 d=1 --replicates 10 --name c
		sweep run r=0 nu=1 n=10 d=1 --replicates 3000 --name c >/dev/null && exit 8
		rm -f sweep.db-shm; fill
		sweep backup ../copy.db; sweep query "SELECT count(*) FROM results WHERE state = 'done'" --format csv`).exits(0,
		"alone is incomplete")
	if copied := l.sweep("query", "--db=copy.db", "SELECT count(*) FROM results WHERE state = 'done'",
		"--format=csv"); copied != out.stdout.String() || strings.Count(l.read("one.csv"), "\n") != 2 {
		t.Errorf("the copy has %q, and the original %q", copied, &out.stdout)
	}
}

func TestRunsAreAdmittedByTheirMemory(t *testing.T) {
	testkit.Long(t)
	if testing.Short() {
		t.Skip("the race detector cannot work under a limit on memory")
	}
	l := newLab(t)
	const run = "; exec sweep run r=0 nu=1 n=2 d=16777216 --replicates 4 --workers 4"
	l.shell("ulimit -d 500000"+run).exits(2, "a run needs about")
	testkit.Long(t) // the rest fills gigabytes
	l.shell("ulimit -d 1600000"+run).exits(0, "4 done")
	l.start("query", "WITH RECURSIVE c(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM c) SELECT length(s) FROM c").exits(1,
		"more memory than its limit")
	l.write("long.csv", "x,y\n"+strings.Repeat("1", 17<<20))
	if p := l.start("data", "long.csv", "--target=y"); p.Wait() == nil || !strings.Contains(p.stderr.String(), "16 MiB") {
		t.Errorf("a long line gave %.200s", &p.stderr)
	}
}

func TestATimeoutStopsADecomposition(t *testing.T) {
	l := newLab(t)
	l.write("d.csv", l.sweep("example", "sample.csv"))
	l.write("a.yaml", "{timeout: 50ms, grid: {data: d.csv, target: y, features: 8000}}")
	l.start("run", "a.yaml").exits(1, "timed out") // left to itself, it would take many minutes
}
