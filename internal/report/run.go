package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// A Run is all that is known of one run.
type Run struct {
	Tables   []*table.Table // for people
	Record   *table.Table   // the same as one row, for programs
	Log      string         // of the last attempt that has one; printable
	LogTitle string         // says which attempt that is
	Figure   *figure.Figure // nil without a curve
}

// A sheet is a list of named values, of which the empty ones are left out.
type sheet struct{ *table.Table }

func newSheet(title string) sheet {
	return sheet{&table.Table{Title: title, Columns: table.Columns(table.Plain, "name", "value")}}
}

func (s sheet) put(name string, v any) {
	if text := value.Text(v); v != nil && text != "" && text != "[]" {
		s.Add(name, text)
	}
}

func objectSheet(title string, object map[string]any) *table.Table {
	s := newSheet(title)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		s.Add(name, value.Text(object[name]))
	}
	return s.Table
}

func object(text *string) map[string]any {
	parsed, _ := value.ParseObject(*cmp.Or(text, new("{}"))) // the database holds only what value.JSON wrote
	return parsed
}

// Provenance says where and from what a plan was made.
func Provenance(p run.Provenance) *table.Table {
	s := newSheet("Provenance")
	s.put("spec", p.SpecPath)
	s.put("command line", p.Words)
	s.put("git commit", p.GitCommit)
	s.put("planned on", p.Host)
	s.put("planned by version", p.Version)
	return s.Table
}

// Describe lays out one run.
func Describe(db *store.Store, d store.Detail) Run {
	attempts := &table.Table{Title: "Attempts", Columns: slices.Concat(table.Columns(table.Outcome, "ending"),
		table.Columns(table.Plain, "started_at", "finished_at", "host", "pid", "platform", "kernel", "version", "error"))}
	var log, logTitle string
	records := []any{}
	for _, a := range d.Attempts {
		attempts.Add(a.Ending, a.StartedAt, a.FinishedAt, a.Host, a.PID, a.Platform, a.Kernel, a.Version, a.Error)
		record := map[string]any{"log": a.Log}
		for c, column := range attempts.Columns {
			record[column.Name] = attempts.Rows[len(records)][c]
		}
		records = append(records, record)
		if a.Log != "" {
			log, logTitle = a.Log, "Log"
		}
		if a.Log != "" && len(d.Attempts) > 1 {
			logTitle = fmt.Sprintf("Log of attempt %d of %d (%s)", len(records), len(d.Attempts), a.Ending)
		}
	}
	r := Run{
		LogTitle: logTitle,
		Log:      table.Printable(terminalCode.ReplaceAllString(strings.ReplaceAll(log, "\r\n", "\n"), ""), "\n\t"),
		Record:   &table.Table{Rows: [][]any{nil}},
		Figure:   drawRun(d),
	}
	record := func(name string, v any) {
		r.Record.Columns = append(r.Record.Columns, table.Column{Name: name})
		r.Record.Rows[0] = append(r.Record.Rows[0], v)
	}
	summary := newSheet("Run " + d.RunID)
	record("run_id", d.RunID)
	for _, field := range []struct {
		name  string
		value any
	}{
		{"state", d.State}, {"error", value.OrNil(d.Error)}, {"solver", d.Solver}, {"solver_version", d.Setup.Version},
		{"sweeps", strings.Join(d.Sweeps, ", ")}, {"point", value.OrNil(d.Point)}, {"theoretical_rate", value.OrNil(d.Rate)},
		{"theoretical_slope", value.OrNil(d.Slope)},
		{"seconds", value.OrNil(d.Seconds)}, {"finished_at", value.OrNil(d.FinishedAt)}, {"checkpoints", len(d.Curve)},
		{"notes", strings.Join(d.Setup.Notes, "; ")},
	} {
		summary.put(strings.Replace(field.name, "checkpoints", "points of curves", 1), field.value)
		record(field.name, field.value)
	}
	provenance := sheet{Provenance(d.Provenance)}
	if len(d.Setup.Command) > 0 {
		provenance.put("command", cmp.Or(d.Command, shellescape.QuoteCommand(d.Setup.Command)))
	}
	provenance.put("solved among others as", d.Setup.Form)
	provenance.put("code", value.OrNil(d.Code))
	provenance.put("changes accepted up to code", d.Accepted[:min(10, len(d.Accepted))])
	for i, metrics := range d.Superseded {
		provenance.put(fmt.Sprintf("metrics under earlier code (%d)", i+1), metrics)
	}
	summary.put("tags", strings.Join(d.Tags, ", "))
	summary.put("note", strings.ReplaceAll(d.Note, "\n", "; "))
	summary.put("warnings", strings.ReplaceAll(d.Warnings, "\n", "; "))
	for _, input := range d.Setup.Inputs {
		if !d.Setup.ReadsFiles() {
			provenance.put("input "+input.Path, "sha256 "+input.Digest)
		}
	}
	read := slices.DeleteFunc(slices.Sorted(maps.Keys(d.Reads)), run.IsProbe)
	for i, path := range read {
		if i == mostFiles {
			provenance.put("read", value.Count(len(read)-i, "more file"))
			break
		}
		provenance.put("read "+path, d.Reads[path])
	}
	p := d.Provenance
	record("params", object(&d.Params))
	record("metrics", object(d.Metrics))
	record("attempts", records)
	record("provenance", map[string]any{
		"spec_path": p.SpecPath, "spec_text": p.SpecText, "words": p.Words, "git_commit": p.GitCommit, "host": p.Host, "version": p.Version,
		"command": d.Setup.Command, "inputs": d.Setup.Inputs, "ran": d.Command, "snapshot": d.Snapshot, "accepted": d.Accepted,
		"code": value.OrNil(d.Code), "reads": d.Reads,
	})
	record("log", log)
	record("warnings", d.Warnings)
	record("tags", append([]string{}, d.Tags...))
	record("note", d.Note)
	files := Files(db, d.RunID, mostFiles)
	paths := []any{}
	for _, row := range files.Rows {
		paths = append(paths, row[0])
	}
	record("files", paths)
	r.Tables = slices.DeleteFunc([]*table.Table{
		summary.Table, objectSheet("Parameters", object(&d.Params)), objectSheet("Metrics", object(d.Metrics)),
		latestPoints(d), attempts, files, provenance.Table,
	}, func(t *table.Table) bool { return len(t.Rows) == 0 })
	return r
}

