package commandline

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/testkit"
)

// A fileCall is one system call on the database or its log.
type fileCall struct {
	ended      float64
	name, file string
	data       []byte
	offset     int
}

var tracedCall = regexp.MustCompile(`^([\d.]+) (\w+)\(\d+<([^>]*)>(?:, "([^"]*)", \d+)?(?:, (\d+))?\) += \d+ <([\d.]+)>`)

func (l *lab) tracedCalls() (calls []fileCall) {
	unescape := func(text string) string { plain, _ := strconv.Unquote(`"` + text + `"`); return plain }
	traces, _ := filepath.Glob(l.path("trace.*"))
	for _, trace := range traces {
		for line := range strings.Lines(l.read(filepath.Base(trace))) {
			if m := tracedCall.FindStringSubmatch(line); m != nil {
				began, _ := strconv.ParseFloat(m[1], 64)
				took, _ := strconv.ParseFloat(m[6], 64)
				offset, _ := strconv.Atoi(m[5])
				calls = append(calls, fileCall{began + took, m[2], filepath.Base(unescape(m[3])), []byte(unescape(m[4])), offset})
			}
		}
	}
	slices.SortFunc(calls, func(a, b fileCall) int { return cmp.Compare(a.ended, b.ended) })
	return calls
}

// The worker's writes and syncs are traced. At each chosen moment, the files are rebuilt from the writes that had been synced.
func TestAPowerCutLosesNoRunThatShowedAsDone(t *testing.T) {
	testkit.Long(t)
	runs := 1200
	l := newLab(t)
	l.sweep("plan", "--solver=fragile", "does=nap", "--replicates="+strconv.Itoa(runs))
	written := map[string][]byte{"sweep.db": []byte(l.read("sweep.db"))}
	synced := map[string][]byte{"sweep.db": []byte(l.read("sweep.db"))}
	p := l.startProgram(testkit.Program(t, "strace"), "-ff", "-o", "trace", "-ttt", "-T", "-xx", "-y", "-s", "70000",
		"-e", "trace=pwrite64,ftruncate,fsync,fdatasync", "sweep", "resume", "--workers=2")
	type sighting struct {
		at   float64
		done int
	}
	var seen []sighting
	l.await("the worker to open the log", func() bool { return l.read("sweep.db-wal") != "" })
	l.await("the runs", func() bool {
		count := l.count(done)
		seen = append(seen, sighting{float64(time.Now().UnixMicro()) / 1e6, count})
		return count == runs
	})
	p.exits(0, "")
	var cuts []int
	for random := rand.New(rand.NewPCG(1, 2)); len(cuts) < 200; {
		cuts = append(cuts, random.IntN(len(seen)))
	}
	slices.Sort(cuts)
	calls := l.tracedCalls()
	for _, cut := range cuts {
		for ; len(calls) > 0 && calls[0].ended <= seen[cut].at; calls = calls[1:] {
			c := calls[0]
			content := written[c.file]
			content = append(content, make([]byte, max(0, c.offset+len(c.data)-len(content)))...)
			switch c.name {
			case "pwrite64":
				copy(content[c.offset:], c.data)
			case "ftruncate":
				content = content[:c.offset]
			default:
				synced[c.file] = bytes.Clone(content)
			}
			written[c.file] = content
		}
		after := &lab{T: t, dir: t.TempDir()}
		after.write("sweep.db", string(synced["sweep.db"]))
		after.write("sweep.db-wal", string(synced["sweep.db-wal"]))
		db, err := store.Open(t.Context(), after.path("sweep.db"), store.Read)
		l.must(err)
		tally, err := db.Check(t.Context())
		if err != nil || tally.Results < int64(seen[cut].done) {
			t.Fatalf("%d runs had shown as done, but after the cut there are %d: %v", seen[cut].done, tally.Results, err)
		}
		l.must(cmp.Or(db.Close(), os.RemoveAll(after.dir)))
	}
}
