package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/report/listing"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

const runsOnPage = 50

// A filtered page shows the runs that a reader has chosen.
type filtered struct {
	frame
	Status  store.Status
	Query   url.Values
	Path    string
	States  []string
	Listing *listing.Page // nil while it is being computed
	Stale   bool
	Shown   []string // the names of the listing's columns
	Offered []string // in the chooser of columns
	Problem string
}

// filter lists the runs of a request, which may override the order that o names.
func (s *site) filter(r *http.Request, title string, o listing.Options) (filtered, error) {
	_, one, err := s.chosen(r)
	if err != nil {
		return filtered{}, err
	}
	version, err := s.version(r.Context(), one)
	if err != nil {
		return filtered{}, err
	}
	page := filtered{
		frame: newFrame(s.db.Path(), title+" of "+one.Name, true), Status: one, Query: r.URL.Query(), Path: r.URL.Path,
		States: run.States,
	}
	page.Query.Set("sweep", one.Name)
	page.Pinned = one.Name
	o.Where = r.FormValue("where")
	o.State = r.FormValue("state")
	o.Sort = cmp.Or(r.FormValue("sort"), o.Sort)
	o.Columns = page.Query["column"]
	page.Listing, page.Stale, err = s.listings.get(fmt.Sprintf("%d %#v", one.ID, o), version,
		func(ctx context.Context) (*listing.Page, error) {
			return listing.List(ctx, s.db, one.Sweep, o)
		})
	if usage.Is(err) {
		page.Problem = err.Error()
		page.Listing = nil
		err = nil
	}
	if page.Listing == nil { // the reader's choice outlasts a mistyped filter
		page.Offered, page.Shown = o.Columns, o.Columns
		return page, err
	}
	page.Offered = page.Listing.Available
	for _, column := range page.Listing.Table.Columns {
		page.Shown = append(page.Shown, column.Name)
	}
	return page, err
}

// With returns the page's address with one setting changed.
func (p filtered) With(name string, v any) string {
	query := maps.Clone(p.Query)
	query.Del("page")
	query.Set(name, fmt.Sprint(v))
	return p.Path + "?" + query.Encode()
}

// At returns the address of another page with the same runs and columns.
func (p filtered) At(path string) string {
	p.Path = path
	return p.With("sweep", p.Status.Name)
}

type runsPage struct {
	filtered
	View     table.View
	Page     int
	From, To int64
}

// Order returns how the runs are sorted by a column, and the address that turns that round.
func (p runsPage) Order(column int) (order struct{ Now, Link string }) {
	name := p.View.Header[column].Name
	order.Link = p.With("sort", "+"+name)
	switch p.Query.Get("sort") {
	case "+" + name:
		order.Now = "ascending"
		order.Link = p.With("sort", "-"+name)
	case "-" + name:
		order.Now = "descending"
	}
	return order
}

// Turn returns the address of a neighbouring page.
func (p runsPage) Turn(by int) string { return p.With("page", p.Page+by) }

func (s *site) runs(r *http.Request) (any, error) {
	const lastPage = 1 << 24
	number, _ := strconv.Atoi(r.FormValue("page"))
	page := runsPage{Page: max(1, min(number, lastPage))}
	var err error
	page.filtered, err = s.filter(r, "Runs", listing.Options{Offset: (page.Page - 1) * runsOnPage, Limit: runsOnPage})
	if page.Listing != nil {
		page.View = page.Listing.Table.View()
		page.From = int64(page.Page-1)*runsOnPage + 1
		page.To = page.From + int64(len(page.View.Rows)) - 1
	}
	return page, err
}

type runPage struct {
	frame
	store.Detail
	shown
	Home          store.Status
	Tables        []table.View
	Log, LogTitle string
	Folder        []shownFile
}

func (s *site) run(r *http.Request) (any, error) {
	detail, err := s.db.Run(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	described := report.Describe(s.db, detail)
	page := runPage{
		frame:    newFrame(s.db.Path(), "Run "+detail.RunID, true),
		Detail:   detail,
		Log:      described.Log,
		LogTitle: described.LogTitle,
	}
	page.Folder = s.filesOf(detail.RunID)
	for _, t := range described.Tables {
		page.Tables = append(page.Tables, t.View())
	}
	if page.Home, err = s.home(r.Context(), detail); err != nil {
		return nil, err
	}
	page.Plot, err = inline(described.Figure)
	return page, err
}
