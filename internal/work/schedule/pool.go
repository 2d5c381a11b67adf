// Package schedule works off the queue with a bounded number of slots.
//
// One coordinator talks to the database. Each of its transactions stores the results that have
// gathered and claims new runs, so short runs share a commit while long ones are claimed singly.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/memory"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/resources"
)

// MaxSlots is the most runs that one process works on at once.
const MaxSlots = 1024

const (
	lookEvery   = 200 * time.Millisecond // at the other workers, and for cancellations
	lookDelay   = 200 * time.Microsecond // more for each sweep, so that looking takes a fixed share of the time
	reportEvery = 500 * time.Millisecond // the curves and logs of running jobs
	linger      = 25 * time.Millisecond  // for more results, while the slots have work
	stopGrace   = 650 * time.Millisecond // for solvers to return after a stop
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
	// Extend is called when slots have nothing to do, and reports whether it has queued more. It may be nil.
	Extend func(busy bool) (added bool, err error)
}

// A Summary counts the runs that this worker finished.
type Summary struct {
	Done, Diverged, Failed, Pruned, Stopped int64
}

type pool struct {
	Options
	db        *store.Store
	worker    *store.Worker
	waiting   chan *turn
	ended     chan ending
	machine   *semaphore.Weighted // a unit for each slot; a run that must be alone takes all
	memory    *semaphore.Weighted // in bytes
	budget    int64               // all of them
	health    health
	code      codeWatch
	stopping  context.Context // ends when the pool does
	stopSlots func()
	slots     sync.WaitGroup

	held                                map[string]*job // by attempt, until they end
	turns                               int             // that they belong to
	estimate                            float64         // of the held jobs together, in seconds
	settling, unsaved                   []ending
	sweeps                              []*sweepState // those with runs left, by falling priority
	known                               map[int64]*sweepState
	beats                               map[string]beat
	nextLook, nextReport, nextExtension time.Time
	news                                bool // runs have ended since the last extension
	summary                             Summary
}

// A sweepState is what this worker knows of a sweep.
type sweepState struct {
	store.Sweep
	breaker
	rules         *settings.Sweep // a copy for its jobs, since a look replaces the sweep
	external      bool
	held          int // jobs
	settling      int // endings
	mayHaveWork   bool
	queued        bool // at the last look
	others        []string
	seconds, cost float64 // of its recent runs
	halted        error
}

func (s *sweepState) open() bool { return s.halted == nil && s.tripped == nil && !s.paused() }

// paused lets the breaker see each ending before more runs start, until one has succeeded.
func (s *sweepState) paused() bool { return !s.succeeded && s.settling > 0 }

type beat struct {
	value int64
	seen  time.Time
}

// Work runs until the chosen sweeps have no run left that is pending or in an active worker's hands.
// When ctx ends, it stores what has finished and leaves the rest pending.
func Work(ctx context.Context, db *store.Store, options Options) (Summary, error) {
	budget, err := memory.Budget()
	if err != nil {
		return Summary{}, err
	}
	worker, err := db.Join(ctx, options.Slots)
	if err != nil {
		return Summary{}, err
	}
	defer worker.Leave()
	p := &pool{
		Options: options, db: db, worker: worker, machine: semaphore.NewWeighted(int64(options.Slots)),
		waiting: make(chan *turn, options.Slots+aheadByRuns), ended: make(chan ending, options.Slots+aheadByRuns+store.MostInGroup),
		held: map[string]*job{}, beats: map[string]beat{}, known: map[int64]*sweepState{}, memory: semaphore.NewWeighted(budget), budget: budget,
	}
	p.stopping, p.stopSlots = context.WithCancel(context.Background())
	p.health.places, p.code.db, p.code.projects = map[string]*place{}, db, map[string]*watched{}
	for number := range options.Slots {
		p.slots.Go(func() { p.serve(number) })
	}
	interruption := make(chan time.Time, 1)
	defer context.AfterFunc(ctx, func() { interruption <- time.Now() })()
	err = p.coordinate(ctx)
	var interrupted time.Time
	if ctx.Err() != nil {
		interrupted = <-interruption
	}
	if stopErr := p.stop(interrupted); ctx.Err() != nil {
		err = errors.Join(context.Cause(ctx), stopErr)
	}
	for _, id := range slices.Sorted(maps.Keys(p.known)) {
		if s := p.known[id]; s.halted != nil {
			err = errors.Join(err, fmt.Errorf("stopped work on %s, and left the rest pending: %w", s.Name, s.halted))
		}
	}
	return p.summary, err
}

