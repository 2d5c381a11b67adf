package commandline

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

// A project is a tiny program whose metric is k + a·x, where k lies in a module and a in a data file that x chooses.
// It saves k in a checkpoint, and goes on from there. Files outside the project make it fail or wait, and count its calls.
type project struct {
	spec, module string
	command      []string
	files        map[string]string
	moduleText   string // with %d for k
}

const pythonBody = `import json, os, time; import helper
def f(x):
    outside, saved = os.environ["OUTSIDE"], os.environ["SWEEP_RUN_DIR"] + "/k"
    with open(outside + "/calls", "a") as calls: calls.write(f"{x}\n")
    a = int(open(f"data/{x % 2}.txt").read())
    if not os.path.exists(saved):
        with open(saved + ".new", "w") as out: out.write(str(helper.K))
        os.rename(saved + ".new", saved)
    with open("last.txt", "w") as out: out.write(str(x))
    while x == 3 and os.path.exists(outside + "/wait"): time.sleep(0.005)
    assert x != 2 or not os.path.exists(outside + "/fail")
    return {"y": int(open(saved).read()) + a * x}
`

var projects = []project{
	{
		spec: `command: [sh, main.sh, "{x}"]`, command: []string{"sh", "main.sh", "{x}"}, module: "lib.sh", moduleText: "K=%d\n",
		files: map[string]string{"main.sh": `. ./lib.sh; echo $1 >> $OUTSIDE/calls; read a < data/$(($1 % 2)).txt
[ -s $SWEEP_RUN_DIR/k ] || echo $K > $SWEEP_RUN_DIR/k; echo $1 > last.txt
while [ $1 = 3 -a -e $OUTSIDE/wait ]; do sleep 0.01; done
[ $1 = 2 -a -e $OUTSIDE/fail ] && exit 1
read k < $SWEEP_RUN_DIR/k; echo "{\"y\": $((k + a * $1))}"`},
	},
	{
		spec: `command: [python3, -S, main.py, "{x}"]`, command: []string{"python3", "-S", "main.py", "{x}"},
		module: "helper.py", moduleText: "K = %d\n",
		files: map[string]string{"main.py": pythonBody + "import sys; print(json.dumps(f(int(sys.argv[1]))))\n"},
	},
	{spec: `function: main.py:f`, module: "helper.py", moduleText: "K = %d\n", files: map[string]string{"main.py": pythonBody}},
}

// A history acts on one project at random, and knows what each result must be.
type history struct {
	*lab
	project
	rng      *rand.Rand
	outside  string
	k        int
	a        [2]int
	finished map[int][3]int // for each x that a whole run has finished, the k and both a at that time
}

func (h *history) edit() {
	switch which := h.rng.IntN(4); which {
	case 0, 1:
		h.a[which] = 1 + h.rng.IntN(3)
		h.save(fmt.Sprintf("data/%d.txt", which), fmt.Sprintln(h.a[which]))
	case 2:
		h.k = 100 * (1 + h.rng.IntN(3))
		h.save(h.module, fmt.Sprintf(h.moduleText, h.k))
	default:
		h.save("plot.py", fmt.Sprint(h.rng.Int()))
	}
}

// save replaces a file in one step, so that no run can read half of it.
func (h *history) save(name, text string) {
	draft := filepath.Join(h.outside, "draft")
	h.must(os.WriteFile(draft, []byte(text), 0o666))
	h.must(os.Rename(draft, h.path(name)))
}

func (h *history) flag(name string, set bool) {
	if path := filepath.Join(h.outside, name); set {
		h.must(os.WriteFile(path, nil, 0o666))
	} else {
		_ = os.Remove(path)
	}
}

// calls returns the x of each call since the last time.
func (h *history) calls() []string {
	text, _ := os.ReadFile(filepath.Join(h.outside, "calls"))
	h.flag("calls", false)
	return strings.Fields(string(text))
}

func (h *history) begin() *process {
	h.write("s.yaml", fmt.Sprintf("%s\ngrid: {x: {from: 1, to: %d, step: 1}}\n", h.spec, 3+h.rng.IntN(2)))
	h.calls()
	return h.start("run", "s.yaml", "--workers=2")
}

