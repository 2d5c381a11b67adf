package spec

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

var (
	jsonString    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	yamlDirective = regexp.MustCompile(`(?m)^%YAML[ \t]+1\.2\b`)
)

// forParser respells what is valid but unknown to the YAML parser: the directive of YAML 1.2,
// and JSON's escapes for a slash and for a character of two halves. Lines keep their numbers.
func forParser(text string) string {
	if !json.Valid([]byte(text)) {
		return yamlDirective.ReplaceAllString(text, "%YAML 1.1")
	}
	return jsonString.ReplaceAllStringFunc(text, func(quoted string) string {
		var plain string
		if !strings.Contains(quoted, `\`) || json.Unmarshal([]byte(quoted), &plain) != nil {
			return quoted
		}
		return strconv.Quote(plain)
	})
}
