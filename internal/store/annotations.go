package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// Annotations are what a user says of a run or a sweep.
type Annotations struct {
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

func (q *session) annotations(of Subject) (m Annotations) {
	var tags string
	if q.query(`SELECT coalesce(tags, '[]'), coalesce(note, '') FROM marks WHERE kind = ? AND name = ?`,
		of.Kind, of.Name).first(&tags, &m.Note) {
		q.fail(json.Unmarshal([]byte(tags), &m.Tags))
	}
	return m
}

// Annotations returns those of a subject.
func (s *Store) Annotations(ctx context.Context, of Subject) (m Annotations, err error) {
	err = s.read(ctx, func(q *session) { m = q.annotations(of) })
	return m, err
}

// Annotate changes the annotations of a subject, and returns them.
func (s *Store) Annotate(ctx context.Context, of Subject, change func(*Annotations)) (m Annotations, err error) {
	err = s.write(ctx, func(q *session) {
		m = q.annotations(of)
		change(&m)
		q.saveAnnotations(of, m)
	})
	return m, err
}

func (q *session) saveAnnotations(of Subject, m Annotations) {
	var tags any
	if len(m.Tags) > 0 {
		tags = value.JSON(m.Tags)
	}
	q.put(`INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)`, of.Kind, of.Name, tags, orNull(m.Note))
}

// mergeAnnotations adds the tags, and the lines of a note, that a subject lacks.
func (q *session) mergeAnnotations() {
	q.exec(`INSERT OR IGNORE INTO marks SELECT kind, name, tags, note FROM in_marks`)
	var of Subject
	var tags, note string
	for range q.query(`SELECT kind, name, coalesce(tags, '[]'), coalesce(note, '') FROM (SELECT kind, name, tags, note
		FROM in_marks EXCEPT SELECT * FROM marks)`).
		into(&of.Kind, &of.Name, &tags, &note) {
		var theirs []string
		q.fail(json.Unmarshal([]byte(tags), &theirs))
		ours := q.annotations(of)
		ours.Tags = slices.Compact(slices.Sorted(slices.Values(append(ours.Tags, theirs...))))
		lines := strings.FieldsFunc(ours.Note, func(r rune) bool { return r == '\n' })
		for line := range strings.SplitSeq(note, "\n") {
			if line != "" && !slices.Contains(lines, line) {
				ours.Note = strings.TrimPrefix(ours.Note+"\n"+line, "\n")
			}
		}
		q.saveAnnotations(of, ours)
	}
}

// Subject takes a word for a sweep's name, or else for the start of a run's id.
func (s *Store) Subject(ctx context.Context, word string) (Subject, error) {
	if word == "" {
		return Subject{}, usage.Errorf("name a run or a sweep")
	}
	sweep, sweepErr := s.Sweep(ctx, word)
	if !usage.Is(sweepErr) {
		return Subject{Kind: SweepKind, Name: sweep.Name}, sweepErr
	}
	found, err := s.Brief(ctx, word)
	if err != nil && strings.Trim(strings.ToLower(word), "0123456789abcdef") != "" {
		return Subject{}, sweepErr
	}
	return Subject{Kind: RunKind, Name: found.RunID}, err
}
