package sweep

import (
	"context"
	"strconv"

	"github.com/sweep/sweep/internal/store"
)

func (s *Spec) provenance(ctx context.Context) store.Provenance {
	words := append([]string{}, s.source.Words...)
	if s.source.Solver != "" {
		words = append(words, "--solver="+s.source.Solver)
	}
	if s.source.Replicates != 0 {
		words = append(words, "--replicates="+strconv.Itoa(s.source.Replicates))
	}
	p := store.NewProvenance(ctx, s.parsed.Dir, words)
	p.SpecText, p.SpecPath = s.parsed.Text, s.parsed.Path
	return p
}
