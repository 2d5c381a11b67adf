//go:build amd64 || arm64

package watch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The places in the kernel's seccomp_data.
const (
	numberAt      = 0
	archAt        = 4
	addressLowAt  = 8
	addressHighAt = 12
	argumentsAt   = 16
)

// installFilter makes this thread's calls, and those of its children, wait for the listener that it returns.
func installFilter() (listener uintptr, err error) {
	start, end, err := ownCode()
	if err != nil {
		return 0, err
	}
	filter := filterProgram(start, end)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}

	// Without SPEC_ALLOW, older kernels slow down all arithmetic under a filter.
	const needed = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	var errno unix.Errno
	for _, flags := range []uintptr{needed | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, needed} {
		listener, _, errno = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		if errno == 0 {
			return listener, nil
		}
	}
	return 0, errno
}

// filterProgram holds every call on files, but for an execve from our own code. Go starts a child while the parent's
// thread stands still, and a collection of garbage would then wait for that thread, and the listener for the collection.
func filterProgram(ownStart, ownEnd uint64) []unix.SockFilter {
	load := func(at uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at}
	}
	jump := func(test uint16, operand uint32, ifTrue, ifFalse int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: operand, Jt: uint8(ifTrue), Jf: uint8(ifFalse)}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	hold := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}

	program := []unix.SockFilter{
		load(archAt),
		jump(unix.BPF_JEQ, nativeArch, 1, 0),
		allow,
		load(numberAt),
		jump(unix.BPF_JEQ, unix.SYS_EXECVE, 0, 7),
		load(addressHighAt),
		jump(unix.BPF_JEQ, uint32(ownStart>>32), 0, 4),
		load(addressLowAt),
		jump(unix.BPF_JGE, uint32(ownStart), 0, 2),
		jump(unix.BPF_JGE, uint32(ownEnd), 1, 0),
		allow,
		hold,
	}
	// With AT_EMPTY_PATH among their flags, these ask about a file that is open already.
	for _, call := range []struct{ number, flags uint32 }{{unix.SYS_NEWFSTATAT, 3}, {unix.SYS_STATX, 2}} {
		program = append(program,
			jump(unix.BPF_JEQ, call.number, 0, 4),
			load(argumentsAt+8*call.flags),
			jump(unix.BPF_JSET, unix.AT_EMPTY_PATH, 0, 1),
			allow,
			hold,
		)
	}
	for _, number := range slices.Sorted(maps.Keys(shapes)) {
		program = append(program, jump(unix.BPF_JEQ, uint32(number), 0, 1), hold)
	}
	return append(program, allow)
}

// ownCode returns the addresses between which this program's instructions lie.
func ownCode() (start, end uint64, err error) {
	here := uint64(reflect.ValueOf(syscall.RawSyscall).Pointer())
	mappings, err := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil && start <= here && here < end {
			return start, end, nil
		}
	}
	return 0, 0, cmp.Or(err, errors.ErrUnsupported)
}
