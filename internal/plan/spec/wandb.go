package spec

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/value"
)

func (n *node) child(key string) *node {
	if n != nil {
		if i := slices.IndexFunc(n.items, func(item *node) bool { return item.key != nil && item.key.raw == key }); i >= 0 {
			return n.items[i]
		}
	}
	return nil
}

// flow writes a node on one line, or nothing if it is absent.
func (n *node) flow() string {
	switch {
	case n == nil:
		return ""
	case n.kind == yaml.ScalarNode && (n.quoted || strings.ContainsAny(n.raw, ",[]{}:#")):
		return value.JSON(n.raw)
	case n.kind == yaml.ScalarNode:
		return n.raw
	}
	var items []string
	for _, item := range n.items {
		if item.key != nil {
			items = append(items, item.key.flow()+": "+item.flow())
		} else {
			items = append(items, item.flow())
		}
	}
	if n.kind == yaml.MappingNode {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func isWandB(root *node) bool {
	return root.child("parameters") != nil && root.child("grid") == nil &&
		cmp.Or(root.child("method"), root.child("program"), root.child("metric")) != nil
}

// A translation is the spec that stands for a sweep file of Weights & Biases.
type translation struct {
	grid, over, remarks []string
	searching           bool
}

// fromWandB returns the error that gives the equivalent spec.
func fromWandB(root *node) error {
	t := &translation{searching: root.child("method").flow() != "grid"}
	t.addParameters("", root.child("parameters"))
	lines := t.command(root)
	if len(t.grid) > 0 {
		lines = append(append(lines, "grid:"), t.grid...)
	}
	metric := root.child("metric").child("name").flow()
	larger := root.child("metric").child("goal").flow() == "maximize"
	switch {
	case len(t.over) > 0:
		lines = append(append(lines, "search:", "  over:"), t.over...)
		lines = append(lines, "  trials: "+cmp.Or(root.child("run_cap").flow(), "60"))
		if metric != "" {
			direction := "minimize"
			if larger {
				direction = "maximize"
			}
			lines = append(lines, "  "+direction+": "+metric)
		}
		if root.child("method").flow() == "random" {
			lines = append(lines, "  method: random")
		}
		if stop := root.child("early_terminate"); stop.child("min_iter") != nil {
			lines = append(lines, fmt.Sprintf("  prune: {first: %s, factor: %s}", stop.child("min_iter").flow(),
				cmp.Or(stop.child("eta").flow(), "3")))
		} else if stop != nil {
			lines = append(lines, "  prune: true")
		}
	case metric != "":
		lines = append(lines, fmt.Sprintf("report: {kind: best, metric: %s, maximize: %t}", metric, larger))
	}
	t.remarks = append(t.remarks, `# The program must print its metrics, as {"step": 1, "loss": 0.5}, since sweep does not see wandb.log.`)
	return root.errorf("this is a sweep file of Weights & Biases; the equivalent spec is:\n\n%s",
		strings.Join(append(lines, t.remarks...), "\n"))
}

func (t *translation) command(root *node) (lines []string) {
	macros := map[string]string{
		"${env}": "", "${interpreter}": "python3", "${program}": cmp.Or(root.child("program").flow(), "train.py"),
		"${args}": `"{args}"`, "${args_no_boolean_flags}": `"{args}"`, "${args_no_hyphens}": `"{args}"`,
	}
	words := []string{"python3", macros["${program}"], `"{args}"`}
	if written := root.child("command").list(); written != nil {
		words = nil
		for _, word := range written {
			ours, known := macros[word.raw]
			switch {
			case word.raw == "${args_no_hyphens}":
				lines = append(lines, "args: hydra")
			case !known && strings.HasPrefix(word.raw, "${"):
				t.remarks = append(t.remarks, "# In place of "+word.raw+", the program gets its parameters as JSON on stdin.")
			case !known:
				ours = word.flow()
			}
			if ours != "" {
				words = append(words, ours)
			}
		}
	}
	return append([]string{"command: [" + strings.Join(words, ", ") + "]"}, lines...)
}

func (t *translation) addParameters(prefix string, parameters *node) {
	for _, p := range parameters.items {
		name := prefix + cmp.Or(p.key, p).raw
		switch {
		case p.child("parameters") != nil:
			t.addParameters(name+".", p.child("parameters"))
		case p.child("value") != nil:
			t.grid = append(t.grid, fmt.Sprintf("  %s: [%s]", name, p.child("value").flow()))
		case p.child("values") != nil && t.searching:
			t.over = append(t.over, fmt.Sprintf("    %s: %s", name, p.child("values").flow()))
		case p.child("values") != nil:
			t.grid = append(t.grid, fmt.Sprintf("  %s: %s", name, p.child("values").flow()))
		case t.searching:
			t.over = append(t.over, fmt.Sprintf("    %s: %s", name, t.span(name, p)))
		default:
			t.grid = append(t.grid, fmt.Sprintf("  %s: %s", name, t.span(name, p)))
		}
	}
}

func (t *translation) span(name string, p *node) string {
	number := func(key string, fallback float64) float64 {
		v, _ := value.ParseNumber(p.child(key).flow())
		if x, ok := value.Float(v); ok {
			return x
		}
		return fallback
	}
	from := number("min", 0)
	to := number("max", 1)
	kind := p.child("distribution").flow()
	rest := ""
	if strings.Contains(kind, "normal") {
		from, to = number("mu", 0)-3*number("sigma", 1), number("mu", 0)+3*number("sigma", 1)
		t.remarks = append(t.remarks, "# "+name+" had a normal distribution; here it ranges over three deviations on each side.")
	}
	if strings.Contains(kind, "log") && !strings.HasSuffix(kind, "_values") { // its ends are logarithms
		from, to = math.Exp(from), math.Exp(to)
	}
	if kind == "inv_log_uniform" {
		from, to = 1/to, 1/from
	}
	isWhole := kind == "" && !strings.ContainsAny(p.child("min").flow()+p.child("max").flow(), ".eE")
	switch quantised := strings.HasPrefix(kind, "q_"); {
	case strings.Contains(kind, "log") && quantised:
		from = max(1, math.Round(from))
		to = math.Round(to)
		rest = ", scale: log, step: 1"
	case strings.Contains(kind, "log"):
		rest = ", scale: log"
	case quantised || isWhole || kind == "int_uniform":
		rest = ", step: " + cmp.Or(p.child("q").flow(), "1")
	}
	return fmt.Sprintf("{from: %.6g, to: %.6g%s}", from, to, rest)
}
