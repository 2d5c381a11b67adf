package program

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"
)

// pipes connects a program's standard files. Unlike those of os/exec, they let the program's
// exit be seen while a descendant still holds them open.
type pipes struct {
	ours, theirs []*os.File
	copying      sync.WaitGroup
	err          error
}

func (p *pipes) feed(text string) *os.File {
	reader, writer, err := os.Pipe()
	p.ours = append(p.ours, writer)
	p.theirs = append(p.theirs, reader)
	p.err = errors.Join(p.err, err)
	go func() {
		_, _ = writer.WriteString(text) // the program need not read it
		_ = writer.Close()
	}()
	return reader
}

var buffers = sync.Pool{New: func() any { return new([1 << 15]byte) }}

func (p *pipes) drain(into io.Writer) *os.File {
	reader, writer, err := os.Pipe()
	p.ours = append(p.ours, reader)
	p.theirs = append(p.theirs, writer)
	p.err = errors.Join(p.err, err)
	p.copying.Go(func() {
		buffer := buffers.Get().(*[1 << 15]byte)
		defer buffers.Put(buffer)
		_, _ = io.CopyBuffer(into, struct{ io.Reader }{reader}, buffer[:]) // a bare file would make its own buffer
	})
	return writer
}

func (p *pipes) drained(patience time.Duration) bool {
	done := make(chan struct{})
	go func() { p.copying.Wait(); close(done) }()
	select {
	case <-done:
		return true
	case <-time.After(patience):
		return false
	}
}

// closeTheirs may leave the program's stdin, which was made first, for unread.
func (p *pipes) closeTheirs(butStdin bool) {
	for i, file := range p.theirs {
		if i > 0 || !butStdin {
			_ = file.Close()
		}
	}
}

func (p *pipes) close() {
	for _, file := range append(p.ours, p.theirs...) {
		_ = file.Close()
	}
	p.copying.Wait()
}

// unread counts the bytes that the program has left of its stdin.
func (p *pipes) unread() int {
	left, _ := io.Copy(io.Discard, p.theirs[0])
	return int(left)
}
