package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func TestAFailedWriteLeavesTheFileAndNothingElse(t *testing.T) {
	path := testkit.File(t, "a", "old")
	err := Write(path, 0o666, func(w io.Writer) error {
		_, _ = io.WriteString(w, strings.Repeat("new", 1<<16))
		return io.ErrUnexpectedEOF
	})
	text, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, io.ErrUnexpectedEOF) || string(text) != "old" || len(entries) != 1 {
		t.Errorf("%v, %.9q, %v", err, text, entries)
	}
}

func TestALinkIsWrittenThrough(t *testing.T) {
	path := testkit.File(t, "a", "old")
	if err := os.Symlink("a", path+".link"); err != nil {
		t.Skip(err)
	}
	err := Copy(path+".link", testkit.File(t, "b", "new"), 0o666)
	if text, _ := os.ReadFile(path); err != nil || string(text) != "new" {
		t.Errorf("%v, %q", err, text)
	}
}
