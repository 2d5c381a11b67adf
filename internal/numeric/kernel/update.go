package kernel

// A Rule is one step of SGD with momentum and weight decay. With g the gradient, it sets
//
//	g ← g + Decay·(w + offset)        velocity ← Momentum·velocity + g
//	w ← w − OfGradient·g − OfVelocity·velocity        sum ← sum + w
//
// An empty offset leaves out the decay, and an empty sum the sum.
type Rule [4]float64

// The places of a Rule.
const (
	Momentum = iota
	Decay
	OfGradient
	OfVelocity
)

// apply moves coordinate i, and returns its new value.
func (r *Rule) apply(w, velocity, sum, offset []float64, i int, g float64) float64 {
	if len(offset) > 0 {
		g += r[Decay] * (w[i] + offset[i])
	}
	v := r[Momentum]*velocity[i] + g
	moved := w[i] - r[OfGradient]*g - r[OfVelocity]*v
	velocity[i], w[i] = v, moved
	if len(sum) > 0 {
		sum[i] += moved
	}
	return moved
}

func update(rule *[4]float64, w, velocity, sum, offset, x []float64, scale float64) {
	for i := range w {
		(*Rule)(rule).apply(w, velocity, sum, offset, i, scale*x[i])
	}
}

func signUpdate(rule *[4]float64, w, velocity, sum, offset, sigma []float64, bits []uint64, stride int, scale float64) (next float64) {
	for i := range w {
		words := bits[i/WordBits*stride:]
		sign := nibbleSigns[words[0]>>(i%WordBits)&1][0]
		nextSign := nibbleSigns[words[1]>>(i%WordBits)&1][0]
		next += nextSign * (*Rule)(rule).apply(w, velocity, sum, offset, i, scale*sign*sigma[i])
	}
	return next
}
