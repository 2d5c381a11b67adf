package web

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/store"
)

// A run's page lists so many files, and shows so many of them, each table with so many rows.
const mostFiles, mostPreviews, previewRows = 200, 24, 30

var imageTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp", ".svg": "image/svg+xml",
}

type shownFile struct {
	Name, Link, Size string
	Image            bool
	Table            *table.View
}

func (s *site) filesOf(runID string) (files []shownFile) {
	found, _ := s.db.RunFiles(runID, mostFiles)
	previews := 0
	for _, f := range found {
		link := url.URL{Path: "/runs/" + runID + "/files/" + f.Name, RawQuery: fmt.Sprint(f.Modified.UnixNano())}
		file := shownFile{Name: f.Name, Link: link.String(), Size: humanize.Bytes(uint64(f.Size))}
		if previews < mostPreviews {
			file.Image = imageTypes[strings.ToLower(path.Ext(f.Name))] != ""
			file.Table = s.preview(runID, f.Name)
		}
		if file.Image || file.Table != nil {
			previews++
		}
		files = append(files, file)
	}
	return files
}

// openFile follows no link out of the run's folder, and waits for no pipe.
func (s *site) openFile(runID, name string) (*os.File, error) {
	root, err := os.OpenRoot(s.db.Folder(runID))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return root.Open(name)
}

// preview returns the first rows of a table, or nil for any other file.
func (s *site) preview(runID, name string) *table.View {
	separator := map[string]rune{".csv": ',', ".tsv": '\t'}[strings.ToLower(path.Ext(name))]
	if separator == 0 {
		return nil
	}
	file, err := s.openFile(runID, name)
	if err != nil {
		return nil
	}
	defer file.Close()
	reader := csv.NewReader(io.LimitReader(file, 1<<18))
	reader.Comma = separator
	header, err := reader.Read()
	if err != nil {
		return nil
	}
	t := &table.Table{Columns: table.Columns(table.Plain, header...)}
	for record, err := reader.Read(); err != io.EOF; record, err = reader.Read() { //nolint:errorlint // the reader does not wrap it
		if err != nil || len(t.Rows) == previewRows {
			t.Notes = []string{"These are the first rows."}
			break
		}
		var row []any
		for _, text := range record {
			row = append(row, text)
		}
		t.Add(row...)
	}
	return new(t.View())
}

// file sends one of a run's files. It is a download, and sandboxed, so that a user's HTML or SVG never runs as a part of this site.
func (s *server) file(w http.ResponseWriter, r *http.Request) {
	var detail store.Detail
	var file *os.File
	current, err := s.current()
	if err == nil {
		detail, err = current.db.Brief(r.Context(), r.PathValue("id"))
	}
	if err == nil {
		file, err = current.openFile(detail.RunID, r.PathValue("name"))
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	name := path.Base(r.PathValue("name"))
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	w.Header().Set("Content-Type", cmp.Or(imageTypes[strings.ToLower(path.Ext(name))], "application/octet-stream"))
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	http.ServeContent(w, r, name, time.Time{}, file)
}
