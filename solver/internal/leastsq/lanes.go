package leastsq

import (
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// The widest problems that gain from lockstep. A tile must stay in the second-level cache, or with dense rows in the first.
const (
	widestSignLanes = 4096
	widestRowLanes  = 128
)

// FitsLanes reports whether the run may be given Lockstep.
func (c *Config) FitsLanes(dense bool) bool {
	if dense {
		return c.B == 1 && c.D <= widestRowLanes && !c.needsOptimizer() && c.EMA == 0
	}
	return kernel.Octet%c.B == 0 && c.D <= widestSignLanes && !c.needsOptimizer()
}

// A tileStepper takes tiles through the model's block.
type tileStepper interface {
	// place returns the row of a tile that holds a coordinate.
	place(i int) int
	// prepare does the work on a new block that all tiles share.
	prepare()
	step(t *tile, sums []*tileSum)
}

// A tile holds the iterates of some trajectories, one in each lane.
type tile struct {
	iterates, gammas []float64
	trajectories     []*trajectory
}

// A tileSum is a blockSum for each lane.
type tileSum struct {
	like   *blockSum // one of them, for its weights
	vector []float64
}

// lanes steps trajectories in lockstep. Their own iterates are stale until they are fetched.
// The methods that move an iterate do nothing on nil.
type lanes struct {
	tileStepper
	count   int   // in a tile
	offsets []int // of each coordinate's row
	tiles   []*tile
	seats   map[*trajectory][]float64 // the tile, from the trajectory's lane on
	sums    []*tileSum
}

func newLanes(s *simulation) *lanes {
	l := &lanes{count: s.kernels.Lanes}
	switch m := s.model.(type) {
	case *signs:
		l.tileStepper = newSignTiles(m, int(s.batch), s.shape)
	case interface{ dense() *rows }:
		l.tileStepper = rowTiles{m.dense(), s.shape}
	}
	for i := range s.trajectories[0].iterate {
		l.offsets = append(l.offsets, l.place(i)*l.count)
	}
	l.seat(s.trajectories)
	return l
}

// seat deals the trajectories into as few tiles as hold them.
func (l *lanes) seat(trajectories []*trajectory) {
	l.tiles = nil
	l.seats = map[*trajectory][]float64{}
	for some := range slices.Chunk(slices.Clone(trajectories), l.count) {
		t := &tile{kernel.Aligned[float64](len(l.offsets) * l.count), kernel.Aligned[float64](l.count), some}
		for lane, each := range some {
			t.gammas[lane] = each.gamma
			l.seats[each] = t.iterates[lane:]
			l.put(each)
		}
		l.tiles = append(l.tiles, t)
	}
}

func (l *lanes) put(t *trajectory) {
	if l != nil {
		lane := l.seats[t]
		for i, offset := range l.offsets {
			lane[offset] = t.iterate[i]
		}
	}
}

func (l *lanes) fetch(t *trajectory) {
	if l != nil {
		l.takeOut(t.iterate, l.seats[t])
	}
}

func (l *lanes) takeOut(vector, lane []float64) {
	vector = vector[:len(l.offsets)]
	for i, offset := range l.offsets {
		vector[i] = lane[offset]
	}
}

// advance takes the trajectories through a whole block, and fills their sums.
func (l *lanes) advance(trajectories []*trajectory) {
	if len(trajectories) < len(l.seats) {
		for _, t := range trajectories {
			l.fetch(t)
		}
		l.seat(trajectories)
	}
	l.prepare()
	for _, t := range l.tiles {
		sums := l.sumsOf(t)
		l.step(t, sums)
		for lane, each := range t.trajectories {
			for _, own := range each.sums {
				l.takeOut(own.vector, sums[indexOfKeep(sums, own.keep)].vector[lane:])
			}
		}
	}
}

func indexOfKeep(sums []*tileSum, keep float64) int {
	return slices.IndexFunc(sums, func(s *tileSum) bool { return s.like.keep == keep })
}

// sumsOf returns an empty sum for each way of averaging that a lane wants.
func (l *lanes) sumsOf(t *tile) []*tileSum {
	used := 0
	for _, each := range t.trajectories {
		for _, own := range each.sums {
			if indexOfKeep(l.sums[:used], own.keep) >= 0 {
				continue
			}
			if used == len(l.sums) {
				l.sums = append(l.sums, &tileSum{vector: kernel.Aligned[float64](len(t.iterates))})
			}
			l.sums[used].like = own
			clear(l.sums[used].vector)
			used++
		}
	}
	return l.sums[:used]
}

// rowTiles steps through dense rows.
type rowTiles struct {
	*rows
	shape []float64
}

func (rowTiles) place(i int) int { return i }

func (r rowTiles) prepare() { r.kernels.Fetch(r.x, r.y) }

func (r rowTiles) step(t *tile, sums []*tileSum) {
	var sum []float64
	if len(sums) > 0 {
		sum = sums[0].vector
	}
	r.kernels.LaneRows(t.iterates, sum, r.x, r.y, t.gammas, r.shape)
}
