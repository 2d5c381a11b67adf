package leastsq

import "math"

// moments follows the mean and the covariance of every mode under fresh samples, for any Method.
//
// A mode's state is x = (e, v): the iterate's distance from where weight decay would bring it to rest,
// and the velocity, both scaled by √σ. With a = σ + weight decay, one step is
//
//	x ← x + N·x + (−γα, 1)·ξ        N = [−γαa  −γβ; a  momentum − 1]
//
// where α and β are those of Method.direction. The gradient's noise ξ is uncorrelated with x. Its
// variance is σ²(S + k·E gap²)/b, where gap = e + rest is the distance from the optimum,
// S = noise² + Σ E gap², and k is −1 for signs and +1 for normals.
type moments struct {
	Method
	batch, kurtosis float64
	noise, unlearnt float64 // the parts of S that never change
	modes           []movingMode

	meanParts, spreadParts int // 2 and 3 with momentum, and else 1
	mean, spread, average  recursion
}

// A movingMode is a mode with its moments. Those of a quadrature node are sums over all that it stands for.
type movingMode struct {
	sigma, weight, rest float64
	mean                state // of e and v
	spread              state // the covariances of (e, e), (e, v) and (v, v)

	// At the nodes of the current stretch. The spread is free + Σ S_j·response[j], for S at node j.
	meanPath, free path
	response       [mostNodes]path
}

// A window keeps three numbers for each mode: the mean of its sum of gaps, and that sum's covariances with e and v.
const windowParts = 3

func newMoments(c *Config, batch float64, modes []mode, unlearnt float64) *moments {
	m := &moments{
		Method: c.Method, batch: batch, kurtosis: c.kurtosis(), noise: max(c.Noise*c.Noise, negligible), unlearnt: unlearnt,
		modes: make([]movingMode, len(modes)), meanParts: 1, spreadParts: 1,
	}

	if c.Momentum > 0 {
		m.meanParts, m.spreadParts = 2, 3
	}
	for i, each := range modes {
		gap := -math.Sqrt(each.weight*each.sigma) * each.optimum
		sigma := max(each.sigma, sigmaFloor)
		curvature := sigma + c.WeightDecay
		m.modes[i] = movingMode{
			sigma:  sigma,
			weight: each.weight,
			rest:   gap * c.WeightDecay / curvature,
			mean:   state{gap * (sigma / curvature)},
		}
	}
	return m
}

// setMeanChange writes N.
func (m *moments) setMeanChange(n *matrix, sigma, gamma float64) {
	ofGradient, ofVelocity := m.direction()
	curvature := sigma + m.WeightDecay
	n[0][0] = -gamma * ofGradient * curvature
	n[0][1] = -gamma * ofVelocity
	n[1][0], n[1][1] = curvature, m.Momentum-1
}

// setSpreadChange writes the map C → N·C + C·Nᵀ + N·C·Nᵀ, with the noise that the mode's own spread causes.
// It returns what a unit of noise adds to the spread.
func (m *moments) setSpreadChange(change, n *matrix, sigma, gamma float64) (kick state) {
	ofGradient, _ := m.direction()
	push := -gamma * ofGradient
	scale := sigma * sigma / m.batch
	kick = state{scale * push * push, scale * push, scale}
	a := n[0][0]
	b := n[0][1]
	c := n[1][0]
	d := n[1][1]
	change[0][0] = a*(2+a) + m.kurtosis*kick[0]
	if m.spreadParts > 1 {
		change[0][1], change[0][2] = 2*b*(1+a), b*b
		change[1] = state{c*(1+a) + m.kurtosis*kick[1], a + d + a*d + b*c, b * (1 + d)}
		change[2] = state{c*c + m.kurtosis*kick[2], 2 * c * (1 + d), d * (2 + d)}
	}
	return kick
}

func (s state) times(factor float64) state { return state{s[0] * factor, s[1] * factor, s[2] * factor} }

// mostLeap is the factor by which the spread may grow within a stretch.
const mostLeap = 20

