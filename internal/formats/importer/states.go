package importer

import (
	"strings"

	"github.com/sweep/sweep/internal/run"
)

// states holds the words of several trackers.
var states = map[string]string{
	"done": run.Done, "finished": run.Done, "complete": run.Done, "completed": run.Done, "success": run.Done,
	"succeeded": run.Done, "ok": run.Done, "terminated": run.Done,
	"diverged": run.Diverged, "failed": run.Failed, "fail": run.Failed, "error": run.Failed, "crashed": run.Lost, "lost": run.Lost,
	"pruned": run.Pruned, "killed": run.Stopped, "stopped": run.Stopped, "cancelled": run.Stopped,
	"preempted": run.Stopped, "running": run.Running,
	"pending": run.Pending, "waiting": run.Pending, "scheduled": run.Pending,
}

func stateOf(word string) (string, bool) {
	state, known := states[strings.TrimPrefix(strings.ToLower(word), "trialstate.")]
	return state, known
}
