package resources

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/system/processors"
)

// GPUs returns the ids of the devices that this process may use.
func GPUs() []string {
	ids, _ := findGPUs()
	return ids
}

// findGPUs also returns what nvidia-smi said, if it failed.
var findGPUs = sync.OnceValues(func() ([]string, string) {
	if list, set := os.LookupEnv(gpuVariable); set {
		return validGPUs(strings.Split(list, ",")), ""
	}
	out, err := exec.Command("nvidia-smi", "--query-gpu=index", "--format=csv,noheader").Output()
	if err != nil {
		said, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
		return nil, said
	}
	return validGPUs(strings.Fields(string(out))), ""
})

var gpuID = regexp.MustCompile(`^(\d+|(GPU|MIG)-\S+)$`)

// validGPUs ends a list at its first invalid entry, as CUDA does.
func validGPUs(entries []string) (ids []string) {
	for _, entry := range entries {
		id := strings.TrimSpace(entry)
		if !gpuID.MatchString(id) || slices.Contains(ids, id) {
			break
		}
		ids = append(ids, id)
	}
	return ids
}

// cores names those that can be booked: the ones that this process may run on, and no more than a CPU quota pays for.
// Go's own count of processors follows the quota.
var cores = sync.OnceValue(func() []string {
	allowed := allowedCores()
	if os.Getenv("GOMAXPROCS") != "" {
		return allowed
	}
	return allowed[:min(len(allowed), processors.Count())]
})

func complaint() string {
	_, said := findGPUs()
	return said
}