func (h *history) runWhole() {
	_ = h.start("retry", "s").Wait()
	p := h.begin()
	if p.Wait() != nil { // a failure from an earlier grid, or one that is current again
		h.sweep("retry", "s")
		h.sweep("resume")
	}
	for _, call := range h.calls() {
		x, _ := strconv.Atoi(call)
		// A kept interpreter has read both data files for all that anyone can tell.
		was, known := h.finished[x]
		if known && was[0] == h.k && was[1+x%2] == h.a[x%2] && (h.command != nil || was == [3]int{h.k, h.a[0], h.a[1]}) {
			h.Fatalf("x = %d was computed again, though no file that it read has changed:\n%s", x, &p.stderr)
		}
	}
	for _, row := range h.rows("query", "SELECT point ->> 'x' AS x, metrics ->> 'y' AS y FROM results WHERE sweep = 's'") {
		x := int(row["x"].(float64))
		if want := float64(h.k + h.a[x%2]*x); row["y"] != want {
			h.Fatalf("x = %d has %v, but a fresh run gives %v:\n%s", x, row["y"], want, &p.stderr)
		}
		h.finished[x] = [3]int{h.k, h.a[0], h.a[1]}
	}
	h.has(1, "(SELECT DISTINCT code FROM results WHERE sweep = 's')")
}

// disturb holds the run of x = 3, edits a file, and then kills the worker or lets it go on.
func (h *history) disturb() {
	h.flag("wait", true)
	p := h.begin()
	ended := make(chan error, 1)
	go func() { ended <- p.Wait() }()
	h.await("the run to wait", func() bool {
		text, _ := os.ReadFile(filepath.Join(h.outside, "calls"))
		return len(ended) > 0 || bytes.Contains(text, []byte("3"))
	})
	h.edit()
	if h.rng.IntN(2) == 0 {
		p.signal(syscall.SIGKILL)
	}
	h.flag("wait", false)
	<-ended
	_ = h.start("resume").Wait()
}

func (h *history) record() {
	if h.command != nil {
		h.sweep(append([]string{"record", "notes", "x=1", "--"}, h.command...)...)
		h.has(0, "(SELECT 1 FROM results WHERE sweep = 'notes' GROUP BY point HAVING count(DISTINCT metrics) > 1)")
	}
}

func (h *history) step() {
	switch h.rng.IntN(7) {
	case 0, 1:
		h.edit()
	case 2:
		h.disturb()
	case 3:
		h.flag("fail", true)
		_ = h.begin().Wait()
		h.flag("fail", false)
		h.edit()
		h.sweep("retry", "s")
		_ = h.start("resume").Wait()
	case 4:
		h.record()
	default:
		h.runWhole()
	}
	// At no time does the sweep hold two versions of the module.
	if versions := h.count("(SELECT DISTINCT (metrics ->> 'y') / 100 FROM results WHERE sweep = 's' AND state = 'done')"); versions > 1 {
		h.Fatalf("the sweep has results of %d versions:\n%s", versions, h.sweep("query", "SELECT point, metrics, code, sweep FROM results"))
	}
}

func TestRandomHistoriesLeaveOnlyCurrentResults(t *testing.T) {
	for seed := range testkit.Effort(len(projects), 300) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			h := &history{
				lab: newLab(t), project: projects[seed%len(projects)], rng: rand.New(rand.NewPCG(uint64(seed), 1)),
				outside: t.TempDir(), k: 100, a: [2]int{1, 1}, finished: map[int][3]int{},
			}
			h.env = []string{"OUTSIDE=" + h.outside}
			h.must(os.Mkdir(h.path("data"), 0o777))
			h.write("data/0.txt", "1\n")
			h.write("data/1.txt", "1\n")
			h.write(h.module, fmt.Sprintf(h.moduleText, h.k))
			for name, text := range h.files {
				h.write(name, text)
			}
			for range 7 {
				h.step()
			}
			h.runWhole()
			h.sweep("check")
		})
	}
}

// A copy of the database from before the run stands for a kill between the run's end and the storing of its result.
func TestARunThatEndedUnstoredLeavesNoCheckpointForOtherCode(t *testing.T) {
	l := newLab(t)
	l.write("k", "1")
	l.write("s.yaml", `{command: [sh, -c, 'read k < k; [ -s {run_dir}/k ] || echo $k > {run_dir}/k; echo "{\"k\": $(cat {run_dir}/k)}"'],
replicates: 1}`)
	l.sweep("plan", "s.yaml")
	before := l.read("sweep.db")
	l.sweep("resume")
	l.write("sweep.db", before)
	l.write("k", "2")
	l.sweep("resume")
	l.has(1, "(SELECT 1 FROM results WHERE metrics ->> 'k' = 2)")
}
