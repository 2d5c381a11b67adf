package reports

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/sweep/sweep/internal/render/web"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/sweep"
)

// WritePage writes one self-contained page that shows the named sweeps, or all.
// A report that cannot be made is named on the page, and among the problems.
func WritePage(ctx context.Context, db *sweep.DB, path string, names ...string) (problems, err error) {
	return WritePageWith(ctx, db, path, nil, names...)
}

// WritePageWith is WritePage with some reports in place of each sweep's own.
func WritePageWith(ctx context.Context, db *sweep.DB, path string, reports []Options, names ...string) (problems, err error) {
	var wanted []settings.Report
	for _, options := range reports {
		read, err := options.settings()
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, read)
	}
	if err := store.Of(db).CheckOutput(ctx, path); err != nil {
		return nil, err
	}
	err = atomicfile.Write(path, store.Of(db).FileMode(), func(w io.Writer) (err error) {
		problems, err = web.WritePage(ctx, w, store.Of(db), wanted, names...)
		return err
	})
	return problems, err
}

// Serve serves the live pages of a database, until ctx ends, to those who have the token.
// They give it as ?token= in the address, or in the header Authorization: Bearer.
func Serve(ctx context.Context, db *sweep.DB, listener *net.TCPListener, token string) error {
	handler := web.Handler(ctx, store.Of(db), listener.Addr().(*net.TCPAddr), token)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
