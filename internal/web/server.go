package web

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/usage"
)

const policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'"

type server struct {
	db       *store.Store
	findings *cache[findings]
	listings *cache[listing]
}

// Handler serves the live pages of a database, until ctx ends, to those who reach it at address.
func Handler(ctx context.Context, db *store.Store, address *net.TCPAddr) http.Handler {
	s := &server{db, newCache[findings](ctx), newCache[listing](ctx)}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.page("overview.html", s.overview))
	mux.Handle("GET /runs", s.page("runs.html", s.runs))
	mux.Handle("GET /runs/{id}", s.page("run.html", s.run))
	mux.HandleFunc("GET /live.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/live.js") })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if !ownHost(r.Host, address.IP.IsLoopback()) {
			http.Error(w, "This server does not answer to that host name. Use the address that `sweep serve` printed.", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// ownHost keeps out a page from elsewhere whose name has been made to resolve to this machine.
func ownHost(hostAndPort string, loopback bool) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || !loopback
	}
	machine, _ := os.Hostname()
	return strings.EqualFold(host, "localhost") || !loopback && strings.EqualFold(host, machine)
}

func (s *server) page(name string, load func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		data, err := load(r)
		if err == nil {
			err = templates.ExecuteTemplate(&body, name, data)
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if err != nil {
			w.WriteHeader(map[bool]int{true: http.StatusNotFound, false: http.StatusInternalServerError}[usage.Is(err)])
			_ = templates.ExecuteTemplate(w, "error.html", newFrame(s.db, err.Error(), true))
			return
		}
		_, _ = body.WriteTo(w) // the reader may have left
	}
}

// chosen returns the status of all sweeps, and of the one that a request names or else the one planned last.
func (s *server) chosen(r *http.Request) (all []store.Status, one store.Status, err error) {
	if all, err = s.db.Status(r.Context()); err != nil || len(all) == 0 {
		return nil, one, err
	}
	one.Sweep, err = s.db.Sweep(r.Context(), r.FormValue("sweep"))
	if i := slices.IndexFunc(all, func(s store.Status) bool { return s.ID == one.ID }); i >= 0 {
		one = all[i]
	}
	slices.Reverse(all)
	return all, one, err
}

// version changes whenever a sweep's results may have.
func version(s store.Status) string {
	return fmt.Sprint(s.PlannedAt, s.Points, s.Done, s.Diverged, s.Failed)
}

func (s *server) overview(r *http.Request) (any, error) {
	all, one, err := s.chosen(r)
	page := overview{frame: newFrame(s.db, one.Name, true), Sweeps: all}
	if err != nil || len(all) == 0 {
		return page, err
	}
	kind := r.FormValue("report")
	found, err := s.findings.get(fmt.Sprint(one.ID, " ", kind), version(one), func(ctx context.Context) (*findings, error) {
		return gather(ctx, s.db, one, kind)
	})
	page.Sections = []section{{Status: one, Found: found, Live: true, Kind: kind, Kinds: settings.KindNames(report.Kinds())}}
	return page, err
}

type runPage struct {
	frame
	store.Detail
	shown
	Tables []table.View
	Log    string
}

func (s *server) run(r *http.Request) (any, error) {
	detail, err := s.db.Run(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	described := report.Describe(detail)
	page := runPage{frame: newFrame(s.db, "Run "+detail.RunID, true), Detail: detail, Log: described.Log}
	for _, t := range described.Tables {
		page.Tables = append(page.Tables, t.View())
	}
	page.Plot, err = inline(described.Figure)
	return page, err
}
