package execute

import (
	"fmt"
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/digest"
)

// CheckInputs fails unless the inputs in a folder are as they were planned, or as they were accepted.
func CheckInputs(setup *run.Setup, dir string, accepted []settings.Edit) error {
	input, err := editedInput(setup, dir, accepted)
	path := digest.Path(dir, input)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read an input (if the spec's folder has moved, give --spec-dir): %w", err)
	case input == "":
		return nil
	case len(setup.Command) > 0:
		return fmt.Errorf(
			"%s has changed since it was planned; if the edit is harmless, go on with `sweep resume --accept-changes` (before a "+
				"submission, `sweep plan` takes that flag), and else run the spec again",
			path,
		)
	}
	return fmt.Errorf("%s has changed since it was planned; restore it, or run the spec again", path)
}

// editedInput returns the path of an input that has changed or cannot be read, if there is one.
func editedInput(setup *run.Setup, dir string, accepted []settings.Edit) (string, error) {
	path, err := firstChanged(setup.Inputs, dir)
	for _, edit := range accepted {
		if path != "" && slices.Equal(edit.Was, setup.Inputs) {
			if other, _ := firstChanged(edit.Now, dir); other == "" {
				return "", nil
			}
		}
	}
	return path, err
}

func firstChanged(inputs []settings.Input, dir string) (string, error) {
	for _, input := range inputs {
		now, err := digest.File(digest.Path(dir, input.Path))
		if err != nil || now != input.Digest {
			return input.Path, err
		}
	}
	return "", nil
}

// warnOfEdit says so if an input changed while a user's code ran. The result is kept, since most programs read their code at the start.
func (s *slot) warnOfEdit(r request, f *Attempt) {
	if f.Took < recheckEvery || f.Err != nil {
		return
	}
	if path, _ := editedInput(r.Setup, r.Run.SpecDir, r.Accepted); path != "" {
		f.Result.Warnings = append(f.Result.Warnings, path+" changed during the run, which may have read either version")
		s.clearSeat()
	}
}
