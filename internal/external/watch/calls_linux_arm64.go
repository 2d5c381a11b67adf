package watch

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_AARCH64

// withOlderCalls adds none, since this processor never had them.
func withOlderCalls(calls map[int32][]operand) map[int32][]operand { return calls }
