package leastsq

// Collocation takes many steps of a linear recursion y(t+1) − y(t) = A(t)·y(t) + f(t) at once.
// It seeks the polynomial that starts at y and obeys the recursion at a few nodes, which need not be
// whole steps. With Radau's nodes, what changes slowly is followed to order 2q − 1, and what dies
// quickly is damped, however long the stretch is. Only differences appear, so nothing is lost where
// 1 + A rounds to 1.

const (
	mostNodes = 5
	mostParts = 3 // of a state
)

// Radau's nodes on [0, 1].
var (
	fineNodes   = []float64{0.05710419611451768, 0.2768430136381238, 0.5835904323689168, 0.8602401356562195, 1}
	coarseNodes = []float64{0.1550510257216822, 0.6449489742783178, 1}
)

type (
	state  [mostParts]float64
	matrix [mostParts]state
	path   [mostNodes]state // a state at each node
)

// A stretch is some steps that are taken at once. Its last node lies just before its last step.
// A stretch of one step has one node, and is that step exactly.
type stretch struct {
	nodes  int
	offset [mostNodes]float64 // of each node, in steps from the start
	toEnd  [mostNodes]float64 // from each node
	// The polynomial's next difference at node k is fromStart[k]·y(0) + Σ fromNode[k][j]·y(node j).
	fromStart [mostNodes]float64
	fromNode  [mostNodes][mostNodes]float64
}

func newStretch(steps float64, radau []float64) *stretch {
	if steps == 1 {
		return &stretch{nodes: 1, toEnd: [mostNodes]float64{1}}
	}
	s := &stretch{nodes: len(radau)}
	places := []float64{0}
	for k, share := range radau {
		if k < s.nodes-1 {
			share = nodeForSums(share, steps, s.nodes)
		}
		s.offset[k] = share * (steps - 1)
		s.toEnd[k] = (1-share)*(steps-1) + 1
		places = append(places, s.offset[k])
	}
	for k := range s.nodes {
		s.fromStart[k] = lagrangeDifference(places, 0, s.offset[k])
		for j := range s.nodes {
			s.fromNode[k][j] = lagrangeDifference(places, j+1, s.offset[k])
		}
	}
	return s
}

// nodeForSums moves one of Radau's nodes for an integral over [0, 1] to its place for a sum over so many
// equally spaced steps. There the nodes are the roots of p_q(x)·p_{q−1}(1) − p_{q−1}(x)·p_q(1), with Gram's polynomials p.
func nodeForSums(share, steps float64, q int) float64 {
	gram := func(x float64) (p, before, slope, slopeBefore float64) {
		p = 1
		for k := 0.0; k < float64(q); k++ {
			beta := k * k / (16*k*k - 4) * (steps - k) / (steps - 1) * (steps + k) / (steps - 1)
			slope, slopeBefore = p+(x-0.5)*slope-beta*slopeBefore, slope
			p, before = (x-0.5)*p-beta*before, p
		}
		return p, before, slope, slopeBefore
	}
	atEnd, beforeAtEnd, _, _ := gram(1)
	x := (share*(steps-0.5) - 0.5) / (steps - 1) // a sum is close to an integral that starts half a step early
	for range 5 {
		p, before, slope, slopeBefore := gram(x)
		x -= (p*beforeAtEnd - before*atEnd) / (slope*beforeAtEnd - slopeBefore*atEnd)
	}
	return x
}

// lagrangeDifference returns ℓ(t+1) − ℓ(t) for the polynomial that is 1 at places[one] and 0 at the
// other places. It builds the difference factor by factor, since t + 1 may round to t.
func lagrangeDifference(places []float64, one int, t float64) float64 {
	product, difference := 1.0, 0.0
	for i, place := range places {
		if i != one {
			factor := (t - place) / (places[one] - place)
			rise := 1 / (places[one] - place)
			difference = difference*(factor+rise) + product*rise
			product *= factor
		}
	}
	return difference
}

// A recursion is one matrix A at each node of a stretch, ready to be solved for any start and forcing.
type recursion struct {
	*stretch
	parts   int
	change  [mostNodes]matrix
	factors [mostNodes * mostParts][mostNodes * mostParts]float64 // L and U, with U's diagonal inverted
}

// factor decomposes the collocation equations, once change is set. They need no pivoting, and
// pivoting by size would mix parts whose scales lie far apart.
func (r *recursion) factor(s *stretch, parts int) {
	r.stretch, r.parts = s, parts
	if s.nodes == 1 {
		return
	}
	size := s.nodes * parts
	for k := range s.nodes {
		for p := range parts {
			row := r.factors[k*parts+p][:size]
			clear(row)
			for j, weight := range s.fromNode[k][:s.nodes] {
				row[j*parts+p] = weight
			}
			for q, a := range r.change[k][p][:parts] {
				row[k*parts+q] -= a
			}
		}
	}
	for i := range size {
		pivot := r.factors[i][:size]
		pivot[i] = 1 / pivot[i]
		for k := i + 1; k < size; k++ {
			row := r.factors[k][:size]
			multiple := row[i] * pivot[i]
			row[i] = multiple
			for j := i + 1; j < size; j++ {
				row[j] -= multiple * pivot[j]
			}
		}
	}
}

// solve writes the states at the nodes.
func (r *recursion) solve(states *path, start state, forcing *path) {
	if r.nodes == 1 {
		states[0] = start
		return
	}
	var x [mostNodes * mostParts]float64
	size := 0
	for k := range r.nodes {
		for p := range r.parts {
			sum := forcing[k][p] - r.fromStart[k]*start[p]
			for j, lower := range r.factors[size][:size] {
				sum -= lower * x[j]
			}
			x[size] = sum
			size++
		}
	}
	i := size
	for k := r.nodes - 1; k >= 0; k-- {
		for p := r.parts - 1; p >= 0; p-- {
			i--
			sum, row := x[i], r.factors[i][:size]
			for j := i + 1; j < size; j++ {
				sum -= row[j] * x[j]
			}
			x[i] = sum * row[i]
			states[k][p] = x[i]
		}
	}
}

// stepFrom returns y + A·y + f: the state one step after y.
func stepFrom(y *state, change *matrix, forcing *state, parts int) (next state) {
	for p := range parts {
		difference := forcing[p]
		for q, a := range change[p][:parts] {
			difference += a * y[q]
		}
		next[p] = y[p] + difference
	}
	return next
}

// follow writes the states one step after each node. The last is the state at the end of the stretch.
func (r *recursion) follow(after *path, start state, forcing *path) {
	r.solve(after, start, forcing)
	for k := range r.nodes {
		after[k] = stepFrom(&after[k], &r.change[k], &forcing[k], r.parts)
	}
}
