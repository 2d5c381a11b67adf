package program

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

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
