package program

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// nonFinite matches JSON strings, so as to pass over them, and the bare words for numbers that JSON lacks.
var nonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\b(?i:nan|inf(?:inity)?)\b`)

// ParseObjects reads JSON objects that follow each other, or stand in a list. It takes NaN and Infinity, as Python writes them.
func ParseObjects(text []byte) (objects []map[string]any, err error) {
	if object, err := value.ParseObject(string(text)); err == nil {
		return []map[string]any{object}, nil
	}
	text = nonFinite.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		if bytes.HasSuffix(bytes.ToLower(token), []byte("nan")) {
			return []byte(`"` + nanMark + `"`)
		}
		if token[0] == '-' {
			return []byte("-1e999")
		}
		return []byte("1e999")
	})
	var items []json.RawMessage
	if json.Unmarshal(text, &items) != nil {
		items = nil
		for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
			var item json.RawMessage
			if err := decoder.Decode(&item); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
	}
	for _, item := range items {
		object, err := value.ParseObject(string(item))
		if err != nil {
			return nil, err
		}
		withNaN(object)
		objects = append(objects, object)
	}
	return objects, nil
}

// parseNumber reads a number as programs print one, nan and inf included.
func parseNumber(text string) (any, bool) {
	text = strings.TrimSpace(text)
	x, err := strconv.ParseFloat(strings.TrimPrefix(text, "-"), 64) // C prints -nan
	if strings.HasPrefix(text, "-") {
		x = -x
	}
	return value.Number(x), err == nil || errors.Is(err, strconv.ErrRange)
}

// pythonToken matches what Python's repr writes otherwise than JSON does, and strings, so as to pass over them.
var pythonToken = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\b(?:True|False|None|np\.True_|np\.False_)\b|[()]|,\)|` +
	`-?[\d.]+:|\d\.[,}\] ]|\b(?:(?:np|numpy)\.\w+|tensor|[aA]rray)\(([^,()\[\]]+|\[[^()]*\])(?:,[^()]*)?\)`)

// fromPython turns a dict, as Python prints it, into JSON.
func fromPython(text []byte) []byte {
	words := map[string]string{
		"True": "true", "False": "false", "np.True_": "true", "np.False_": "false", "None": "null", "(": "[", ")": "]", ",)": "]",
	}
	return pythonToken.ReplaceAllFunc(text, func(token []byte) []byte {
		if word, known := words[string(token)]; known {
			return []byte(word)
		}
		inner := string(token[1 : len(token)-1])
		switch {
		case token[0] == '"':
			return token
		case token[0] == '\'':
			return []byte(value.JSON(strings.NewReplacer(`\'`, `'`, `\\`, `\`, `\n`, "\n").Replace(inner)))
		case token[len(token)-1] == ':':
			return []byte(`"` + string(token[:len(token)-1]) + `":`)
		case inner == ".":
			return []byte{token[0], token[2]}
		}
		return fromPython(bytes.TrimSuffix(pythonToken.FindSubmatch(token)[1], []byte(".")))
	})
}

// nanMark is a text that stands for NaN while the JSON is parsed.
const nanMark = "\U0010FFFDnan"

func withNaN(v any) any {
	switch v := v.(type) {
	case string:
		if v == nanMark {
			return math.NaN()
		}
	case []any:
		for i := range v {
			v[i] = withNaN(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = withNaN(v[name])
		}
	}
	return v
}

// Gather returns the metrics and the curves of some reports, as if a program had printed them.
func Gather(each func(report func(map[string]any)) error) (run.Output, error) {
	m := newMetrics(nil)
	err := each(m.record)
	return m.output(), err
}