func (p *pool) coordinate(ctx context.Context) error {
	toldOfWait := false
	for now := time.Now(); ctx.Err() == nil; now = time.Now() {
		p.settle(now)
		idle := len(p.held)+len(p.settling)+len(p.unsaved) == 0 && !p.mayHaveWork()
		if idle || time.Now().After(p.nextLook) {
			if err := p.look(ctx); err != nil {
				return err
			}
		}
		var progress []store.Progress
		if time.Now().After(p.nextReport) {
			progress, p.nextReport = p.progress(), time.Now().Add(reportEvery)
		}
		if len(p.unsaved)+len(progress) > 0 || p.mayClaim() {
			if err := p.exchange(ctx, progress, true); err != nil {
				return err
			}
		}
		added, err := p.extend(ctx, idle)
		if err != nil {
			return err
		} else if added {
			continue
		}
		if idle && len(p.held) == 0 {
			active, suspended := p.othersAtWork()
			switch {
			case !active && suspended:
				p.Notice("another worker still holds runs, but it is suspended; they are left to it")
				return nil
			case !active:
				return nil
			case !toldOfWait:
				toldOfWait = true
				p.Notice("waiting for runs that other workers hold")
			}
		}
		if idle || len(p.held)+len(p.settling) > 0 {
			p.gather(ctx)
		}
	}
	return nil
}

// extend asks for more runs when there are none to claim. While others are still going, it takes a small share of the time.
func (p *pool) extend(ctx context.Context, idle bool) (added bool, err error) {
	busy := !idle || len(p.held) > 0
	if p.Extend == nil || p.mayHaveWork() || busy && (p.turns >= p.Slots || !p.news || time.Now().Before(p.nextExtension)) {
		return false, nil
	}
	for _, s := range p.sweeps {
		busy = busy || len(s.others) > 0 || s.halted != nil
	}
	start := time.Now()
	added, err = p.Extend(busy)
	p.news, p.nextExtension = false, time.Now().Add(2*time.Since(start))
	if added {
		err = p.look(ctx)
	}
	return added, err
}

func (p *pool) mayHaveWork() bool {
	return slices.ContainsFunc(p.sweeps, func(s *sweepState) bool { return s.mayHaveWork && s.open() })
}

func (p *pool) mayClaim() bool {
	return p.turns < p.usableSlots() &&
		slices.ContainsFunc(p.sweeps, func(s *sweepState) bool { return s.mayHaveWork && s.open() && s.held < p.capacity(s) })
}

func (p *pool) usableSlots() int {
	p.health.mu.Lock()
	defer p.health.mu.Unlock()
	return p.Slots - p.health.benchedSlots()
}

// capacity is the number of a sweep's runs that the host has resources for. It is at least 1, since a slot reports why none fits.
func (p *pool) capacity(s *sweepState) int {
	if s.rules.Resources == (settings.Resources{}) {
		return math.MaxInt
	}
	var gpus []string
	if s.rules.Resources.GPUs > 0 {
		gpus = p.health.usableGPUs()
	}
	capacity, err := resources.Capacity(s.rules.Resources, gpus)
	if err != nil {
		return 1
	}
	return capacity
}

func (p *pool) sweep(id int64) *sweepState { return p.known[id] }

