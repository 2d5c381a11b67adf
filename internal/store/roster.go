package store

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"hash/fnv"
	"slices"
)

// A roster lists staged points in 32 bytes each, which is all that is needed to find and to number their runs.
type roster []entry

type entry struct {
	id       [12]byte
	position int32 // from 1
	cost     float64
	group    uint64 // 0 for a run that is solved alone
}

func newEntry(m *Member, position int64) entry {
	e := entry{position: int32(position), cost: m.Cost}
	_, _ = hex.Decode(e.id[:], []byte(m.RunID))
	if m.Group != "" {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(m.Group))
		e.group = hash.Sum64()
	}
	return e
}

func (e *entry) idStart() uint64 { return binary.BigEndian.Uint64(e.id[:]) }

func (r roster) sortByID() {
	slices.SortFunc(r, func(a, b entry) int {
		if order := cmp.Compare(a.idStart(), b.idStart()); order != 0 {
			return order
		}
		return cmp.Or(slices.Compare(a.id[8:], b.id[8:]), cmp.Compare(a.position, b.position))
	})
}

// sortForWork puts the longest runs first, and keeps each group together, behind its longest run.
// It overwrites the costs and the groups.
func (r roster) sortForWork() {
	byCost := func(a, b entry) int {
		if a.cost != b.cost {
			return cmp.Compare(b.cost, a.cost)
		}
		return cmp.Compare(a.position, b.position)
	}
	slices.SortFunc(r, func(a, b entry) int {
		if a.group != b.group {
			return cmp.Compare(a.group, b.group)
		}
		return byCost(a, b)
	})
	var leader entry
	for i, e := range r {
		if e.group == 0 || e.group != leader.group {
			leader = e
		}
		r[i].cost, r[i].group = leader.cost, uint64(leader.position)<<32|uint64(i)
	}
	slices.SortFunc(r, func(a, b entry) int {
		if a.cost != b.cost {
			return cmp.Compare(b.cost, a.cost)
		}
		return cmp.Compare(a.group, b.group)
	})
}

// findRuns returns the stored run of each position, or 0. The roster is sorted by id, so the index is read in order.
func (q *session) findRuns(r roster) []int64 {
	runs := make([]int64, len(r)+1)
	if q.count(`(SELECT 1 FROM runs LIMIT 1)`) == 0 {
		return runs
	}
	quotedID := func(text []byte, i int) []byte { return append(hex.AppendEncode(append(text, '"'), r[i].id[:]), '"') }
	var place int
	var run int64
	for first, ids := range lists(len(r), quotedID) {
		for range q.query(`SELECT j.key, x.id FROM json_each(?) j CROSS JOIN runs x ON x.run_id = j.value`, ids).into(&place, &run) {
			runs[r[first+place].position] = run
		}
	}
	return runs
}

// numberRuns gives numbers after lastOld to the runs that are new, in the order in which they will be worked off.
// That keeps a worker's writes together. It uses the roster up, and returns the first point of each new run in that order,
// and the run of every position. The run is negative where it is not new, or not at its first point.
func (q *session) numberRuns(r roster, lastOld int64) (fresh roster, runs []int64) {
	r.sortByID()
	runs, fresh = q.findRuns(r), r[:0]
	var repeats [][2]int32 // a position, and the first with its id
	for _, e := range r {
		switch {
		case runs[e.position] != 0:
			runs[e.position] *= -1
		case len(fresh) > 0 && fresh[len(fresh)-1].id == e.id:
			repeats = append(repeats, [2]int32{e.position, fresh[len(fresh)-1].position})
		default:
			fresh = append(fresh, e)
		}
	}
	fresh.sortForWork()
	for i, e := range fresh {
		runs[e.position] = lastOld + 1 + int64(i)
	}
	for _, repeat := range repeats {
		runs[repeat[0]] = -runs[repeat[1]]
	}
	return fresh, runs
}
