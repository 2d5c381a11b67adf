package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

func acceptFlag() cli.Flag {
	return &cli.BoolFlag{
		Name:               "accept-changes",
		Usage:              "declare edits of the code harmless: keep finished runs, and go on with the new code",
		DisableDefaultText: true,
	}
}

// sayCode says which runs are computed again, and which are kept although files have changed.
func sayCode(plan sweep.Plan) {
	if plan.Accepted.Runs > 0 {
		say("  accepted the changes to %s for %s; pending ones use the new code",
			value.SomeOf(plan.Accepted.Files), value.Count(plan.Accepted.Runs, "run"))
	}
	if plan.Code.Runs > 0 {
		say("  computing %s again, whose results stay stored; changed since: %s",
			value.Count(plan.Code.Runs, "run"), value.SomeOf(plan.Code.Files))
	}
	if plan.Repeated > 0 {
		say("  computing %s again, whose results stay stored", value.Count(plan.Repeated, "run"))
	}
}
