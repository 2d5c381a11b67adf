package spec

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/solver"
)

// readSample gives values to the ranges that have neither count nor step. Draw i does not
// depend on the count or on the order of the axes, so raising the count keeps the earlier points.
func (s *Spec) readSample(n *node) error {
	drawn := slices.DeleteFunc(slices.Clone(s.axes), func(a *axis) bool { return !a.sampled })
	slices.SortFunc(drawn, func(a, b *axis) int { return strings.Compare(a.name, b.name) })
	switch {
	case n == nil && len(drawn) > 0:
		return drawn[0].errorf("the range of %s needs count or step, unless the spec has sample", drawn[0].name)
	case n == nil, len(drawn) == 0 && len(s.absent) > 0:
		return nil
	case len(drawn) == 0:
		return n.errorf("sample has nothing to draw; write an axis as a range with neither count nor step")
	}
	fields, err := n.fields("sample", []string{"count", "method", "seed"})
	if err != nil {
		return err
	}
	v, err := readFields(fields,
		solver.Param{Name: "count", Kind: solver.Whole, Range: atLeast(1)},
		solver.Param{Name: "method", Kind: solver.Text, Default: "random", Words: []string{"random", "halton"}},
		solver.Param{Name: "seed", Kind: solver.Whole, Default: int64(1)})
	if err != nil {
		return err
	}
	count := int(v.Int("count"))
	seed := kernel.Mix(uint64(v.Int("seed")))
	switch {
	case count == 0:
		return n.errorf("sample needs a count")
	case count > MaxPoints:
		return tooManyPoints(n.place, float64(count))
	case v["method"] == "halton" && count*len(drawn) > MaxPoints:
		return n.errorf("a Halton sample is limited to 20,000,000 values: its count times its axes")
	}
	halton := sync.OnceValue(func() *mat.Dense {
		draws := mat.NewDense(count, len(drawn), nil)
		samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(len(drawn), nil), Src: rand.NewPCG(seed, 0)}.Sample(draws)
		return draws
	})
	s.Settings.Sampled = map[string]settings.Scale{}
	for j, a := range drawn {
		s.Settings.Sampled[a.name] = settings.Scale{Log: a.span.log}
		name := fnv.New64a()
		_, _ = name.Write([]byte(a.name))
		key := kernel.Mix(seed + name.Sum64())
		a.size, a.at = count, func(i int) any {
			if v["method"] == "halton" {
				return a.span.draw(halton().At(i, j))
			}
			return a.span.draw(float64(kernel.Mix(key+uint64(i)*kernel.Golden)>>11) / (1 << 53))
		}
	}
	return nil
}
