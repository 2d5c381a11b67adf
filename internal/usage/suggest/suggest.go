// Package suggest finds the valid name that a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	longestName = 200 // bounds the quadratic cost of a distance
	mostListed  = 24
)

// Nearest returns the closest of names, if one is close enough to be a slip of the hand.
func Nearest(wrong string, names []string) (string, bool) {
	if len(wrong) > longestName {
		return "", false
	}
	best := ""
	least := min(len([]rune(wrong)), 2+len(wrong)/4)
	for _, name := range names {
		a := strings.ToLower(wrong)
		b := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(a, b)
		if min(len(a), len(b)) > 2 && (strings.Contains(b, a) || strings.Contains(a, b)) {
			distance = min(distance, 2)
		} else if len(a) > 2 && distance == 2 && len(a) == len(b) && strings.Trim(a, b) == "" {
			distance = 1 // two letters swapped
		}
		if distance < min(least, len(b)) {
			best, least = name, distance
		}
	}
	return best, best != ""
}

// Hint ends an error message with the nearest name, or with the choices if none is near.
func Hint(wrong string, names []string) string {
	if name, ok := Nearest(wrong, names); ok && name == wrong {
		return "" // it is a name, but not of the kind that was wanted
	} else if ok {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) > mostListed:
		return "; the choices are " + strings.Join(names[:mostListed], ", ") + ", …"
	}
	return "; the choices are " + strings.Join(names, ", ")
}

// Match returns the one of names that is given, or else one that differs only in letter case.
func Match(given string, names []string) (string, bool) {
	found, ok := "", false
	for _, name := range names {
		if name == given {
			return name, true
		}
		if !ok && strings.EqualFold(name, given) {
			found, ok = name, true
		}
	}
	return found, ok
}
