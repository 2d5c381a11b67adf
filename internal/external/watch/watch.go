// Package watch tells which files a process and all its descendants open or ask for, in any language, before they read them.
package watch

import "os"

// A Kind is a way to use a file.
type Kind int

// The kinds.
const (
	Read    Kind = iota // also of a folder, whose names are then listed
	Execute             // a program starts
	Update              // it may be read and written
	Append              // it is written, and what it holds stays
	Replace             // it is emptied, removed, or made anew
	MakeFolder
	Probe // the process asks whether it exists
)

// An Access is about to happen. The file need not exist.
type Access struct {
	Kind Kind
	Path string // absolute and clean
	From string // the process's folder, if the path was given from there

	Process  int
	AsFolder bool // it is opened in the way that only a folder can be
}

// An Observer hears of accesses while the process waits. With hide, the process is told that the file does not exist.
type Observer interface {
	Observe(Access) (hide bool)
	// Miss says that an access could not be made out.
	Miss()
}

// disabled lets a user do without watching, as for a program that a debugger or a sandbox of its own must control.
func disabled() bool { return os.Getenv("SWEEP_WATCH") == "0" }
