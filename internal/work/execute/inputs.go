package execute

import (
	"fmt"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/value"
)

// checkInputs fails unless the data files of a built-in solver are as they were planned.
func checkInputs(setup *run.Setup, dir string) error {
	for _, input := range setup.Inputs {
		path := digest.Path(dir, input.Path)
		now, err := digest.File(path)
		switch {
		case err != nil:
			return fmt.Errorf("cannot read an input (if the spec's folder has moved, give --spec-dir): %w", err)
		case now != input.Digest:
			return fmt.Errorf("%s has changed since it was planned; restore it, or run the spec again", path)
		}
	}
	return nil
}

// An EditError says that files have changed which a sweep's results rest on.
type EditError struct{ Files []string }

func (e EditError) Error() string {
	verb := "has"
	if len(e.Files) > 1 {
		verb = "have"
	}
	return fmt.Sprintf("%s %s changed since its runs read it; `sweep run` computes them again, "+
		"and `sweep resume --accept-changes` keeps them if the edit is harmless (with freeze: true in the spec, "+
		"you can edit while it runs)",
		value.SomeOf(e.Files), verb)
}
