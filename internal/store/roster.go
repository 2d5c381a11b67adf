package store

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"runtime/debug"
	"slices"
)

// A roster lists the points of a plan, or the runs of a merge, in 32 bytes each, which is all that is needed to find and to
// number their runs.
type roster []entry

type entry struct {
	id       [12]byte
	position int32 // from 1
	cost     float64
	group    uint64 // 0 for a run that is solved alone
}

// roster also returns where each position's row ends, after a first 0.
func (st *stage) roster() (points roster, ends []int64, err error) {
	ends = make([]int64, 1, st.points+1)
	points = make(roster, 0, st.points)
	var row []any
	err = st.each(func(offset int64, stored spooled) error {
		row = stored.appendValues(row[:0], stagedGroup, stagedCost+1)
		at := func(place int) any { return row[place-stagedGroup] }
		e := entry{position: int32(len(points) + 1), cost: at(stagedCost).(float64), group: uint64(at(stagedGroup).(int64))}
		_, err := hex.Decode(e.id[:], []byte(at(stagedID).(string)))
		points = append(points, e)
		ends = append(ends, offset+int64(len(stored)))
		return err
	})
	return points, ends, err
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

func (r roster) sortByPosition() {
	slices.SortFunc(r, func(a, b entry) int { return cmp.Compare(a.position, b.position) })
}

// sortForWork puts runs in the order in which they will be worked off, which keeps a worker's writes together:
// the longest first, and each group behind its longest run.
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
		r[i].cost = leader.cost
		r[i].group = uint64(leader.position)<<32 | uint64(i)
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
	var place int
	var run int64
	for some := range slices.Chunk(r, 8192) {
		ids := []byte{'['}
		for _, e := range some {
			ids = append(hex.AppendEncode(append(ids, '"'), e.id[:]), '"', ',')
		}
		ids[len(ids)-1] = ']'
		for range q.query(`SELECT j.key, x.id FROM json_each(?) j CROSS JOIN runs x ON x.run_id = j.value`,
			string(ids)).into(&place, &run) {
			runs[some[place].position] = run
		}
	}
	return runs
}

// A numbering gives each position of a roster its run.
type numbering struct {
	runs           []int64 // by position, from 1; negative at every one but the first of a new run
	lastOld, added int64
}

// numberRuns numbers the new runs in the order that sort gives them. It uses the roster up, and returns their positions in that order.
func (q *session) numberRuns(r roster, sort func(roster)) (a numbering, positions []int32) {
	q.query(`SELECT coalesce(max(id), 0) FROM runs`).first(&a.lastOld)
	r.sortByID()
	runs, fresh := q.findRuns(r), r[:0]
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
	sort(fresh)
	positions = make([]int32, len(fresh))
	for i, e := range fresh {
		runs[e.position] = a.lastOld + 1 + int64(i)
		positions[i] = e.position
	}
	for _, repeat := range repeats {
		runs[repeat[0]] = -runs[repeat[1]]
	}
	a.runs, a.added = runs, int64(len(fresh))
	return a, positions
}

// releaseRoster gives back the memory of a large one that is used up, before SQLite takes its own.
func releaseRoster(entries int64) {
	if entries > 100_000 {
		debug.FreeOSMemory()
	}
}
