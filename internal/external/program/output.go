package program

import (
	"bytes"
	"regexp"

	"github.com/sweep/sweep/internal/external/runlog"
)

const maxLine = 64 << 20

// lines splits one of a program's streams into metrics and the log.
type lines struct {
	metrics  *metrics
	log      *runlog.Stream
	patterns []*regexp.Regexp
	readJSON bool

	line        []byte
	overlong    bool
	afterReturn bool   // the line began at a carriage return, as a progress bar does
	swallow     bool   // metrics ended at a carriage return, so a line feed may follow
	unread      string // the first line that looked like metrics, and was not read
}

var objectStart = regexp.MustCompile(`^\s*\{\s*"`)

func (l *lines) Write(p []byte) (int, error) {
	for text, ending := range runlog.Segments(p) {
		l.add(text)
		if ending != 0 {
			l.end([]byte{ending})
			l.afterReturn = ending == '\r'
		}
	}
	return len(p), nil
}

func (l *lines) add(text []byte) {
	if !l.overlong && len(l.line)+len(text) > maxLine {
		if l.readJSON && objectStart.Match(l.line[:min(256, len(l.line))]) {
			l.metrics.warn("long", "a line of metrics was not read, since it is longer than the limit of 64 MiB")
		}
		_, _ = l.log.Write(l.line)
		l.line, l.overlong = nil, true
	}
	if l.overlong {
		_, _ = l.log.Write(text)
		return
	}
	if needed := len(l.line) + len(text); needed > cap(l.line) {
		// The small steps of append would leave five times a long line behind.
		l.line = append(make([]byte, 0, min(4*needed, maxLine)), l.line...)
	}
	l.line = append(l.line, text...)
}

// namedNumber matches a quoted name with a number, as JSON and Python's dictionaries write them.
var namedNumber = regexp.MustCompile(`["'][^"']+["']\s*:\s*(-?\d|np\.|tensor\()`)

// mayBeMetrics passes over the lines of source that a traceback indents.
func mayBeMetrics(line []byte) bool {
	isSource := bytes.HasPrefix(line, []byte("    ")) && bytes.IndexByte(line, '(') >= 0
	return bytes.IndexByte(line, ':') >= 0 && !isSource && namedNumber.Match(line)
}

func (l *lines) end(ending []byte) {
	line := l.line
	l.line, l.overlong = l.line[:0], false
	if l.readJSON {
		if rest, read := l.readObjects(line); read {
			// A bar keeps its line open, and a line of metrics leaves no trace in the log.
			if len(rest) > 0 {
				_, _ = l.log.Write(append(rest, '\r'))
			}
			l.swallow = bytes.Equal(ending, []byte("\r"))
			return
		}
	}
	if l.swallow && len(line) == 0 { // the second half of a Windows line ending
		l.swallow = false
		return
	}
	l.swallow = false
	if !l.readPatterns(line) && l.unread == "" && mayBeMetrics(line) {
		l.unread = string(line)
	}
	_, _ = l.log.Write(append(line, ending...))
}

// readObjects records the JSON objects that make up a line, or that follow a progress bar on it. It returns that bar.
// Processes that share stdout leave several objects on one line.
func (l *lines) readObjects(line []byte) (bar []byte, read bool) {
	start := bytes.IndexByte(line, '{')
	if start < 0 || !l.afterReturn && len(bytes.TrimSpace(line[:start])) > 0 {
		return nil, false
	}
	if l.metrics.recordJSON(line[start:]) {
		return bytes.TrimSpace(line[:start]), true
	}
	objects, err := ParseObjects(line[start:])
	if err != nil && bytes.HasPrefix(line[start:], []byte("{'")) {
		objects, err = ParseObjects(fromPython(line[start:]))
	}
	if err != nil {
		return nil, false
	}
	for _, object := range objects {
		l.metrics.record(object)
	}
	return bytes.TrimSpace(line[:start]), true
}

func (l *lines) readPatterns(line []byte) (matched bool) {
	object := map[string]any{}
	for _, pattern := range l.patterns {
		for i, text := range find(pattern, line) {
			name := pattern.SubexpNames()[i]
			if name == "" || text == nil {
				continue
			}
			matched = true
			if number, ok := parseNumber(string(bytes.TrimRight(text, ",;"))); ok {
				object[name] = number
			} else {
				l.metrics.warn("pattern "+name, "a pattern matched %.40q for %s, which is no number, and was not read", text, name)
			}
		}
	}
	if len(object) > 0 {
		l.metrics.record(object)
	}
	return matched
}

// close reads a last line that has no end, and says what was not read.
func (l *lines) close() {
	l.end(nil)
	l.log.Flush()
	switch {
	case l.unread == "":
	case l.readJSON:
		l.metrics.warn("unread", "a line that looks like metrics was not read, since it is not JSON objects alone: %.100s", l.unread)
	case len(l.metrics.byName) == 0:
		l.metrics.warn("unread", "a line that looks like metrics was not read, since it was not on stdout or returned: %.100s", l.unread)
	}
}
