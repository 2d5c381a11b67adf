package tracker

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/value"
)

var tensorBoard = &format{
	name: "tensorboard",
	matches: func(path string) bool {
		return strings.Contains(filepath.Base(path), ".tfevents.") && !strings.HasSuffix(path, ".profile-empty")
	},
	read: readEvents,
	variables: func(dir string) []string {
		return []string{"TENSORBOARD_LOG_DIR=" + dir, "TENSORBOARD_LOGGING_DIR=" + dir}
	},
}

// The numbers of the fields, from TensorBoard's event.proto, summary.proto, tensor.proto and plugin_data.proto.
const (
	eventTime, eventStep, eventSummary             = 1, 2, 5
	summaryValue                                   = 1
	valueTag, valueSimple, valueTensor, valueAbout = 1, 2, 8, 9
	tensorType, tensorShape, tensorContent         = 1, 2, 4
	tensorFloats, tensorDoubles                    = 5, 6
	aboutPlugin, pluginName, pluginContent         = 1, 1, 2
	sessionStart, sessionParams                    = 3, 1
	entryKey, entryValue                           = 1, 2
	paramNumber, paramText, paramTruth             = 2, 3, 4
	shapeDimension                                 = 2
	float32Type, float64Type, longestEvent         = 1, 2, 1 << 30
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func isSummed(data, sum []byte) bool {
	crc := crc32.Checksum(data, castagnoli)
	return bits.RotateLeft32(crc, -15)+0xa282ead8 == binary.LittleEndian.Uint32(sum)
}

// readEvents reads records, each of which is its length, a checksum, an event and another checksum.
func readEvents(l *Log, r *bufio.Reader, visit func(Report)) error {
	if l.offset == 0 {
		_, l.prefix = EventsRun(l.path)
	}
	var head [12]byte
	var body bytes.Buffer
	for {
		if _, err := io.ReadFull(r, head[:]); err != nil {
			return err
		}
		size := binary.LittleEndian.Uint64(head[:])
		if !isSummed(head[:8], head[8:]) || size > longestEvent {
			return errDamaged
		}
		body.Reset()
		if _, err := io.CopyN(&body, r, int64(size)+4); err != nil {
			return err
		}
		event := body.Bytes()[:size]
		if !isSummed(event, body.Bytes()[size:]) {
			return errDamaged
		}
		l.offset += int64(len(head) + body.Len())
		l.readEvent(event, visit)
	}
}

func (l *Log) readEvent(event message, visit func(Report)) {
	report := Report{
		Step: float64(int64(event.get(eventStep).bits)),
		Time: time.UnixMicro(int64(1e6 * math.Float64frombits(event.get(eventTime).bits))),
	}
	if l.Started.IsZero() {
		l.Started = report.Time
	}
	for v := range event.get(eventSummary).all(summaryValue) {
		plugin := v.get(valueAbout).get(aboutPlugin)
		if plugin.get(pluginName).String() == "hparams" {
			l.readParams(plugin.get(pluginContent).get(sessionStart).message)
		} else if x, isScalar := scalarOf(v.message); isScalar {
			if report.Values == nil {
				report.Values = map[string]any{}
			}
			report.Values[l.prefix+v.get(valueTag).String()] = x
		}
	}
	if report.Values != nil {
		visit(report)
	}
}

func scalarOf(v message) (x float64, isScalar bool) {
	for simple := range v.all(valueSimple) {
		return float64(math.Float32frombits(uint32(simple.bits))), true
	}
	tensor := v.get(valueTensor)
	for range tensor.get(tensorShape).all(shapeDimension) {
		return 0, false
	}
	data := slices.Concat(tensor.get(tensorContent).message, tensor.get(tensorFloats).message, tensor.get(tensorDoubles).message)
	switch kind := tensor.get(tensorType).bits; {
	case kind == float32Type && len(data) == 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), true
	case kind == float64Type && len(data) == 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(data)), true
	}
	return 0, false
}

func (l *Log) readParams(session message) {
	for entry := range session.all(sessionParams) {
		name := entry.get(entryKey).String()
		for number, v := range entry.get(entryValue).fields {
			switch number {
			case paramNumber:
				l.Params[name] = value.Number(math.Float64frombits(v.bits))
			case paramText:
				l.Params[name] = v.String()
			case paramTruth:
				l.Params[name] = v.bits != 0
			}
		}
	}
}

var (
	splitNames = []string{"train", "validation", "val", "eval", "test"}
	timeStamp  = regexp.MustCompile(`^\d{9,}\.\d+$`)
)

// EventsRun returns the folder of the run that an event file belongs to, and what goes before its tags.
// Keras writes a folder for each split, and PyTorch's writer makes folders in its own, for hyperparameters and for groups of scalars.
// Those of tensorboardX lie one deeper.
func EventsRun(path string) (dir, prefix string) {
	dir = filepath.Dir(path)
	name, parent := filepath.Base(dir), filepath.Dir(dir)
	switch {
	case timeStamp.MatchString(name):
		return parent, ""
	case hasEvents(parent):
		return parent, name + "/"
	case hasEvents(filepath.Dir(parent)) && namesOnly(path, filepath.Base(parent)):
		return filepath.Dir(parent), name + "/"
	case slices.Contains(splitNames, name):
		return parent, name + "/"
	}
	return dir, ""
}

func hasEvents(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.Contains(entry.Name(), ".tfevents.") })
}

// namesOnly reports whether an event file is still empty, or starts with a scalar of some tag.
func namesOnly(path, tag string) bool {
	const beforeScalars = 100 // bytes
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return len(start) < beforeScalars || bytes.Contains(start, []byte(tag))
}
