package kernel

import (
	"math"
)

var portable = Set{
	Name: "portable", LaneKernels: portableLaneKernels, Hash: hash, Normals: normals, FirstNormals: firstNormals,
	SignSteps: signSteps, SignDots: signDots, SignSpread: signSpread,
	Dot: dot, Axpy: axpy, RowSteps: rowSteps, Fetch: fetch, Moments: moments, Update: update, SignUpdate: signUpdate,
}

// nibbleSigns maps four random bits to four signs.
var nibbleSigns = func() (table [16][4]float64) {
	for nibble := range table {
		for i := range 4 {
			table[nibble][i] = float64(1 - 2*(nibble>>i&1))
		}
	}
	return table
}()

func hash(dst, src []uint64, mul, add uint64) {
	src = src[:len(dst)]
	for i := range dst {
		dst[i] = Mix(src[i]*mul + add)
	}
}

// polar returns a Box–Muller pair as a radius and an angle that covers half a turn. The sign picks the half.
func polar(first, second uint64) (radius, angle, sign float64) {
	oneToTwo := func(word uint64) float64 { return math.Float64frombits(word>>12 | 0x3ff<<52) }
	return math.Sqrt(-2 * math.Log(2-oneToTwo(first))), (oneToTwo(second) - 1.5) * math.Pi, nibbleSigns[second&1][0]
}

func normals(dst []float64, words []uint64, scale []float64) {
	half := len(dst) / 2
	for i := range half {
		radius, angle, sign := polar(words[i], words[half+i])
		sin, cos := math.Sincos(angle)
		dst[i] = radius * cos * sign * scale[i]
		dst[half+i] = radius * sin * scale[half+i]
	}
}

func firstNormals(dst []float64, words []uint64, scale []float64) {
	for i := range dst {
		radius, angle, sign := polar(words[i], words[len(dst)+i])
		dst[i] = radius * math.Cos(angle) * sign * scale[i]
	}
}

// signSteps holds u as u∘z_s, so that the update needs no signs, and one flip makes the next dot product a plain sum.
func signSteps(u, sigma []float64, bits, _ []uint64, stride int, coef, gamma []float64) {
	g := 0.0
	for s := 0; s <= len(coef); s++ {
		var p0, p1, p2, p3 float64
		for k := range len(u) / WordBits {
			var flip uint64
			if s > 0 {
				flip = bits[k*stride+s-1]
			}
			if s < len(coef) {
				flip ^= bits[k*stride+s]
			}
			v := (*[WordBits]float64)(u[k*WordBits:])
			scale := (*[WordBits]float64)(sigma[k*WordBits:])
			for i := 0; i < WordBits-3; i, flip = i+4, flip>>4 {
				z := &nibbleSigns[flip&15]
				v0 := (v[i] - g*scale[i]) * z[0]
				v1 := (v[i+1] - g*scale[i+1]) * z[1]
				v2 := (v[i+2] - g*scale[i+2]) * z[2]
				v3 := (v[i+3] - g*scale[i+3]) * z[3]
				v[i] = v0
				v[i+1] = v1
				v[i+2] = v2
				v[i+3] = v3
				p0 += v0
				p1 += v1
				p2 += v2
				p3 += v3
			}
		}
		if s < len(coef) {
			g = gamma[s] * (p0 + p1 + p2 + p3 - coef[s])
			coef[s] = g
		}
	}
}

func signDot(u []float64, bits []uint64, stride int) float64 {
	var p0, p1, p2, p3 float64
	for k := range len(u) / WordBits {
		word := bits[k*stride]
		v := (*[WordBits]float64)(u[k*WordBits:])
		for i := 0; i < WordBits-3; i, word = i+4, word>>4 {
			z := &nibbleSigns[word&15]
			p0 += v[i] * z[0]
			p1 += v[i+1] * z[1]
			p2 += v[i+2] * z[2]
			p3 += v[i+3] * z[3]
		}
	}
	return p0 + p1 + p2 + p3
}

func signDots(u []float64, bits []uint64, stride int, coef []float64, scale float64) {
	for s := range coef {
		coef[s] = scale * (signDot(u, bits[s:], stride) - coef[s])
	}
}

func signSpread(dst, sigma []float64, bits []uint64, stride int, coef []float64) {
	for i := 0; i < len(dst); i += 4 {
		var t0, t1, t2, t3 float64
		shift := uint(i) % WordBits
		for s, word := range bits[i/WordBits*stride:][:len(coef)] {
			z, c := &nibbleSigns[word>>shift&15], coef[s]
			t0 += c * z[0]
			t1 += c * z[1]
			t2 += c * z[2]
			t3 += c * z[3]
		}
		v := (*[4]float64)(dst[i:])
		scale := (*[4]float64)(sigma[i:])
		v[0] += t0 * scale[0]
		v[1] += t1 * scale[1]
		v[2] += t2 * scale[2]
		v[3] += t3 * scale[3]
	}
}

func dot(x, y []float64) float64 {
	var p0, p1, p2, p3 float64
	y = y[:len(x)]
	for i := 0; i < len(x)-3; i += 4 {
		p0 += x[i] * y[i]
		p1 += x[i+1] * y[i+1]
		p2 += x[i+2] * y[i+2]
		p3 += x[i+3] * y[i+3]
	}
	return p0 + p1 + p2 + p3
}

func axpy(dst, x []float64, a float64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] += a * x[i]
	}
}

func fetch(x [][]float64, y []*float64) {
	touched := 0.0
	for k, row := range x {
		touched += row[0] + row[len(row)/2] + row[len(row)-1] + *y[k]
	}
	keep(touched)
}

// keep stops the compiler from dropping the reads behind a value.
//
//go:noinline
func keep(float64) {}

func rowSteps(w, sum []float64, x [][]float64, y []*float64, gamma []float64) {
	fetch(x[:len(gamma)], y)
	for k, g := range gamma {
		axpy(w, x[k], g*(*y[k]-dot(w, x[k])))
		axpy(sum, w, 1)
	}
}

func moments(p, c, shrink, gain, rate []float64, noise float64, steps int) float64 {
	var mass, total float64
	for _, v := range p {
		mass += v
	}
	for range steps {
		s := mass + noise
		mass = 0
		for i, v := range p {
			v += shrink[i]*v + s*gain[i]
			p[i] = v
			mass += v
		}
		stepTotal := 0.0
		for i, v := range c {
			v += p[i] - rate[i]*v
			c[i] = v
			stepTotal += 2*v - p[i]
		}
		total += stepTotal
	}
	return total
}
