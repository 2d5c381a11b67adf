package leastsq

import (
	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// leastLaneMomentum keeps its power over a block, about 1e-134, far from the smallest float.
const leastLaneMomentum = 0.3

// momentumTiles is signTiles with momentum β. Within a block of n steps, a tile holds the iterate and the move
// as they would be at the block's end if no more gradients came. Each then changes only by multiples of σ∘z, as a plain
// iterate does, and the true iterate is a sum of the two.
//
// With e_t gamma times the gradient of step t, and m gamma times the velocity, a step of shape h_t is
//
//	u ← u − h_t·(ofGradient·e_t + ofVelocity·m)        m ← β·m + e_t        move = −β·m
type momentumTiles struct {
	*signTiles
	Method

	// For each step t:
	coast []float64 // how far m alone will still move u: R_t = h_t·ofVelocity + β·R_(t+1)
	reach []float64 // how far e_t will have moved u in the end
	fade  []float64 // β^(n−t)
	ofSum []float64

	// The same for each sample, and what its dot with the move counts.
	sampleReach, sampleFade, ofMove []float64
	moveDots, moveTables            []float64
}

func newMomentumTiles(plain *signTiles, method Method) *momentumTiles {
	steps := len(plain.stepShape)
	samples := len(plain.shape)
	m := &momentumTiles{
		signTiles:   plain,
		Method:      method,
		coast:       make([]float64, steps+1),
		reach:       make([]float64, steps),
		fade:        make([]float64, steps+1),
		ofSum:       make([]float64, steps),
		sampleReach: make([]float64, samples),
		sampleFade:  make([]float64, samples),
		ofMove:      make([]float64, samples),
		moveDots:    kernel.Aligned[float64](kernel.Octet * plain.kernels.Lanes),
		moveTables:  newTables(plain.kernels),
	}
	m.fade[steps] = 1
	for t := steps - 1; t >= 0; t-- {
		m.fade[t] = m.Momentum * m.fade[t+1]
	}
	m.perSample(m.sampleFade, m.fade, 1)
	return m
}

func (m *momentumTiles) prepare() {
	m.signTiles.prepare()
	ofGradient, ofVelocity := m.direction()
	for t := len(m.stepShape) - 1; t >= 0; t-- {
		m.coast[t] = m.stepShape[t]*ofVelocity + m.Momentum*m.coast[t+1]
		m.reach[t] = m.stepShape[t]*ofGradient + m.coast[t+1]
	}
	m.perSample(m.sampleReach, m.reach, 1)
	for s := range m.shape {
		m.shape[s] = 1 / float64(m.batch)
		m.ofMove[s] = -m.coast[s/m.batch] / (m.Momentum * m.sampleFade[s])
	}

	// A step has moved u by its whole reach, less what is still to come of it.
	gram := m.gram
	for later := range m.shape {
		for earlier := later - later%kernel.Octet; earlier < later; earlier++ {
			gram[0] *= m.sampleReach[earlier] + m.ofMove[later]*m.sampleFade[earlier]
			gram = gram[1:]
		}
	}
}

func (m *momentumTiles) step(t *tile, sums []*tileSum) {
	k, samples := m.kernels, len(m.shape)
	for _, sum := range sums {
		k.Axpy(sum.vector, t.move, -m.weigh(sum.like))
	}
	k.Axpy(t.iterates, t.move, m.coast[0]/m.Momentum)
	floats.Scale(m.fade[0], t.move)

	clear(m.tables[:2*kernel.TableRows*k.Lanes]) // the first pass has nothing to apply
	clear(m.moveTables[:2*kernel.TableRows*k.Lanes])
	behind := m.codes
	for first := 0; first < samples; first += kernel.Octet {
		ahead := m.codesFrom(first)
		coef := m.coef[first*k.Lanes:]
		m.pass(t, behind, ahead, coef)
		for s, share := range m.ofMove[first:][:kernel.Octet] {
			k.Axpy(coef[s*k.Lanes:][:k.Lanes], m.moveDots[s*k.Lanes:], share)
		}
		k.LaneSolve(coef, t.gammas, m.shape[first:], m.noise[first:], m.gram[first/kernel.Octet*kernel.OctetPairs:])
		k.LaneTables(m.tables, coef, m.sampleReach[first:][:kernel.Octet])
		k.LaneTables(m.moveTables, coef, m.sampleFade[first:][:kernel.Octet])
		behind = ahead
	}
	m.pass(t, behind, behind, m.coef[samples*k.Lanes:]) // its dots are not used

	for _, sum := range sums {
		m.weigh(sum.like)
		m.perSample(m.weighted, m.ofSum, 1)
		m.spreadWeighted(sum.vector, m.coef, m.weighted, 0)
		k.Axpy(sum.vector, t.iterates, sum.like.before[len(m.stepShape)])
	}
}

func (m *momentumTiles) pass(t *tile, behind, ahead []byte, dots []float64) {
	m.kernels.LanePass(t.iterates, m.placedSigma, behind, ahead, m.tables, dots)
	m.kernels.LanePass(t.move, m.placedSigma, behind, ahead, m.moveTables, m.moveDots)
}

// weigh sets ofSum to what each e_t adds to a sum of the block's iterates, beyond its part in the last of them.
// It returns the same for β·m at the block's start.
func (m *momentumTiles) weigh(sum *blockSum) (later float64) {
	steps := len(m.stepShape)
	for t := steps - 1; t >= 0; t-- {
		later = sum.powers[steps-1-t]*m.coast[t+1] + m.Momentum*later
		m.ofSum[t] = sum.before[t]*m.reach[t] + later
	}
	return later
}
