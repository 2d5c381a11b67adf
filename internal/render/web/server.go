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
	"sync"

	"github.com/sweep/sweep/internal/report/listing"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

const policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; img-src 'self' data:; " +
	"form-action 'self'; frame-ancestors 'none'"

var scripts = map[string]string{
	"/live.js": "live.js", "/choose.js": "choose.js", "/overlay.js": "overlay.js",
	"/scales.js": "scales.js", "/lines.js": "lines.js", "/uplot.js": "uplot/uPlot.iife.min.js",
}

// A site is one database file, with what has been computed from it.
type site struct {
	db       *store.Store
	findings *cache[findings]
	listings *cache[listing.Page]
	close    func()
}

// A server follows the database's name, since the file under it may be deleted and made again.
type server struct {
	ctx  context.Context
	path string
	mu   sync.Mutex
	site *site
}

func newSite(ctx context.Context, db *store.Store) *site {
	ctx, cancel := context.WithCancel(ctx)
	return &site{db, newCache[findings](ctx), newCache[listing.Page](ctx), cancel}
}

func (s *server) current() (*site, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.site.db.Moved() {
		return s.site, nil
	}
	db, err := store.Open(s.ctx, s.path, store.Read)
	if err != nil {
		return nil, usage.Errorf("%w", err)
	}
	s.site.close()
	s.site = newSite(s.ctx, db)
	cancel := s.site.close
	s.site.close = func() {
		cancel()
		_ = db.Close() // it was only read
	}
	return s.site, nil
}

// Handler serves the live pages of a database, until ctx ends, to those who reach it at address with the token.
func Handler(ctx context.Context, db *store.Store, address *net.TCPAddr, token string) http.Handler {
	gate := newGate(token)
	s := &server{ctx: ctx, path: db.Path(), site: newSite(ctx, db)}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.page("overview.html", (*site).overview))
	mux.Handle("GET /runs", s.page("runs.html", (*site).runs))
	mux.Handle("GET /runs/{id}", s.page("run.html", (*site).run))
	mux.Handle("GET /compare", s.page("compare.html", (*site).compare))
	mux.Handle("GET /parallel", s.page("parallel.html", (*site).parallel))
	mux.HandleFunc("GET /runs/{id}/files/{name...}", s.file)
	mux.HandleFunc("GET /curves.json", s.curves)
	for route, file := range scripts {
		mux.HandleFunc("GET "+route, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/"+file) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		if !ownHost(r.Host, address.IP.IsLoopback()) {
			http.Error(w, "This server does not answer to that host name. Use the address that `sweep serve` printed.",
				http.StatusForbidden)
			return
		}
		if gate.admits(w, r) {
			mux.ServeHTTP(w, r)
		}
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

func statusOf(err error) int {
	if usage.Is(err) {
		return http.StatusNotFound
	}
	return http.StatusInternalServerError
}

func (s *server) page(name string, load func(*site, *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		var data any
		current, err := s.current()
		if err == nil {
			data, err = load(current, r)
		}
		if err == nil {
			err = templates().ExecuteTemplate(&body, name, data)
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if err != nil {
			w.WriteHeader(statusOf(err))
			_ = templates().ExecuteTemplate(w, "error.html", newFrame(s.path, err.Error(), true))
			return
		}
		_, _ = body.WriteTo(w) // the reader may have left
	}
}

// chosen returns the status of all sweeps, and of the one that a request names or else the one planned last.
func (s *site) chosen(r *http.Request) (all []store.Status, one store.Status, err error) {
	if all, err = s.db.Status(r.Context()); err != nil || len(all) == 0 && r.FormValue("sweep") == "" {
		return nil, one, err
	}
	one.Sweep, err = s.db.Sweep(r.Context(), r.FormValue("sweep"))
	if i := slices.IndexFunc(all, func(s store.Status) bool { return s.ID == one.ID }); i >= 0 {
		one = all[i]
	}
	slices.Reverse(all)
	return all, one, err
}

// home returns the status of the first sweep that holds a run, if any does.
func (s *site) home(ctx context.Context, run store.Detail) (store.Status, error) {
	if len(run.Sweeps) == 0 {
		return store.Status{}, nil
	}
	all, err := s.db.Status(ctx, run.Sweeps[0])
	if len(all) == 0 {
		return store.Status{}, err
	}
	return all[0], err
}

// version changes with every write, and when a worker dies.
func (s *site) version(ctx context.Context, status store.Status) (string, error) {
	revision, err := s.db.Revision(ctx)
	return fmt.Sprint(revision, status.Running), err
}
