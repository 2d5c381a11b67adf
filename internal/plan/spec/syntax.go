package spec

import (
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

var yamlPlace = regexp.MustCompile(`^yaml: (line \d+: )?`)

// syntaxError words an error of the YAML parser with its place and its likely cause.
func syntaxError(err error, text string, at place) error {
	all := lines(text)
	cause := yamlPlace.ReplaceAllString(err.Error(), "")
	line := firstFaultyLine(all)
	switch slip, slipLine := findSlip(all, line); {
	case slip != "":
		cause, line = slip, slipLine
	case strings.Contains(cause, "expected ','"):
		cause += `; close every bracket, and inside one, quote a word or expression that holds brackets, braces or a colon, ` +
			`such as "--lr={lr}"`
	case strings.Contains(cause, "expected key"), strings.Contains(cause, "expected '-'"):
		cause = "this line is indented unlike those above it, or has text after a closing quote or bracket"
	case strings.Contains(cause, "mapping values are not allowed"):
		cause = "this line is indented too far, or its value holds a colon and needs quotes"
	case strings.Contains(cause, "UTF-8"):
		cause = "the file is not in UTF-8; save it in that encoding"
	}
	if at.line > 0 {
		at.line = line
	}
	return at.errorf("%s", cause)
}

// firstFaultyLine finds how many lines it takes to get the error of the whole text.
// The parser's own line is mostly that before the start of the enclosing block. goccy/go-yaml gives positions,
// but blames a neighbouring line for a stray indent or an open bracket, and takes quadratic time over nested brackets.
func firstFaultyLine(lines []string) int {
	fault := func(count int) string {
		for decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines[:count], "\n") + "\n")); ; {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return err.Error()
			}
		}
	}
	whole := fault(len(lines))
	return 1 + sort.Search(len(lines)-1, func(i int) bool { return fault(i+1) == whole })
}

// slips are what typing or pasting leaves in a line, and YAML's own messages do not name.
var slips = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`^ *\t`), "a tab indents this line; YAML allows only spaces"},
	{regexp.MustCompile(`^[^#]*\x{a0}`), "this line has a no-break space, as text from a web page may; retype its spaces"},
	{regexp.MustCompile("^ *```"), "this line is a Markdown fence; delete it"},
	{regexp.MustCompile(`^ *//`), "a comment starts with #, not //"},
	{regexp.MustCompile(`^ *[\pL_]\w*(:[^\s:][^:]*| *=[^:]*)$`), "write name: value, with a colon and then a space"},
}

// findSlip looks for a slip next to the line at which YAML gave up.
func findSlip(lines []string, near int) (cause string, line int) {
	for line = max(near-1, 1); line <= min(near+1, len(lines)); line++ {
		for _, slip := range slips {
			if slip.pattern.MatchString(lines[line-1]) {
				return slip.cause, line
			}
		}
	}
	return "", 0
}
