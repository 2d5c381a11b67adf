package spec

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseWords reads name=v1,v2 words into the entries that they would be under grid.
// A value that starts with a bracket, a brace or a quote is YAML.
func parseWords(words []string) (entries []*node, err error) {
	for _, word := range words {
		at := place{source: word}
		name, text, ok := strings.Cut(word, "=")
		name = strings.TrimSpace(name)
		text = strings.TrimSpace(text)
		if !ok || name == "" || text == "" {
			return nil, at.errorf("expected name=value or name=v1,v2")
		}
		entry := &node{place: at, kind: yaml.SequenceNode}
		switch text[0] {
		case '"', '\'':
			text = "[" + text + "]"
			fallthrough
		case '[', '{':
			if entry, err = parseYAML(text, at); err != nil {
				return nil, err
			}
		default:
			for item := range strings.SplitSeq(text, ",") {
				entry.items = append(entry.items, scalar(strings.TrimSpace(item), at))
			}
		}
		entry.key = scalar(name, at)
		entries = append(entries, entry)
	}
	return entries, nil
}

func scalar(text string, at place) *node { return &node{place: at, kind: yaml.ScalarNode, raw: text} }

// applyCommandLine returns the grid's entries and the words', and moves what is
// not an axis, a solver or a count of replicates, among the keys.
func applyCommandLine(keys map[string]*node, source Source) (grid, words []*node, err error) {
	if grid, err = keys["grid"].entries("grid"); err != nil {
		return nil, nil, err
	}
	if words, err = parseWords(source.Words); err != nil {
		return nil, nil, err
	}
	if source.Solver != "" {
		flag, err := parseWords([]string{"solver=" + source.Solver})
		if err != nil {
			return nil, nil, err
		}
		words = append(words, flag...)
	}
	if source.Replicates != 0 {
		at := place{source: "--replicates"}
		flag := scalar(strconv.Itoa(source.Replicates), at)
		flag.key = scalar("replicates", at)
		words = append(words, flag)
	}
	promote := func(entries []*node, override bool) (axes []*node) {
		for _, entry := range entries {
			key := strings.ToLower(entry.key.raw)
			if key != "solver" && key != "replicates" {
				axes = append(axes, entry)
				continue
			}
			if keys[key] != nil && !override {
				err = entry.errorf("%s is given twice", key)
			}
			if keys[key] = entry; len(entry.list()) == 1 {
				keys[key] = entry.list()[0]
			}
		}
		return axes
	}
	grid, words = promote(grid, false), promote(words, true)
	return grid, words, err
}
