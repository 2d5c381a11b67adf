package project

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/external/watch"
)

// builders decide by a file's time whether to build again, so what they built rests on files that they need not open.
var builders = []string{"make", "gmake", "ninja", "cmake", "cargo"}

func isTool(program string) bool { return program == "git" || slices.Contains(builders, program) }

// kindForTool returns what an access amounts to, given the program that makes it.
func kindForTool(a watch.Access) (kind watch.Kind, counts bool) {
	if a.Kind != watch.Probe && a.Kind != watch.Read {
		return a.Kind, true
	}
	program := aboutProcess(a, "comm")
	if program == "git" { // it looks at every file only to say how the work tree stands, but a patch is an input
		return a.Kind, strings.Contains(aboutProcess(a, "cmdline"), "\x00apply\x00")
	}
	if !slices.Contains(builders, program) {
		return a.Kind, true
	}
	if info, err := os.Stat(a.Path); err == nil {
		return watch.Read, !info.IsDir() // make lists its folder only to spare itself some questions
	}
	return a.Kind, true
}

// marksItsPlace reports whether find opens its own folder, which it does only to come back to it.
func marksItsPlace(a watch.Access) bool {
	return !a.AsFolder && a.Path == a.From && aboutProcess(a, "comm") == "find"
}

func aboutProcess(a watch.Access, what string) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(a.Process) + "/" + what) // it may have ended
	return strings.TrimSpace(string(text))
}
