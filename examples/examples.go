// Package examples embeds the specs of `sweep example`, and the files that they need.
package examples

import "embed"

// Files holds the examples. The first line of each says what it shows.
//
//go:embed *.yaml train.py sample.csv
var Files embed.FS

//go:generate go run ./internal/sample sample.csv
