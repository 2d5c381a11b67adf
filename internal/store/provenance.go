package store

import (
	"context"
	"os"
	"os/exec"
	"strings"

	"github.com/sweep/sweep/internal/system/executable"
	"github.com/sweep/sweep/internal/value"
)

// Provenance says what was planned, and where.
type Provenance struct {
	SpecText, SpecPath, Words, GitCommit, Version, Host string
}

// NewProvenance describes this program and host, and the commit of a folder.
func NewProvenance(ctx context.Context, dir string, words []string) Provenance {
	host, _ := os.Hostname()
	return Provenance{Words: value.JSON(append([]string{}, words...)), GitCommit: gitCommit(ctx, dir), Version: executable.Version(), Host: host}
}

// gitCommit returns the commit of a folder, marked if tracked files differ from it, or "" if it has none.
func gitCommit(ctx context.Context, dir string) string {
	out, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "-C", dir, "describe", "--always", "--abbrev=64", "--exclude=*", "--dirty").Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
