package spec

import (
	"regexp"
	"strconv"
	"strings"
)

var yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// syntaxError words an error of the YAML parser with its place and its likely cause.
func syntaxError(err error, text string, at place) error {
	cause, line := err.Error(), 0
	if match := yamlError.FindStringSubmatch(cause); match != nil {
		line, _ = strconv.Atoi(match[1])
		cause = match[2]
	}
	if slip, slipLine := findSlip(text, line); slip != "" {
		cause, line = slip, slipLine
	} else if strings.Contains(cause, "expected ','") {
		cause += `; close every bracket, and quote a word that holds braces or a colon, such as "--lr={lr}"`
	} else if strings.Contains(cause, "UTF-8") {
		cause = "the file is not in UTF-8; save it in that encoding"
	}
	if at.line > 0 {
		at.line = line
	}
	return at.errorf("%s", cause)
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
func findSlip(text string, near int) (cause string, line int) {
	lines := strings.Split(text, "\n")
	for line = max(near-1, 1); line <= min(near+1, len(lines)); line++ {
		for _, slip := range slips {
			if slip.pattern.MatchString(lines[line-1]) {
				return slip.cause, line
			}
		}
	}
	return "", 0
}
