package commandline

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

const previewPoints, checkedPoints = 10, 1000

func specFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "name", Usage: "the sweep's `NAME` (default: the spec's, plus the name= words)"},
		&cli.StringFlag{Name: "solver", Usage: "the `SOLVER`, in place of the spec's"},
		&cli.IntFlag{Name: "replicates", Usage: "run seeds 1 to `COUNT`", DefaultText: "the spec's"},
		&cli.BoolFlag{Name: "replace", Usage: "take over a name that another spec holds", DisableDefaultText: true},
		&cli.BoolFlag{Name: "dry-run", Usage: "show the count and the first points, and write nothing", DisableDefaultText: true},
		&cli.BoolFlag{Name: "rerun", Usage: "compute every run again, whatever has or has not changed", DisableDefaultText: true},
		argsFlag(), acceptFlag(), programFlag(), dbFlag(), formatFlag(),
	}
}

func planCommand() *cli.Command {
	return &cli.Command{
		Name: "plan", ArgsUsage: "[SPEC] [name=v1,v2 ...] [-- PROGRAM...]", Usage: "queue a grid without running it", Flags: specFlags(),
		Description: describe("Runs that the database already holds are reused, whichever sweep asked for them.",
			"sweep plan rates.yaml --dry-run", "sweep plan rates.yaml r=1,2"),
		Action: withPlan(func(*cli.Context, *sweep.DB, sweep.Plan) error { return nil }),
	}
}

// withPlan makes an action that first queues the spec on the command line. A dry run ends there.
func withPlan(action func(*cli.Context, *sweep.DB, sweep.Plan) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		spec, err := loadSpec(c)
		if err != nil {
			return err
		}
		if c.Bool("dry-run") {
			return preview(c, spec)
		}
		// A spec that is bad at its first point, as most bad ones are, leaves no empty database behind.
		if err := spec.Check(c.Context, checkedPoints); err != nil {
			return err
		}
		return withDB(sweep.Open, func(c *cli.Context, db *sweep.DB) error {
			plan, err := db.Plan(c.Context, spec)
			if err != nil {
				return err
			}
			for _, stage := range append(plan.Earlier, plan) {
				summarise(stage, reuse(stage))
				sayCode(stage)
			}
			return action(c, db, plan)
		})(c)
	}
}

func loadSpec(c *cli.Context) (*sweep.Spec, error) {
	source := sweep.Source{Name: c.String("name"), Solver: c.String("solver"), Replicates: c.Int("replicates"), Replace: c.Bool("replace")}
	source.Rerun = c.Bool("rerun")
	source.AcceptChanges = c.Bool("accept-changes")
	for _, argument := range c.Args().Slice() {
		switch _, err := os.Stat(argument); {
		case err != nil && strings.Contains(argument, "="):
			source.Words = append(source.Words, argument)
		case source.File != "" || err != nil && len(source.Words) > 0:
			return nil, usage.Errorf("%q is not name=value; give one spec file, and write a list without spaces: n=100,1000", argument)
		default:
			if _, other := os.Stat(argument + ".yaml"); err != nil && other == nil {
				return nil, usage.Errorf("there is no file %s; did you mean %[1]s.yaml?", argument)
			}
			source.File = argument
		}
	}
	switch program := programOf(c); {
	case program != nil && source.File != "":
		return nil, usage.Errorf("give a spec file or a program after --, not both")
	case program != nil:
		source.Program = program
		source.Args = c.String("args")
		hintAtOwnFlags(c, program)
	case c.IsSet("args"):
		return nil, usage.Errorf("--args is for a program after --; in a spec, write args: hydra")
	case !c.Args().Present():
		return nil, usage.Errorf("give a spec file or name=value words; `sweep example` lists specs to start from")
	}
	if c.IsSet("replicates") && source.Replicates < 1 {
		return nil, usage.Errorf("--replicates is %d, but must be at least 1", source.Replicates)
	}
	return sweep.Load(source)
}

func reuse(plan sweep.Plan) string {
	text := fmt.Sprintf(": %s new, %s reused", humanize.Comma(plan.New), humanize.Comma(plan.Reused))
	if plan.Finished < plan.Reused {
		text += fmt.Sprintf(" (%s of them finished)", humanize.Comma(plan.Finished))
	}
	return text
}

func summarise(plan sweep.Plan, reuse string) {
	var leftOut int64
	for _, count := range plan.LeftOut {
		leftOut += count
	}
	say("%s: %s%s, %s left out", plan.Name, value.Count(plan.Points, "point"), reuse, humanize.Comma(leftOut))
	if plan.After != "" {
		say("  each run of %s adds its points here once it is done", plan.After)
	}
	if plan.Trials > 0 {
		say("  that is the first round of a search, which goes on to %s at each point of the grid", value.Count(plan.Trials, "trial"))
	}
	for _, reason := range slices.Sorted(maps.Keys(plan.LeftOut)) {
		say("  %s left out: %s", value.Count(plan.LeftOut[reason], "point"), reason)
	}
	for _, caveat := range slices.Sorted(maps.Keys(plan.Caveats)) {
		say("  note on %s: %s", value.Count(plan.Caveats[caveat], "point"), caveat)
	}
	for _, warning := range plan.Warnings {
		say("  warning: %s", warning)
	}
	if plan.Dropped > 0 {
		say("  %s left the grid; finished ones stay stored", value.Count(plan.Dropped, "run"))
	}
	if plan.OtherVersion {
		say("  the database holds results of another version of this solver; they are kept, but not reused")
	}
}

func preview(c *cli.Context, spec *sweep.Spec) error {
	plan, points, err := spec.Preview(c.Context, previewPoints)
	if err != nil {
		return err
	}
	if _, missing := os.Stat(databaseName(c)); plan.After != "" && missing == nil {
		err := withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error { return db.Follow(c.Context, spec) })(c)
		if err != nil {
			return err
		}
		if plan, points, err = spec.Preview(c.Context, previewPoints); err != nil {
			return err
		}
	}
	summarise(plan, "")
	if len(plan.Identity) > 0 {
		say("  a run is identified by its parameters, and by:\n    %s", strings.Join(plan.Identity, "\n    "))
	}
	if plan.Stored != "" {
		say("  the database will hold the content of %s", plan.Stored)
	}
	names := map[string]bool{}
	for _, point := range points {
		maps.Copy(point.Coordinates, point.Params)
		point.Coordinates["solver"] = point.Solver
		for name := range point.Coordinates {
			names[name] = true
		}
	}
	t := &table.Table{
		Title:   fmt.Sprintf("%s: the first %d of %s", plan.Name, len(points), value.Count(plan.Points, "point")),
		Columns: append(table.Columns(table.Plain, "run_id"), table.Columns(table.Setting, slices.Sorted(maps.Keys(names))...)...),
	}
	for _, point := range points {
		row := []any{point.RunID}
		for _, column := range t.Columns[1:] {
			row = append(row, point.Coordinates[column.Name])
		}
		t.Add(row...)
	}
	return show(c, t)
}
