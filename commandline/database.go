package commandline

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

const defaultDatabase = "sweep.db"

func dbFlag() *cli.StringFlag {
	return &cli.StringFlag{Name: "db", Value: defaultDatabase, EnvVars: []string{"SWEEP_DB"}, Usage: "the database `FILE`"}
}

func databaseName(c *cli.Context) string { return cmp.Or(c.String("db"), defaultDatabase) }

// withDB makes an action that has the database open.
func withDB(access store.Access, action func(*cli.Context, *store.Store) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		db, err := store.Open(c.Context, databaseName(c), access)
		if err != nil {
			return err
		}
		for _, warning := range db.Warnings() {
			say("warning: %s", warning)
		}
		err = action(c, db)
		return errors.Join(err, db.Close())
	}
}

// withSweep makes an action on the sweep that the first argument names, or else on the one planned last.
func withSweep(access store.Access, action func(*cli.Context, *store.Store, store.Sweep) error) cli.ActionFunc {
	return withDB(access, func(c *cli.Context, db *store.Store) error {
		if c.Args().Present() && c.Args().First() == "" {
			return usage.Errorf("the sweep's name is empty")
		}
		sweep, err := db.Sweep(c.Context, c.Args().First())
		if err != nil {
			return err
		}
		return action(c, db, sweep)
	})
}

// namedSweeps returns the arguments, if each names a sweep.
func namedSweeps(c *cli.Context, db *store.Store) (names []string, err error) {
	for _, name := range c.Args().Slice() {
		sweep, err := db.Sweep(c.Context, name)
		if err != nil {
			return nil, err
		}
		names = append(names, sweep.Name)
	}
	return names, nil
}

// outputFile returns the file that --output names, which is required and must not destroy anything of value.
func outputFile(c *cli.Context, db *store.Store) (string, error) {
	path := c.String("output")
	if path == "" {
		return "", usage.Errorf("name a file with --output")
	}
	return path, db.CheckOutput(c.Context, path)
}
