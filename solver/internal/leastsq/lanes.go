package leastsq

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// widestLanes is the widest problem that gains from lockstep, since a tile must stay in the second-level cache.
const widestLanes = 4096

// FitsLanes reports whether the run may be given Lockstep.
func (c *Config) FitsLanes(dense bool) bool {
	switch {
	case cmp.Or(c.Sketch, c.D) > widestLanes || c.WeightDecay > 0:
		return false
	case c.takesMatrices(dense):
		return !c.Nesterov
	case dense:
		return kernel.Octet%c.B == 0 && c.Momentum == 0 && c.EMA == 0
	}
	return kernel.Octet%c.B == 0 && (c.Momentum == 0 || c.Momentum >= leastLaneMomentum)
}

// takesMatrices reports whether a batch is long enough to be taken as matrix products, and of a size that they serve.
func (c *Config) takesMatrices(dense bool) bool {
	if dense {
		return c.B >= kernel.Quad
	}
	return c.B%kernel.SpreadSize == 0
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
	move             []float64 // minus gamma times what momentum keeps of the velocity, and the parts of a long batch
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
	seats   map[*trajectory]seat
	moves   bool // its tiles have a move
	sums    []*tileSum
}

type seat struct {
	*tile
	lane int
}

func newLanes(s *simulation, c *Config) *lanes {
	l := &lanes{count: s.kernels.Lanes}
	l.moves = c.Momentum > 0 || c.B > int64(s.block)
	if c.takesMatrices(c.problem().dense()) {
		l.tileStepper = newBatchTiles(s, c)
	} else {
		l.tileStepper = s.tiles(c, s.shape)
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
	l.seats = map[*trajectory]seat{}
	for some := range slices.Chunk(slices.Clone(trajectories), l.count) {
		t := &tile{
			iterates:     kernel.Aligned[float64](kernel.Pad(len(l.offsets), kernel.Octet) * l.count),
			gammas:       kernel.Aligned[float64](l.count),
			trajectories: some,
		}
		if l.moves {
			t.move = kernel.Aligned[float64](len(t.iterates))
		}
		for lane, each := range some {
			t.gammas[lane] = each.gamma
			l.seats[each] = seat{t, lane}
			l.put(each)
		}
		l.tiles = append(l.tiles, t)
	}
}

func (l *lanes) put(t *trajectory) {
	if l == nil {
		return
	}
	s := l.seats[t]
	for i, offset := range l.offsets {
		s.iterates[s.lane+offset] = t.iterate[i]
		if t.laneMove != nil {
			s.move[s.lane+offset] = t.laneMove[i]
		}
	}
}

func (l *lanes) fetch(t *trajectory) {
	if l == nil {
		return
	}
	s := l.seats[t]
	l.takeOut(t.iterate, s.iterates[s.lane:])
	if t.laneMove != nil {
		l.takeOut(t.laneMove, s.move[s.lane:])
		floats.ScaleTo(t.optimizer.velocity, -1/(t.gamma*t.optimizer.Momentum), t.laneMove)
	}
}

// gather adds the loaded part of a batch that is longer than a block.
func (l *lanes) gather() {
	l.prepare()
	for _, t := range l.tiles {
		l.tileStepper.(*batchTiles).descend(t.move, t, 0, 1)
	}
}

func (l *lanes) takeOut(vector, lane []float64) {
	vector = vector[:len(l.offsets)]
	for i, offset := range l.offsets {
		vector[i] = lane[offset]
	}
}

// reseat closes the gaps that ended trajectories have left.
func (l *lanes) reseat(trajectories []*trajectory) {
	if len(trajectories) < len(l.seats) {
		for _, t := range trajectories {
			l.fetch(t)
		}
		l.seat(trajectories)
	}
}

// advance takes the trajectories through a whole block, and fills their sums.
func (l *lanes) advance() {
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
