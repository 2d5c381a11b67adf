package commandline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

// The test binary stands on the PATH as sweep, with one more solver.
func TestMain(m *testing.M) {
	solver.Register(fragile{})
	sweep.ServeChild()
	// The race detector would pause each of many short processes for a second.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1")
	testscript.Main(m, map[string]func(){"sweep": Main})
}

func TestScripts(t *testing.T) {
	testscript.Run(
		t,
		testscript.Params{Dir: "testdata", RequireExplicitExec: true, Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// "exits N COMMAND…" is exec with the exit status that it must have.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("got %v, want status %s", err, args[0])
				}
			},
		}},
	)
}

var realStdout = os.Stdout

// fragile misbehaves as its parameter says.
type fragile struct{}

func (fragile) Describe() solver.Info { return solver.Info{Name: "fragile", Version: 1, Open: true} }

func (fragile) Resolve(p solver.Point) (solver.Task, error) {
	return solver.Task{Params: p.Values, Cost: p.Values.Float("cost")}, nil
}

func (fragile) Solve(ctx context.Context, task solver.Task, run solver.Run) (solver.Result, error) {
	switch task.Params.Text("does") {
	case "panic":
		panic("as asked")
	case "die":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		time.Sleep(time.Hour)
	case "wait": // until the file "go" exists
		for ctx.Err() == nil {
			if _, err := os.Stat(filepath.Join(run.SpecDir, "go")); err == nil {
				break
			}
			time.Sleep(5 * time.Millisecond)
		}
	case "noise":
		rng := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(run.ID))))
		return solver.Result{
			Metrics: solver.Values{"excess_risk": 1 + rng.NormFloat64()*task.Params.Float("spread")/task.Params.Float("n")},
		}, nil
	case "misstep":
		return solver.Result{Curve: []solver.Checkpoint{{Step: math.NaN(), Metric: "value"}}}, nil
	case "nap":
		_, _ = fmt.Fprint(realStdout, "no protocol")
		time.Sleep(10 * time.Millisecond)
	}
	return solver.Result{Metrics: solver.Values{"value": 1}}, ctx.Err()
}

// A lab is a folder in which real sweep processes run.
type lab struct {
	*testing.T
	dir string
	env []string
}

func newLab(t *testing.T) *lab {
	t.Parallel()
	return &lab{T: t, dir: t.TempDir()}
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lab) write(name, text string) {
	l.Helper()
	l.must(os.WriteFile(l.path(name), []byte(text), 0o777))
}

func (l *lab) read(name string) string {
	text, _ := os.ReadFile(l.path(name))
	return string(text)
}

type output struct {
	sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.Lock()
	defer o.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.Lock()
	defer o.Unlock()
	return o.text.String()
}

type process struct {
	*exec.Cmd
	lab            *lab
	stdout, stderr output
}

func (l *lab) startProgram(name string, args ...string) *process {
	l.Helper()
	p := &process{Cmd: exec.Command(name, args...), lab: l}
	p.Dir = l.dir
	p.Env = slices.Concat(os.Environ(), []string{"SWEEP_DB="}, l.env)
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	p.WaitDelay = time.Second
	l.must(p.Start())
	l.Cleanup(func() { _ = p.Process.Kill(); _ = p.Wait() })
	return p
}

func (l *lab) start(args ...string) *process { return l.startProgram("sweep", args...) }

// exits waits for the process, and checks its exit status and a part of its stderr.
func (p *process) exits(status int, says string) *process {
	p.lab.Helper()
	_ = p.Wait()
	if p.ProcessState.ExitCode() != status || !strings.Contains(p.stderr.String(), says) {
		p.lab.Fatalf("%.200q: got %v, want status %d and %q\n%s", p.Args, p.ProcessState, status, says, &p.stderr)
	}
	return p
}

func (p *process) signal(s syscall.Signal) *process {
	_ = p.Process.Signal(s)
	return p
}

func (l *lab) sweep(args ...string) string {
	l.Helper()
	return l.start(args...).exits(0, "").stdout.String()
}

func (l *lab) rows(args ...string) (rows []map[string]any) {
	l.Helper()
	l.must(json.Unmarshal([]byte(l.sweep(append(args, "--format=json")...)), &rows))
	return rows
}

func (l *lab) open() *sql.DB {
	db, err := sql.Open("sqlite", "file:"+strings.ReplaceAll(l.path("sweep.db"), "%", "%25")+"?mode=rw&_pragma=busy_timeout(10000)")
	l.must(err)
	return db
}

// count answers -1 while there is no database.
func (l *lab) count(from string) int {
	db, n := l.open(), -1
	defer db.Close()
	_ = db.QueryRow("SELECT count(*) FROM " + from).Scan(&n)
	return n
}

func (l *lab) has(n int, from string) {
	l.Helper()
	if got := l.count(from); got != n {
		l.Fatalf("%s has %d rows, want %d", from, got, n)
	}
}

// await has a deadline only so that a fault is reported, and not as a hang.
func (l *lab) await(what string, holds func() bool) {
	l.Helper()
	for deadline := time.Now().Add(40 * time.Second); !holds(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.Fatalf("waited in vain for %s", what)
		}
	}
}

func (l *lab) awaitRows(n int, from string) {
	l.Helper()
	l.await(from, func() bool { return l.count(from) >= n })
}

func (l *lab) sound() {
	l.Helper()
	l.has(1, "pragma_integrity_check WHERE integrity_check = 'ok'")
	l.has(0, "pragma_foreign_key_check")
}

// outcomes is all that must not depend on how a sweep was worked off.
func (l *lab) outcomes(db string) string {
	l.Helper()
	return l.sweep("query", "--db", db, "--format=csv", `SELECT sweep, run_id, state, point, params, metrics, theoretical_rate,
		(SELECT group_concat(value) FROM (SELECT value FROM curves c WHERE c.run_id = r.run_id ORDER BY metric, step)) FROM results r
			ORDER BY 1, 2, 4`)
}
