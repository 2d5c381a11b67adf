package main

// overRow emits body for all of a slice: for sixteen elements at a time, in two halves, and then for four.
// The body gets its number of vectors, and the place of the first among eight sums.
func overRow(slice string, body func(vectors, first int)) {
	rest, bulk := length(slice), newWord()
	emit("AND $-16, %v, %v", rest, bulk)
	emit("AND $15, %v", rest)
	countDown(bulk, 16, func() {
		scoped(func() { body(4, 0) })
		scoped(func() { body(4, 4) })
	})
	countDown(rest, 4, func() { scoped(func() { body(2, 0) }) })
}

func dot() {
	function("dot", true, floats("x", "y")...)
	x := base("x")
	y := base("y")
	sums := zeros(8)
	overRow("x", func(vectors, first int) {
		xs, ys := take(x, vectors), take(y, vectors)
		for k := range xs {
			addProduct(sums[first+k], xs[k], ys[k])
		}
	})
	returnFloat(total(sums))
}

func axpy() {
	function("axpy", false, "dst []float64", "x []float64", "a float64")
	dst := base("dst")
	x := base("x")
	a := floatParam("a")
	overRow("dst", func(vectors, _ int) {
		values := peek(dst, vectors)
		xs := take(x, vectors)
		for k, v := range values {
			addProduct(v, xs[k], a)
		}
		put(dst, values...)
	})
	emit("RET")
}

// accumulate adds vectors to those at a pointer, and moves it past them.
func accumulate(sum word, values []vect) {
	scoped(func() {
		sums := peek(sum, len(values))
		for k, s := range sums {
			add(s, s, values[k])
		}
		put(sum, sums...)
	})
}

// rowStep adds a·x to w, and w to sum unless that is empty. It returns ⟨w,next⟩.
func rowStep() {
	function("rowStep", true, append(floats("w", "sum", "x", "next"), "a float64")...)
	w := base("w")
	sum := base("sum")
	x := base("x")
	next := base("next")
	a := floatParam("a")
	dots := zeros(8)
	ifEmpty("sum", func(empty bool) {
		overRow("w", func(vectors, first int) {
			values := peek(w, vectors)
			xs := take(x, vectors)
			nexts := take(next, vectors)
			for k, v := range values {
				addProduct(v, xs[k], a)
				addProduct(dots[first+k], v, nexts[k])
			}
			if put(w, values...); !empty {
				accumulate(sum, values)
			}
		})
	})
	returnFloat(total(dots))
}

// moments takes one step. It leaves the new Σp in mass, and returns Σ(2c − p).
func moments() {
	function("momentStep", true, append(floats("p", "c", "shrink", "gain", "rate"), "s float64", "mass *float64")...)
	p := base("p")
	c := base("c")
	shrink := base("shrink")
	gain := base("gain")
	rate := base("rate")
	s := floatParam("s")
	masses := zeros(4)
	totals := zeros(4)
	ifEmpty("c", func(empty bool) {
		over("p", 8, func() {
			values := peek(p, 4)
			scoped(func() {
				changes := take(gain, 4)
				shrinks := take(shrink, 4)
				for k, v := range values {
					multiply(changes[k], changes[k], s)
					addProduct(changes[k], shrinks[k], v)
					add(v, v, changes[k])
					add(masses[k], masses[k], v)
				}
			})
			if put(p, values...); empty {
				return
			}
			crosses := peek(c, 4)
			rates := take(rate, 4)
			twice := newVects(4)
			for k, cross := range crosses {
				move(twice[k], values[k])
				subtractProduct(twice[k], rates[k], cross)
				add(cross, cross, twice[k])
				add(twice[k], cross, cross)
				subtract(twice[k], twice[k], values[k])
				add(totals[k], totals[k], twice[k])
			}
			put(c, crosses...)
		})
	})
	emit("FMOVD F%d, (%v)", int(total(masses)), param("mass", "", 0))
	returnFloat(total(totals))
}
