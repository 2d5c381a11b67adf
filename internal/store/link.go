package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/sweep/sweep/internal/run"
)

// A link is a connection with its statements. It outlasts a session, since preparing them takes longer than running most.
type link struct {
	pool        *sql.DB
	conn        *sql.Conn
	prepared    map[string]*sql.Stmt
	preparedRaw map[string]driver.Stmt
	observed    map[int64]*run.Setup // a search that prunes has one for each trial, and reads all in each round
}

// mostPrepared bounds the statements of a link, since reports make up their own.
const mostPrepared = 300

func (s *Store) takeLink(ctx context.Context, pool *sql.DB) (*link, error) {
	if idle := s.idle.Swap(nil); idle != nil && idle.pool == pool {
		return idle, nil
	} else if idle != nil {
		idle.close(false)
	}
	conn, err := pool.Conn(ctx)
	return &link{pool, conn, map[string]*sql.Stmt{}, map[string]driver.Stmt{}, map[int64]*run.Setup{}}, err
}

// giveBack keeps one link for the next session. A spoilt one is not used again.
func (s *Store) giveBack(l *link, spoilt bool) {
	if spoilt || len(l.prepared) > mostPrepared || !s.idle.CompareAndSwap(nil, l) {
		l.close(spoilt)
	}
}

func (l *link) close(spoilt bool) {
	for _, statement := range l.prepared {
		_ = statement.Close()
	}
	for _, statement := range l.preparedRaw {
		_ = l.conn.Raw(func(any) error { return statement.Close() })
	}
	if spoilt {
		_ = l.conn.Raw(func(any) error { return driver.ErrBadConn })
	}
	_ = l.conn.Close()
}
