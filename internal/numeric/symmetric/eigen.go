package symmetric

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/value"
)

// Eigen returns the eigenvalues, largest first, and their vectors. Those take the place of the matrix's rows, so t is used up.
//
// The columns of the identity go through every reflection, and then through every rotation of the QR iteration.
// That makes them the columns of Vᵀ. They go a tile at a time, since a tile stays in the cache.
func (t *Tridiagonal) Eigen(rows [][]float64) (values []float64, vectors [][]float64, err error) {
	tiles := t.reflectedIdentity(len(rows[0]))
	var waiting []chase
	rotate := func() {
		for _, tile := range tiles {
			for _, c := range waiting {
				t.kernels.LaneRotate(tile[c.first*t.kernels.Lanes:], c.turns)
			}
		}
		waiting = waiting[:0]
	}
	const chasesAtOnce = 16
	err = t.diagonalize(func(c chase) {
		if waiting = append(waiting, c); len(waiting) == chasesAtOnce {
			rotate()
		}
	})
	if err != nil {
		return nil, nil, err
	}
	rotate()
	order := make([]int, len(t.diagonal))
	lanes := t.kernels.Lanes
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(t.diagonal[b], t.diagonal[a]) })
	for k, i := range order {
		values = append(values, t.diagonal[i])
		for place, tile := range tiles {
			copy(rows[k][place*lanes:], tile[i*lanes:][:lanes])
		}
	}
	return values, rows, nil
}

// reflectedIdentity returns Qᵀ in tiles. A reflection is a step of least squares with the size 2 and the target 0.
func (t *Tridiagonal) reflectedIdentity(width int) (tiles [][]float64) {
	const atOnce = 32
	lanes := t.kernels.Lanes
	targets := slices.Repeat([]*float64{new(0.0)}, atOnce)
	twos := slices.Repeat([]float64{2}, lanes)
	ones := slices.Repeat([]float64{1}, atOnce)
	for first := 0; first < len(t.diagonal); first += lanes {
		tile := kernel.Aligned[float64](width * lanes)
		for lane := range min(lanes, len(t.diagonal)-first) {
			tile[(first+lane)*lanes+lane] = 1
		}
		for from := 0; from < len(t.reflections); from += atOnce {
			var some [][]float64
			for _, v := range t.reflections[from:min(from+atOnce, len(t.reflections))] {
				some = append(some, v[from:])
			}
			t.kernels.LaneRows(tile[from*lanes:], nil, some, targets, twos, ones[:len(some)])
		}
		tiles = append(tiles, tile)
	}
	return tiles
}

// A chase is the rotations of one QR step, for kernel.LaneRotate from the given row on.
type chase struct {
	first int
	turns []float64
}

// diagonalize drives the entries beside the diagonal to rounding, by implicit QR steps with Wilkinson's shift.
func (t *Tridiagonal) diagonalize(apply func(chase)) error {
	d := t.diagonal
	e := t.beside
	norm := 0.0
	for _, x := range slices.Concat(d, e) {
		norm = max(norm, math.Abs(x))
	}
	if !value.Finite(norm) {
		return errors.New("the matrix is not finite")
	}
	// An entry counts as zero beside its neighbours, which keeps small eigenvalues of a graded matrix exact, or far below the whole.
	const rounding = 0x1p-53
	isZero := func(i int) bool {
		return math.Abs(e[i]) <= rounding*max(math.Abs(d[i])+math.Abs(d[i+1]), rounding*norm)
	}
	for last, steps := len(d)-1, 0; last > 0; steps++ {
		if isZero(last - 1) {
			last--
			continue
		} else if steps > 30*len(d) {
			return errors.New("the QR iteration does not converge")
		}
		first := last - 1
		for first > 0 && !isZero(first-1) {
			first--
		}
		apply(chase{first, qrStep(d[first:last+1], e[first:last])})
	}
	return nil
}

// qrStep chases the bulge of one shifted step down a block, and returns each rotation's cosine and sine.
func qrStep(d, e []float64) (turns []float64) {
	last := len(e)
	half, corner := (d[last-1]-d[last])/2, e[last-1]
	shift := d[last] - corner*(corner/(half+math.Copysign(math.Hypot(half, corner), half)))
	x, bulge := d[0]-shift, e[0]
	turns = make([]float64, 0, 2*last)
	for k := range last {
		length := math.Hypot(x, bulge)
		c := 1.0
		s := 0.0
		if length > 0 {
			c, s = x/length, bulge/length
		}
		if k > 0 {
			e[k-1] = length
		}
		change := s*(d[k+1]-d[k]) + 2*c*e[k]
		d[k] += s * change
		d[k+1] -= s * change
		e[k] = c*change - e[k]
		if x = e[k]; k+1 < last {
			bulge, e[k+1] = s*e[k+1], c*e[k+1]
		}
		turns = append(turns, c, s)
	}
	return turns
}
