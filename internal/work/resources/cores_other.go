//go:build !linux

package resources

import "runtime"

func allowedCores() []string { return numbered(runtime.NumCPU()) }
