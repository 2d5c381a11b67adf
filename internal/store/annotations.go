package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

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
		q.saveMarks(of, m)
	})
	return m, err
}

func (q *session) saveMarks(of Subject, m Marks) {
	var tags any
	if len(m.Tags) > 0 {
		tags = value.JSON(m.Tags)
	}
	q.put(`INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)`, of.Kind, of.Name, tags, orNull(m.Note))
}

// mergeMarks adds the tags, and the lines of a note, that a subject lacks.
func (q *session) mergeMarks() {
	q.exec(`INSERT OR IGNORE INTO marks SELECT kind, name, tags, note FROM in_marks`)
	var of Subject
	var tags, note string
	for range q.query(`SELECT kind, name, coalesce(tags, '[]'), coalesce(note, '') FROM (SELECT kind, name, tags, note FROM in_marks EXCEPT SELECT * FROM marks)`).
		into(&of.Kind, &of.Name, &tags, &note) {
		var theirs []string
		q.fail(json.Unmarshal([]byte(tags), &theirs))
		ours := q.marks(of)
		ours.Tags = slices.Compact(slices.Sorted(slices.Values(append(ours.Tags, theirs...))))
		lines := strings.FieldsFunc(ours.Note, func(r rune) bool { return r == '\n' })
		for line := range strings.SplitSeq(note, "\n") {
			if line != "" && !slices.Contains(lines, line) {
				ours.Note = strings.TrimPrefix(ours.Note+"\n"+line, "\n")
			}
		}
		q.saveMarks(of, ours)
	}
}
