package commandline

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

func findFlag(flags []cli.Flag, name string) cli.Flag {
	if i := slices.IndexFunc(flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) }); i >= 0 {
		return flags[i]
	}
	return nil
}

func flagNames(flags []cli.Flag) (names []string) {
	for _, flag := range flags {
		if flag.(cli.VisibleFlag).IsVisible() {
			names = append(names, "--"+flag.Names()[0])
		}
	}
	return names
}

func isParameter(name string) bool {
	return slices.ContainsFunc(solver.All(), func(s solver.Solver) bool {
		return slices.ContainsFunc(s.Describe().Params, func(p solver.Param) bool { return p.Name == name })
	})
}

func commandNames(commands []*cli.Command) (names []string) {
	for _, command := range commands {
		if !command.Hidden {
			names = append(names, command.Name)
		}
	}
	return names
}

func allFlags(commands []*cli.Command) (flags []cli.Flag) {
	for _, command := range commands {
		flags = slices.Concat(flags, command.Flags, allFlags(command.Subcommands))
	}
	return flags
}

// A commandLine is the user's words, sorted by their roles.
type commandLine struct {
	path             []string
	command          *cli.Command // the last of path, or nil
	flags            [][]string   // each with its value
	arguments        []string
	help, incomplete bool // incomplete: the last flag lacks its value
}

// takesProgram reports whether the words after -- are a program. Those of record are, once it has its name.
func (line commandLine) takesProgram(words []string) bool {
	if line.command.Name == "record" {
		return len(line.arguments) > 0 && len(words) > 0
	}
	return isProgram(words)
}

func flagName(word string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	return name
}

// split reads a flag as the command so far declares it, or else as the first command that has it does.
func split(app *cli.App, words []string) (line commandLine) {
	known := allFlags(app.Commands)
	choices := app.Commands
	for i := 0; i < len(words); i++ {
		word, name := words[i], flagName(words[i])
		// SQL may start with a comment, and is then no flag.
		isFlag := strings.HasPrefix(word, "-") && name != "" && !strings.ContainsAny(name, " \n")
		next := slices.IndexFunc(choices, func(c *cli.Command) bool { return c.Name == word })
		switch {
		case word == "--" && line.command != nil && findFlag(line.command.Flags, "program-words") != nil && line.takesProgram(words[i+1:]):
			line.flags = append(line.flags, []string{"--program-words=" + value.JSON(words[i+1:])})
			return line
		case word == "--":
			line.arguments = append(line.arguments, words[i+1:]...)
			return line
		case isFlag && (name == "help" || name == "h"), word == "help" && line.command == nil:
			line.help = true
		case isFlag:
			flags := known
			if line.command != nil {
				flags = slices.Concat(line.command.Flags, known)
			}
			flag, _ := findFlag(flags, name).(cli.DocGenerationFlag)
			if line.flags = append(line.flags, []string{word}); flag != nil && flag.TakesValue() && !strings.Contains(word, "=") {
				if i++; i < len(words) {
					line.flags[len(line.flags)-1] = words[i-1 : i+1]
				}
				line.incomplete = i == len(words)
			}
		case next >= 0 && len(line.arguments) == 0:
			line.path = append(line.path, word)
			line.command = choices[next]
			choices = choices[next].Subcommands
		default:
			line.arguments = append(line.arguments, word)
		}
	}
	return line
}

// arrange puts flags between the command and its arguments, which is the one place where the parser sees them.
func arrange(app *cli.App, words []string) ([]string, error) {
	line := split(app, words)
	switch {
	case line.command == nil && slices.ContainsFunc(words, func(word string) bool { return flagName(word) == "version" || word == "-v" }):
		return []string{"--version"}, nil
	case line.command == nil && len(line.arguments) > 0:
		return nil, usage.Errorf("there is no command %q%s", line.arguments[0], suggest.Hint(line.arguments[0], commandNames(app.Commands)))
	case line.help || len(words) == 0:
		return append(line.path, "--help"), nil
	case line.command == nil:
		return nil, usage.Errorf("give a command; `sweep help` lists them")
	case line.incomplete:
		return nil, usage.Errorf("%s needs a value", words[len(words)-1])
	}
	for _, flag := range line.flags {
		if name := flagName(flag[0]); findFlag(line.command.Flags, name) == nil {
			hint := suggest.Hint("--"+name, flagNames(line.command.Flags))
			if line.command.Name == "submit" {
				hint += "; options of sbatch go after --"
			} else if strings.Contains(line.command.ArgsUsage, "name=") && isParameter(name) {
				hint = "; write a parameter as " + name + "=VALUE"
			}
			return nil, usage.Errorf("`sweep %s` has no flag --%s%s", strings.Join(line.path, " "), name, hint)
		}
	}
	return slices.Concat(line.path, slices.Concat(joinConditions(line.flags)...), []string{"--"}, line.arguments), nil
}

// checkArguments reads a command's ArgsUsage: [OPTIONAL], REQUIRED, and ... for any number.
func checkArguments(command *cli.Command, given []string) error {
	wanted := strings.Fields(command.ArgsUsage)
	required, _, _ := strings.Cut(command.ArgsUsage, "[")
	if len(given) < len(strings.Fields(required)) {
		return usage.Errorf("%s is missing; usage: %s", strings.TrimSuffix(wanted[len(given)], "..."), command.UsageText)
	}
	if len(given) > len(wanted) && !strings.Contains(command.ArgsUsage, "...") {
		return usage.Errorf("%q is one argument too many; usage: %s", given[len(wanted)], command.UsageText)
	}
	return nil
}

// joinConditions makes one --where of several, all of which must hold.
func joinConditions(flags [][]string) [][]string {
	var conditions []string
	others := slices.DeleteFunc(slices.Clone(flags), func(flag []string) bool {
		if flagName(flag[0]) != "where" {
			return false
		}
		_, attached, _ := strings.Cut(flag[0], "=")
		conditions = append(conditions, attached+strings.Join(flag[1:], ""))
		return true
	})
	if len(conditions) < 2 {
		return flags
	}
	return append(others, []string{"--where=" + strings.Join(conditions, ", ")})
}
