package spec

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A node is YAML with its aliases resolved and its scalars still text: YAML's own guesses,
// such as 010 for 8, never apply.
type node struct {
	place
	kind   yaml.Kind
	raw    string
	quoted bool
	tight  bool    // a comma with no space joins it to the item before
	items  []*node // of a list, or the values of a mapping
	key    *node   // if it is the value of a mapping
}

func (n *node) empty() bool { return n.kind == yaml.ScalarNode && n.raw == "" && !n.quoted }

// entries returns the values of a mapping, which may be absent or empty.
func (n *node) entries(what string) ([]*node, error) {
	switch {
	case n == nil || n.empty():
		return nil, nil
	case n.kind != yaml.MappingNode:
		return nil, n.errorf("%s must be lines of name: value, with a space after each colon", what)
	}
	return n.items, nil
}

// fields returns a mapping's values by their known keys, which match in any case and with - for _.
func (n *node) fields(what string, known []string) (map[string]*node, error) {
	items, err := n.entries(what)
	fields := map[string]*node{}
	for _, item := range items {
		name, ok := suggest.Match(strings.ReplaceAll(item.key.raw, "-", "_"), known)
		if !ok && item.empty() && item.key.raw != "" && strings.Trim(item.key.raw, "0123456789.") == "" {
			return nil, item.errorf("a comma splits a number in %s; write decimals with a point, and no thousands separator", what)
		} else if !ok {
			return nil, item.key.errorf("unknown key %q in %s%s", item.key.raw, what, suggest.Hint(item.key.raw, known))
		} else if first := fields[name]; first != nil {
			return nil, item.key.errorf("%s is given twice; the first is on line %d", name, first.key.line)
		}
		fields[name] = item
	}
	return fields, err
}

// list returns the items of a list, or the node as the only one.
func (n *node) list() []*node {
	switch {
	case n == nil || n.empty():
		return nil
	case n.kind == yaml.SequenceNode:
		return n.items
	}
	return []*node{n}
}

func (n *node) text(what string) (string, error) {
	if n.kind == yaml.MappingNode && len(n.items) == 1 && n.items[0].empty() {
		return "", n.errorf(`%s has braces that YAML takes for a mapping; quote them, as "{%s}"`, what, n.items[0].key.raw)
	} else if n.kind != yaml.ScalarNode {
		return "", n.errorf("%s must be a single value", what)
	}
	return n.raw, nil
}

func (n *node) texts(what string) (texts []string, err error) {
	for _, item := range n.list() {
		text, err := item.text(what)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// value returns the node as a value. With asText, scalars stay as they are written.
func (n *node) value(what string, asText bool) (any, error) {
	switch word := strings.ToLower(n.raw); {
	case n.kind != yaml.ScalarNode:
		return n.composite(func(item *node) (any, error) { return item.value(what, asText) })
	case n.empty():
		return nil, n.errorf("%s has no value", what)
	case n.quoted || asText:
		return n.raw, nil
	case word == "true" || word == "false":
		return word == "true", nil
	case word == "null" || word == "~":
		return nil, nil
	}
	number, err := value.ParseNumber(n.raw)
	if err != nil {
		return nil, n.errorf("%s: %w", what, err)
	} else if number != nil {
		return number, nil
	}
	if hint := value.NumberHint(n.raw); hint != "" {
		return nil, n.errorf("%s is %.60s, which is not a number%s (or quote it to mean text)", what, n.raw, hint)
	}
	return n.raw, nil
}

func (n *node) composite(read func(*node) (any, error)) (any, error) {
	list, object := []any{}, map[string]any{}
	for _, item := range n.items {
		v, err := read(item)
		if err != nil {
			return nil, err
		}
		if item.key == nil {
			list = append(list, v)
		} else if _, repeated := object[item.key.raw]; repeated {
			return nil, item.key.errorf("%s is given twice", item.key.raw)
		} else {
			object[item.key.raw] = v
		}
	}
	if n.kind == yaml.MappingNode {
		return object, nil
	}
	return list, nil
}

// as returns the node as a value of the parameter, or the parameter's default if the node is absent.
func (n *node) as(p solver.Param) (any, error) {
	if n == nil {
		return p.Default, nil
	}
	v, err := n.value(p.Name, p.Kind == solver.Text)
	if err != nil {
		return nil, err
	}
	if v, err = p.Check(v); err != nil {
		return nil, n.errorf("%w", err)
	}
	return v, nil
}

// readFields reads the declared fields of a mapping, with their defaults.
func readFields(fields map[string]*node, params ...solver.Param) (values solver.Values, err error) {
	values = solver.Values{}
	for _, p := range params {
		if values[p.Name], err = fields[p.Name].as(p); err != nil {
			return nil, err
		}
	}
	return values, nil
}
