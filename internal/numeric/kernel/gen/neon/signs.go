package main

// Each random byte picks eight signs, four vectors, from the table byteSigns.

const wordBits = 64

// A signBlock holds the registers that every sign kernel needs.
type signBlock struct{ table, stride word }

func newSignBlock() signBlock {
	b := signBlock{address("byteSigns"), param("stride", "", 0)}
	emit("LSL $3, %v", b.stride)
	return b
}

// signs loads those of one byte of a word.
func (b signBlock) signs(bits word, place int) []vect {
	entry := newWord()
	emit("UBFX $%d, %v, $8, %v", 8*place, bits, entry)
	emit("ADD %v<<6, %v, %[1]v", entry, b.table)
	return peek(entry, 4)
}

// overWords emits body for each 64 elements of a slice, with the address of their word in the given sample.
func (b signBlock) overWords(slice string, sample word, body func(at word)) {
	at := newWord()
	emit("MOVD %v, %v", sample, at)
	over(slice, wordBits, func() {
		body(at)
		emit("ADD %v, %v", b.stride, at)
	})
}

func eachByte(body func(place int)) {
	for place := range wordBits / 8 {
		scoped(func() { body(place) })
	}
}

func loadWord(at word, offset int) word {
	bits := newWord()
	emit("MOVD %d(%v), %v", offset, at, bits)
	return bits
}

// signSteps holds u as u∘z_s, as the portable kernel does. The first pass only flips, and the last flips back.
func signSteps() {
	function("signSteps", false, "u []float64", "sigma []float64", "bits []uint64", "scratch []uint64",
		"stride int", "coef []float64", "gamma []float64")
	b := newSignBlock()
	sample := base("bits")
	coef := base("coef")
	gamma := base("gamma")
	g := zeros(1)[0]
	// pass applies the step g, if there is one, and leaves the next dot product in g.
	pass := func(flipOf func(at word) word) {
		scoped(func() {
			u := base("u")
			sigma := base("sigma")
			sums := zeros(8)
			b.overWords("u", sample, func(at word) {
				flip := flipOf(at)
				eachByte(func(place int) {
					values := peek(u, 4)
					scales := take(sigma, 4)
					signs := b.signs(flip, place)
					for k, v := range values {
						subtractProduct(v, scales[k], g)
						multiply(v, v, signs[k])
						add(sums[place%2*4+k], sums[place%2*4+k], v)
					}
					put(u, values...)
				})
			})
			move(g, total(sums))
		})
	}
	solve := func() {
		scoped(func() {
			target := newVect()
			emit("VLD1R (%v), [%v]", coef, target)
			subtract(g, g, target)
			multiply(g, g, takeNumber(gamma))
			emit("FMOVD.P F%d, 8(%v)", int(g), coef)
		})
	}
	own := func(at word) word { return loadWord(at, 0) }
	pass(own)
	solve()
	left := length("coef")
	emit("SUB $1, %v", left)
	countDown(left, 1, func() {
		pass(func(at word) word {
			flip := loadWord(at, 0)
			emit("EOR %v, %v", loadWord(at, 8), flip)
			return flip
		})
		solve()
		emit("ADD $8, %v", sample)
	})
	pass(own)
	emit("RET")
}

// signDots takes four samples at a time, so that each load of u serves four.
func signDots() {
	const samples = 4
	function("signDots", false, "u []float64", "bits []uint64", "stride int", "coef []float64", "scale float64")
	b := newSignBlock()
	sample := base("bits")
	coef := base("coef")
	scale := floatParam("scale")
	over("coef", samples, func() {
		u, sums := base("u"), zeros(4*samples)
		b.overWords("u", sample, func(at word) {
			var words [samples]word
			for s := range words {
				words[s] = loadWord(at, 8*s)
			}
			eachByte(func(place int) {
				values := take(u, 4)
				for s, bits := range words {
					scoped(func() {
						for k, sign := range b.signs(bits, place) {
							addProduct(sums[4*s+k], values[k], sign)
						}
					})
				}
			})
		})
		dots := newVects(samples / 2)
		for k, target := range peek(coef, samples/2) {
			addPairs(dots[k], fold(sums[8*k:][:4]), fold(sums[8*k+4:][:4]))
			subtract(dots[k], dots[k], target)
			multiply(dots[k], dots[k], scale)
		}
		put(coef, dots...)
		emit("ADD $%d, %v", 8*samples, sample)
	})
	emit("RET")
}

// signSpread keeps half a word's sums in registers while the samples stream past.
func signSpread() {
	const heldBytes = 4
	function("signSpread", false, "dst []float64", "sigma []float64", "bits []uint64", "stride int", "coef []float64")
	b := newSignBlock()
	dst := base("dst")
	sigma := base("sigma")
	b.overWords("dst", base("bits"), func(first word) {
		for half := range 2 {
			scoped(func() {
				at := newWord()
				coef := base("coef")
				sums := zeros(4 * heldBytes)
				emit("MOVD %v, %v", first, at)
				over("coef", 1, func() {
					bits, c := newWord(), takeNumber(coef)
					emit("MOVD.P 8(%v), %v", at, bits)
					for place := range heldBytes {
						scoped(func() {
							for k, sign := range b.signs(bits, half*heldBytes+place) {
								addProduct(sums[4*place+k], c, sign)
							}
						})
					}
				})
				for place := range heldBytes {
					scoped(func() {
						values, scales := peek(dst, 4), take(sigma, 4)
						for k, v := range values {
							addProduct(v, scales[k], sums[4*place+k])
						}
						put(dst, values...)
					})
				}
			})
		}
	})
	emit("RET")
}