// take advances over a stretch whose steps have the given sizes at its nodes. It declines, and changes
// nothing, if the spread would turn negative or leap: that is how a run that becomes unstable shows.
func (m *moments) take(s *stretch, gammas *[mostNodes]float64, open []*window) bool {
	totals, spreads := m.solveForTotals(s, gammas)
	_, before := m.parts()
	for _, spread := range spreads[:s.nodes] {
		if s.nodes > 1 && !(spread >= 0 && spread <= mostLeap*before) {
			return false
		}
	}
	forget, _ := m.averaging()
	m.setAverageChange(s, -forget)
	gathered := make([]path, len(open))
	for i := range m.modes {
		m.finishMode(i, s, gammas, &totals, open, gathered)
	}
	m.setAverageChange(s, -forget*(2-forget))
	var after path
	for j, w := range open {
		m.average.follow(&after, state{w.total}, &gathered[j])
		w.total = after[s.nodes-1][0]
	}
	return true
}

// averaging writes a window's update as sum ← (1 − forget)·sum + add·gap.
func (m *moments) averaging() (forget, add float64) {
	if m.EMA > 0 {
		return 1 / m.EMA, 1 / m.EMA
	}
	return 0, 1
}

func (m *moments) setAverageChange(s *stretch, change float64) {
	for k := range s.nodes {
		m.average.change[k][0][0] = change
	}
	m.average.factor(s, 1)
}

// solveForTotals finds each mode's mean at the nodes, and its spread as a linear function of S there.
// Summed over the modes, that gives a few equations for S. It returns S, and the part of S that is spread.
func (m *moments) solveForTotals(s *stretch, gammas *[mostNodes]float64) (totals, spreads [mostNodes]float64) {
	var fixed [mostNodes]float64
	var equations [mostNodes][mostNodes]float64 // the spread at node k that a unit of S at node j causes
	var none, forcing, kicks path
	for i := range m.modes {
		mode := &m.modes[i]
		for k := range s.nodes {
			m.setMeanChange(&m.mean.change[k], mode.sigma, gammas[k])
			kicks[k] = m.setSpreadChange(&m.spread.change[k], &m.mean.change[k], mode.sigma, gammas[k])
		}
		m.mean.factor(s, m.meanParts)
		m.mean.solve(&mode.meanPath, mode.mean, &none)
		for k := range s.nodes {
			gap := mode.meanPath[k][0] + mode.rest
			fixed[k] += gap * gap
			forcing[k] = kicks[k].times(m.kurtosis * gap * gap)
		}
		m.spread.factor(s, m.spreadParts)
		m.spread.solve(&mode.free, mode.spread, &forcing)
		for j := range s.nodes {
			none[j] = kicks[j].times(mode.weight)
			m.spread.solve(&mode.response[j], state{}, &none)
			none[j] = state{}
			spreads[j] += mode.free[j][0]
			for k := range s.nodes {
				equations[k][j] += mode.response[j][k][0]
			}
		}
	}
	// Solving for the spread, and not for S, keeps its digits where it is far below the noise.
	for k := range s.nodes {
		fixed[k] += m.noise + m.unlearnt
	}
	for k := range s.nodes {
		for j := range s.nodes {
			spreads[k] += equations[k][j] * fixed[j]
		}
	}
	solveFeedback(&equations, spreads[:s.nodes])
	for k := range s.nodes {
		totals[k] = fixed[k] + spreads[k]
	}
	return totals, spreads
}

// solveFeedback replaces y with the solution of x = y + feedback·x. It overwrites feedback.
func solveFeedback(feedback *[mostNodes][mostNodes]float64, y []float64) {
	for i := range y {
		feedback[i][i]--
	}
	for i := range y {
		for k := range y {
			if k == i {
				continue
			}
			multiple := feedback[k][i] / feedback[i][i]
			for j := range y {
				feedback[k][j] -= multiple * feedback[i][j]
			}
			y[k] -= multiple * y[i]
		}
	}
	for i := range y {
		y[i] /= -feedback[i][i]
	}
}

