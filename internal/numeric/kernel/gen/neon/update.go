package main

var updateParams = append([]string{"rule *[4]float64"}, floats("w", "velocity", "sum", "offset")...)

// An updater holds the registers of a kernel.Rule and of the vectors that it moves.
type updater struct {
	w, velocity, sum, offset                       word
	momentum, decay, ofGradient, ofVelocity, scale vect
}

func newUpdater() updater {
	u := updater{w: base("w"), velocity: base("velocity"), sum: base("sum"), offset: base("offset")}
	rule := param("rule", "", 0)
	u.momentum = takeNumber(rule)
	u.decay = takeNumber(rule)
	u.ofGradient = takeNumber(rule)
	u.ofVelocity = takeNumber(rule)
	u.scale = floatParam("scale")
	return u
}

// variants emits body four times, with and without weight decay and a sum, and runs the form that fits.
func variants(body func(decays, sums bool)) {
	ifEmpty("offset", func(noOffset bool) {
		ifEmpty("sum", func(noSum bool) { body(!noOffset, !noSum) })
	})
}

// apply moves some vectors by scale times their gradients, and returns the new iterate.
func (u updater) apply(gradients []vect, decays, sums bool) []vect {
	ws := peek(u.w, len(gradients))
	for _, g := range gradients {
		multiply(g, g, u.scale)
	}
	if decays {
		scoped(func() {
			for k, whole := range take(u.offset, len(ws)) {
				add(whole, whole, ws[k])
				addProduct(gradients[k], whole, u.decay)
			}
		})
	}
	scoped(func() {
		for k, velocity := range peek(u.velocity, len(ws)) {
			subtractProduct(ws[k], gradients[k], u.ofGradient)
			addProduct(gradients[k], velocity, u.momentum)
			subtractProduct(ws[k], gradients[k], u.ofVelocity)
		}
	})
	put(u.velocity, gradients...)
	if put(u.w, ws...); sums {
		accumulate(u.sum, ws)
	}
	return ws
}

func update() {
	function("update", false, append(updateParams, "x []float64", "scale float64")...)
	u, x := newUpdater(), base("x")
	variants(func(decays, sums bool) {
		overRow("w", func(vectors, _ int) { u.apply(take(x, vectors), decays, sums) })
	})
	emit("RET")
}

func signUpdate() {
	function("signUpdate", true, append(updateParams, "sigma []float64", "bits []uint64", "stride int", "scale float64")...)
	u := newUpdater()
	b := newSignBlock()
	sigma := base("sigma")
	sample := base("bits")
	dots := zeros(4)
	variants(func(decays, sums bool) {
		b.overWords("w", sample, func(at word) {
			bits := loadWord(at, 0)
			nextBits := loadWord(at, 8)
			eachByte(func(place int) {
				gradients := take(sigma, 4)
				scoped(func() {
					for k, sign := range b.signs(bits, place) {
						multiply(gradients[k], gradients[k], sign)
					}
				})
				ws := u.apply(gradients, decays, sums)
				for k, sign := range b.signs(nextBits, place) {
					addProduct(dots[k], ws[k], sign)
				}
			})
		})
	})
	returnFloat(total(dots))
}
