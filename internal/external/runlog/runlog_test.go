package runlog

import "testing"

func TestALogShowsWhatATerminalWould(t *testing.T) {
	for text, want := range map[string][2]string{
		"\r1%\r2%\r3%\ndone\r\n":                                {"3%\ndone\n", "done"},
		"\router\n\rinner 1\x1b[A\n\rinner 2\x1b[A\nend":        {"outer\nend", "end"},
		"Traceback\nValueError: bad\n\nSet a variable\n\r50%\n": {"Traceback\nValueError: bad\n\nSet a variable\n50%\n", "ValueError: bad"},
	} {
		var log Log
		stream := log.Stream()
		for i := range len(text) {
			_, _ = stream.Write([]byte{text[i]})
		}
		if words, _ := stream.LastWords(); log.String() != want[0] || words != want[1] {
			t.Errorf("%q: got %q and %q", text, log.String(), words)
		}
	}
}
