package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These repeat constants of package kernel.
const (
	quad       = 4
	octet      = 8
	spreadSize = 32
	tableRows  = 16
	rowGroup   = 4
)

// A tiler emits the lane kernels. A row of its tiles is some vectors.
type tiler struct {
	isa
	vectors int
}

func (t tiler) kernels() {
	t.pass()
	t.solve()
	t.tables()
	t.spread()
	t.rows()
	t.products()
	t.rotate()
}

func (t tiler) rowBytes() int { return t.vectors * t.bytes() }

func (t tiler) at(tile Register, row, vector int) Mem {
	return Mem{Base: tile, Disp: row*t.rowBytes() + vector*t.bytes()}
}

// store writes vectors one after another.
func (t tiler) store(to Register, vectors []VecVirtual) {
	for k, x := range vectors {
		VMOVUPD(x, t.at(to, 0, k))
	}
}

func loadCode(codes, i Register) Register {
	code := GP64()
	MOVBQZX(Mem{Base: codes, Index: i, Scale: 1}, code)
	return code
}

// entry addresses a vector of a table. A code is sixteen times its row.
func (t tiler) entry(tables Register, table int, code Register, vector int) Mem {
	return t.at(tables, table*tableRows, vector).Idx(code, uint8(t.rowBytes()/tableRows))
}

func after(r, bytes Register) Register {
	sum := clone(r)
	ADDQ(bytes, sum)
	return sum
}

func (t tiler) solve() {
	t.function("laneSolve", "func(coef, gamma, shape, noise, gram []float64)")
	coef := base("coef")
	gamma := base("gamma")
	shape := base("shape")
	noise := base("noise")
	gram := Mem{Base: base("gram")}
	for _, vectors := range t.inRegisters() {
		pair := gram
		var solved [octet][]VecVirtual
		for s := range solved {
			target := t.broadcast(Mem{Base: noise, Disp: 8 * s})
			for k, v := range vectors {
				solved[s] = append(solved[s], t.load(t.at(coef, s, v)))
				VSUBPD(target, solved[s][k], solved[s][k])
			}
			for earlier := range s {
				overlap := t.broadcast(pair)
				pair = pair.Offset(8)
				for k, residual := range solved[s] {
					VFNMADD231PD(overlap, solved[earlier][k], residual)
				}
			}
			factor := t.broadcast(Mem{Base: shape, Disp: 8 * s})
			for k, v := range vectors {
				size := t.vector()
				VMULPD(t.at(gamma, 0, v), factor, size)
				VMULPD(size, solved[s][k], solved[s][k])
				VMOVUPD(solved[s][k], t.at(coef, s, v))
			}
		}
	}
	finish()
}

// inRegisters deals the vectors of a row into groups, of which the registers hold an octet.
func (t tiler) inRegisters() [][]int {
	if t.isa == avx512 {
		return [][]int{{0, 1}}
	}
	return [][]int{{0}, {1}}
}

// pairSums returns a + b, b − a, a − b and −a − b, which are the sums for the codes 0 to 3.
func (v isa) pairSums(a, b VecVirtual) (sums [4]VecVirtual) {
	for code := range sums {
		sums[code] = v.vector()
	}
	VADDPD(b, a, sums[0])
	VSUBPD(a, b, sums[1])
	VSUBPD(b, a, sums[2])
	VXORPD(word(1<<63), sums[0], sums[3])
	return sums
}

func (t tiler) tables() {
	t.function("laneTables", "func(tables, coef, weights []float64)")
	tables := base("tables")
	coef := base("coef")
	weights := base("weights")
	s := counter()
	loop(s, length("weights"), quad, func() {
		for v := range t.vectors {
			var terms [quad]VecVirtual
			for k := range terms {
				terms[k] = t.broadcast(element(weights, s).Offset(8 * k))
				VMULPD(t.at(coef, k, v), terms[k], terms[k])
			}
			low := t.pairSums(terms[0], terms[1])
			high := t.pairSums(terms[2], terms[3])
			for code := range tableRows {
				sum := t.vector()
				VADDPD(low[code%4], high[code/4], sum)
				VMOVUPD(sum, t.at(tables, code, v))
			}
		}
		ADDQ(U32(tableRows*t.rowBytes()), tables)
		ADDQ(U32(quad*t.rowBytes()), coef)
	})
	finish()
}

func (t tiler) spread() {
	t.function("laneSpread", "func(dst, sigma []float64, codes []byte, tables []float64)")
	dst := base("dst")
	sigma := base("sigma")
	n := length("sigma")
	tables := base("tables")
	i := counter()
	quads := []Register{base("codes")}
	for len(quads) < spreadSize/quad {
		quads = append(quads, after(quads[len(quads)-1], n))
	}
	loop(i, n, 1, func() {
		sums := make([]VecVirtual, t.vectors)
		for table, codes := range quads {
			code := loadCode(codes, i)
			for v := range sums {
				if table == 0 {
					sums[v] = t.load(t.entry(tables, table, code, v))
				} else {
					VADDPD(t.entry(tables, table, code, v), sums[v], sums[v])
				}
			}
		}
		scale := t.broadcast(element(sigma, i))
		for v, sum := range sums {
			VFMADD213PD(t.at(dst, 0, v), scale, sum)
			VMOVUPD(sum, t.at(dst, 0, v))
		}
		ADDQ(U32(t.rowBytes()), dst)
	})
	finish()
}

