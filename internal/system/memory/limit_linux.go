package memory

import (
	"fmt"
	"math"
	"os"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

// systemLimit returns the least of the machine's memory, the limits of ulimit, and those of the control groups, which Slurm uses.
func systemLimit() int64 {
	limit := int64(math.MaxInt64)
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) == nil {
		limit = int64(machine.Totalram) * int64(machine.Unit)
	}
	var addressPages, dataPages, unused int64
	usage, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(usage), &addressPages, &unused, &unused, &unused, &unused, &dataPages)
	for resource, pages := range map[int]int64{unix.RLIMIT_AS: addressPages, unix.RLIMIT_DATA: dataPages} {
		var allowed unix.Rlimit
		if unix.Getrlimit(resource, &allowed) == nil && allowed.Cur < math.MaxInt64 {
			limit = min(limit, int64(allowed.Cur)-pages*int64(os.Getpagesize()))
		}
	}
	if group, err := memlimit.FromCgroup(); err == nil && group < math.MaxInt64 { // the error may be that there is no limit
		limit = min(limit, int64(group))
	}
	return limit
}
