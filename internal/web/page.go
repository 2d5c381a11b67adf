// Package web shows a database as HTML: in one self-contained file, or live.
package web

import (
	"bytes"
	"context"
	"embed"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/usage"
)

//go:embed assets
var assets embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"comma": humanize.Comma, "duration": table.Duration, "remarks": report.StatusRemarks,
	"text":    func(s string) string { return table.Printable(s, "\r\n\t") },
	"percent": func(part, whole int64) float64 { return float64(1000*part/max(1, whole)) / 10 },
	"link":    func(path, sweep string) string { return path + "?" + url.Values{"sweep": {sweep}}.Encode() },
}).ParseFS(assets, "assets/*.html", "assets/*.css"))

const (
	mostRows     = 300 // of a report
	mostFailures = 20
)

// A frame is what every page has.
type frame struct {
	Title, Database, MadeAt string
	Live                    bool
}

func newFrame(db *store.Store, title string, live bool) frame {
	return frame{table.Printable(title, ""), filepath.Base(db.Path()), time.Now().UTC().Format("2006-01-02 15:04:05 UTC"), live}
}

// An overview lists all sweeps, and shows some in full.
type overview struct {
	frame
	Sweeps   []store.Status
	Sections []section
}

type section struct {
	store.Status
	Found *findings // nil while they are being computed
	Live  bool
	Kind  string // of the report that was asked for, if any
	Kinds []string
}

// findings are the part of a section that takes time to compute.
type findings struct {
	Reports    []shown
	Problem    string
	Failures   []store.Failure
	Provenance table.View
	Spec       string
	Finished   int64 // runs, when they were computed
}

type shown struct {
	Table table.View
	Plot  template.HTML
}

func finished(s store.Status) int64 { return s.Done + s.Diverged + s.Failed }

// gather makes a sweep's own reports, or the one of a given kind.
func gather(ctx context.Context, db *store.Store, s store.Status, kind string) (*findings, error) {
	if kind != "" {
		s.Settings.Reports = []settings.Report{settings.NewReport(kind)}
	}
	f := &findings{Finished: finished(s)}
	reports, err := report.Own(ctx, db, s.Sweep)
	if usage.Is(err) {
		f.Problem = err.Error()
	} else if err != nil {
		return nil, err
	}
	for _, r := range reports {
		r.Shorten(mostRows)
		plot, err := inline(r.Figure)
		if err != nil {
			return nil, err
		}
		f.Reports = append(f.Reports, shown{r.Table.View(), plot})
	}
	if f.Failures, err = db.Failures(ctx, s.Sweep, mostFailures); err != nil {
		return nil, err
	}
	provenance, err := db.Provenance(ctx, s.Sweep)
	f.Provenance, f.Spec = report.Provenance(provenance).View(), provenance.SpecText
	return f, err
}

// inline returns a figure as an svg element. The canvas has escaped its text.
func inline(f *figure.Figure) (template.HTML, error) {
	if f == nil {
		return "", nil
	}
	var svg bytes.Buffer
	if err := f.Write(&svg, "svg"); err != nil {
		return "", err
	}
	_, element, _ := bytes.Cut(svg.Bytes(), []byte("<svg"))
	return template.HTML(`<svg role="img" aria-label="Plot of the table" ` + string(element)), nil
}

// WritePage writes one file that shows the named sweeps, or all, the latest first.
func WritePage(ctx context.Context, w io.Writer, db *store.Store, names ...string) error {
	all, err := db.Status(ctx, names...)
	if err != nil {
		return err
	}
	slices.Reverse(all)
	page := overview{frame: newFrame(db, "Results", false), Sweeps: all}
	for _, s := range all {
		found, err := gather(ctx, db, s, "")
		if err != nil {
			return err
		}
		page.Sections = append(page.Sections, section{Status: s, Found: found})
	}
	return templates.ExecuteTemplate(w, "overview.html", page)
}
