package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"strconv"

	"github.com/sweep/sweep/internal/value"
)

// ID computes the member's run id: a hash of the solver, its version, the parameters, the command's words,
// the content of the inputs, and any launch and hurdles. A file that a parameter names counts by content alone.
// Stored ids depend on this recipe, so it must never change.
func (m *Member) ID() string {
	params, others := m.ParamsJSON, []any{}
	if len(m.Setup.Inputs) > 0 {
		byContent := maps.Clone(m.Params)
		for _, input := range m.Setup.Inputs {
			if input.Param != "" {
				byContent[input.Param] = input.Digest
			} else {
				others = append(others, []any{input.Path, input.Digest})
			}
		}
		params = value.JSON(byContent)
	}
	words := []any{}
	for _, word := range m.Setup.Command {
		words = append(words, word)
	}
	text := value.AppendJSON(make([]byte, 0, 512), []any{m.Setup.Solver, int64(m.Setup.Version), words, others})
	if !m.Setup.Launch.IsZero() {
		params += value.JSON(m.Setup.Launch)
	}
	if m.Setup.Hurdles != nil {
		params += value.JSON(m.Setup.Hurdles)
	}
	if m.Setup.Generation > 0 {
		params += "#" + strconv.Itoa(m.Setup.Generation)
	}
	sum := sha256.Sum256(append(text, params...))
	return hex.EncodeToString(sum[:12])
}

// OutsideID is half a mark that tells the run from others with its parameters, and half a checksum of those.
func OutsideID(mark, solver, params string) string {
	return fmt.Sprintf("%s%.6x", mark, sha256.Sum256([]byte(mark+solver+params)))
}

// Task returns what the member has in common with each other run of the same values, under any version of a user's code.
func (m *Member) Task() string {
	setup := *m.Setup
	setup.Generation = 0
	if setup.ReadsFiles() {
		setup.Inputs = nil
	}
	return (&Member{Setup: &setup, Params: m.Params, ParamsJSON: m.ParamsJSON}).ID()
}
