package project

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/external/watch"
)

// builders decide by a file's time whether to build again, so what they built rests on files that they need not open.
var builders = []string{"make", "gmake", "ninja", "cmake", "cargo"}

func isTool(program string) bool { return program == "git" || slices.Contains(builders, program) }

// asToolMeans returns an access as it counts, given the program that makes it. One that does not count has no path.
func asToolMeans(a watch.Access) watch.Access {
	if a.Kind != watch.Probe && a.Kind != watch.Read {
		return a
	}
	process := "/proc/" + strconv.Itoa(a.Process)
	name, _ := os.ReadFile(process + "/comm") // it may have ended
	switch program := strings.TrimSpace(string(name)); {
	case program == "git":
		// It looks at every file only to say how the work tree stands. A patch is the one input that it takes.
		if words, _ := os.ReadFile(process + "/cmdline"); !bytes.Contains(words, []byte("\x00apply\x00")) {
			a.Path = ""
		}
	case slices.Contains(builders, program):
		info, err := os.Stat(a.Path)
		if err == nil && info.IsDir() { // make lists its folder only to spare itself some questions
			a.Path = ""
		} else if err == nil {
			a.Kind = watch.Read
		}
	}
	return a
}
