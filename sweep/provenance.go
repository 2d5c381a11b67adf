package sweep

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/executable"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

func (s *Spec) provenance(ctx context.Context) store.Provenance {
	words := append([]string{}, s.source.Words...)
	if s.source.Solver != "" {
		words = append(words, "--solver="+s.source.Solver)
	}
	if s.source.Replicates != 0 {
		words = append(words, "--replicates="+strconv.Itoa(s.source.Replicates))
	}
	host, _ := os.Hostname()
	return store.Provenance{
		SpecText: s.parsed.Text, SpecPath: s.parsed.Path, Words: value.JSON(words),
		GitCommit: gitCommit(ctx, s.parsed.Dir), Version: executable.Version(), Host: host,
	}
}

// gitCommit returns the commit of a folder, marked if tracked files differ from it, or "" if it has none.
func gitCommit(ctx context.Context, dir string) string {
	out, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "-C", dir, "describe", "--always", "--abbrev=64", "--exclude=*", "--dirty").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