// gather waits for a job to end, and then briefly for more, until the slots run low on work.
func (p *pool) gather(ctx context.Context) {
	timer, low := time.NewTimer(p.untilSettled(lookEvery)), len(p.waiting)/2
	defer timer.Stop()
	for first := true; ; first = false {
		select {
		case e := <-p.ended:
			p.record(e)
			if len(p.ended) == 0 && len(p.waiting) <= low {
				return
			} else if first {
				timer.Reset(linger)
			}
		case <-timer.C:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (p *pool) record(e ending) {
	j, s := p.held[e.Attempt], p.sweep(e.Sweep)
	j.stop()
	delete(p.held, e.Attempt)
	if j.turn.left--; j.turn.left == 0 {
		p.turns--
	}
	p.estimate, s.held, e.Streamed = p.estimate-j.estimate, s.held-1, j.feed.Streamed()
	s.halted = cmp.Or(s.halted, e.refusal)
	if wait := settlingTime(j, e.Finish); wait > 0 {
		e.settled = e.Started.Add(e.Took + wait)
		p.settling, s.settling = append(p.settling, e), s.settling+1
		return
	}
	p.conclude(e)
}

// conclude passes an ending on to be stored.
func (p *pool) conclude(e ending) {
	s := p.sweep(e.Sweep)
	switch e.Ending {
	case store.Unstarted:
		s.mayHaveWork = !s.Cancelled
	case store.Failed:
		e.Retry = e.Failures < s.Settings.Retries
		s.mayHaveWork = s.mayHaveWork || e.Retry
	case store.Done:
		const memory = 0.95
		s.seconds, s.cost = memory*s.seconds+e.Took.Seconds(), memory*s.cost+e.Cost
	}
	p.unsaved, p.news = append(p.unsaved, e), true
}

// stop ends every job, and stores what it can. Solvers that do not return in time are left behind.
// The time is zero unless the worker was interrupted.
func (p *pool) stop(interrupted time.Time) error {
	p.giveBack()
	close(p.waiting)
	var grace time.Duration
	for _, j := range p.held {
		j.stop()
		grace = max(grace, j.rules.Grace)
	}
	p.stopSlots()
	abandoned := false
	for deadline := time.After(stopGrace + grace); len(p.held) > 0; {
		select {
		case e := <-p.ended:
			p.record(e)
		case <-deadline:
			abandoned = true
			for _, j := range p.held {
				p.record(ending{Finish: store.Finish{Claim: j.Claim, Ending: store.Interrupted, Started: j.claimed, Took: time.Since(j.claimed)}})
			}
		}
	}
	p.settleAll(interrupted)
	err := p.saveLast(!interrupted.IsZero())
	if !abandoned {
		p.slots.Wait() // for the processes that they keep
	}
	brief, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = p.code.finish(brief) // without this, a later plan only names a file too many
	return err
}

func (p *pool) saveLast(interrupted bool) error {
	if len(p.unsaved) == 0 {
		return nil
	}
	// Claims that cannot be given back are recovered later. Results are worth waiting for.
	brief, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	err := p.exchange(brief, nil, false)
	results := len(slices.DeleteFunc(slices.Clone(p.unsaved), func(f ending) bool { return !hasResult(f.Finish) }))
	if err == nil || results == 0 || !interrupted {
		return nil
	}
	p.Notice(fmt.Sprintf("waiting to store %s; interrupt again to give up", value.Count(results, "finished run")))
	return p.exchange(context.Background(), nil, false)
}

// giveBack releases the jobs that no slot has started.
func (p *pool) giveBack() {
	for {
		select {
		case t := <-p.waiting:
			for _, j := range t.jobs {
				p.record(ending{Finish: store.Finish{Claim: j.Claim, Ending: store.Unstarted}})
				p.sweep(j.Sweep).seconds, p.sweep(j.Sweep).cost = 0, 0
			}
		default:
			return
		}
	}
}
