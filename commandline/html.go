package commandline

import (
	"io"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/web"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/atomicfile"
)

func htmlCommand() *cli.Command {
	return &cli.Command{
		Name: "html", ArgsUsage: "[SWEEP...]", Usage: "write one self-contained page, to send to a co-author",
		Flags:       []cli.Flag{dbFlag(), &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "the `FILE` to write"}},
		Description: describe("It holds the status, reports, plots, failures and provenance of every sweep by default.", "sweep html --output results.html"),
		Action: withDB(store.Read, func(c *cli.Context, db *store.Store) error {
			path, err := outputFile(c, db)
			if err != nil {
				return err
			}
			names, err := namedSweeps(c, db)
			if err != nil {
				return err
			}
			var problems error
			err = atomicfile.Write(path, 0o666, func(w io.Writer) (err error) {
				problems, err = web.WritePage(c.Context, w, db, names...)
				return err
			})
			if err != nil {
				return err
			}
			say("wrote %s", path)
			return problems
		}),
	}
}
