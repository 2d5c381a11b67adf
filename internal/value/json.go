package value

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"
)

// JSON returns the canonical JSON of v: keys sorted, whole numbers without a point,
// and null for a number that is not finite. Run ids hash this text, so it must never change.
func JSON(v any) string { return string(AppendJSON(make([]byte, 0, 256), v)) }

// AppendJSON appends the canonical JSON of v to b.
func AppendJSON(b []byte, v any) []byte {
	switch v := v.(type) {
	case int64:
		return strconv.AppendInt(b, v, 10)
	case float64:
		return appendFloat(b, v)
	case Real:
		return v.appendJSON(b)
	case string:
		return appendString(b, v)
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
		return appendSorted(b, v)
	}
	return appendEncoded(b, v)
}

func appendString(b []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return appendEncoded(b, text)
		}
	}
	return append(append(append(b, '"'), text...), '"')
}

func appendSorted(b []byte, object map[string]any) []byte {
	type field struct {
		name  string
		value any
	}
	fields := make([]field, 0, 24)
	for name, v := range object {
		fields = append(fields, field{name, v})
	}
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	b = append(b, '{')
	for i, f := range fields {
		if i > 0 {
			b = append(b, ',')
		}
		b = AppendJSON(append(appendString(b, f.name), ':'), f.value)
	}
	return append(b, '}')
}

func appendEncoded(b []byte, v any) []byte {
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
		b = AppendJSON(append(appendString(b, name), ':'), valueAt(i))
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

var parsers fastjson.ParserPool

// ParseObject reads one JSON object into values, and keeps every digit of a large integer.
func ParseObject(text string) (map[string]any, error) {
	parser := parsers.Get()
	defer parsers.Put(parser)
	parsed, err := parser.Parse(text)
	if err == nil {
		err = fastjson.Validate(text) // the parser alone is lenient
	}
	if err != nil {
		return nil, err
	}
	object, ok := settle(parsed).(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%.20q is no JSON object", text)
	}
	return object, nil
}

// EachField is ParseObject without the map, for text that this package wrote. A name lasts only for its visit.
func EachField(text string, visit func(name []byte, v any)) error {
	parser := parsers.Get()
	defer parsers.Put(parser)
	parsed, err := parser.Parse(text)
	if err != nil {
		return err
	}
	object, err := parsed.Object()
	if err == nil {
		object.Visit(func(name []byte, item *fastjson.Value) { visit(name, settle(item)) })
	}
	return err
}

func settle(v *fastjson.Value) any {
	switch v.Type() {
	case fastjson.TypeNumber:
		var buffer [32]byte
		digits := v.MarshalTo(buffer[:0])
		if !bytes.ContainsAny(digits, ".eE") {
			if whole, err := strconv.ParseInt(string(digits), 10, 64); err == nil {
				return whole
			}
		}
		x, _ := strconv.ParseFloat(string(digits), 64) // out of range gives ±Inf, which is the right reading
		if math.IsInf(x, 0) || bytes.HasSuffix(digits, []byte(".0")) && math.Abs(x) < 1<<53 {
			return Real(x)
		}
		return Number(x)
	case fastjson.TypeString:
		return string(v.GetStringBytes())
	case fastjson.TypeArray:
		list := []any{}
		for _, item := range v.GetArray() {
			list = append(list, settle(item))
		}
		return list
	case fastjson.TypeObject:
		object := make(map[string]any, v.GetObject().Len())
		v.GetObject().Visit(func(name []byte, item *fastjson.Value) { object[string(name)] = settle(item) })
		return object
	case fastjson.TypeNull:
		return nil
	}
	return v.GetBool()
}
