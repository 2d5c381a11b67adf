package memory

import (
	"fmt"
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// systemLimit returns the least of the machine's memory, the limits of ulimit, and those of the control groups, which Slurm uses.
func systemLimit() int64 {
	limit := int64(math.MaxInt64)
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) == nil {
		limit = int64(machine.Totalram+machine.Totalswap) * int64(machine.Unit)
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
	return min(limit, groupLimit())
}

func groupLimit() int64 {
	limit := int64(math.MaxInt64)
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		// Version 2 has one tree with no name, and version 1 a tree for each controller.
		file, limiting := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[fields[1]]
		for dir := fields[2]; limiting; dir = path.Dir(dir) {
			text, _ := os.ReadFile(path.Join("/sys/fs/cgroup", fields[1], dir, file))
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, bytes)
			}
			limiting = dir != "/"
		}
	}
	return limit
}
