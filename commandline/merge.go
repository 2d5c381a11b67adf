package commandline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", ArgsUsage: "DB...", Usage: "bring in shards or a colleague's database", Flags: []cli.Flag{dbFlag()},
		Description: describe("All sources are merged or none, and merging again changes nothing. Where two results disagree, the stored one stays and the difference is reported.",
			"sweep merge shards/*.db"),
		Action: func(c *cli.Context) error {
			paths := expandPatterns(c.Args().Slice())
			sources := store.CheckSources(c.Context, paths)
			defer sources.Close()
			_, absent := os.Stat(databaseName(c))
			err := withDB(store.Create, func(c *cli.Context, db *store.Store) error {
				merger, err := db.Merge(c.Context, sources)
				if err != nil {
					return fmt.Errorf("%w; nothing was merged", err)
				}
				say("merged %s: %s", value.Count(len(paths), "database"), value.Count(merger.Results, "new result"))
				sayConflicts(merger)
				return nil
			})(c)
			if err != nil && absent != nil {
				store.RemoveIfEmpty(context.WithoutCancel(c.Context), databaseName(c)) // a bad source must not leave a new database behind
			}
			return err
		},
	}
}

// expandPatterns does what the shells of Windows leave to the program.
func expandPatterns(words []string) (paths []string) {
	for _, word := range words {
		matches, _ := filepath.Glob(word)
		if _, err := os.Stat(word); err == nil || matches == nil {
			matches = []string{word}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func sayConflicts(m store.Merger) {
	for _, name := range m.Renamed {
		say("a sweep had the name of one here but another grid, so it came in as %s", name)
	}
	if m.Unheld > 0 {
		say("no sweep's grid here holds %s of these; they are stored, with sweep NULL, and any plan that asks for them reuses them", humanize.Comma(m.Unheld))
	}
	if m.Disagreed > 0 {
		say("warning: results disagree for %s; those stored first are kept", value.Count(m.Disagreed, "run"))
	}
	for _, d := range m.Disagreements {
		say("  run %s has %s here, but %s in %s", d.RunID, d.Kept, d.Other, d.Source)
	}
}
