package table

import (
	"io"
	"slices"
	"sync"
	"unicode/utf8"
)

// A PrintableWriter passes on a program's output without the codes that would steer a terminal.
type PrintableWriter struct {
	To io.Writer

	mu   sync.Mutex
	rest []byte // the start of a letter
}

func (w *PrintableWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := append(w.rest, p...) //nolint:gocritic // rest is replaced below
	end := len(text)
	for start := max(0, end-utf8.UTFMax+1); start < end; start++ {
		if utf8.RuneStart(text[start]) && !utf8.FullRune(text[start:]) {
			end = start
		}
	}
	w.rest = slices.Clone(text[end:])
	_, err := io.WriteString(w.To, Printable(string(text[:end]), "\n\t\r"))
	return len(p), err
}
