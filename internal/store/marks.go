package store

import (
	"context"
	"encoding/json"

	"github.com/sweep/sweep/internal/value"
)

// Marks are what a user says of a run or a sweep.
type Marks struct {
	Tags []string
	Note string
}

// A Subject is a run by its id, or a sweep by its name.
type Subject struct{ Kind, Name string }

// The kinds of subject.
const (
	RunKind   = "run"
	SweepKind = "sweep"
)

func (q *session) marks(of Subject) (m Marks) {
	var tags string
	if q.query(`SELECT coalesce(tags, '[]'), coalesce(note, '') FROM marks WHERE kind = ? AND name = ?`, of.Kind, of.Name).first(&tags, &m.Note) {
		q.fail(json.Unmarshal([]byte(tags), &m.Tags))
	}
	return m
}

// Marks returns those of a subject.
func (s *Store) Marks(ctx context.Context, of Subject) (m Marks, err error) {
	err = s.read(ctx, func(q *session) { m = q.marks(of) })
	return m, err
}

// Mark changes the marks of a subject, and returns them.
func (s *Store) Mark(ctx context.Context, of Subject, change func(*Marks)) (m Marks, err error) {
	err = s.write(ctx, func(q *session) {
		m = q.marks(of)
		change(&m)
		var tags any
		if len(m.Tags) > 0 {
			tags = value.JSON(m.Tags)
		}
		q.put(`INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)`, of.Kind, of.Name, tags, orNull(m.Note))
	})
	return m, err
}

// mergeMarks adds the tags that a subject lacks, and a note that its own does not hold.
func (q *session) mergeMarks() {
	q.exec(`INSERT INTO marks SELECT kind, name, tags, note FROM in_marks WHERE true ON CONFLICT DO UPDATE SET
		tags = nullif((SELECT json_group_array(DISTINCT value) FROM (SELECT value FROM json_each(marks.tags) UNION ALL SELECT value FROM json_each(excluded.tags))), '[]'),
		note = CASE WHEN instr(marks.note, excluded.note) THEN marks.note WHEN instr(excluded.note, marks.note) THEN excluded.note
			ELSE nullif(concat_ws(char(10), marks.note, excluded.note), '') END`)
}
