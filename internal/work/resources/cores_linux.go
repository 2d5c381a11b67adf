package resources

import (
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// allowedCores names those that this process may run on.
func allowedCores() (names []string) {
	var set unix.CPUSet
	if unix.SchedGetaffinity(os.Getpid(), &set) != nil {
		return numbered(runtime.NumCPU())
	}
	for core := 0; len(names) < set.Count(); core++ {
		if set.IsSet(core) {
			names = append(names, strconv.Itoa(core))
		}
	}
	return names
}