// rows lets the pass that applies one sample measure the next. The first pass applies nothing.
func (t tiler) rows() {
	t.function("laneRows", "func(w, sum []float64, x [][]float64, y []*float64, gamma, shape []float64)")
	n := length("w")
	count := length("shape")
	k := counter()
	SHRQ(Imm(uint64(bits.TrailingZeros(uint(t.vectors*t.lanes)))), n)
	coef := t.zeros(t.vectors)
	pass := func(this, next Register, sums bool) {
		w := base("w")
		sum := base("sum")
		i := counter()
		dots := t.zeros(rowGroup * t.vectors)
		loop(i, n, rowGroup, func() {
			for row := range rowGroup {
				feature := t.broadcast(element(this, i).Offset(8 * row))
				nextFeature := t.broadcast(element(next, i).Offset(8 * row))
				for v, c := range coef {
					value := t.load(t.at(w, row, v))
					VFMADD231PD(feature, c, value)
					VMOVUPD(value, t.at(w, row, v))
					VFMADD231PD(nextFeature, value, dots[v*rowGroup+row])
					if sums {
						VADDPD(t.at(sum, row, v), value, value)
						VMOVUPD(value, t.at(sum, row, v))
					}
				}
			}
			ADDQ(U32(rowGroup*t.rowBytes()), w)
			ADDQ(U32(rowGroup*t.rowBytes()), sum)
		})
		for v, c := range coef {
			VMOVAPD(fold(dots[v*rowGroup:][:rowGroup]), c)
		}
	}
	pass(rowAt(k), rowAt(k), false)
	ifEmpty("sum", func(empty bool) {
		loop(k, count, 1, func() {
			target := t.broadcast(targetAt(k))
			factor := t.broadcast(element(base("shape"), k))
			for v, c := range coef {
				size := t.vector()
				VMULPD(t.at(base("gamma"), 0, v), factor, size)
				VSUBPD(c, target, c)
				VMULPD(size, c, c)
			}
			next := GP64()
			LEAQ(Mem{Base: k, Disp: 1}, next)
			CMPQ(next, count)
			CMOVQEQ(k, next)
			pass(rowAt(k), rowAt(next), !empty)
		})
		finish()
	})
}

// products takes as many samples at a time as the registers hold.
func (t tiler) products() {
	t.function("laneProducts", "func(dots, tile, factors []float64, across, along int)")
	out := base("dots")
	tile := base("tile")
	along := inBytes("along")
	samples := octet / len(t.inRegisters())
	offsets := []Register{nil, inBytes("across")}
	for len(offsets) < min(samples+1, octet) {
		offsets = append(offsets, after(offsets[len(offsets)-1], offsets[1]))
	}

	for first := 0; first < octet; first += samples {
		factors := base("factors")
		if first > 0 {
			ADDQ(offsets[first], factors)
		}
		var dots []VecVirtual
		for k := range samples * t.vectors {
			dots = append(dots, t.load(t.at(out, first, k)))
		}
		i := counter()
		loop(i, length("tile"), t.vectors*t.lanes, func() {
			var row []VecVirtual
			for v := range t.vectors {
				row = append(row, t.load(element(tile, i).Offset(v*t.bytes())))
			}
			for s, offset := range offsets[:samples] {
				factor := t.broadcast(Mem{Base: factors, Index: offset, Scale: 1})
				for v, x := range row {
					VFMADD231PD(factor, x, dots[s*t.vectors+v])
				}
			}
			ADDQ(along, factors)
		})
		for k, dot := range dots {
			VMOVUPD(dot, t.at(out, first, k))
		}
	}
	finish()
}

// inBytes loads a parameter that counts numbers.
func inBytes(name string) Register {
	r := Load(Param(name), GP64())
	SHLQ(Imm(3), r)
	return r
}

// rotate carries the lower row of each turn to the next in registers.
func (t tiler) rotate() {
	t.function("laneRotate", "func(tile, turns []float64)")
	tile := base("tile")
	turns := base("turns")
	i := counter()
	var carried []VecVirtual
	for v := range t.vectors {
		carried = append(carried, t.load(t.at(tile, 0, v)))
	}
	loop(i, length("turns"), 2, func() {
		cosine := t.broadcast(element(turns, i))
		sine := t.broadcast(element(turns, i).Offset(8))
		for v, upper := range carried {
			lower := t.load(t.at(tile, 1, v))
			done := t.vector()
			VMULPD(sine, lower, done)
			VFMADD231PD(cosine, upper, done)
			VMOVUPD(done, t.at(tile, 0, v))
			VMULPD(cosine, lower, lower)
			VFNMADD213PD(lower, sine, upper)
		}
		ADDQ(U32(t.rowBytes()), tile)
	})
	t.store(tile, carried)
	finish()
}
