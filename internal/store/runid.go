package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"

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
	sum := sha256.Sum256(append(text, params...))
	return hex.EncodeToString(sum[:12])
}

// Holds reports whether a run is stored.
func (s *Store) Holds(ctx context.Context, runID string) (held bool, err error) {
	err = s.read(ctx, func(q *session) { held = q.count(`runs WHERE run_id = ?`, runID) > 0 })
	return held, err
}

// HoldsAny reports whether the database has a run at all.
func (s *Store) HoldsAny(ctx context.Context) (held bool, err error) {
	err = s.read(ctx, func(q *session) { held = q.count(`(SELECT 1 FROM runs LIMIT 1)`) > 0 })
	return held, err
}
