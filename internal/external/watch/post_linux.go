//go:build amd64 || arm64

package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sweep/sweep/internal/system/processors"
)

// A Post starts processes and watches them. It is a thread with a seccomp filter, which its children inherit:
// the kernel holds each call that opens a file until the post's listener has seen it.
type Post struct {
	starts       chan *exec.Cmd
	started      chan error
	observer     atomic.Pointer[Observer]
	unprivileged bool
}

// A filter cannot be taken off its thread, so posts last, and are used again.
var idle struct {
	sync.Mutex
	posts []*Post
}

// Take returns a post for one caller, or nil if this system allows none.
func Take() *Post {
	idle.Lock()
	defer idle.Unlock()
	if disabled() {
		return nil
	}
	if last := len(idle.posts) - 1; last >= 0 {
		p := idle.posts[last]
		idle.posts = idle.posts[:last]
		return p
	}
	if !kernelAllows() {
		return nil
	}
	p := &Post{starts: make(chan *exec.Cmd), started: make(chan error)}
	go p.serve()
	if <-p.started != nil {
		return nil
	}
	return p
}

// kernelAllows reports whether a held call can go on, as it can from Linux 5.5, and whether children's memory may be read.
var kernelAllows = sync.OnceValue(func() bool {
	var name unix.Utsname
	var major, minor int
	_ = unix.Uname(&name)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 5
})

// Release gives the post back.
func (p *Post) Release() {
	p.observer.Store(nil)
	idle.Lock()
	defer idle.Unlock()
	idle.posts = append(idle.posts, p)
}

// Start starts a command. From now on, the observer hears of all processes that this post has started.
func (p *Post) Start(cmd *exec.Cmd, observer Observer) error {
	p.observer.Store(&observer)
	p.starts <- cmd
	return <-p.started
}

// Hinders reports whether a program would lack its privileges under this post, as sudo would.
func (p *Post) Hinders(path string) bool {
	if !p.unprivileged {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0
}

func (p *Post) serve() {
	runtime.LockOSThread() // for good, so that no other goroutine gets the filter

	listener, err := installFilter()
	if errors.Is(err, unix.EACCES) {
		p.unprivileged = true
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		listener, err = installFilter()
	}
	p.started <- err
	if err != nil {
		return
	}
	go p.listen(listener)
	for cmd := range p.starts {
		p.started <- cmd.Start()
	}
}

// A heldCall is the kernel's seccomp_notif.
type heldCall struct {
	id         uint64
	pid, flags uint32
	number     int32
	arch       uint32
	address    uint64
	args       [6]uint64
}

// A verdict is the kernel's seccomp_notif_resp.
type verdict struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

func (p *Post) listen(listener uintptr) {
	// Waking the listener on the caller's own core saves most of the delay. Kernels before 6.6 refuse it.
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	decoder := &decoder{}
	mayLinger := processors.Lend()
	for {
		var call heldCall
		receive := unix.Syscall
		if mayLinger && comesSoon(listener) {
			receive = unix.RawSyscall
		}
		_, _, errno := receive(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call)))
		if errno == unix.EINTR || errno == unix.ENOENT { // the second, if the caller was killed
			continue
		} else if errno != 0 {
			return
		}
		answer := verdict{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if observer := p.observer.Load(); observer != nil && decoder.report(&call, *observer) {
			answer = verdict{id: call.id, errno: -int32(unix.ENOENT)}
		}
		_, _, _ = unix.RawSyscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
	}
}

// comesSoon waits a moment for the next call, without telling Go's scheduler. Calls come in bursts,
// and handing the thread back and forth for each would cost a starting Python a tenth of its time.
func comesSoon(listener uintptr) bool {
	waiting := unix.PollFd{Fd: int32(listener), Events: unix.POLLIN}
	timeout := unix.NsecToTimespec(int64(2 * time.Millisecond))
	ready, _, _ := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&waiting)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
	return ready == 1
}
