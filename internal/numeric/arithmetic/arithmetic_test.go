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

// The released run ids came from package math on x86-64. GODEBUG=cpu.fma=off tests the other rules.
func TestTheBitsAreThoseOfPackageMath(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("package math rounds otherwise here")
	}
	rules := Rules{unfused: !cpu.X86.HasFMA}
	draws(func(x, y float64) {
		if rules.Pow(x, y) != math.Pow(x, y) || rules.Exp(50*y) != math.Exp(50*y) || Log(x) != math.Log(x) || Log2(x) != math.Log2(x) || Log10(x) != math.Log10(x) {
			t.Fatalf("they differ at %v and %v", x, y)
		}
	})
}

func TestTheBitsAreTheSameEverywhere(t *testing.T) {
	hash := fnv.New64()
	draws(func(x, y float64) {
		_ = binary.Write(hash, binary.LittleEndian, []float64{Standard.Pow(x, y), Unfused.Pow(x, y), Standard.Exp(y), Log2(x)})
	})
	if got := hash.Sum64(); got != 0x25a7a8de53d71f65 {
		t.Errorf("the hash is %#x", got)
	}
}
