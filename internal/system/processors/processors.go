// Package processors tells how many cores this process may keep busy.
package processors

import (
	"runtime"
	"sync"
)

var (
	mu   sync.Mutex
	lent int
)

// Count returns that number. It follows the process's affinity, its CPU quota, and GOMAXPROCS.
func Count() int {
	mu.Lock()
	defer mu.Unlock()
	return max(1, runtime.GOMAXPROCS(0)-lent)
}

// Lend gives Go's scheduler one more place, for a goroutine that holds one while it sleeps. It reports whether there was one to give.
func Lend() bool {
	mu.Lock()
	defer mu.Unlock()
	places := runtime.GOMAXPROCS(0)
	if lent >= 2*(places-lent) {
		return false
	}
	runtime.GOMAXPROCS(places + 1)
	lent++
	return true
}
