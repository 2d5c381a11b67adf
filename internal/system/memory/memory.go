// Package memory tells how much memory the runs of this process may use.
package memory

import (
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/dustin/go-humanize"
)

const (
	variable = "SWEEP_MEMORY"
	// Reserve is for the queue, the runtime and what estimates leave out.
	Reserve = 128 << 20
)

// Budget returns the bytes that all runs may hold together.
var Budget = sync.OnceValues(func() (int64, error) {
	text := os.Getenv(variable)
	if text == "" {
		return max(systemLimit()-Reserve, Reserve/2), nil
	}
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 {
		return 0, fmt.Errorf("%s is %q, but must be a size such as 8GiB", variable, text)
	}
	return int64(min(bytes, math.MaxInt64)), nil
})

// Admit refuses a run that could never fit.
func Admit(needed int64) error {
	budget, err := Budget()
	if err == nil && needed > budget {
		return fmt.Errorf(
			"a run needs about %s of memory, but runs can have only %s here; to plan for a larger machine, set %s to its size",
			humanize.IBytes(uint64(needed)),
			humanize.IBytes(uint64(budget)),
			variable,
		)
	}
	return err
}
