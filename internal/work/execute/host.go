package execute

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/memory"
	"github.com/sweep/sweep/internal/system/secret"
)

// StopGrace is how long a solver may take to return after a stop.
const StopGrace = 650 * time.Millisecond

// Places tells slots where runs keep failing.
type Places interface {
	// Enter notes that a place is in use.
	Enter(place string)
	Benched(place string) bool
	UsableGPUs() []string
}

// SlotPlace names a slot as a place.
func SlotPlace(slot int) string { return "slot " + strconv.Itoa(slot) }

// GPUPlace names the GPUs of a run as a place.
func GPUPlace(gpus []string) string { return "GPU " + strings.Join(gpus, ",") }

// Options say how a host works.
type Options struct {
	Slots    int
	SpecDir  string // replaces the folder that the runs were planned in
	FilesDir string // holds a folder for each run
	Places   Places

	Turns <-chan []*Job // each is one job, or a group to be solved together
	Ended chan<- Attempt
}

// A Host is this process's slots, with the memory that they share.
type Host struct {
	Options
	Budget int64 // the bytes that all runs may hold

	machine  *semaphore.Weighted // a unit for each slot; a run that must be alone takes all
	memory   *semaphore.Weighted
	projects project.Cache
	vault    secret.Vault
	stopping context.Context
	stop     func()
	slots    sync.WaitGroup
}

// Start starts the slots. They work until Turns is closed.
func Start(options Options) (*Host, error) {
	budget, err := memory.Budget()
	if err != nil {
		return nil, err
	}
	h := &Host{
		Options: options,
		Budget:  budget,
		vault:   secret.VaultIn(options.FilesDir),
		machine: semaphore.NewWeighted(int64(options.Slots)),
		memory:  semaphore.NewWeighted(budget),
	}
	h.stopping, h.stop = context.WithCancel(context.Background())
	for number := range options.Slots {
		s := &slot{Host: h, number: number}
		s.reading.seat = &s.seat
		h.slots.Go(s.serve)
	}
	return h, nil
}

// Stop ends the groups under way, and wakes the benched slots.
func (h *Host) Stop() { h.stop() }

// Wait returns when the slots have ended, with the processes that they kept.
func (h *Host) Wait() { h.slots.Wait() }

// reserve waits for some slots and some memory.
func (h *Host) reserve(ctx context.Context, slots int, memory int64) (release func(), err error) {
	if err := h.machine.Acquire(ctx, int64(slots)); err != nil {
		return nil, fmt.Errorf("waiting for a slot: %w", err)
	}
	if err := h.memory.Acquire(ctx, memory); err != nil {
		h.machine.Release(int64(slots))
		return nil, fmt.Errorf("waiting for memory: %w", err)
	}
	return func() {
		if memory > largeRun {
			debug.FreeOSMemory() // before the next run is admitted
		}
		h.memory.Release(memory)
		h.machine.Release(int64(slots))
	}, nil
}

// PlaceOf returns where a sweep's runs start, given the folder that was planned. specDir names another, if that has moved.
func PlaceOf(rules *settings.Sweep, planned, specDir, runsDir string) project.Place {
	place := project.Place{Dir: cmp.Or(specDir, planned), Frozen: rules.Frozen, RunsDir: runsDir, NoCode: rules.NoCode}
	if rules.After != nil {
		place.Writer = strings.Join(rules.After.Writer, "\x00")
	}
	if specDir == "" {
		return place
	}
	if _, err := os.Stat(place.Frozen); err != nil {
		place.Frozen = ""
	}
	return place
}
