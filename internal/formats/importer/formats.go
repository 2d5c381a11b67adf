package importer

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/system/opendb"
)

// A sourceFormat is one kind of source. Each is declared in the file that reads it.
type sourceFormat struct {
	recognises func(head) bool
	// read gives each run to reading.add, or each row to reading.table.
	read func(*reading) error
}

// formats lists them all. The first that recognises a source reads it, so a narrow one goes before a wide one.
var formats = []sourceFormat{
	trackerFormat, trainersFormat, mlrunsFormat,
	databaseFormat, parquetFormat, workbookFormat, journalFormat, trainerFormat, jsonFormat, textFormat,
}

// A head is what a format is told by.
type head struct {
	path      string
	isFolder  bool
	extension string // in lower case, before any .gz
	start     string // a file's first bytes
}

func headOf(path string) (head, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return head{path: path, isFolder: true}, nil
	}
	file, err := opendb.Open(path)
	if err != nil {
		return head{}, err
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096)) // its reader reports a file that cannot be read
	return head{path: path, extension: filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")), start: string(start)}, nil
}

func (r *reading) read() error {
	h, err := headOf(r.Path)
	if err != nil {
		return err
	}
	return formats[slices.IndexFunc(formats, func(f sourceFormat) bool { return f.recognises(h) })].read(r)
}
