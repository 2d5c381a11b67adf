package store

import (
	"iter"
	"strconv"
)

// withoutIndexes runs an insertion of so many rows into a table. If they are many, and more than it holds, the named
// indexes are built again afterwards: one sort is several times faster than as many writes all over an index.
// The insertion must not need those indexes, not even to find repeats.
func (q *session) withoutIndexes(table string, rows int64, insert func(), indexes ...string) {
	const fewest = 2000
	var definitions []string
	if rows >= fewest && q.count(`(SELECT 1 FROM `+table+` LIMIT ?)`, rows) < rows {
		for _, name := range indexes {
			var definition string
			q.query(`SELECT sql FROM main.sqlite_schema WHERE name = ?`, name).first(&definition)
			q.exec(`DROP INDEX main.` + name)
			definitions = append(definitions, definition)
		}
	}
	insert()
	for _, definition := range definitions {
		q.exec(definition)
	}
}

// listed is the most items in one JSON list of a statement, which is much faster than a parameter for each.
const listed = 8192

// lists yields the items 0 to count−1 as JSON lists, each with the number of its first item.
func lists(count int, appendItem func(text []byte, i int) []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var text []byte
		for first := 0; first < count; first += listed {
			text = append(text[:0], '[')
			for i := first; i < min(count, first+listed); i++ {
				text = append(appendItem(text, i), ',')
			}
			if text[len(text)-1] = ']'; !yield(first, string(text)) {
				return
			}
		}
	}
}

func numberLists(count int, at func(i int) int64) iter.Seq2[int, string] {
	return lists(count, func(text []byte, i int) []byte { return strconv.AppendInt(text, at(i), 10) })
}
