package commandline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

// Each script asks `sweep complete` with the words so far, and offers files if that has nothing.
var completionScripts = map[string]string{
	"bash": `_sweep() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$(printf %q "$word")"); done < <(sweep complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _sweep sweep
`,
	"zsh": `_sweep() {
  local -a choices=(${(f)"$(sweep complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#choices )); then compadd -- $choices; else _files; fi
}
compdef _sweep sweep
`,
	"fish": `complete -c sweep -a '(sweep complete -- (commandline -opc)[2..] (commandline -ct) 2>/dev/null)'
`,
}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", ArgsUsage: "SHELL", Usage: "print a completion script for bash, zsh or fish",
		Description: describe("Put the line in your shell's start-up file. For fish: sweep completion fish | source",
			`eval "$(sweep completion bash)"`),
		Action: func(c *cli.Context) error {
			script, known := completionScripts[c.Args().First()]
			if !known {
				return usage.Errorf("there is no completion for %q; the choices are bash, zsh and fish", c.Args().First())
			}
			_, err := fmt.Print(script)
			return err
		},
	}
}

func completeCommand() *cli.Command {
	return &cli.Command{
		Name: "complete", ArgsUsage: "WORD...", Hidden: true,
		Action: func(c *cli.Context) error {
			words := c.Args().Slice()
			last := words[len(words)-1]
			for _, choice := range choices(c, split(c.App, words[:len(words)-1]), last) {
				if strings.HasPrefix(choice, last) && table.Printable(choice, "") == choice {
					fmt.Println(choice)
				}
			}
			return nil
		},
	}
}

func choices(c *cli.Context, line commandLine, last string) []string {
	var solvers []string
	for _, s := range solver.All() {
		solvers = append(solvers, s.Describe().Name)
	}
	switch {
	case line.incomplete:
		values := map[string][]string{"format": table.Formats, "solver": solvers, "named": namedQueries.names()}
		return values[flagName(line.flags[len(line.flags)-1][0])]
	case line.command == nil:
		return append(commandNames(c.App.Commands), flagNames(c.App.Flags)...)
	case strings.HasPrefix(last, "-"):
		return flagNames(line.command.Flags)
	case strings.Contains(line.command.ArgsUsage, "SWEEP"):
		return append(commandNames(line.command.Subcommands), sweepNames(c, line)...)
	}
	arguments := map[string][]string{"example": exampleFiles.names(), "solvers": solvers, "completion": {"bash", "zsh", "fish"}}
	return arguments[line.command.Name]
}

func sweepNames(c *cli.Context, line commandLine) (names []string) {
	name := databaseName(c)
	if i := slices.IndexFunc(line.flags, func(flag []string) bool { return flagName(flag[0]) == "db" }); i >= 0 {
		name = strings.TrimPrefix(line.flags[i][len(line.flags[i])-1], "--db=")
	}
	db, err := sweep.OpenToRead(c.Context, name)
	if err != nil {
		return nil
	}
	defer db.Close()
	names, _ = db.Names(c.Context)
	return names
}
