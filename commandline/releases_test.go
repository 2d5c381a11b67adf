package commandline

import (
	"path/filepath"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/sweep/sweep/internal/testkit"
)

// releases are the commits that wrote each earlier format.
var releases = []string{"65b26bc", "7a9b101"}

// checkOut puts a release's source into the lab's folder "release".
func (l *lab) checkOut(release string) {
	testkit.Long(l.T)
	source, _ := filepath.Abs(root)
	l.startProgram("sh", "-ec", `mkdir release; git -C "$0" archive "$1" | tar -xC release`, source, release).exits(0, "")
}

// build returns a way to call the program of a release.
func (l *lab) build(release string) func(args ...string) *process {
	l.checkOut(release)
	program := filepath.Join(l.TempDir(), "old")
	l.startProgram("sh", "-ec", `cd release; go build -o "$0" ./cmd/sweep; cd ..; rm -r release`, program).exits(0, "")
	return func(args ...string) *process { return l.startProgram(program, args...) }
}

func TestWhatEachReleaseStoredIsUsed(t *testing.T) {
	for _, release := range releases {
		t.Run(release, func(t *testing.T) {
			l := newLab(t)
			old := l.build(release)
			l.write("a.yaml", `{command: [sh, -c, 'echo "{\"x\": {seed}}"'], replicates: 4}`)
			old("plan", "a.yaml").exits(0, "")
			old("shard", "a", "--count=2").exits(0, "")
			old("resume", "--db=shards/shard-1.db").exits(0, "2 done")
			l.start("merge", "shards/shard-1.db").exits(0, "2 new results")
			l.start("resume", "--db=shards/shard-2.db").exits(0, "2 done")
			l.start("merge", "shards/shard-2.db").exits(0, "2 new results")
			l.start("check").exits(0, "4 results")

			l.write("large.yaml", l.sweep("example", "exact-rates"))
			old("plan", "large.yaml", "d=2000", "--db=large.db").exits(0, "")
			if cpu.X86.HasFMA || release != releases[0] { // without it, the first release computed other large numbers
				l.start("plan", "large.yaml", "d=2000", "--db=large.db").exits(0, " 0 new")
			}
		})
	}
}

func TestAReleasedSweepIsReusedUntilItsDataChange(t *testing.T) {
	l := newLab(t)
	l.write("d.csv", "1")
	l.write("e.csv", "1")
	old := l.build(releases[1])
	l.write("t.sh", `echo "{\"loss\": $(($1 * $(cat d.csv)))}" | tee last.txt`)
	l.write("other.yaml", `{command: [sh, -c, 'cat e.csv'], grid: {}}`)
	old("run", "other.yaml").exits(0, "1 done")
	l.write("s.yaml", `{command: [sh, t.sh, "{x}"], env: {WANDB_API_KEY: Zq7abc0123456}, grid: {x: [1, 2]}}`)
	old("run", "s.yaml").exits(0, "2 done")
	old("status").exits(0, "") // so that the edit is clearly later than the runs
	l.write("e.csv", "2")
	l.write("plot.png", "new")
	l.start("run", "s.yaml").exits(0, "nothing to compute")
	l.start("run", "other.yaml").exits(0, "e.csv")
	l.write("last.txt", "")
	l.start("run", "s.yaml").exits(0, "nothing to compute")
	l.write("d.csv", "100")
	l.start("run", "s.yaml").exits(0, "d.csv")
	l.gives("300", `SELECT sum(metrics ->> 'loss') FROM results WHERE sweep = 's'`)
}

// The commands of the last release's manual run as they stand.
func TestTheReleasedManualRuns(t *testing.T) {
	l := newLab(t)
	l.checkOut(releases[len(releases)-1])
	for path, text := range pagesIn(t, l.path("release")) {
		t.Run(filepath.Base(path), func(t *testing.T) { runPage(t, text) })
	}
}
