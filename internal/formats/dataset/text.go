package dataset

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sweep/sweep/internal/system/opendb"
)

const (
	headBytes   = 1 << 20 // the header must start within this much text
	longestLine = 16 << 20
)

// WithText calls use with the file's text, unzipped and in UTF-8.
func WithText(path string, use func(io.Reader) error) error {
	file, err := opendb.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var content io.Reader = file
	switch strings.ToLower(filepath.Ext(path)) {
	case ".bz2":
		content = bzip2.NewReader(file)
	case ".gz":
		content, err = gzip.NewReader(file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return use(bufio.NewReaderSize(&shortLines{text: Text(content)}, 1<<16))
}

// Text returns a file's content in UTF-8, without a byte order mark.
func Text(content io.Reader) io.Reader {
	return transform.NewReader(content, unicode.BOMOverride(transform.Nop))
}

// shortLines fails on a line past the limit, before a reader has to hold it.
type shortLines struct {
	text   io.Reader
	length int // of the line so far
}

func (s *shortLines) Read(p []byte) (int, error) {
	if s.length > longestLine {
		return 0, errors.New("a line is longer than the limit of 16 MiB, so this is no table")
	}
	n, err := s.text.Read(p)
	s.length += n
	if end := bytes.LastIndexAny(p[:n], "\r\n"); end >= 0 {
		s.length = n - end - 1
	}
	return n, err
}

func readHead(path string) (head []byte, err error) {
	err = WithText(path, func(text io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(text, headBytes))
		return err
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	case bytes.ContainsRune(head, 0):
		return nil, fmt.Errorf("%s is not a text table; save it as CSV in UTF-8, and end its name in .gz or .bz2 if it is compressed", path)
	}
	return head, nil
}

func isMacintosh(head []byte) bool {
	return bytes.Count(head, []byte{'\r'}) > 2*bytes.Count(head, []byte{'\n'})
}
