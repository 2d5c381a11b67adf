package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/atomicfile"
)

// MaxShards is the most shards that one sweep is cut into.
const MaxShards = 10_000

// A Shard is a database that holds a part of a sweep's pending runs.
type Shard struct {
	Path string
	Runs int64
	Cost float64
}

// assign deals a sweep's pending runs into temp.assigned: longest first, each lot to the lightest shard.
// It makes no empty shard.
func (q *session) assign(sweep Sweep, count int, bundle Bundler) []Shard {
	q.exec(`CREATE TEMP TABLE assigned (shard INTEGER, run INTEGER, PRIMARY KEY (shard, run)) WITHOUT ROWID`)
	if sweep.Settings.Outside {
		return nil
	}
	shards := make([]Shard, count)
	lightest := make([]int, count) // shards by ascending cost
	for i := range lightest {
		lightest[i] = i
	}
	assigned := q.batch(`INSERT INTO assigned`, 2)
	for _, l := range q.lots(sweep, bundle) {
		i := lightest[0]
		for _, run := range l.Runs {
			assigned.add(i, run)
		}
		shards[i].Runs += int64(len(l.Runs))
		shards[i].Cost += l.Cost + bookkeeping*float64(len(l.Runs))
		lighter := sort.Search(count-1, func(k int) bool { return shards[lightest[k+1]].Cost > shards[i].Cost })
		copy(lightest, lightest[1:lighter+1])
		lightest[lighter] = i
	}
	assigned.flush()
	return slices.DeleteFunc(shards, func(s Shard) bool { return s.Runs == 0 })
}

// Shard writes a sweep's pending runs to at most count new databases, all or none. The runs stay pending here.
func (s *Store) Shard(ctx context.Context, sweep Sweep, count int, bundle Bundler, path func(i int) string) (shards []Shard, err error) {
	err = s.session(ctx, true, func(q *session) {
		q.read(func() { shards = q.assign(sweep, count, bundle) })
		q.writeShards(sweep, shards, path)
	})
	return shards, err
}

func (q *session) writeShards(sweep Sweep, shards []Shard, path func(i int) string) {
	for i := range shards {
		shards[i].Path = path(i)
		for _, taken := range []string{shards[i].Path, shards[i].Path + "-wal"} {
			if size(taken) > 0 {
				q.fail(fmt.Errorf("%s exists, and may hold results; merge and delete it, or use another folder", taken))
			}
		}
	}
	if len(shards) == 0 || q.err != nil {
		return
	}
	scratch, err := filepath.Abs(filepath.Join(filepath.Dir(shards[0].Path), ".shards.partial"))
	q.fail(err)
	remove, err := atomicfile.Scratch(scratch)
	if err != nil {
		q.fail(err)
		return
	}
	defer remove()
	empty, err := emptyDatabase(q.ctx, scratch)
	q.fail(err)
	draft := func(i int) string { return filepath.Join(scratch, fmt.Sprint(i)) }
	for i := 0; i < len(shards) && q.err == nil; i++ {
		q.fail(os.WriteFile(draft(i), empty, q.store.FileMode()))
		q.exec(`ATTACH ? AS shard`, uri(draft(i), "mode=rw"))
		q.read(func() { q.fillShard(sweep, i) })
		q.exec(`DETACH shard`)
	}
	for i := 0; i < len(shards) && q.err == nil; i++ {
		q.fail(errors.Join(os.MkdirAll(filepath.Dir(shards[i].Path), 0o777), os.Rename(draft(i), shards[i].Path)))
	}
}

func emptyDatabase(ctx context.Context, scratch string) ([]byte, error) {
	empty, err := Open(ctx, filepath.Join(scratch, "new"), Create)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(scratch, "empty")
	if err := errors.Join(empty.Snapshot(ctx, path), empty.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func (q *session) fillShard(sweep Sweep, shard int) {
	const mine = `(SELECT run FROM assigned WHERE shard = ?1)`
	q.exec(`INSERT INTO shard.plans SELECT * FROM main.plans WHERE id IN (SELECT plan FROM main.runs WHERE id IN `+mine+`
		UNION SELECT plan FROM main.sweeps WHERE id = ?2)`, shard, sweep.ID)
	q.exec(`INSERT INTO shard.setups SELECT * FROM main.setups WHERE id IN (SELECT setup FROM main.runs WHERE id IN `+mine+`
		UNION SELECT setup FROM main.theories WHERE sweep = ?2)`, shard, sweep.ID)
	q.exec(`INSERT INTO shard.sweeps SELECT * FROM main.sweeps WHERE id = ?`, sweep.ID)
	q.exec(`INSERT INTO shard.runs SELECT * FROM main.runs WHERE id IN `+mine, shard)
	points := q.exec(`INSERT INTO shard.members SELECT * FROM main.members INDEXED BY members_by_run WHERE run IN `+mine+` AND sweep = ?2`,
		shard, sweep.ID)
	q.exec(`INSERT INTO shard.stencils SELECT * FROM main.stencils
		WHERE id IN (SELECT params_stencil FROM shard.runs UNION SELECT point_stencil FROM shard.members)`)
	q.exec(`INSERT INTO shard.theories SELECT t.* FROM shard.members CROSS JOIN main.theories t USING (sweep, position, run)`)
	q.exec(`INSERT INTO shard.queue SELECT run, sweep, cost, count(*) FROM shard.members JOIN shard.runs x ON x.id = run GROUP BY run`)
	q.exec(`INSERT INTO shard.sweep_files SELECT * FROM main.sweep_files WHERE sweep = ?`, sweep.ID)
	q.exec(`INSERT INTO shard.tasks SELECT * FROM main.tasks WHERE run IN `+mine, shard)
	for _, table := range []string{"points", "curve_ends"} { // of attempts that were cut short
		q.exec(`INSERT INTO shard.`+table+` SELECT * FROM main.`+table+` WHERE run IN `+mine, shard)
	}
	q.exec(`INSERT INTO shard.layouts SELECT * FROM main.layouts WHERE id IN (SELECT layout FROM shard.points)`)
	q.exec(`UPDATE shard.sweeps SET points = ?, partial = 1, cancelled = 0`, points)
	q.exec(`UPDATE shard.log_mark SET lineage = hex(randomblob(8))`)
	q.exec(`INSERT INTO shard.seal VALUES (?)`, q.sealOf("shard"))
}

// A Bundler gathers pending runs into the lots that should stay together. It gets them in the order of their numbers.
type Bundler func(pending iter.Seq[*run.Claim]) []run.Lot

// lots returns a sweep's pending runs, longest first.
func (q *session) lots(sweep Sweep, bundle Bundler) []run.Lot {
	lots := bundle(func(yield func(*run.Claim) bool) {
		var c run.Claim
		var setup int64
		setups := map[int64]*run.Setup{}
		for range q.query(`SELECT run, q.cost, setup, `+paramsOfRun+` FROM queue q CROSS JOIN runs x ON id = run
			WHERE +sweep = ? AND run NOT IN (SELECT run FROM claims) ORDER BY run`, sweep.ID).into(&c.Run, &c.Cost, &setup, &c.Params) {
			c.Setup = q.setup(setups, setup)
			if !yield(&c) {
				return
			}
		}
	})
	slices.SortStableFunc(lots, func(a, b run.Lot) int { return cmp.Compare(b.Cost, a.Cost) })
	return lots
}