const mostFiles = 50 // of one run, on its page

// Files lists at most so many of those in a run's folder.
func Files(db *store.Store, runID string, most int) *table.Table {
	t := &table.Table{Title: "Files", Columns: table.Columns(table.Plain, "path", "bytes", "modified_at")}
	files, all := db.RunFiles(runID, most)
	for _, f := range files {
		t.Add(filepath.Join(db.Folder(runID), f.Name), f.Size, f.Modified.UTC().Format(time.RFC3339))
	}
	if !all {
		t.Notes = []string{fmt.Sprintf("These are the first %d; `sweep files` lists all.", most)}
	}
	return t
}

// latestPoints shows how far the curves of a run have come, until it has metrics.
func latestPoints(d store.Detail) *table.Table {
	t := &table.Table{Title: "Curves so far", Columns: table.Columns(table.Plain, "metric", "step", "value")}
	for i, c := range d.Curve {
		if d.Metrics == nil && (i+1 == len(d.Curve) || d.Curve[i+1].Metric != c.Metric) {
			t.Add(c.Metric, c.Step, c.Value)
		}
	}
	return t
}

func drawRun(d store.Detail) *figure.Figure {
	if len(d.Curve) == 0 {
		return nil
	}
	f := &figure.Figure{X: figure.Axis{Label: "step", Log: len(d.Setup.Command) == 0 && !d.Setup.Outside}, Y: figure.Axis{Log: true}}
	for i, c := range d.Curve {
		if i == 0 || c.Metric != d.Curve[i-1].Metric {
			f.Panels = append(f.Panels, figure.Panel{Title: label(c.Metric), Series: []figure.Series{{Marks: figure.Line}}})
		}
		line := &f.Panels[len(f.Panels)-1].Series[0]
		line.Points = append(line.Points, figure.XY{X: c.Step, Y: c.Value})
		last := i+1 == len(d.Curve) || d.Curve[i+1].Metric != c.Metric
		if !math.IsNaN(c.Value) {
			line.Gaps = nil // the curve came back
		}
		// A built-in solver stops at its last finite point.
		if line.Gaps == nil && (math.IsNaN(c.Value) || last && d.State == run.Diverged && object(d.Metrics)[c.Metric] == nil) {
			line.Gaps = []figure.Gap{{X: c.Step, Reason: run.Diverged}}
		}
	}
	return f
}

// terminalCode matches the sequences that colour a terminal or move its cursor.
var terminalCode = regexp.MustCompile(`\x1b\[[\d;?]*[A-Za-z]`)
