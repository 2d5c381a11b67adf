// Package executable describes the running program.
package executable

import (
	"os"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

// Path returns a name under which this process can start or read its own executable.
// On Linux it still works after the file was replaced or deleted, as by an upgrade overnight.
func Path() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// Version returns the version of the module that this program was built from.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/sweep/sweep" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
