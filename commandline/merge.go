package commandline

import (
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name:      "merge",
		ArgsUsage: "DB...",
		Usage:     "bring in shards or a colleague's database",
		Flags:     []cli.Flag{dbFlag()},
		Description: describe(
			"All sources are merged or none, and merging again changes nothing. Where two results disagree, "+
				"the stored one stays and the difference is reported.",
			"sweep merge shards/*.db",
		),
		Action: withNewDB(func(c *cli.Context, db *sweep.DB) error {
			paths := expandPatterns(c.Args().Slice())
			results, err := db.Merge(c.Context, paths, notify)
			if err == nil {
				say("merged %s: %s", value.Count(len(paths), "database"), value.Count(results, "new result"))
			}
			return err
		}),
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
