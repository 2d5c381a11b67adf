// Package resources allots a host's cores, GPUs and memory among the runs of all its processes.
//
// Each unit is a file, and a run has it while its process holds the file's lock. So a process that dies gives everything back.
package resources

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/memory"
	"github.com/sweep/sweep/internal/system/processors"
	"github.com/sweep/sweep/internal/value"
)

const (
	gpuVariable = "CUDA_VISIBLE_DEVICES"
	memoryUnits = 240 // it divides evenly by most small numbers
)

// A kind is a set of like units, of which a run needs some.
type kind struct {
	prefix string
	units  []string
	needed int
}

func numbered(count int) (names []string) {
	for i := range count {
		names = append(names, strconv.Itoa(i))
	}
	return names
}

func kinds(need settings.Resources, gpus []string) ([]kind, error) {
	budget, err := memory.Budget()
	switch {
	case err != nil:
		return nil, err
	case need.CPUs > len(cores()):
		return nil, fmt.Errorf("each run needs %s, but this process may use %d", value.Count(need.CPUs, "core"), len(cores()))
	case need.GPUs > 0 && complaint() != "":
		return nil, fmt.Errorf("each run needs %s, but nvidia-smi says: %s", value.Count(need.GPUs, "GPU"), complaint())
	case need.GPUs > len(gpus):
		return nil, fmt.Errorf("each run needs %s, but %d can be used here; %s lists them, or else nvidia-smi",
			value.Count(need.GPUs, "GPU"), len(gpus), gpuVariable)
	case need.Memory > budget:
		return nil, fmt.Errorf("each run needs %s of memory, but runs can have only %s here",
			humanize.IBytes(uint64(need.Memory)), humanize.IBytes(uint64(budget)))
	}
	all := []kind{
		{"gpu-", gpus, need.GPUs}, {"core-", cores(), need.CPUs},
		{"memory-", numbered(memoryUnits), int(math.Ceil(float64(need.Memory) * memoryUnits / float64(budget)))},
	}
	if need.Lock != "" {
		all = append(all, kind{"file-", []string{fmt.Sprintf("%.8x", sha256.Sum256([]byte(need.Lock)))}, 1})
	}
	return slices.DeleteFunc(all, func(k kind) bool { return k.needed == 0 }), nil
}

// Capacity returns how many such runs fit on the host at once, given the GPUs that may be used.
func Capacity(need settings.Resources, gpus []string) (int, error) {
	all, err := kinds(need, gpus)
	capacity := math.MaxInt
	for _, k := range all {
		capacity = min(capacity, len(k.units)/k.needed)
	}
	return capacity, err
}

// An Allotment is what one run holds.
type Allotment struct {
	GPUs  []string
	locks []*flock.Flock
}

// Release gives it all back.
func (a *Allotment) Release() {
	for _, lock := range a.locks {
		_ = lock.Unlock()
	}
	a.locks, a.GPUs = nil, nil
}

// folder is shared by all users of the host. A Slurm job has its own, since Slurm has already parted the host.
func folder() (string, error) {
	temporary := "/tmp" // TMPDIR may differ between processes
	if runtime.GOOS == "windows" {
		temporary = os.TempDir()
	}
	path := cmp.Or(os.Getenv("SWEEP_RESOURCE_DIR"), filepath.Join(temporary, "sweep-resources"+os.Getenv("SLURM_JOB_ID")))
	if err := os.Mkdir(path, 0o777); errors.Is(err, fs.ErrExist) {
		return path, nil
	} else if err != nil {
		return "", err
	}
	return path, os.Chmod(path, 0o777|fs.ModeSticky)
}

// Acquire waits until all that a run needs is free together. It takes the first free ones of gpus, which it asks anew
// at each try. It calls waiting before each pause.
func Acquire(ctx context.Context, need settings.Resources, gpus func() []string, waiting func()) (*Allotment, error) {
	dir, err := folder()
	for err == nil {
		var all []kind
		if all, err = kinds(need, gpus()); err != nil {
			break
		}
		a := &Allotment{}
		var whole bool
		if whole, err = a.take(dir, all); whole {
			return a, nil
		}
		a.Release()
		waiting()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10*time.Millisecond + rand.N(40*time.Millisecond)): // uneven, or two that each got half would meet again
		}
	}
	return nil, err
}

func (a *Allotment) take(dir string, all []kind) (whole bool, err error) {
	for _, k := range all {
		missing := k.needed
		for _, unit := range k.units {
			if missing == 0 {
				break
			}
			lock, err := tryLock(filepath.Join(dir, k.prefix+strings.ReplaceAll(unit, "/", "_")))
			if err != nil {
				return false, fmt.Errorf("cannot allot resources (SWEEP_RESOURCE_DIR names another folder): %w", err)
			} else if lock == nil {
				continue
			}
			a.locks = append(a.locks, lock)
			missing--
			if k.prefix == "gpu-" {
				a.GPUs = append(a.GPUs, unit)
			}
		}
		if missing > 0 {
			return false, nil
		}
	}
	return true, nil
}

// tryLock returns nil if another has the file. It opens one that exists without creating it, which Linux forbids for another user's.
func tryLock(path string) (*flock.Flock, error) {
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o444); err == nil {
		_, _ = file.Chmod(0o444), file.Close()
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if taken, err := lock.TryLock(); !taken {
		return nil, err
	}
	return lock, nil
}

var threadVariables = []string{"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"}

// Env returns the variables that keep a program to its share, when so many run at once. It leaves a thread count
// that the user has set, here or in own. If that is OpenMP's it sets none, since the others would override it.
func Env(need settings.Resources, gpus []string, atOnce int, own map[string]string) (env []string) {
	if need.GPUs > 0 || need.HideGPUs {
		env = append(env, gpuVariable+"="+strings.Join(gpus, ","))
		if os.Getenv(gpuVariable)+os.Getenv("CUDA_DEVICE_ORDER") == "" {
			env = append(env, "CUDA_DEVICE_ORDER=PCI_BUS_ID") // the order of nvidia-smi
		}
	}
	if own[threadVariables[0]] != "" || os.Getenv(threadVariables[0]) != "" {
		return env
	}
	threads := strconv.Itoa(cmp.Or(need.CPUs, max(1, processors.Count()/atOnce)))
	for _, name := range threadVariables {
		if os.Getenv(name) == "" {
			env = append(env, name+"="+threads)
		}
	}
	return env
}
