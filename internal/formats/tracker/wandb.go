package tracker

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/value"
)

var wandb = &format{
	name:    "wandb",
	matches: func(path string) bool { return filepath.Ext(path) == ".wandb" },
	read:    readWandB,
	variables: func(dir string) []string {
		return []string{"WANDB_MODE=offline", "WANDB_DIR=" + dir, "WANDB_ERROR_REPORTING=false"}
	},
}

// The numbers of the fields, from W&B's wandb_internal.proto.
const (
	recordHistory, recordSummary, recordConfig, recordRun, recordExit = 2, 3, 5, 17, 18
	listItem, historyStep, stepNumber, exitCode                       = 1, 2, 1, 1
	itemKey, itemNestedKey, itemJSON                                  = 1, 2, 16
	runID, runProject, runConfig, runName, runNote, runTags, runStart = 1, 3, 4, 8, 9, 10, 17
	startSeconds, startNanos                                          = 1, 2
)

// The file is a log of LevelDB's kind: blocks of chunks, each with a checksum, a length and a type.
const (
	wandbStart            = ":W&B\xe1\xbe\x00"
	blockSize, chunkHead  = 32 << 10, 7
	wholeChunk, lastChunk = 1, 4
)

func readWandB(l *Log, r *bufio.Reader, visit func(Report)) error {
	var head [chunkHead]byte
	if l.offset == 0 {
		if _, err := io.ReadFull(r, head[:]); err != nil {
			return err
		} else if string(head[:4]) != wandbStart[:4] {
			return errors.New("this is no log of W&B")
		}
		l.offset = int64(len(wandbStart))
	}

	var record []byte
	for at := l.offset; ; {
		if left := blockSize - at%blockSize; left < chunkHead {
			if _, err := r.Discard(int(left)); err != nil {
				return err
			}
			at += left
		}
		if _, err := io.ReadFull(r, head[:]); err != nil {
			return err
		}
		chunk := make([]byte, binary.LittleEndian.Uint16(head[4:]))
		if _, err := io.ReadFull(r, chunk); err != nil {
			return err
		}
		if head == [chunkHead]byte{} { // the rest of a block that is not written yet
			return io.EOF
		}
		if crc32.Update(crc32.ChecksumIEEE(head[6:]), crc32.IEEETable, chunk) != binary.LittleEndian.Uint32(head[:]) {
			return errDamaged
		}
		at += int64(chunkHead + len(chunk))
		record = append(record, chunk...)
		if head[6] == wholeChunk || head[6] == lastChunk {
			l.offset = at
			l.readRecord(record, visit)
			record = record[:0]
		}
	}
}

func (l *Log) readRecord(record message, visit func(Report)) {
	for number, body := range record.fields {
		switch number {
		case recordHistory, recordSummary:
			values := itemsOf(body.message)
			report := Report{Step: math.NaN(), Values: values}
			if number == recordHistory {
				own, _ := value.Float(values["_step"])
				report.Step = max(own, float64(body.get(historyStep).get(stepNumber).bits))
			}
			if logged, has := values["step"]; has { // W&B's own takes that name
				values["logged_step"] = logged
			}
			seconds, _ := value.Float(values["_timestamp"])
			report.Time = time.UnixMicro(int64(1e6 * seconds))
			dropOwn(values)
			if len(values) > 0 {
				visit(report)
			}
		case recordConfig:
			maps.Copy(l.Params, itemsOf(body.message))
		case recordRun:
			l.readRun(body.message)
		case recordExit:
			l.Ended = true
			l.Failed = body.get(exitCode).bits != 0
		}
	}
	dropOwn(l.Params)
}

func (l *Log) readRun(run message) {
	l.ID = cmp.Or(run.get(runID).String(), l.ID)
	l.Name = cmp.Or(run.get(runName).String(), l.Name)
	l.Project = cmp.Or(run.get(runProject).String(), l.Project)
	l.Note = cmp.Or(run.get(runNote).String(), l.Note)
	for tag := range run.all(runTags) {
		l.Tags = append(l.Tags, tag.String())
	}
	if start := run.get(runStart); start.message != nil {
		l.Started = time.Unix(int64(start.get(startSeconds).bits), int64(start.get(startNanos).bits))
	}
	maps.Copy(l.Params, itemsOf(run.get(runConfig).message))
}

// itemsOf returns a list of keys and values, with dots between the keys of nested ones.
func itemsOf(list message) map[string]any {
	values := map[string]any{}
	for it := range list.all(listItem) {
		keys := []string{it.get(itemKey).String()}
		for nested := range it.all(itemNestedKey) {
			keys = append(keys, nested.String())
		}
		name := strings.TrimPrefix(strings.Join(keys, "."), ".")
		text := it.get(itemJSON).String()
		if x, err := strconv.ParseFloat(text, 64); err == nil && !value.Finite(x) {
			values[name] = x
		} else if object, err := value.ParseObject(`{"v":` + text + `}`); err == nil {
			flatten(values, name, object["v"])
		}
	}
	return values
}

func flatten(into map[string]any, name string, v any) {
	object, nested := v.(map[string]any)
	if !nested {
		into[name] = v
	}
	for key, inner := range object {
		flatten(into, name+"."+key, inner)
	}
}

// dropOwn leaves out W&B's own keys, and its images and tables.
func dropOwn(values map[string]any) {
	for name := range values {
		if medium, is := strings.CutSuffix(name, "._type"); is {
			maps.DeleteFunc(values, func(other string, _ any) bool { return strings.HasPrefix(other, medium+".") })
		}
	}
	maps.DeleteFunc(values, func(name string, _ any) bool { return strings.HasPrefix(name, "_") })
}
