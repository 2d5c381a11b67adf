package secret

import (
	"io"
	"slices"
)

// A Writer hides secrets in a stream. It holds back an end that may be the start of one, until Flush.
type Writer struct {
	Masker
	To   io.Writer
	held string
}

func (w *Writer) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, 1<<20) { // since each is copied
		text := w.Mask(w.held + string(piece))
		sure := len(text) - w.Unfinished(text)
		w.held = text[sure:]
		if _, err := io.WriteString(w.To, text[:sure]); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// Flush writes what was held back.
func (w *Writer) Flush() {
	if w.held != "" {
		_, _ = io.WriteString(w.To, w.held)
	}
	w.held = ""
}

// MaskCut is Mask for a text that may have been cut short in the middle of a secret.
func (m Masker) MaskCut(text string) string {
	text = m.Mask(text)
	if size := m.Unfinished(text); size >= shortest {
		return text[:len(text)-size] + Hidden
	}
	return text
}

// MaskValues hides secrets in the texts of some values, at any depth, and each value whose name marks it as one.
func (m Masker) MaskValues(v any) any {
	switch v := v.(type) {
	case string:
		return m.Mask(v)
	case []any:
		for i := range v {
			v[i] = m.MaskValues(v[i])
		}
	case map[string]any:
		for name := range v {
			if text, isText := v[name].(string); isText && isMarkedBy(name, text) {
				v[name] = Hidden
			} else {
				v[name] = m.MaskValues(v[name])
			}
		}
	}
	return v
}

func isMarkedBy(name, v string) bool {
	return len(v) >= shortest && isNameCached(name) && (isTelling(name) && isSure(name, v) || isCertain(name, v))
}
