package sweep

import (
	"context"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

const (
	longestTag  = 100
	longestNote = 64 << 10
)

// Tag gives tags to a sweep or a run, and returns all that it then has.
func (db *DB) Tag(ctx context.Context, sweepOrRun string, tags ...string) ([]string, error) {
	if slices.ContainsFunc(tags, func(tag string) bool { return strings.TrimSpace(tag) == "" || len(tag) > longestTag }) {
		return nil, usage.Errorf("a tag must have 1 to %d bytes", longestTag)
	}
	after, err := db.annotate(ctx, sweepOrRun, func(a *store.Annotations) {
		a.Tags = slices.Compact(slices.Sorted(slices.Values(append(a.Tags, tags...))))
	})
	return after.Tags, err
}

// Untag takes tags away, and returns those that are left.
func (db *DB) Untag(ctx context.Context, sweepOrRun string, tags ...string) ([]string, error) {
	after, err := db.annotate(ctx, sweepOrRun, func(a *store.Annotations) {
		a.Tags = slices.DeleteFunc(a.Tags, func(tag string) bool { return slices.Contains(tags, tag) })
	})
	return after.Tags, err
}

// Note adds a line to the note on a sweep or a run, or replaces that note.
func (db *DB) Note(ctx context.Context, sweepOrRun, text string, replace bool) error {
	if len(text) > longestNote {
		return usage.Errorf("the text is longer than the limit of 64 KiB")
	}
	_, err := db.annotate(ctx, sweepOrRun, func(a *store.Annotations) {
		if replace {
			a.Note = ""
		}
		a.Note = strings.TrimSpace(a.Note + "\n" + text)
	})
	return err
}

func (db *DB) annotate(ctx context.Context, sweepOrRun string, change func(*store.Annotations)) (store.Annotations, error) {
	subject, err := db.store().Subject(ctx, sweepOrRun)
	if err != nil {
		return store.Annotations{}, err
	}
	return db.store().Annotate(ctx, subject, change)
}
