package commandline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

const (
	longestTag  = 100
	longestNote = 64 << 10
)

// findSubject takes a word for a sweep's name, or else for the start of a run's id.
func findSubject(c *cli.Context, db *store.Store, word string) (store.Subject, error) {
	if word == "" {
		return store.Subject{}, usage.Errorf("name a run or a sweep")
	}
	sweep, sweepErr := db.Sweep(c.Context, word)
	if !usage.Is(sweepErr) {
		return store.Subject{Kind: store.SweepKind, Name: sweep.Name}, sweepErr
	}
	run, err := db.Brief(c.Context, word)
	if err != nil && strings.Trim(strings.ToLower(word), "0123456789abcdef") != "" {
		return store.Subject{}, sweepErr
	}
	return store.Subject{Kind: store.RunKind, Name: run.RunID}, err
}

func mark(c *cli.Context, db *store.Store, change func(*store.Marks)) (string, store.Marks, error) {
	subject, err := findSubject(c, db, c.Args().First())
	if err != nil {
		return "", store.Marks{}, err
	}
	marks, err := db.Mark(c.Context, subject, change)
	return subject.Kind + " " + c.Args().First(), marks, err
}

func tagCommand() *cli.Command {
	return &cli.Command{
		Name: "tag", ArgsUsage: "RUN TAG...", Usage: "give tags to a run or a sweep",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "remove", Usage: "take the tags away", DisableDefaultText: true}, dbFlag()},
		Description: describe("A sweep's name may stand for RUN. `sweep runs --where 'tag = paper'` finds tagged runs.", "sweep tag 3fa9c2 paper baseline"),
		Action: withDB(store.Write, func(c *cli.Context, db *store.Store) error {
			given := c.Args().Tail()
			if slices.ContainsFunc(given, func(tag string) bool { return strings.TrimSpace(tag) == "" || len(tag) > longestTag }) {
				return usage.Errorf("a tag must have 1 to %d bytes", longestTag)
			}
			subject, marks, err := mark(c, db, func(m *store.Marks) {
				m.Tags = slices.DeleteFunc(m.Tags, func(tag string) bool { return slices.Contains(given, tag) })
				if !c.Bool("remove") {
					m.Tags = slices.Compact(slices.Sorted(slices.Values(append(m.Tags, given...))))
				}
			})
			if err == nil {
				say("the tags of %s: %s", subject, cmp.Or(strings.Join(marks.Tags, ", "), "none"))
			}
			return err
		}),
	}
}

func noteCommand() *cli.Command {
	return &cli.Command{
		Name: "note", ArgsUsage: "RUN TEXT...", Usage: "add a line to the note on a run or a sweep",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "replace", Usage: "replace the note; an empty text deletes it", DisableDefaultText: true}, dbFlag()},
		Description: describe("A sweep's name may stand for RUN.", `sweep note 3fa9c2 "the loss spikes at step 900"`),
		Action: withDB(store.Write, func(c *cli.Context, db *store.Store) error {
			text := strings.Join(c.Args().Tail(), " ")
			if len(text) > longestNote {
				return usage.Errorf("the text is longer than the limit of 64 KiB")
			}
			subject, _, err := mark(c, db, func(m *store.Marks) {
				if c.Bool("replace") {
					m.Note = ""
				}
				m.Note = strings.TrimSpace(m.Note + "\n" + text)
			})
			if err == nil {
				say("noted on %s", subject)
			}
			return err
		}),
	}
}
