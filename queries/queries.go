// Package queries embeds the named SQL of `sweep query --named`. Each file also runs in the sqlite3 shell.
package queries

import "embed"

// Files holds NAME.sql for each query. Its first line is a comment that says what it shows.
//
//go:embed *.sql
var Files embed.FS
