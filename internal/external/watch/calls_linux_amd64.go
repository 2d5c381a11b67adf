package watch

import (
	"maps"

	"golang.org/x/sys/unix"
)

const nativeArch = unix.AUDIT_ARCH_X86_64

func withOlderCalls(calls map[int32][]operand) map[int32][]operand {
	maps.Copy(calls, map[int32][]operand{
		unix.SYS_OPEN:    {{none, 0, byFlags}},
		unix.SYS_CREAT:   {{none, 0, Replace}},
		unix.SYS_MKDIR:   {{none, 0, MakeFolder}},
		unix.SYS_RMDIR:   {{none, 0, Replace}},
		unix.SYS_UNLINK:  {{none, 0, Replace}},
		unix.SYS_SYMLINK: {{none, 1, Append}},
		unix.SYS_LINK:    {{none, 0, Read}, {none, 1, Append}},
		unix.SYS_RENAME:  {{none, 0, Update}, {none, 1, Replace}},
		unix.SYS_STAT:    {{none, 0, Probe}},
		unix.SYS_LSTAT:   {{none, 0, Probe}},
		unix.SYS_ACCESS:  {{none, 0, Probe}},
	})
	return calls
}
