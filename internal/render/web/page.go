// Package web shows a database as HTML: in one self-contained file, or live.
package web

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

//go:embed assets
var assets embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"comma": humanize.Comma, "duration": table.Duration, "remarks": report.StatusRemarks, "prose": prose,
		"parts": parts, "has": slices.Contains[[]string],
		"text":    func(s string) string { return table.Printable(s, "\r\n\t") },
		"percent": func(part, whole int64) float64 { return float64(1000*part/max(1, whole)) / 10 },
		"link":    func(path, sweep string) string { return path + "?" + url.Values{"sweep": {sweep}}.Encode() },
	}).ParseFS(assets, "assets/*.html", "assets/*.css", "assets/uplot/*.css"))
})

const (
	mostRows     = 300 // of a report
	shortTable   = 25  // rows; a longer one comes after its figure
	mostFailures = 20
)

var backticked = regexp.MustCompile("`([^`]+)`")

// prose escapes a note, and sets what it has in backticks as code.
func prose(note string) template.HTML {
	return template.HTML(backticked.ReplaceAllString(template.HTMLEscapeString(table.Printable(note, "\n")), "<code>$1</code>"))
}

// A frame is what every page has.
type frame struct {
	Title, Database, MadeAt string
	Live                    bool
	Pinned                  string // the sweep that the page keeps to, whichever is planned next
}

func newFrame(path, title string, live bool) frame {
	return frame{table.Printable(title, ""), filepath.Base(path), time.Now().UTC().Format("2006-01-02 15:04:05 UTC"), live, ""}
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
	Stale bool      // they are from before the last change
	Live  bool
	Kinds []string

	Choice choice
	Fields []field // the further options of the chosen report
	Metric string  // that the chosen report shows, if it names one
}

// findings are the part of a section that takes time to compute.
type findings struct {
	store.Annotations
	Reports      []shown
	Metrics      []string
	Problem      error
	Failures     []placedFailure
	MoreFailures int64 // runs whose errors are not listed
	Doubts       []store.Failure
	Provenance   table.View
	Spec         string
	Finished     int64 // runs, when they were computed
}

type shown struct {
	Table     table.View
	Plot      template.HTML
	PlotFirst bool
}

// gather makes the reports in a sweep's settings. With lead, a sample's are preceded by its best draws.
func gather(ctx context.Context, db *store.Store, s store.Status, lead bool) (*findings, error) {
	study, err := series.Open(ctx, db, s.Sweep)
	if err != nil {
		return nil, err
	}
	f := &findings{Finished: s.Finished(), Metrics: study.Names.Metrics}
	reports, err := report.Own(ctx, study)
	if usage.Is(err) {
		f.Problem = err
	} else if err != nil {
		return nil, err
	}
	if lead {
		reports = report.LeadWithBest(ctx, study, reports)
	}
	for _, r := range reports {
		r.Shorten(mostRows)
		plot, err := inline(r.Figure)
		if err != nil {
			return nil, err
		}
		f.Reports = append(f.Reports, shown{r.Table.View(), plot, len(r.Table.Rows) > shortTable})
	}
	return f, f.addContext(ctx, db, s)
}

func (f *findings) addContext(ctx context.Context, db *store.Store, s store.Status) (err error) {
	failures, err := db.Failures(ctx, s.Sweep, mostFailures)
	if err != nil {
		return err
	}
	f.MoreFailures = s.Failed
	for _, failure := range failures {
		f.MoreFailures -= failure.Runs
		f.Failures = append(f.Failures, placedFailure{failure, placeOf(failure.Point, s.Settings.Varying)})
	}
	if f.Doubts, err = db.Doubts(ctx, s.Sweep, mostFailures); err != nil {
		return err
	}
	if f.Annotations, err = db.Annotations(ctx, store.Subject{Kind: store.SweepKind, Name: s.Name}); err != nil {
		return err
	}
	provenance, err := db.Provenance(ctx, s.Sweep)
	f.Provenance = report.Provenance(provenance).View()
	f.Spec = provenance.SpecText
	return err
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
// Any reports replace the sweeps' own. A report that cannot be made is named on the page, and among the problems.
func WritePage(ctx context.Context, w io.Writer, db *store.Store, reports []settings.Report, names ...string) (problems, err error) {
	all, err := db.Status(ctx, names...)
	if err != nil {
		return nil, err
	}
	slices.Reverse(all)
	page := overview{Sweeps: all}
	var titles []string
	for _, s := range all {
		if reports != nil {
			s.Settings.Reports = reports
		}
		found, err := gather(ctx, db, s, reports == nil)
		if err != nil {
			return nil, err
		}
		for _, r := range found.Reports {
			for _, row := range r.Table.Rows {
				for c := range row {
					row[c].Run = "" // a file has no pages of runs
				}
			}
		}
		page.Sections = append(page.Sections, section{Status: s, Found: found})
		titles = append(titles, s.Name)
		problems = errors.Join(problems, found.Problem)
	}
	if len(titles) > 3 {
		titles = append(titles[:3], "…")
	}
	page.frame = newFrame(db.Path(), strings.Join(titles, ", "), false)
	return problems, templates().ExecuteTemplate(w, "overview.html", page)
}

// A placedFailure has the values of one of its runs on the axes that vary.
type placedFailure struct {
	store.Failure
	Place string
}

func placeOf(point string, axes []string) string {
	coordinates, _ := value.ParseObject(point)
	var values []any
	for _, axis := range axes {
		values = append(values, coordinates[axis])
	}
	return table.Pairs(axes, values)
}
