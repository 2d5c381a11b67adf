package store

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"

	"github.com/sweep/sweep/internal/value"
)

// A spool holds rows in a file beside the database, until their order is known. Unlike a temporary table, it has SQLite write
// each row only once.
// A row is its length, and then each value behind a byte for its type.
type spool struct {
	name   string // of the database
	file   *os.File
	writer *bufio.Writer
	size   int64
	buffer []byte
}

const (
	nullValue byte = iota
	wholeValue
	realValue
	textValue
	stencilValue
)

func (s *Store) newSpool() (*spool, error) {
	file, err := os.CreateTemp(filepath.Dir(s.path), ".sweep-plan-*")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: its folder is read-only or full: %w", s.name, err)
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, not even a kill leaves it behind
	return &spool{name: s.name, file: file, writer: bufio.NewWriterSize(file, 1<<16)}, nil
}

func (s *spool) close() {
	_, _ = s.file.Close(), os.Remove(s.file.Name())
}

func (s *spool) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: the disk is full or failing, and nothing was planned: %w", s.name, err)
}

func (s *spool) add(row []any) error {
	b := binary.LittleEndian.AppendUint32(s.buffer[:0], 0) // the length, once it is known
	for _, v := range row {
		if pointer, ok := v.(*float64); ok && pointer != nil {
			v = *pointer
		}
		switch v := v.(type) {
		case int64:
			b = binary.AppendVarint(append(b, wholeValue), v)
		case string:
			b = append(binary.AppendUvarint(append(b, textValue), uint64(len(v))), v...)
		case stencil:
			b = append(binary.AppendUvarint(append(b, stencilValue), uint64(len(v))), v...)
		default:
			if whole := reflect.ValueOf(v); whole.CanInt() {
				b = binary.AppendVarint(append(b, wholeValue), whole.Int())
			} else if x, numeric := value.Float(v); numeric {
				b = binary.LittleEndian.AppendUint64(append(b, realValue), math.Float64bits(x))
			} else {
				b = append(b, nullValue)
			}
		}
	}
	binary.LittleEndian.PutUint32(b, uint32(len(b)))
	s.buffer, s.size = b, s.size+int64(len(b))
	_, err := s.writer.Write(b)
	return s.explain(err)
}

func (s *spool) flush() error { return s.explain(s.writer.Flush()) }

// A spooled is a row as it is stored.
type spooled []byte

// each visits the rows in order, each with its offset. A row lasts until the next visit.
func (s *spool) each(visit func(offset int64, row spooled) error) error {
	reader := bufio.NewReaderSize(io.NewSectionReader(s.file, 0, s.size), 1<<16)
	for offset := int64(0); offset < s.size; offset += int64(len(s.buffer)) {
		length, err := reader.Peek(4)
		if err == nil {
			_, err = io.ReadFull(reader, s.room(int64(binary.LittleEndian.Uint32(length))))
		}
		if err != nil {
			return s.explain(err)
		}
		if err := visit(offset, s.buffer); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) room(length int64) []byte {
	s.buffer = append(s.buffer[:0], make([]byte, length)...)
	return s.buffer
}

// at returns the row between two offsets. It lasts until the next call.
func (s *spool) at(from, to int64) (spooled, error) {
	_, err := s.file.ReadAt(s.room(to-from), from)
	return s.buffer, s.explain(err)
}

// appendValues appends the row's values from..to−1.
func (r spooled) appendValues(row []any, from, to int) []any {
	rest := r[4:]
	for i := range to {
		kind, length := rest[0], 0
		var v any
		switch rest = rest[1:]; kind {
		case wholeValue:
			var whole int64
			if whole, length = binary.Varint(rest); i >= from {
				v = whole
			}
		case realValue:
			if length = 8; i >= from {
				v = math.Float64frombits(binary.LittleEndian.Uint64(rest))
			}
		case textValue, stencilValue:
			size, start := binary.Uvarint(rest)
			if length = start + int(size); i >= from && kind == textValue {
				v = string(rest[start:length])
			} else if i >= from {
				v = stencil(rest[start:length])
			}
		}
		if rest = rest[length:]; i >= from {
			row = append(row, v)
		}
	}
	return row
}
