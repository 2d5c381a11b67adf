//go:build !linux

package memory

import "math"

// Other systems page, and set no limit on a process.
func systemLimit() int64 { return math.MaxInt64 }
