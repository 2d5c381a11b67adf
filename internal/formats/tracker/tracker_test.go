package tracker

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/value"
)

func event(step byte, x float32) []byte {
	scalar := binary.LittleEndian.AppendUint32([]byte("\x0a\x04loss\x15"), math.Float32bits(x))
	body := append([]byte{0x10, step, 0x2a, byte(len(scalar) + 2), 0x0a, byte(len(scalar))}, scalar...)
	summed := func(data []byte) []byte {
		return binary.LittleEndian.AppendUint32(data, bits.RotateLeft32(crc32.Checksum(data, castagnoli), -15)+0xa282ead8)
	}
	return append(summed(binary.LittleEndian.AppendUint64(nil, uint64(len(body)))), summed(body)...)
}

func TestALogIsFollowedWhereverItsWritesEnd(t *testing.T) {
	dir := t.TempDir()
	whole := slices.Concat(event(1, 0.5), event(2, 0.25))
	follower := Follow([]string{"tensorboard"}, dir)
	var got []string
	for end := range len(whole) + 1 {
		if err := os.WriteFile(filepath.Join(dir, "events.out.tfevents.1"), whole[:end], 0o600); err != nil {
			t.Fatal(err)
		}
		if err := follower.Read(nil, func(r Report) { got = append(got, value.JSON(r.Object())) }); err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{`{"loss":0.5,"step":1}`, `{"loss":0.25,"step":2}`}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzLogs(f *testing.F) {
	f.Add(event(1, 0.5))
	f.Add([]byte(wandbStart + "\x00\x00\x00\x00\x01\x00\x01a"))
	f.Add([]byte("1700000000000 0.5 1\n17"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range formats {
			l := &Log{format: format, prefix: "m", Header: Header{Params: map[string]any{}}}
			_ = format.read(l, bufio.NewReader(bytes.NewReader(data)), func(Report) {})
			if l.offset > int64(len(data)) {
				t.Errorf("%s has read %d of %d bytes", format.name, l.offset, len(data))
			}
			// The checksums would keep nearly all input from these.
			l.readEvent(data, func(Report) {})
			l.readRecord(data, func(Report) {})
		}
	})
}

func TestARunWithoutAFolderHasNoLogs(t *testing.T) {
	if err := os.WriteFile(filepath.Join(t.TempDir(), "events.out.tfevents.1.host"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if found := In(""); found != nil {
		t.Errorf("it found %q", found)
	}
}
