package store

// withoutIndexes runs an insertion or a deletion of so many rows. If they are many beside those of the table, the named
// indexes are built again afterwards: one sort is several times faster than as many writes all over an index.
// The change must not need those indexes, not even to find repeats.
func (q *session) withoutIndexes(table string, rows int64, change func(), indexes ...string) {
	const fewest = 2000
	var definitions []string
	if rows >= fewest && q.count(`(SELECT 1 FROM `+table+` LIMIT ?)`, 2*rows) < 2*rows {
		for _, name := range indexes {
			var definition string
			q.query(`SELECT sql FROM main.sqlite_schema WHERE name = ?`, name).first(&definition)
			q.exec(`DROP INDEX main.` + name)
			definitions = append(definitions, definition)
		}
	}
	change()
	for _, definition := range definitions {
		q.exec(definition)
	}
}
