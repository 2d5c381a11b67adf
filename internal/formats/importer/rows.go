package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// An eachRow visits the rows of a table, from the first on each call.
type eachRow func(visit func(row) error) error

// textRows finds the file's layout and its decimal mark only once.
func (r *reading) textRows(path string) eachRow {
	results, err := dataset.OpenResults(path, r.Layout)
	return func(visit func(row) error) error {
		if err != nil {
			return err
		}
		checked := false
		return results.EachRow(func(in dataset.Row) error {
			if !checked {
				if err := r.checkHeader(in); err != nil {
					return err
				}
			}
			checked = true
			return visit(row{place: strconv.Itoa(in.Line), names: in.Header, values: in.Values, written: in.Header, text: &in})
		})
	}
}

// settingIn returns a cell of a text file as a parameter.
func (r *reading) settingIn(in row, i int) any {
	if cell := in.text.Cells[i]; r.textColumns[i] || looksLikeHash(cell) {
		return cell
	}
	return in.text.Setting(i)
}

const longestJSON = 64 << 20

// jsonRows reads an object from each line. A file that starts with a bracket is one list of them.
func (r *reading) jsonRows(visit func(row) error) error {
	isFirst := true
	visitObjects := func(text []byte, place func(i int) string) error {
		objects, err := program.ParseObjects(text)
		if err != nil {
			return fmt.Errorf("%s:%s: this is no JSON object on a line of its own: %w", r.Path, place(0), err)
		}
		for i, object := range objects {
			flat := row{place: place(i)}
			flat.addObject("", object)
			if isFirst {
				flat.written = orderIn(text, flat.names)
			}
			isFirst = false
			if err := visit(flat); err != nil {
				return err
			}
		}
		return nil
	}
	return dataset.WithText(r.Path, func(text io.Reader) error {
		lines := bufio.NewScanner(text)
		lines.Buffer(nil, longestJSON)
		var list []byte
		for number := 1; lines.Scan(); number++ {
			line := bytes.TrimSpace(lines.Bytes())
			if list != nil || bytes.HasPrefix(line, []byte("[")) {
				if list = append(append(list, line...), '\n'); len(list) > longestJSON {
					return fmt.Errorf("%s is one JSON list, larger than the limit of 64 MiB; write an object on each line", r.Path)
				}
			} else if err := visitObjects(line, func(int) string { return strconv.Itoa(number) }); err != nil {
				return err
			}
		}
		return cmp.Or(lines.Err(), visitObjects(list, func(i int) string { return " item " + strconv.Itoa(i+1) }))
	})
}

// orderIn sorts names by where they stand in the text of an object.
func orderIn(text []byte, names []string) []string {
	place := func(name string) int { return bytes.Index(text, []byte(value.JSON(name)+":")) }
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return place(a) - place(b) })
}

func (r *row) addObject(prefix string, object map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if inner, nested := object[name].(map[string]any); nested {
			r.addObject(prefix+name+".", inner)
		} else {
			r.add(prefix+name, object[name])
		}
	}
}

var jsonFormat = sourceFormat{
	recognises: func(h head) bool {
		return slices.Contains([]string{".jsonl", ".ndjson", ".json"}, h.extension) || strings.HasPrefix(h.start, `{"`)
	},
	read: func(r *reading) error {
		if c := r.listedCourse(); c != nil {
			return r.addCourse(c, run.Incoming{})
		}
		return r.tableOrHistory(r.jsonRows, nil)
	},
}

// textFormat takes whatever no other does.
var textFormat = sourceFormat{
	recognises: func(head) bool { return true },
	read:       func(r *reading) error { return r.textFile(r.Path) },
}

func (r *reading) checkHeader(in dataset.Row) error {
	places := map[string]int{}
	for i, name := range in.Header {
		if _, isText := in.Values[i].(string); name == "" && isText && i == 0 {
			in.Header[i] = "index" // as pandas calls it
		} else if name == "" && in.Values[i] != nil {
			r.notes = append(r.notes, fmt.Sprintf("column %d has no name, as an index has none, and is left out", i+1))
		}
		if name != "" && places[name] > 0 {
			return fmt.Errorf("%s: columns %d and %d are both named %q; rename one", r.Path, places[name], i+1, name)
		}
		places[name] = i + 1
	}
	return nil
}
