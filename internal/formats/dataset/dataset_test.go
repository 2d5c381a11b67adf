package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/floats"
)

const clean = "size,kind,age,price\n1.5,flat,30,100.25\n2.25,house,4,1250.5\n0.75,flat,12,80\n3.5,house,7,310\n2,barn,90,55.5\n"

func load(t testing.TB, name, text string, o Options) (*Set, error) {
	o.Path = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(o.Path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if o.Target == "" {
		o.Target = "price"
	}
	return Load(o)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, err := load(t, "a.csv", clean, Options{})
	if err != nil || want.Rows != 5 || want.Dim != 6 {
		t.Fatal(want, err)
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(clean))
	_ = w.Close()
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"semicolons.csv": replace(",", ";"), "tabs.tsv": replace(",", "\t"), "decimal-commas.csv": replace(",", ";", ".", ","),
		"quoted.csv": replace("size,kind,age,price", `"size","kind","age","price"`), "bom.csv": "\uFEFF" + clean, "utf16.txt": utf16,
		"crlf.csv": replace("\n", "\r\n"), "macintosh.csv": replace("\n", "\r"), "title.csv": "Sales of the year\n\n" + clean,
		"empty-rows.csv": replace("\n0.75", "\n\n,,,\n0.75") + "\n\n",
		"case.csv":       replace("price", " PRICE ", "house,4", "House ,4"), "zipped.csv.gz": zipped.String(),
		"thousands.csv": replace("1250.5", `"1,250.5"`),
		"latin1.csv":    replace("house", "fl\xe8t", "barn", "B\xe9", "flat", "fl\xe7t"),
		"missing.csv":   clean + "West,,,\nNA,flat,3,4\n1,flat,,4\n1,flat,#N/A,4\n1,flat,3,nan\n1,flat,-,4\n",
	} {
		if got, err := load(t, name, text, Options{}); err != nil || !slices.Equal(got.X, want.X) || !slices.Equal(got.Y, want.Y) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		} else if name == "missing.csv" && got.RowsDropped != 6 {
			t.Errorf("%d rows were dropped", got.RowsDropped)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	column := func(name string, cell func(i int) string) string {
		text := name + ",price\n"
		for i := range 40 {
			text += fmt.Sprintf("%s,%d\n", cell(i), i%7)
		}
		return text
	}
	for text, want := range map[string]string{
		strings.Replace(clean, ",12,", ",twelve,",
			1): `:4: column "age" holds numbers, but this row has "twelve"`,
		column("id", func(i int) string { return fmt.Sprint(i + 1) }):                `ignore: "id"`,
		column("name", func(i int) string { return fmt.Sprint("p", i) }):             `ignore: "name"`,
		column("day", func(i int) string { return fmt.Sprintf("2024-01-0%d", i%3) }): "holds dates",
		"a;price\n1,234;5\n2,500;6\n":                                                "set decimal to point or comma",
		"a,price\n1,2\n1,2,3\n":                                                      ":3: the row has 3 cells",
		column("PassengerId", func(i int) string { return fmt.Sprint(i + 1) }):       `ignore: "PassengerId"`,
		column("when", func(i int) string { return fmt.Sprint(20240101 + i%9) }):     "holds dates",
		"a,price,kind\n1,2,x\n2,3,\"y\n3,5,x\n4,4,y\n":                               ":3: a quote opens a cell",
		"a\tprice\n950\t5\n1.200\t6\n":                                               "set decimal to point or comma",
		"a,price\n10 \x80,2\n40 \x80,3\n":                                            "save the file as CSV in UTF-8",
		"a,pric\xe9\n1,2\n":                                                          "the header is not UTF-8",
		"a,prize\n1,2\n":                                                             `did you mean "prize"?`,
		"1,2\n3,4\n":                                                                 "has no header",
		"a,price\n":                                                                  "no rows",
		"":                                                                           "is empty",
		"a,price\n1,2\n3,2\n":                                                        "is constant",
	} {
		if _, err := load(t, "a.csv", text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestASetIsPreparedOncePerContent(t *testing.T) {
	first, _ := load(t, "a.csv", clean, Options{})
	path := filepath.Join(t.TempDir(), "b.csv")
	read := func(text string) *Set {
		_ = os.WriteFile(path, []byte(text), 0o666)
		set, _ := Load(Options{Path: path, Target: "price"})
		return set
	}
	if a, b, c := read(clean), read(clean), read(clean+"1,flat,1,1\n"); a != b || c.Rows != first.Rows+1 {
		t.Errorf("the same content gave two sets, or new content an old one")
	}
}

func TestFourierFeaturesApproximateTheGaussianKernel(t *testing.T) {
	plain, _ := load(t, "a.csv", clean, Options{})
	mapped, err := load(t, "a.csv", clean, Options{Features: MaxFeatures})
	if err != nil {
		t.Fatal(err)
	}
	for i := range plain.Rows {
		distance := floats.Distance(plain.Row(0), plain.Row(i), 2) / mapped.Bandwidth
		if got, want := floats.Dot(mapped.Row(0),
			mapped.Row(i)), math.Exp(-distance*distance/2); math.Abs(got-want) > 4/math.Sqrt(MaxFeatures) {
			t.Errorf("row %d: got %v, want %v", i, got, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{clean, libsvm, arff, "a b price\n1 x 2 3\n2 " +
		"y 3 5\n", "t\n\n\"a\";price\n1,5;(2)\n3%;NA\n4;1\n", "a\tprice\r\nx\tyes\r\ny\tno\r\n",
		"price,,\n1,2\n2,3,4\n#\n", "a,price\n1e308,1\n-1e308,2\n"} {
		f.Add(seed, false)
	}
	path := filepath.Join(f.TempDir(), "a.csv")
	f.Fuzz(func(t *testing.T, text string, raw bool) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		set, err := prepare(Options{Path: path, Target: map[bool]string{true: "last", false: "price"}[raw], Raw: raw})
		if err != nil {
			if !strings.Contains(err.Error(), path) {
				t.Errorf("the error names no file: %v", err)
			}
		} else if len(set.X) != set.Rows*set.Stride || floats.HasNaN(set.X) || floats.HasNaN(set.Y) || len(set.Y) != set.Rows {
			t.Errorf("got %+v", set)
		}
	})
}
