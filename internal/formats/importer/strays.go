package importer

import (
	"fmt"

	"github.com/sweep/sweep/internal/value"
)

// strays watches one parameter for cells that are unlike the rest. They may be meant, so they are kept, with a note.
type strays struct {
	numbers int
	texts   sightings
}

// sightings counts some cells, and keeps the first.
type sightings struct {
	count       int
	place, cell string
}

func (s *sightings) add(place, cell string) {
	if s.count++; s.count == 1 {
		s.place, s.cell = place, cell
	}
}

func (s *strays) see(place string, v any) {
	if _, numeric := value.Float(v); numeric {
		s.numbers++
	} else if text, isText := v.(string); isText {
		s.texts.add(place, text)

	}
}

func (s *strays) notes(path, column string) []string {
	if s.texts.count > 0 && s.numbers > s.texts.count {
		return []string{
			fmt.Sprintf(
				"%s:%s: column %q holds mostly numbers, but has %.60q, which is read as text",
				path,
				s.texts.place,
				column,
				s.texts.cell,
			),
		}
	}
	return nil
}
