// Package schedule works off the queue. It decides which runs start when, and what their endings mean.
//
// One scheduler talks to the database, and hands jobs to the slots of package execute. Each of its transactions stores
// the results that have gathered and claims new runs, so short runs share a commit while long ones are claimed singly.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/shutdown"
	"github.com/sweep/sweep/internal/work/execute"
)

// MaxSlots is the most runs that one process works on at once.
const MaxSlots = 1024

const (
	lookEvery   = 200 * time.Millisecond // at the other workers, and for cancellations
	lookDelay   = 200 * time.Microsecond // more for each sweep, so that looking takes a fixed share of the time
	reportEvery = 500 * time.Millisecond // the curves and logs of running jobs
	linger      = 25 * time.Millisecond  // for more results, while the slots have work
	silence     = 5 * time.Second        // after which another worker is taken to be suspended

	// Runs are claimed ahead only if they are known to be short, and are given back if they wait.
	shortRun    = 0.1  // seconds
	aheadByTime = 0.05 // seconds of work for each slot
	aheadByRuns = 1024
	longestWait = 500 * time.Millisecond
)

// Options say what to work on.
type Options struct {
	Sweeps   []int64 // all that are not cancelled, if empty
	Slots    int
	SpecDir  string // replaces the folder that the runs were planned in
	FilesDir string // holds a folder for each run
	Notice   func(string)
	// Extend is called when slots have nothing to do or a later stage may have new runs, and reports whether it has queued more.
	// It may be nil.
	Extend func(busy bool) (added bool, err error)
}

// A Summary counts the runs that this worker finished.
type Summary struct {
	Done, Diverged, Failed, Pruned, Stopped int64
}

type scheduler struct {
	Options
	db      *store.Store
	worker  *store.Worker
	host    *execute.Host
	health  *health
	signal  *shutdown.Witness
	summary Summary

	// A job goes to a slot through waiting, and comes back through ended. If it has to settle, it then passes through settled.
	waiting chan []*execute.Job
	ended   chan execute.Attempt
	settled chan ending

	held     map[string]*job // by attempt, until they end
	turns    int             // that they belong to
	estimate float64         // of the held jobs together, in seconds
	settling int
	unsaved  []ending

	sweeps []*sweepState // those that are chosen, by falling priority
	known  map[int64]*sweepState
	beats  map[string]beat

	nextLook, nextReport time.Time

	extended      time.Time
	extensionTook time.Duration
	news          bool // runs have ended since
}

// A sweepState is what this worker knows of a sweep.
type sweepState struct {
	store.Sweep
	rules    *settings.Sweep // a copy for its jobs, since a look replaces the sweep
	external bool
	record   *sweepRecord
	halted   error
	version  *project.Version

	held, settling int // jobs
	mayHaveWork    bool
	queued         bool     // at the last look
	others         []string // the workers that hold its runs
	seconds, cost  float64  // of its recent runs
}

func (s *sweepState) open() bool { return s.halted == nil && s.record.verdict == nil && !s.paused() }

// stageRank puts a later stage before the one that it follows, which was planned before it.
func (s *sweepState) stageRank() int64 {
	if s.Settings.After == nil {
		return 0
	}
	return s.ID
}

// paused lets each ending be judged before more runs start, until one has succeeded.
func (s *sweepState) paused() bool { return !s.record.succeeded && s.settling > 0 }

// Work runs until the chosen sweeps have no run left that is pending or in an active worker's hands.
// When ctx ends, it stores what has finished and leaves the rest pending.
func Work(ctx context.Context, db *store.Store, options Options) (Summary, error) {
	worker, err := db.Join(ctx, options.Slots, options.Sweeps...)
	if err != nil {
		return Summary{}, err
	}
	defer worker.Leave()
	signal, dismiss := shutdown.OfThisProcess(ctx)
	defer dismiss()
	p, err := newScheduler(db, worker, signal, options)
	if err != nil {
		return Summary{}, err
	}

	err = p.coordinate(ctx)
	interrupted := ctx.Err() != nil
	if stopErr := p.stop(interrupted); interrupted {
		err = errors.Join(context.Cause(ctx), stopErr)
	}
	for _, id := range slices.Sorted(maps.Keys(p.known)) {
		if s := p.known[id]; s.halted != nil {
			err = errors.Join(err, fmt.Errorf("stopped work on %s, and left the rest pending: %w", s.Name, s.halted))
		}
	}
	return p.summary, err
}

func newScheduler(db *store.Store, worker *store.Worker, signal *shutdown.Witness, options Options) (p *scheduler, err error) {
	p = &scheduler{
		Options: options,
		db:      db,
		worker:  worker,
		health:  newHealth(options.Notice),
		signal:  signal,
		waiting: make(chan []*execute.Job, options.Slots+aheadByRuns),
		ended:   make(chan execute.Attempt, options.Slots+aheadByRuns+execute.MostInGroup),
		settled: make(chan ending, aheadByRuns),
		held:    map[string]*job{},
		known:   map[int64]*sweepState{},
		beats:   map[string]beat{},
	}
	p.host, err = execute.Start(execute.Options{
		Slots:    options.Slots,
		SpecDir:  options.SpecDir,
		FilesDir: options.FilesDir,
		Places:   p.health,
		Turns:    p.waiting,
		Ended:    p.ended,
	})
	return p, err
}
