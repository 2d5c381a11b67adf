package report

import (
	"slices"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// Status has a row for each sweep. jobs holds remarks on Slurm jobs, by sweep.
func Status(all []store.Status, jobs map[string][]string) *table.Table {
	t := &table.Table{Columns: slices.Concat(
		table.Columns(table.Plain, "sweep", "total", "pending", "running", "done", "diverged", "failed"),
		table.Optional(table.Count, "pruned", "stopped", "lost"),
		table.Columns(table.Seconds, "seconds_left"), notesColumn)}
	for _, s := range all {
		var left any
		if s.SecondsLeft >= 0 {
			left = s.SecondsLeft
		}
		t.Add(s.Name, s.Points+s.Later, s.Pending+s.Later, s.Running, s.Done, s.Diverged, s.Failed, s.Pruned, s.Stopped, s.Lost,
			left, append(StatusRemarks(s), jobs[s.Name]...))
	}
	return t
}

// StatusRemarks says what keeps a sweep from finishing here.
func StatusRemarks(s store.Status) []string {
	remarks := Obstacles(s)
	if s.Idle {
		remarks = append(remarks, "no worker is running; `sweep resume` goes on")
	}
	if s.Partial {
		remarks = append(remarks, "this database holds only a shard of the sweep")
	}
	return remarks
}

// Obstacles says why a worker would leave pending runs alone.
func Obstacles(s store.Status) (remarks []string) {
	if s.Cancelled {
		remarks = append(remarks, "cancelled; name it to `sweep resume` to go on")
	}
	if s.Submitted > 0 {
		remarks = append(remarks, value.Count(s.Submitted, "pending run")+" on Slurm; `sweep collect` fetches results")
	}
	return remarks
}
