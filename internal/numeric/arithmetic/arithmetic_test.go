package arithmetic

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"golang.org/x/sys/cpu"
)

func draws(visit func(x, y float64)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		visit(math.Ldexp(1+random.Float64(), random.IntN(120)-60), float64(random.IntN(24_000)-12_000)/1000)
	}
}

// Stored run ids hold the bits that package math gives on an x86-64 with fused multiply-add.
func TestTheBitsAreThoseOfPackageMath(t *testing.T) {
	if runtime.GOARCH != "amd64" || !cpu.X86.HasFMA {
		t.Skip("package math rounds otherwise here")
	}

	draws(func(x, y float64) {
		if Pow(x, y) != math.Pow(x, y) || Exp(50*y) != math.Exp(50*y) || Log(x) != math.Log(x) ||
			Log2(x) != math.Log2(x) || Log10(x) != math.Log10(x) {
			t.Fatalf("they differ at %v and %v", x, y)
		}
	})
}

func TestTheBitsAreTheSameEverywhere(t *testing.T) {
	hash := fnv.New64()
	draws(func(x, y float64) {
		_ = binary.Write(hash, binary.LittleEndian, []float64{Pow(x, y), Exp(y), Log2(x)})
	})
	if got := hash.Sum64(); got != 0x9203ff4e837cb0a2 {
		t.Errorf("the hash is %#x", got)
	}
}
