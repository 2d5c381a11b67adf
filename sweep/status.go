package sweep

import (
	"context"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/store"
)

// A Status counts the points of a sweep by state. The runs of a worker that died count as pending.
type Status struct {
	Name                                             string
	Points, Pending, Running, Done, Diverged, Failed int64
	Pruned, Stopped, Lost                            int64
	Submitted                                        int64 // of the pending, those that are on Slurm
	Later                                            int64 // the runs that a search has yet to plan; they are not among the points
	Cancelled                                        bool

	Share       float64  // of the work that is finished, by cost
	SecondsLeft float64  // NaN if it is not known
	Obstacles   []string // what keeps the pending runs from a worker here
}

// Finished counts the points whose runs have ended, in whatever way.
func (s Status) Finished() int64 { return s.Points - s.Pending - s.Running }

// Find returns the name of a sweep that exists.
func (db *DB) Find(ctx context.Context, name string) (string, error) {
	found, err := db.store().Sweep(ctx, name)
	return found.Name, err
}

// Names returns those of all sweeps, oldest first.
func (db *DB) Names(ctx context.Context) (names []string, err error) {
	sweeps, err := db.store().Sweeps(ctx)
	for _, sweep := range sweeps {
		names = append(names, sweep.Name)
	}
	return names, err
}

// Status returns the status of the named sweeps, or of all, oldest first.
func (db *DB) Status(ctx context.Context, sweeps ...string) (all []Status, err error) {
	stored, err := db.statusOf(ctx, sweeps)
	for _, s := range stored {
		if s.SecondsLeft < 0 {
			s.SecondsLeft = math.NaN()
		}
		all = append(all, Status{
			Name: s.Name, Points: s.Points, Pending: s.Pending, Running: s.Running, Done: s.Done, Diverged: s.Diverged, Failed: s.Failed,
			Pruned: s.Pruned, Stopped: s.Stopped, Lost: s.Lost, Submitted: s.Submitted,
			Later: s.Later, Cancelled: s.Cancelled,
			Share: s.Share, SecondsLeft: s.SecondsLeft, Obstacles: report.Obstacles(s),
		})
	}
	return all, err
}

// A Message is an error or a warning that some runs of a sweep share.
type Message struct {
	Text  string
	Runs  int64
	RunID string // of one of them
}

// Failures returns at most so many of a sweep's errors, the most frequent first.
func (db *DB) Failures(ctx context.Context, name string, most int) ([]Message, error) {
	return db.messages(ctx, name, most, db.store().Failures)
}

// RunWarnings is Failures for what runs were warned of, such as output that could not be read.
func (db *DB) RunWarnings(ctx context.Context, name string, most int) ([]Message, error) {
	return db.messages(ctx, name, most, db.store().Doubts)
}

type messageReader func(context.Context, store.Sweep, int) ([]store.Failure, error)

func (db *DB) messages(ctx context.Context, name string, most int, read messageReader) (all []Message, err error) {
	sweep, err := db.store().Sweep(ctx, name)
	if err != nil {
		return nil, err
	}
	found, err := read(ctx, sweep, most)
	for _, f := range found {
		all = append(all, Message{Text: f.Error, Runs: f.Runs, RunID: f.RunID})
	}
	return all, err
}

func (db *DB) statusOf(ctx context.Context, sweeps []string) (all []store.Status, err error) {
	names := slices.Clone(sweeps)
	for i, name := range names {
		if names[i], err = db.Find(ctx, name); err != nil {
			return nil, err
		}
	}
	return db.store().Status(ctx, names...)
}
