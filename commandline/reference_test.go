package commandline

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/solver"
)

var update = flag.Bool("update", false, "write the reference pages anew")

const generated = "<!-- Generated from the declarations by: go test ./commandline -run Reference -update -->\n\n"

func TestTheReferenceIsCurrent(t *testing.T) {
	for name, text := range map[string]string{"commands.md": commandReference(t), "parameters.md": parameterReference(t)} {
		path := root + "/docs/" + name
		if *update {
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if pages(t)[path] != text {
			t.Errorf("docs/%s is out of date; its first line says how to write it anew", name)
		}
	}
}

func commandReference(t *testing.T) string {
	var page strings.Builder
	page.WriteString(
		generated + "# Commands\n\n[Conventions](conventions.md) covers `--db`, `--format`, exit statuses and environment variables.\n",
	)
	category := ""
	for _, command := range newApp().Commands {
		if command.Category != category {
			category = command.Category
			fmt.Fprintf(&page, "\n## %s\n", strings.TrimLeft(category, "0123456789. "))
		}
		for _, each := range append([]*cli.Command{command}, command.Subcommands...) {
			if !each.Hidden {
				describeCommand(t, &page, each)
			}
		}
	}
	return page.String()
}

func describeCommand(t *testing.T, page *strings.Builder, command *cli.Command) {
	text, examples, found := strings.Cut(command.Description, "Example:\n")
	if !found {
		t.Errorf("the help of %s has no example", command.Name)
	}
	summary := strings.ToUpper(command.Usage[:1]) + command.Usage[1:]
	fmt.Fprintf(page, "\n### `%s`\n\n%s\n\n```shell%s\n```\n", command.UsageText, strings.TrimSpace(summary+". "+text),
		strings.ReplaceAll("\n"+examples, "\n  ", "\n"))
	separator := "\n"
	for _, f := range command.Flags {
		spelling, meaning, _ := strings.Cut(f.String(), "\t")
		spelling, _, _ = strings.Cut(spelling, " [ ")
		if name := f.Names()[0]; f.(cli.VisibleFlag).IsVisible() && name != "db" && name != "format" {
			fmt.Fprintf(page, "%s- `%s`: %s\n", separator, spelling, meaning)
			separator = ""
		}
	}
}

func parameterReference(t *testing.T) string {
	var page strings.Builder
	page.WriteString(
		generated + "# Parameters\n\nThese are the parameters of the built-in solvers. [Theory](theory.md) defines the methods, " +
			"and [Data files](data.md) the reading of tables.\n",
	)
	for _, s := range solver.All() {
		if info := s.Describe(); !info.Open {
			listed := parameters(info)
			fmt.Fprintf(&page, "\n## %s\n\n", info.Name)
			listed.Title = strings.ToUpper(info.Summary[:1]) + info.Summary[1:]
			if err := table.Write(&page, listed, table.Options{Format: "markdown"}); err != nil {
				t.Fatal(err)
			}
		}
	}
	return page.String()
}
