package store

// withoutIndex runs an insertion or a deletion of so many rows. If they are many beside those of the table, the
// index is built again afterwards: one sort is several times faster than as many writes all over an index.
// The change must not need that index, not even to find repeats.
func (q *session) withoutIndex(table, index string, rows int64, change func()) {
	const fewest = 2000
	if rows < fewest || q.count(`(SELECT 1 FROM `+table+` LIMIT ?)`, 2*rows) == 2*rows {
		change()
		return
	}
	var definition string
	q.query(`SELECT sql FROM main.sqlite_schema WHERE name = ?`, index).first(&definition)
	q.exec(`DROP INDEX main.` + index)
	change()
	q.exec(definition)
}
