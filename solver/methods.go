package solver

import (
	"cmp"
	"fmt"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

const defaultCooldown = 0.2

// methodParams declares what sgd and exact may add to plain SGD.
var methodParams = []Param{
	{
		Name:      "anneal",
		Synonyms:  []string{"scheduler", "lr_schedule"},
		Kind:      Text,
		Default:   "none",
		Doc:       "how the step falls over the run; or a factor on it, as an expression in t and T",
		Words:     leastsq.Anneals,
		OrFormula: true,
	},
	{
		Name:    "warmup",
		Hint:    stepsHint,
		Kind:    Number,
		Default: int64(0),
		Range:   &Range{Max: 1, Below: true},
		Doc:     "share of the steps over which the step rises",
	},
	{
		Name:    "cooldown",
		Hint:    stepsHint,
		Kind:    Number,
		Default: defaultCooldown,
		Range:   fraction,
		Doc:     "share of the steps after the warm-up over which wsd falls",
	},
	{
		Name:    "momentum",
		Kind:    Number,
		Default: int64(0),
		Range:   &Range{Max: 1, Below: true},
		Doc:     "as in torch.optim.SGD, so the step acts like gamma / (1 - momentum)",
	},
	{Name: "nesterov", Kind: Bool, Default: false, Doc: "Nesterov's form of momentum"},
	{
		Name:     "weight_decay",
		Synonyms: []string{"wd"},
		Kind:     Number,
		Default:  int64(0),
		Range:    &Range{Max: 1e50},
		Doc:      "adds this times w to the gradient",
	},
	{Name: "ema", Hint: horizonHint, Kind: Number, Range: counting, Doc: "horizon in steps of a moving average, in place of the tail mean"},
	{Name: "model_size", Role: RoleMethod, Kind: Whole, Range: counting, Doc: "learn only so many of the d coordinates"},
}

func stepsHint(share float64) string {
	if share > 1 {
		return "; it is a share of the steps, not their number"
	}
	return ""
}

func horizonHint(decay float64) string {
	if decay > 0 && decay < 1 {
		return fmt.Sprintf("; it is a number of steps, and a decay of %v is ema: %.6g", decay, 1/(1-decay))
	}
	return ""
}

// resolveMethod checks the combination, and drops each parameter at its default, which is so no part of the run's identity.
func resolveMethod(p Point) error {
	v := p.Values
	if err := exclusive(p, [2]string{"ema", "L"}, [2]string{"ema", "tail"}); err != nil {
		return err
	}
	// In a grid that varies the other parameter, such a one counts only where it can.
	switch {
	case p.Given["cooldown"] && v["anneal"] != "wsd" && !p.Varying["anneal"]:
		return refuse("cooldown", "cooldown needs anneal: wsd")
	case v["nesterov"] == true && v.Float("momentum") == 0 && !p.Varying["momentum"]:
		return refuse("nesterov", "nesterov needs a momentum above 0")
	case p.Given["model_size"] && p.Given["data"]:
		return refuse("model_size", "model_size is for the synthetic problem; with data, features sets the model's size")
	case v.Int("model_size") > v.Int("d"):
		return skip("model_size is larger than d")
	}
	if v["anneal"] != "wsd" {
		delete(v, "cooldown")
	}
	if v.Float("momentum") == 0 {
		delete(v, "nesterov")
	}
	if v.Int("model_size") == v.Int("d") {
		delete(v, "model_size")
	}
	for _, param := range methodParams {
		if given, ok := v[param.Name]; ok && value.Compare(given, param.Default) == 0 {
			delete(v, param.Name)
		}
	}
	return nil
}

func methodOf(v Values) leastsq.Method {
	m := leastsq.Method{
		Anneal: v.Text("anneal"), Warmup: v.Float("warmup"), Momentum: v.Float("momentum"), Nesterov: v["nesterov"] == true,
		WeightDecay: v.Float("weight_decay"), EMA: v.Float("ema"), ModelSize: v.Int("model_size"),
	}
	if m.Anneal == "wsd" {
		m.Cooldown = cmp.Or(v.Float("cooldown"), defaultCooldown)
	}
	return m
}

func checkAnneal(c *leastsq.Config, smooth bool) error {
	if err := c.CheckAnneal(smooth); err != nil {
		return refuse("anneal", "anneal %q: %v", c.Anneal, err)
	}
	return nil
}
