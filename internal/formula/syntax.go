package formula

import (
	"fmt"
	"regexp"
	"strings"
)

// specialName matches a name with dots, or one in backticks. A quoted word matches first, and so does
// a word in backticks that is compared for equality, so that neither is taken for a name.
var specialName = regexp.MustCompile(quotedWord.String() + "|(==|!=|[^<>]=|<>)\\s*`[^`]*`|`[^`]+`" + `|\d[\w.]*|[\pL_][\pL\d_]*(\.[\pL\d_]+)*`)

// maskNames replaces the names that expr cannot read with ones that it can, and returns the originals by their masks.
func maskNames(text string) (masked string, originals map[string]string) {
	originals = map[string]string{}
	masked = specialName.ReplaceAllStringFunc(text, func(token string) string {
		name, backticked := strings.CutPrefix(token, "`")
		isDotted := strings.Contains(token, ".") && !strings.ContainsAny(token[:1], `"'0123456789`) && !strings.Contains(token, "`")
		if !backticked && !isDotted {
			return token
		}
		mask := fmt.Sprintf("$name%d", len(originals)+1)
		originals[mask] = strings.TrimSuffix(name, "`")
		return mask
	})
	return masked, originals
}

var logicToken = regexp.MustCompile(quotedWord.String() + `|\bnot\s+in\b|[\pL\d_$]+|&&|\|\||(?s:.)`)

// loosenNot puts what follows each "not" in brackets, up to the next and, or, or the end of its group.
// So it binds looser than a comparison, as in SQL and Python. expr binds it tighter.
func loosenNot(text string) string {
	var out strings.Builder
	open := []int{0} // at each depth of brackets, the groups that were opened here
	closeGroups := func() {
		out.WriteString(strings.Repeat(")", open[len(open)-1]))
		open[len(open)-1] = 0
	}
	for _, token := range logicToken.FindAllString(text, -1) {
		switch token {
		case "not":
			open[len(open)-1]++
			token = "not ("
		case "(", "[":
			open = append(open, 0)
		case ")", "]":
			closeGroups()
			open = open[:max(1, len(open)-1)]
		case "and", "or", "&&", "||", "?", ":", ",":
			closeGroups()
		}
		out.WriteString(token)
	}
	closeGroups()
	return out.String()
}
