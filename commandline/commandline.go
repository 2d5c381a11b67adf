// Package commandline is the program sweep. A program that registers a solver of its own and then
// calls [Main] has every command, Slurm included.
package commandline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/system/executable"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/sweep"
)

// Main runs the command that os.Args names, and exits with its status. It handles signals,
// and it calls [sweep.ServeChild], so solvers must be registered before.
func Main() {
	sweep.ServeChild()
	// A low GOGC keeps large jobs small. Untouched memory keeps collections rare while the heap is small, which speeds short runs
	// by a tenth.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	ballast := make([]byte, 36<<20)
	status := Run(interruptible(), os.Args[1:]...)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

// Run runs one command on the standard streams, until ctx ends, and returns its exit status.
func Run(ctx context.Context, args ...string) int {
	app := newApp()
	args, err := arrange(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, args...))
	}
	return exitStatus(ctx, err)
}

func exitStatus(ctx context.Context, err error) int {
	stop, interrupted := errors.AsType[interruption](context.Cause(ctx))
	if expected := interrupted && err != nil && (errors.Is(err, context.Canceled) || err.Error() == stop.Error()); err != nil && !expected {
		say("sweep: %v", err)
	}
	switch {
	case interrupted:
		return stop.status()
	case usage.Is(err):
		return 2
	case err != nil:
		return 1
	}
	return 0
}

func newApp() *cli.App {
	app := &cli.App{
		Name: "sweep", Version: executable.Version(), HideHelpCommand: true,
		Usage:     "run grids of learning experiments, and set their measured rates against theory",
		UsageText: "sweep COMMAND [ARGUMENTS] [FLAGS]",
		Description: "Start with:\n\n  sweep example rates > rates.yaml\n  sweep run rates.yaml\n\n" +
			"`sweep help COMMAND` shows a command's flags and an example.",
		Flags:                     []cli.Flag{dbFlag(), formatFlag()},
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	for _, group := range []struct {
		category string
		commands []*cli.Command
	}{
		{"1. Run", []*cli.Command{
			runCommand(), planCommand(), resumeCommand(), statusCommand(), retryCommand(), cancelCommand(), removeCommand(),
		}},
		{"2. Track runs", []*cli.Command{
			runsCommand(), showCommand(), logsCommand(), filesCommand(), compareCommand(), stopCommand(), rerunCommand(),
			tagCommand(), noteCommand(), recordCommand(), importCommand(),
		}},
		{"3. Read results", []*cli.Command{
			reportCommand(), queryCommand(), exportCommand(), htmlCommand(), serveCommand(), backupCommand(), checkCommand(),
			compactCommand(),
		}},
		{"4. Use other machines", []*cli.Command{submitCommand(), collectCommand(), shardCommand(), mergeCommand(), taskCommand()}},
		{"5. Get started", []*cli.Command{exampleCommand(), solversCommand(), dataCommand(), completionCommand(), completeCommand()}},
	} {
		for _, command := range group.commands {
			command.Category = group.category
			prepare(command, "sweep")
		}
		app.Commands = append(app.Commands, group.commands...)
	}
	return app
}

// prepare gives a command what all have: --db and --format, even where they mean nothing, so that
// an alias may always pass them; usage errors; and a check of its arguments against its ArgsUsage.
func prepare(command *cli.Command, parent string) {
	db, format := dbFlag(), formatFlag()
	db.Hidden, format.Hidden = true, true
	for _, flag := range []cli.Flag{db, format} {
		if findFlag(command.Flags, flag.Names()[0]) == nil {
			command.Flags = append(command.Flags, flag)
		}
	}
	path := parent + " " + command.Name
	action := command.Action
	command.HideHelpCommand = true
	command.UsageText = strings.TrimSpace(path + " " + command.ArgsUsage)
	command.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return usage.Errorf("%w; see `%s --help`", err, path) }
	command.Action = func(c *cli.Context) error {
		if err := checkArguments(command, c.Args().Slice()); err != nil {
			return err
		}
		if _, err := renderOptions(c); err != nil {
			return err
		}
		return action(c)
	}
	for _, sub := range command.Subcommands {
		prepare(sub, path)
	}
}

// describe joins a command's description and its examples.
func describe(text string, examples ...string) string {
	return strings.TrimSpace(fmt.Sprintf("%s\n\nExample:\n  %s", text, strings.Join(examples, "\n  ")))
}