// finishMode moves a mode to the end of the stretch, now that S is known, and adds it to the windows.
// gathered collects what the mode adds to the variance of each window's sum.
func (m *moments) finishMode(i int, s *stretch, gammas, totals *[mostNodes]float64, open []*window, gathered []path) {
	mode, last := &m.modes[i], s.nodes-1
	var means, spreads path // one step after each node
	first := last
	if len(open) > 0 {
		first = 0
	}
	for k := first; k <= last; k++ {
		m.setMeanChange(&m.mean.change[k], mode.sigma, gammas[k])
		kick := m.setSpreadChange(&m.spread.change[k], &m.mean.change[k], mode.sigma, gammas[k])
		spread := mode.free[k]
		for j, total := range totals[:s.nodes] {
			for p := range m.spreadParts {
				spread[p] += total * mode.response[j][k][p]
			}
		}
		gap := mode.meanPath[k][0] + mode.rest
		kick = kick.times(mode.weight*totals[k] + m.kurtosis*gap*gap)
		means[k] = stepFrom(&mode.meanPath[k], &m.mean.change[k], &state{}, m.meanParts)
		spreads[k] = stepFrom(&spread, &m.spread.change[k], &kick, m.spreadParts)
	}
	mode.mean = means[last]
	mode.spread = spreads[last]
	if math.Abs(mode.mean[0])+math.Abs(mode.mean[1]) < negligibleGap {
		mode.mean = state{}
	}
	if len(open) > 0 {
		m.addToWindows(i, s, &means, &spreads, open, gathered)
	}
}

// negligibleGap has a square that is far below the resolution of a risk, and far above the subnormal numbers.
const negligibleGap = 1e-75

// addToWindows follows a window's sum A, with X = Cov(A, x):
//
//	X ← (1 − forget)·(X + N·X) + add·Cov(e, x)        Var A ← (1 − forget)²·Var A + 2·add·X[0] − add²·Var e
//
// It expects N in m.mean.change.
func (m *moments) addToWindows(i int, s *stretch, means, spreads *path, open []*window, gathered []path) {
	forget, add := m.averaging()
	var gaps, covariances, after path
	for k := range s.nodes {
		gaps[k][0] = add * (means[k][0] + m.modes[i].rest)
		covariances[k] = spreads[k].times(add)
		for p := range m.meanParts {
			m.mean.change[k][p] = m.mean.change[k][p].times(1 - forget)
			m.mean.change[k][p][p] -= forget
		}
	}
	m.mean.factor(s, m.meanParts)
	for j, w := range open {
		kept := w.sum[windowParts*i:][:windowParts]
		m.average.follow(&after, state{kept[0]}, &gaps)
		kept[0] = flush(after[s.nodes-1][0])
		m.mean.follow(&after, state{kept[1], kept[2]}, &covariances)
		kept[1] = after[s.nodes-1][0]
		kept[2] = after[s.nodes-1][1]
		for k := range s.nodes {
			gathered[j][k][0] += add * (2*after[k][0] - add*spreads[k][0])
		}
	}
}

// startMovingAverage puts a moving average at w̄ = 0, which is where the iterate starts.
func (m *moments) startMovingAverage(w *window) {
	for i, mode := range m.modes {
		w.sum[windowParts*i] = mode.mean[0] + mode.rest
	}
}

// parts returns the two parts of S that move: what is still to be forgotten of the start, and the spread.
func (m *moments) parts() (start, spread float64) {
	for i := range m.modes {
		mode := &m.modes[i]
		start += mode.mean[0] * mode.mean[0]
		spread += mode.spread[0]
	}
	return start, spread
}

func (m *moments) lastRisk() float64 {
	sum := m.unlearnt
	for i := range m.modes {
		mode := &m.modes[i]
		gap := mode.mean[0] + mode.rest
		sum += gap*gap + mode.spread[0]
	}
	return resolved(sum / 2)
}

func (m *moments) averageRisk(w *window, length float64) float64 {
	if m.EMA > 0 {
		length = 1
	}
	sum := w.total
	for i := range m.modes {
		sum += w.sum[windowParts*i] * w.sum[windowParts*i]
	}
	return resolved((sum/(length*length) + m.unlearnt) / 2)
}
