package commandline

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/system/opendb"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/queries"
	"github.com/sweep/sweep/sweep"
)

const mostQueryBytes = 1 << 20

var namedQueries = embedded{queries.Files, "named query", ".sql"}

func queryCommand() *cli.Command {
	return &cli.Command{
		Name: "query", ArgsUsage: "[SQL]", Usage: "run read-only SQL on the views, such as results and curves",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "file", Usage: "read the SQL from `FILE`"},
			&cli.StringFlag{Name: "named", Usage: "run the built-in query `NAME`"},
			&cli.GenericFlag{Name: "param", Value: queryParams{}, Usage: "bind :name, as `name=value`; may be repeated"},
			&cli.BoolFlag{Name: "list", Usage: "list the named queries and the views' columns", DisableDefaultText: true},
			dbFlag(), formatFlag(),
		},
		Description: describe("Without SQL, it reads stdin. Beyond SQLite's functions there are stddev and median.",
			`sweep query "SELECT n, avg(excess_risk), stddev(excess_risk) FROM results WHERE r = :r GROUP BY n" --param r=0.5`,
			"sweep query --named slopes"),
		Action: func(c *cli.Context) error {
			if c.Bool("list") || !c.Args().Present() && !c.IsSet("file") && !c.IsSet("named") && isTerminal(os.Stdin) {
				return listQueries(c)
			}
			return withDB(sweep.OpenToRead, query)(c)
		},
	}
}

// queryParams holds --param values. One that reads as a number is a number, unless it is quoted.
type queryParams map[string]any

func (p queryParams) String() string { return "" }

func (p queryParams) Set(word string) error {
	name, text, found := strings.Cut(word, "=")
	if name = strings.TrimLeft(name, ":@$"); !found || name == "" {
		return fmt.Errorf("write name=value")
	}
	if p[name], _ = value.ParseNumber(text); p[name] == nil {
		p[name] = text
	}
	if len(text) > 1 && strings.ContainsRune(`"'`, rune(text[0])) && text[0] == text[len(text)-1] {
		p[name] = text[1 : len(text)-1]
	}
	return nil
}

func queryText(c *cli.Context) (string, error) {
	input := os.Stdin
	switch fromStdin := c.Args().First() == "-" || c.String("file") == "-"; {
	case c.IsSet("named") && c.IsSet("file") || c.Args().Present() && (c.IsSet("named") || c.IsSet("file")):
		return "", usage.Errorf("give only one of SQL, --file and --named")
	case c.IsSet("named"):
		return namedQueries.read(c.String("named"))
	case fromStdin:
	case c.Args().Present():
		return c.Args().First(), nil
	case c.IsSet("file"):
		var err error
		if input, err = opendb.Open(c.String("file")); err != nil {
			return "", usage.Errorf("cannot read the query: %w", err)
		}
		defer input.Close()
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), mostQueryBytes+1))
	if len(text) > mostQueryBytes {
		return "", usage.Errorf("the query is longer than the limit of 1 MiB")
	}
	// SQLite ends a comment only at a line feed.
	return strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(string(text)), err
}

func query(c *cli.Context, db *sweep.DB) error {
	text, err := queryText(c)
	if err != nil {
		return err
	}
	options, _ := renderOptions(c)
	var out *table.Writer
	err = db.Query(c.Context, sweep.Query{
		SQL: text, Params: c.Generic("param").(queryParams), Notice: notify,
		Header: func(names []string) error {
			out = table.NewWriter(os.Stdout, table.Columns(table.Plain, names...), options)
			return nil
		},
		Row: func(row []any) error { return out.Add(row) },
	})
	if err != nil {
		return err
	}
	return out.Close()
}

func listQueries(c *cli.Context) error {
	views := &table.Table{Title: "Views", Columns: table.Columns(table.Plain, "view", "columns")}
	for _, name := range []string{"results", "curves", "run_attempts", "parameters"} {
		views.Add(name, strings.Join(sweep.ViewColumns(name), ", "))
	}
	views.Add("wide", "sweep, run_id, state, and each axis, parameter and metric by its own name")
	return show(c, namedQueries.list("Named queries, for --named"), views)
}
