package dataset

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sweep/sweep/internal/kernel"
)

// newMatrix asks for huge pages. Without them, nearly every random row of a large set misses the TLB.
func newMatrix(cells int) []float64 {
	matrix := kernel.Aligned[float64](cells)
	if cells >= 1<<19 {
		start := unsafe.Pointer(&matrix[0])
		_ = unix.Madvise(unsafe.Slice((*byte)(start), 8*cells)[-uintptr(start)%uintptr(os.Getpagesize()):], unix.MADV_HUGEPAGE)
	}
	return matrix
}
