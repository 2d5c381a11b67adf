package store

import (
	"crypto/sha256"
	"hash/fnv"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/pipeline"
)

// A stage holds the points of a plan before any is stored. Filling it takes no lock, so workers
// go on meanwhile, and a spec that turns out bad leaves nothing behind.
type stage struct {
	*spool
	points int64
	grid   [sha256.Size]byte // a hash of their set
	setups []*run.Setup
	key    string // of the axis that varies fastest; empty where the points stay whole
}

// The places in a staged row. Those from stagedID on are taskColumns.
const (
	stagedPoint = iota
	stagedGroup
	stagedSetup
	stagedID
	stagedSolver
	stagedCost
	stagedTyped
)

var (
	stagedSlope = stagedTyped + len(typedParams) // with the rate, the run's own parameters and their stencil after it
	stagedWidth = stagedSlope + 4
)

// stage returns one that the caller must close, unless there is an error.
func (s *Store) stage(produce func(add func(run.Member) error) error) (*stage, error) {
	spool, err := s.newSpool()
	if err != nil {
		return nil, err
	}
	st := &stage{spool: spool}
	places := map[*run.Setup]int{}
	var row []any
	var first string
	err = pipeline.Run(produce, func(m run.Member) error {
		if _, known := places[m.Setup]; !known {
			places[m.Setup] = len(st.setups)
			st.setups = append(st.setups, m.Setup)
		}
		st.points++
		if st.points == 1 {
			first = m.Point
		} else if st.points == 2 && !isUsers(m.Setup) {
			st.key = fastestKey(first, m.Point)
		}
		for i, b := range sha256.Sum256([]byte(m.RunID + m.Point)) {
			st.grid[i] += b
		}
		row = taskValues(&m, append(row[:0], m.Point, groupNumber(m.Group), places[m.Setup]))
		return st.add(row)
	})
	if err == nil {
		err = st.flush()
	}
	if err != nil {
		st.close()
	}
	return st, err
}

// groupNumber is 0 for a run that is solved alone.
func groupNumber(key string) int64 {
	if key == "" {
		return 0
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(key))
	return int64(hash.Sum64())
}
