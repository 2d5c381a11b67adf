// Package migrations embeds the numbered SQL files that define the database format.
// A released file is never edited.
package migrations

import "embed"

// Files holds the migrations, in the form that goose reads.
//
//go:embed *.sql
var Files embed.FS
