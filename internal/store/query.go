package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

var (
	// sqlToken matches a literal, a quoted name, a comment, a named parameter, or any other one character.
	sqlToken    = regexp.MustCompile("(?s)'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]|--[^\n]*|/\\*.*?(\\*/|$)|[\\w$]*\\w|[:@$]\\w+|\\S")
	unknownName = regexp.MustCompile(`no such (column|table): "?(?:\w+\.)?([^\s"]+)`)
	// journalChange would wait for every other connection to close before SQLite refused it.
	journalChange = regexp.MustCompile(`(?i)^\s*PRAGMA\s+(\w+\.)?journal_mode\s*[=(]`)
	driverWrapper = regexp.MustCompile(`^(SQL logic error|[a-z ]+error): | \(\d+\)$`)
)

// bindings checks that text is one statement, and binds its parameters. One that is not given is NULL,
// as in the sqlite3 shell, if the statement tests for that; otherwise it is a mistake.
func bindings(text string, params map[string]any) (args []any, err error) {
	var names []string
	started, ended := false, false
	for _, token := range sqlToken.FindAllString(text, -1) {
		switch {
		case strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*"):
		case token == ";":
			ended = started
		case ended:
			return nil, usage.Errorf("give one SQL statement at a time")
		case len(token) > 1 && strings.ContainsRune(":@$", rune(token[0])) && !slices.Contains(names, token[1:]):
			names = append(names, token[1:])
			v, given := params[token[1:]]
			if optional := regexp.MustCompile(
				`(?i)` + regexp.QuoteMeta(token) + `\s+IS\s+NULL|(coalesce|ifnull)\(\s*` + regexp.QuoteMeta(token) + `\b`,
			); !given &&
				!optional.MatchString(text) {
				return nil, usage.Errorf("the query needs --param %s=VALUE", token[1:])
			}
			args = append(args, sql.Named(token[1:], v))
			fallthrough
		default:
			started = true
		}
	}
	for name := range params {
		if !slices.Contains(names, name) {
			return nil, usage.Errorf("the query has no parameter :%s%s", name, suggest.Hint(name, names))
		}
	}
	if !started {
		return nil, usage.Errorf("the query is empty")
	}
	return args, nil
}

// Query runs a user's statement on a connection that cannot write to any file, and streams its rows.
// The driver cannot interrupt the search for a later row, so a caller that must stop should not wait for it.
// The limit on memory, in bytes, holds for all use of SQLite in this process from then on.
func (s *Store) Query(
	ctx context.Context,
	text string,
	params map[string]any,
	memory int64,
	header func([]string) error,
	row func([]any) error,
) error {
	args, err := bindings(text, params)
	if err != nil {
		return err
	}
	if journalChange.MatchString(text) {
		return usage.Errorf("queries are read-only: the journal mode cannot be changed")
	}
	registerStatistics()
	pool := connect(s.readable())
	defer pool.Close()
	var conn *sql.Conn
	if err := s.retry(ctx, func() (err error) { conn, err = pool.Conn(ctx); return err }); err != nil {
		return s.explain(err)
	}
	defer conn.Close()
	setUp := "PRAGMA query_only = 1"
	if mentions(sqlToken.FindAllString(text, -1), "wide") {
		view, err := s.wideView(ctx)
		if err != nil {
			return err
		}
		setUp = view + "; " + setUp
	}
	if err := s.retry(ctx, func() error { _, err := conn.ExecContext(ctx, setUp); return err }); err != nil {
		return s.explain(err)
	}
	// ATTACH and VACUUM INTO would write other files, even from a read-only connection.
	if _, err := sqlite.Limit(conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return err
	}
	if _, err := conn.ExecContext(ctx, fmt.Sprintf("PRAGMA hard_heap_limit = %d", memory)); err != nil {
		return err
	}
	var rows *sql.Rows
	if err := s.retry(ctx, func() (err error) { rows, err = conn.QueryContext(ctx, text, args...); return err }); err != nil {
		return s.explainQuery(err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		return usage.Errorf("queries are read-only, and this statement returns no rows")
	}
	values := make([]any, len(columns))
	into := make([]any, len(columns))
	for i := range into {
		into[i] = &values[i]
	}
	for err = header(columns); err == nil && rows.Next(); {
		if err = rows.Scan(into...); err == nil {
			err = row(values)
		}
	}
	return s.explainQuery(errors.Join(err, rows.Err()))
}

func (s *Store) explainQuery(err error) error {
	code := errorCode(err)
	if code == sqlite3.SQLITE_NOMEM || code == sqlite3.SQLITE_TOOBIG {
		return errors.New(
			"the query needs more memory than its limit, which is 1 GiB, or less on a small machine; narrow it, or use `sweep export`",
		)
	}
	if code != sqlite3.SQLITE_ERROR && code != sqlite3.SQLITE_READONLY {
		return s.explain(err)
	}
	message := driverWrapper.ReplaceAllString(err.Error(), "")
	if code == sqlite3.SQLITE_READONLY || strings.Contains(message, "too many attached") || strings.Contains(message, "cannot modify") {
		return usage.Errorf("queries are read-only: %s", message)
	}
	if match := unknownName.FindStringSubmatch(message); match != nil {
		names := slices.Sorted(maps.Keys(ViewColumns))
		if match[1] == "column" {
			names = slices.Concat(ViewColumns["results"], ViewColumns["curves"])
		}
		hint := suggest.Hint(match[2], names)
		if _, near := suggest.Nearest(match[2], names); !near && match[1] == "column" {
			hint = fmt.Sprintf(
				"; the view wide has a column for each axis and metric, and results has them in JSON, as point ->> '%s', "+
					"params ->> … or metrics ->> …; `sweep query --list` shows the columns",
				match[2],
			)
		}
		message += hint
	}
	return usage.Errorf("%s", message)
}

// ViewColumns lists the columns of the promised views.
var ViewColumns = map[string][]string{
	"results": strings.Fields(`sweep run_id solver state error r nu n b T L gamma d noise seed
		excess_risk theoretical_rate theoretical_slope seconds finished_at point params metrics tags note sweep_tags sweep_note code`),
	"curves":       {"run_id", "step", "metric", "value", "sequence"},
	"run_attempts": strings.Fields(`run_id attempt ending error started_at finished_at host pid log`),
	"parameters":   {"sweep", "run_id", "name", "value"},
}
