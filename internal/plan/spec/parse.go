package spec

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML reads the one document of a text, or returns nil if it is empty.
// If at has a line, places get their own; if not, they all are at.
func parseYAML(text string, at place) (*node, error) {
	text = forParser(text)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *node
	for c := (converter{2 * maxBytes, exclamations(text)}); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, syntaxError(err, text, at)
		}
		n, err := c.convert(document.Content[0], at, 0)
		switch {
		case err != nil:
			return nil, err
		case n.empty():
		case root != nil:
			return nil, n.errorf("a second document starts here; a spec file holds one sweep")
		default:
			root = n
		}
	}
}

type converter struct {
	budget int
	tags   map[[2]int]bool
}

// exclamations finds the line and column of each lone !, which YAML takes for a tag, and drops without a trace.
func exclamations(text string) map[[2]int]bool {
	found := map[[2]int]bool{}
	for i, line := range lines(text) {
		if !strings.Contains(line, "!") {
			continue
		}
		letters := []rune(line + "\n")
		for column, letter := range letters {
			if letter == '!' && letters[column+1] != '!' {
				found[[2]int{i + 1, column + 1}] = true
			}
		}
	}
	return found
}

func lines(text string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

func (c *converter) convert(y *yaml.Node, at place, depth int) (*node, error) {
	if at.line > 0 {
		at.line = y.Line
	}
	if c.budget -= 1 + len(y.Value)/2; c.budget < 0 || depth > 32 {
		return nil, at.errorf("the spec is nested too deeply, or its aliases expand past the limit of 1 MiB")
	}
	if c.tags[[2]int{y.Line, y.Column}] {
		return nil, at.errorf("YAML takes a leading ! for a tag; write not, or quote the value")
	}
	if y.Kind == yaml.AliasNode {
		return c.convert(y.Alias, at, depth+1)
	}
	n := &node{place: at, kind: y.Kind, raw: y.Value, quoted: y.Style&^yaml.TaggedStyle != 0 || y.Style != 0 && y.Tag == "!!str"}
	var key *node
	for i, child := range y.Content {
		item, err := c.convert(child, at, depth+1)
		if err != nil {
			return nil, err
		}
		if y.Kind == yaml.MappingNode && i%2 == 0 {
			key = item
			continue
		}
		if item.key = key; key != nil && item.empty() {
			item.place = key.place
		} else if key == nil && i > 0 {
			before := y.Content[i-1]
			item.tight = before.Line == child.Line && before.Column+len(before.Value)+1 == child.Column
		}
		n.items = append(n.items, item)
	}
	return n, nil
}
