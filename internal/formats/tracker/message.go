package tracker

import (
	"iter"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is one of Protocol Buffers.
type message []byte

// An item is the value of one field: its bytes, or the bits of its number.
type item struct {
	message
	bits uint64
}

// fields yields each field by its number, up to the first that cannot be read.
func (m message) fields(yield func(protowire.Number, item) bool) {
	for len(m) > 0 {
		number, kind, size := protowire.ConsumeTag(m)
		if size < 0 {
			return
		}
		m = m[size:]
		var it item
		switch kind {
		case protowire.BytesType:
			it.message, size = protowire.ConsumeBytes(m)
		case protowire.VarintType:
			it.bits, size = protowire.ConsumeVarint(m)
		case protowire.Fixed64Type:
			it.bits, size = protowire.ConsumeFixed64(m)
		case protowire.Fixed32Type:
			var bits uint32
			bits, size = protowire.ConsumeFixed32(m)
			it.bits = uint64(bits)
		default:
			return
		}
		if size < 0 || !yield(number, it) {
			return
		}
		m = m[size:]
	}
}

// all yields the values of a repeated field.
func (m message) all(wanted protowire.Number) iter.Seq[item] {
	return func(yield func(item) bool) {
		for number, it := range m.fields {
			if number == wanted && !yield(it) {
				return
			}
		}
	}
}

// get returns the value of a field, which is zero if it is absent.
func (m message) get(wanted protowire.Number) item {
	for it := range m.all(wanted) {
		return it
	}
	return item{}
}

func (m message) String() string { return strings.ToValidUTF8(string(m), "\uFFFD") }
