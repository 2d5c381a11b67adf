package value

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// JSON returns the canonical JSON of v: keys sorted, whole numbers without a point,
// and null for a number that is not finite. Run ids hash this text, so it must never change.
func JSON(v any) string { return string(AppendJSON(make([]byte, 0, 64), v)) }

// AppendJSON appends the canonical JSON of v to b.
func AppendJSON(b []byte, v any) []byte {
	switch v := v.(type) {
	case int64:
		return strconv.AppendInt(b, v, 10)
	case float64:
		return appendFloat(b, v)
	case string:
		if !strings.ContainsFunc(v, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
			return append(append(append(b, '"'), v...), '"')
		}
	case []any:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = AppendJSON(b, item)
		}
		return append(b, ']')
	case map[string]any:
		names := slices.AppendSeq(make([]string, 0, len(v)), maps.Keys(v))
		slices.Sort(names)
		return AppendObject(b, names, func(i int) any { return v[names[i]] })
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil {
		return append(b, "null"...)
	}
	return append(b, strings.TrimSuffix(text.String(), "\n")...)
}

// AppendObject appends a JSON object whose keys stand in the given order.
func AppendObject(b []byte, names []string, valueAt func(i int) any) []byte {
	b = append(b, '{')
	for i, name := range names {
		if i > 0 {
			b = append(b, ',')
		}
		b = AppendJSON(append(AppendJSON(b, name), ':'), valueAt(i))
	}
	return append(b, '}')
}

func appendFloat(b []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case !Finite(x):
		return append(b, "null"...)
	case x == 0:
		return append(b, '0')
	case size < 1e-4 || size >= 1<<63:
		return strconv.AppendFloat(b, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.AppendInt(b, int64(x), 10)
	}
	return strconv.AppendFloat(b, x, 'f', -1, 64)
}

// ParseObject reads one JSON object into values, and keeps every digit of a large integer.
func ParseObject(text string) (map[string]any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil {
		return nil, err
	}
	if rest := strings.TrimSpace(text[decoder.InputOffset():]); rest != "" {
		return nil, fmt.Errorf("text after a JSON object: %.20q", rest)
	}
	settle(object)
	return object, nil
}

func settle(v any) any {
	switch v := v.(type) {
	case json.Number:
		if whole, err := strconv.ParseInt(string(v), 10, 64); err == nil {
			return whole
		}
		x, _ := v.Float64() // out of range gives ±Inf, which is the right reading
		return Number(x)
	case []any:
		for i, item := range v {
			v[i] = settle(item)
		}
	case map[string]any:
		for name, item := range v {
			v[name] = settle(item)
		}
	}
	return v
}
