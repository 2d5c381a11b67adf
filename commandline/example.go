package commandline

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/examples"
	"github.com/sweep/sweep/internal/usage/suggest"
)

var exampleFiles = embedded{examples.Files, "example", ".yaml"}

func exampleCommand() *cli.Command {
	return &cli.Command{
		Name: "example", ArgsUsage: "[NAME]", Usage: "print an example spec, or list them", Flags: []cli.Flag{formatFlag()},
		Description: describe("The files that some examples need are examples too.", "sweep example rates > rates.yaml"),
		Action: func(c *cli.Context) error {
			if !c.Args().Present() {
				return show(c, exampleFiles.list("Examples, for `sweep example NAME > NAME.yaml`"))
			}
			text, err := exampleFiles.read(c.Args().First())
			if err != nil {
				return err
			}
			for _, name := range exampleFiles.names() {
				_, itself := suggest.Match(c.Args().First(), []string{name})
				if _, err := os.Stat(name); err != nil && !itself && strings.Contains(name, ".") && strings.Contains(text, name) {
					say("this example also needs: sweep example %s > %[1]s", name)
				}
			}
			_, err = fmt.Print(text)
			return err
		},
	}
}
