//go:build amd64 || arm64

package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// An operand says which arguments of a call name a file, and what happens to that.
type operand struct {
	folder, path int // the folder is none for a call that starts at the process's own
	kind         Kind
}

const (
	none = -1

	// These kinds follow from the argument after the path: flags, or a pointer to them.
	byFlags   Kind = -1
	byPointer Kind = -2
)

// shapes holds the calls that are watched, by their numbers.
var shapes = withOlderCalls(map[int32][]operand{
	unix.SYS_OPENAT:    {{0, 1, byFlags}},
	unix.SYS_OPENAT2:   {{0, 1, byPointer}},
	unix.SYS_EXECVE:    {{none, 0, Execute}},
	unix.SYS_EXECVEAT:  {{0, 1, Execute}},
	unix.SYS_MKDIRAT:   {{0, 1, MakeFolder}},
	unix.SYS_UNLINKAT:  {{0, 1, Replace}},
	unix.SYS_SYMLINKAT: {{1, 2, Append}},
	unix.SYS_LINKAT:    {{0, 1, Read}, {2, 3, Append}},
	unix.SYS_RENAMEAT:  {{0, 1, Update}, {2, 3, Replace}},
	unix.SYS_RENAMEAT2: {{0, 1, Update}, {2, 3, Replace}},

	unix.SYS_NEWFSTATAT: {{0, 1, Probe}},
	unix.SYS_STATX:      {{0, 1, Probe}},
	unix.SYS_FACCESSAT:  {{0, 1, Probe}},
	unix.SYS_FACCESSAT2: {{0, 1, Probe}},
})

func kindOf(flags uint64) Kind {
	switch {
	case flags&unix.O_TRUNC != 0:
		return Replace
	case flags&unix.O_ACCMODE == unix.O_WRONLY:
		return Append
	case flags&(unix.O_RDWR|unix.O_CREAT) != 0:
		return Update
	}
	return Read
}

// A decoder reads the arguments of held calls from their processes.
type decoder struct{ buffer [unix.PathMax]byte }

// report tells an observer of a call, and returns whether that wants the file hidden.
func (d *decoder) report(call *heldCall, observer Observer) (hide bool) {
	for _, o := range shapes[call.number] {
		access, err := d.decode(call, o)
		switch {
		case errors.Is(err, fs.ErrPermission):
			observer.Miss()
		case err == nil && access.Path != "": // any other error will fail the call too
			hide = observer.Observe(access)
		}
	}
	return hide
}

func (d *decoder) decode(call *heldCall, o operand) (a Access, err error) {
	a.Kind = o.kind
	a.Process = int(call.pid)
	if o.kind < 0 {
		flags := call.args[o.path+1]
		if o.kind == byPointer {
			if _, err := d.peek(call, flags, 8); err != nil {
				return a, err
			}
			flags = binary.NativeEndian.Uint64(d.buffer[:])
		}
		if flags&unix.O_PATH != 0 || flags&unix.O_TMPFILE == unix.O_TMPFILE {
			return a, nil
		}
		a.Kind = kindOf(flags)
		a.AsFolder = flags&unix.O_DIRECTORY != 0
	}

	name, err := d.text(call, call.args[o.path])
	if err != nil || filepath.IsAbs(name) {
		a.Path = resolve(name)
		return a, err
	}

	link := "cwd"
	if o.folder != none && int32(call.args[o.folder]) != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(int(int32(call.args[o.folder])))
	}
	base, err := os.Readlink("/proc/" + strconv.Itoa(int(call.pid)) + "/" + link)
	a.Path = resolve(base + "/" + name)
	if link == "cwd" {
		a.From = base
	}
	return a, err
}

// resolve cleans a path. A step up from a link leads to the parent of its target.
func resolve(path string) string {
	if up := strings.LastIndex(path, "/../"); up >= 0 {
		if folder, err := filepath.EvalSymlinks(path[:up+3]); err == nil {
			return filepath.Join(folder, path[up+3:])
		}
	}
	return filepath.Clean(path)
}

func (d *decoder) text(call *heldCall, address uint64) (string, error) {
	const usual = 256
	for _, size := range []int{usual, len(d.buffer)} {
		read, err := d.peek(call, address, size)
		if end := bytes.IndexByte(d.buffer[:max(read, 0)], 0); err != nil || end >= 0 {
			return string(d.buffer[:max(end, 0)]), err
		}
	}
	return "", unix.ENAMETOOLONG
}

// peek copies a process's memory into the buffer. It stops short at a page that is not there.
func (d *decoder) peek(call *heldCall, address uint64, size int) (int, error) {
	ours := []unix.Iovec{{Base: &d.buffer[0], Len: uint64(size)}}
	return unix.ProcessVMReadv(int(call.pid), ours, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
}
