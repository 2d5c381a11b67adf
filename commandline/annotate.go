package commandline

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

func tagCommand() *cli.Command {
	return &cli.Command{
		Name: "tag", ArgsUsage: "RUN TAG...", Usage: "give tags to a run or a sweep",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "remove", Usage: "take the tags away", DisableDefaultText: true}, dbFlag()},
		Description: describe("A sweep's name may stand for RUN. `sweep runs --where 'tag = paper'` finds tagged runs.",
			"sweep tag 3fa9c2 paper baseline"),
		Action: withDB(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB) error {
			change := db.Tag
			if c.Bool("remove") {
				change = db.Untag
			}
			tags, err := change(c.Context, c.Args().First(), c.Args().Tail()...)
			if err == nil {
				say("the tags of %s: %s", c.Args().First(), cmp.Or(strings.Join(tags, ", "), "none"))
			}
			return err
		}),
	}
}

func noteCommand() *cli.Command {
	return &cli.Command{
		Name:      "note",
		ArgsUsage: "RUN TEXT...",
		Usage:     "add a line to the note on a run or a sweep",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "replace", Usage: "replace the note; an empty text deletes it", DisableDefaultText: true},
			dbFlag(),
		},
		Description: describe("A sweep's name may stand for RUN.", `sweep note 3fa9c2 "the loss spikes at step 900"`),
		Action: withDB(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB) error {
			err := db.Note(c.Context, c.Args().First(), strings.Join(c.Args().Tail(), " "), c.Bool("replace"))
			if err == nil {
				say("noted on %s", c.Args().First())
			}
			return err
		}),
	}
}
