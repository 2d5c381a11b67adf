package commandline

import (
	"cmp"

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

// sayCode says how finished runs stand to the code, and what was done about it.
func sayCode(change sweep.CodeChange, accepted, rerun bool) {
	const remedy = "`sweep run` with --rerun computes them again, and with --accept-changes keeps them"
	switch files := value.SomeOf(change.Files); {
	case accepted && len(change.Files)+len(change.Edited) > 0:
		say("  accepted the changes to %s: finished runs are kept, and pending ones use the new code, unless they are on Slurm already",
			cmp.Or(files, value.SomeOf(change.Edited)))
	case accepted:
	case rerun && change.Runs+change.Unknown > 0:
		say("  computing %s again, since they were made under other code", value.Count(change.Runs+change.Unknown, "finished run"))
	case change.Runs > 0:
		say("  warning: %s ran under other code; changed since: %s\n  %s", value.Count(change.Runs, "finished run"), files, remedy)
	case change.Unknown > 0:
		say("  note: the code of %s was not recorded, so a change cannot be seen\n  %s",
			value.Count(change.Unknown, "finished run"), remedy)
	}
}
