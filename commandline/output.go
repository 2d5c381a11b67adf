package commandline

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/sweep/sweep/internal/render/table"
)

func formatFlag() *cli.StringFlag {
	return &cli.StringFlag{Name: "format", Value: "table", Usage: "print as `FORMAT`: table, markdown, csv, json or latex"}
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func renderOptions(c *cli.Context) (table.Options, error) {
	format, err := table.ParseFormat(c.String("format"))
	return table.Options{Format: format, Colour: isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""}, err
}

// forPrograms reports whether the user asked for CSV or JSON.
func forPrograms(c *cli.Context) bool {
	options, _ := renderOptions(c) // checked before any command runs
	return table.ForPrograms(options.Format)
}

// say writes a line to stderr, where everything but results goes.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, table.Printable(fmt.Sprintf(format, args...), "\n"))
}

func notify(text string) { say("%s", text) }

// show prints tables to stdout. JSON stays one array, whatever their number.
func show(c *cli.Context, tables ...*table.Table) error {
	options, err := renderOptions(c)
	if err == nil && options.Format == "json" && len(tables) > 1 {
		return table.WriteJoined(os.Stdout, tables)
	}
	for i := 0; i < len(tables) && err == nil; i++ {
		if i > 0 {
			fmt.Println()
		}
		err = table.Write(os.Stdout, tables[i], options)
	}
	return err
}
