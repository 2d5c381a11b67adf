// Package runlog keeps what a run prints, much as a terminal would show it.
package runlog

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/system/secret"
)

const (
	// End is how many bytes are kept from the start of a log, and how many from its end.
	End = 64 << 10
	// Limit is how many bytes of a log are kept whole. Of what follows, only the end is.
	Limit    = 4 << 30
	partSize = 1 << 20
	// longLine is the length from which a line is no progress bar, and is not held back.
	longLine = 4096
	cursorUp = "\x1b[A" // ends each drawing of a nested bar
)

// A Log shows the first and the last bytes of its streams, and hands out the whole in parts if that is more.
// It is safe for concurrent use.
type Log struct {
	Masker     secret.Masker
	mu         sync.Mutex
	head, tail []byte
	written    int64
	unpacked   []byte // of the whole, what is in no part yet
	parts      [][]byte
	packer     *gzip.Writer
	streams    []*Stream
}

func (l *Log) commit(p []byte) {
	for piece := range slices.Chunk(p, partSize) {
		if l.written < Limit {
			l.unpacked = append(l.unpacked, piece...)
		}
		if len(l.unpacked) >= partSize {
			l.pack()
		}
	}
	l.written += int64(len(p))
	room := min(len(p), End-len(l.head))
	l.head = append(l.head, p[:room]...)
	l.tail = append(l.tail, p[max(room, len(p)-End):]...)
	if len(l.tail) > 2*End {
		l.tail = slices.Delete(l.tail, 0, len(l.tail)-End)
	}
}

// String returns the log so far, with the lines that are still being written.
func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	tail := l.tail[max(0, len(l.tail)-End):]
	gap := ""
	if lost := l.written - int64(len(l.head)+len(tail)); lost > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out; `sweep logs` prints all]\n", lost)
	}
	var open [][]byte
	for _, s := range l.streams {
		if len(s.line) > 0 {
			open = append(open, s.line)
		}
	}
	return strings.ToValidUTF8(string(slices.Concat(l.head, []byte(gap), tail, bytes.Join(open, []byte("\n")))), "\uFFFD")
}

// A Stream is one source of a log. Of a line that is drawn again and again, it keeps the last drawing.
type Stream struct {
	secret.Writer // which passes on to the stream itself
	log           *Log
	line          []byte
	returned      bool // a carriage return came last, so more text replaces the line
	redrawn       bool
	long          bool // the line's start has been committed

	recent [5][]byte // the last lines that were no bar, in a ring
	lines  int
	latest time.Time // when the last of them was written
}

// Stream adds a source.
func (l *Log) Stream() *Stream {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &Stream{log: l}
	s.Writer = secret.Writer{Masker: l.Masker, To: masked{s}}
	l.streams = append(l.streams, s)
	return s
}

// masked is a stream, for text that holds no secret.
type masked struct{ *Stream }

func (s masked) Write(p []byte) (int, error) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	for text, ending := range Segments(p) {
		if len(text) > 0 {
			s.add(text)
		}
		if ending == '\n' {
			s.endLine()
		}
		s.returned = s.returned || ending == '\r'
	}
	s.latest = time.Now()
	return len(p), nil
}

// Segments cuts text at each line feed and carriage return, and yields each piece with the byte that ended it, or 0.
func Segments(p []byte) func(yield func(text []byte, ending byte) bool) {
	return func(yield func([]byte, byte) bool) {
		for line := range bytes.Lines(p) {
			line, whole := bytes.CutSuffix(line, []byte("\n"))
			for at := bytes.IndexByte(line, '\r'); at >= 0; at = bytes.IndexByte(line, '\r') {
				if !yield(line[:at], '\r') {
					return
				}
				line = line[at+1:]
			}
			var ending byte
			if whole {
				ending = '\n'
			}
			if !yield(line, ending) {
				return
			}
		}
	}
}

func (s *Stream) add(text []byte) {
	if s.returned && s.long {
		s.endLine()
	} else if s.returned {
		s.line = s.line[:0]
		s.returned = false
		s.redrawn = true
	}
	if s.long || len(s.line)+len(text) > longLine {
		s.log.commit(s.line)
		s.log.commit(text)
		s.line, s.long = s.line[:0], true
		return
	}
	s.line = append(s.line, text...)
}

func (s *Stream) endLine() {
	if !bytes.HasSuffix(s.line, []byte(cursorUp)) {
		s.log.commit(append(s.line, '\n'))
	}
	if !s.redrawn && len(bytes.TrimSpace(s.line)) > 0 {
		at := s.lines % len(s.recent)
		s.recent[at] = append(s.recent[at][:0], s.line...)
		s.lines++
	}
	s.line = s.line[:0]
	s.returned = false
	s.redrawn = false
	s.long = false
}

var exception = regexp.MustCompile(`^[\w.]*(Error|Exception)\b`)

// LastWords returns the line that most likely says why a program ended, and when the stream was last written to.
// That is its last line but for progress bars, unless an exception stands just before it.
func (s *Stream) LastWords() (string, time.Time) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	var lines [][]byte // the latest first
	if !s.redrawn && len(bytes.TrimSpace(s.line)) > 0 {
		lines = append(lines, s.line)
	}
	for i := s.lines - 1; i >= max(0, s.lines-len(s.recent)); i-- {
		lines = append(lines, s.recent[i%len(s.recent)])
	}
	if len(lines) == 0 {
		return "", s.latest
	}
	chosen := lines[max(0, slices.IndexFunc(lines, exception.Match))]
	return strings.ToValidUTF8(strings.TrimSpace(string(chosen)), "\uFFFD"), s.latest
}

func (l *Log) pack() {
	var zipped bytes.Buffer
	if l.packer == nil {
		l.packer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // neither the level nor a buffer can fail
	}
	l.packer.Reset(&zipped)
	_, _ = l.packer.Write(l.unpacked)
	_ = l.packer.Close()
	l.parts = append(l.parts, zipped.Bytes())
	l.unpacked = l.unpacked[:0]
}

// TakeParts returns what is new of a long log, compressed with gzip. A log that String shows whole has no parts.
func (l *Log) TakeParts() (parts [][]byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written > 2*End && len(l.unpacked) > 0 {
		l.pack()
	}
	parts, l.parts = l.parts, nil
	return parts
}

// Close takes the lines that have no end as they are.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written <= 2*End {
		return
	}
	for _, s := range l.streams {
		if len(s.line) > 0 {
			s.endLine()
		}
	}
}
