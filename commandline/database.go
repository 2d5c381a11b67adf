package commandline

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/sweep"
)

const defaultDatabase = "sweep.db"

func dbFlag() *cli.StringFlag {
	return &cli.StringFlag{Name: "db", Value: defaultDatabase, EnvVars: []string{"SWEEP_DB"}, Usage: "the database `FILE`"}
}

func databaseName(c *cli.Context) string { return cmp.Or(c.String("db"), defaultDatabase) }

// withDB makes an action that has the database open.
func withDB(open opener, action func(*cli.Context, *sweep.DB) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		db, err := open(c.Context, databaseName(c))
		if err != nil {
			return err
		}
		for _, warning := range db.Warnings() {
			say("warning: %s", warning)
		}
		db.TellWaits(notify)
		err = action(c, db)
		return errors.Join(err, db.Close())
	}
}

// withNewDB is withDB for an action that may create the database. If it then fails, it leaves no empty one behind.
func withNewDB(action func(*cli.Context, *sweep.DB) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		_, absent := os.Stat(databaseName(c))
		err := withDB(sweep.Open, action)(c)
		if err != nil && absent != nil {
			sweep.RemoveIfEmpty(context.WithoutCancel(c.Context), databaseName(c))
		}
		return err
	}
}

// withSweep makes an action on the sweep that the first argument names, or else on the one planned last.
func withSweep(open opener, action func(c *cli.Context, db *sweep.DB, name string) error) cli.ActionFunc {
	return withDB(open, func(c *cli.Context, db *sweep.DB) error {
		if c.Args().Present() && c.Args().First() == "" {
			return usage.Errorf("the sweep's name is empty")
		}
		name, err := db.Find(c.Context, c.Args().First())
		if err != nil {
			return err
		}
		return action(c, db, name)
	})
}

// namedSweeps returns the arguments, if each names a sweep.
func namedSweeps(c *cli.Context, db *sweep.DB) (names []string, err error) {
	for _, given := range c.Args().Slice() {
		name, err := db.Find(c.Context, given)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

var errNoOutput = usage.Errorf("name a file with --output")

// An opener is sweep.Open, sweep.OpenToWrite or sweep.OpenToRead.
type opener func(context.Context, string) (*sweep.DB, error)
