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
		table.Columns(table.Seconds, "seconds_left"), notesColumn,
		[]table.Column{{Name: "pruned", After: "failed", Style: table.Count}, {Name: "stopped", After: "failed", Style: table.Count}, {Name: "lost", After: "failed", Style: table.Count}})}
	for _, s := range all {
		var left any
		if s.SecondsLeft >= 0 {
			left = s.SecondsLeft
		}
		t.Add(s.Name, s.Points, s.Pending, s.Running, s.Done, s.Diverged, s.Failed, left, append(StatusRemarks(s), jobs[s.Name]...), s.Pruned, s.Stopped, s.Lost)
	}
	return t
}

// StatusRemarks says what keeps a sweep from finishing here.
func StatusRemarks(s store.Status) (remarks []string) {
	if s.Cancelled {
		remarks = append(remarks, "cancelled; name it to `sweep resume` to go on")
	}
	if s.Idle {
		remarks = append(remarks, "no worker is running; `sweep resume` goes on")
	}
	if s.Submitted > 0 {
		remarks = append(remarks, value.Count(s.Submitted, "pending run")+" on Slurm; `sweep collect` fetches results")
	}
	if s.Partial {
		remarks = append(remarks, "this database holds only a shard of the sweep")
	}
	return remarks
}
