package sweep

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/executable"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
)

func (s *Spec) provenance(ctx context.Context) run.Provenance {
	words := append([]string{}, s.source.Words...)
	if s.source.Solver != "" {
		words = append(words, "--solver="+s.source.Solver)
	}
	if s.source.Replicates != 0 {
		words = append(words, "--replicates="+strconv.Itoa(s.source.Replicates))
	}
	p := newProvenance(ctx, s.parsed.Dir, words)
	p.SpecText = secret.SealSpec(s.parsed.Text, s.parsed.Env())
	p.SpecPath = s.parsed.Path
	return p
}

// newProvenance describes this program and host, and the commit of a folder.
func newProvenance(ctx context.Context, dir string, words []string) run.Provenance {
	host, _ := os.Hostname()
	return run.Provenance{
		Words:     value.JSON(append([]string{}, words...)),
		GitCommit: gitCommit(ctx, dir),
		Version:   executable.Version(),
		Host:      host,
	}
}

// gitCommit returns the commit of a folder, marked if tracked files differ from it, or "" if it has none.
func gitCommit(ctx context.Context, dir string) string {
	out, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "-C", dir, "describe",
		"--always", "--abbrev=64", "--exclude=*", "--dirty").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
