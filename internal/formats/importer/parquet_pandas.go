package importer

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// A pandasNote is what pandas adds to a Parquet file.
type pandasNote struct {
	Indices []json.RawMessage `json:"index_columns"`
	Columns []struct {
		Name string `json:"field_name"`
		Type string `json:"numpy_type"`
	}
}

func pandasNoteOf(file *parquet.File) (note pandasNote) {
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &note) // another program's file has none
	return note
}

// durationTicks returns the unit of each column of durations, for which Parquet has no type.
func (n pandasNote) durationTicks() map[string]time.Duration {
	ticks := map[string]time.Duration{}
	for _, c := range n.Columns {
		if unit, isDuration := strings.CutPrefix(c.Type, "timedelta64["); isDuration {
			ticks[c.Name], _ = time.ParseDuration("1" + strings.TrimSuffix(unit, "]"))
		}
	}
	return ticks
}

// A rangeIndex counts in even steps, and has no column.
type rangeIndex struct {
	Name        string
	Start, Step int64
}

// namedRange returns the index, if it is a range with a name.
func (n pandasNote) namedRange() (index rangeIndex) {
	if len(n.Indices) == 1 {
		_ = json.Unmarshal(n.Indices[0], &index) // any other index is the name of a column
	}
	return index
}
