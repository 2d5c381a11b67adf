// Package usage marks the errors that mean a bad spec or command line, not a failure of the work.
package usage

import (
	"errors"
	"fmt"
)

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Errorf is fmt.Errorf for a mistake in what the user wrote.
func Errorf(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

// Is reports whether err comes from Errorf.
func Is(err error) bool { return errors.As(err, new(mistake)) }
