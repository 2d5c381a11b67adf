package dataset

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

const (
	numbers = "1.5,0,10.5\n0,2.5,20\n-3,4,15\n0,0,7\n"
	libsvm  = "# made by hand\n10.5 1:1.5\n+20 qid:3 2:2.5 # a comment\n\n15\t1:-3 2:4\r\n7\n"
	arff    = "% a comment\n@RELATION 'a toy'\n\n@attribute 'the u' REAL\n@attribute v numeric\n@attribute price numeric\n@DATA\n1.5, " +
		"0, 10.5\n% more\n{1 2.5, 2 20}\n-3,4,15 % end\n{2 7}\n1,?,3\n"
)

func TestEveryFormatGivesTheSameSet(t *testing.T) {
	want, err := load(t, "a.csv", "u,v,price\n"+numbers, Options{})
	if err != nil {
		t.Fatal(err)
	}
	spaced := strings.ReplaceAll(numbers, ",", "   ")
	counted := "1,1.5,0,10.5\n2,0,2.5,20\n3,-3,4,15\n4,0,0,7\n"
	for name, c := range map[string]struct {
		text string
		Options
	}{
		"no header":         {numbers, Options{Target: "3"}},
		"last":              {numbers, Options{Target: "last"}},
		"resolved name":     {numbers, Options{Target: "column3"}},
		"title, no header":  {"Prices\n\n" + numbers, Options{Target: "3"}},
		"header by number":  {"u,v,price\n" + numbers, Options{Target: "3"}},
		"ignore by number":  {counted, Options{Target: "4", Ignore: []string{"1"}}},
		"pandas' numbers":   {"0,1,2\n" + numbers, Options{Target: "2"}},
		"spaces":            {"  u  v \t price\n" + spaced, Options{}},
		"spaces, title":     {"The price list\nu v price\n" + spaced, Options{}},
		"spaces, no header": {spaced, Options{Target: "last"}},
		"NumPy":             {"# u v price\n" + spaced, Options{}},
		"pandas' index":     {",u,v,price\n" + counted, Options{}},
		"row.names":         {"row.names,u,v,price\n" + counted, Options{}},
		"write.table":       {"\"u\" \"v\" \"price\"\n" + strings.ReplaceAll(counted, ",", " "), Options{}},
		"decimal commas": {strings.NewReplacer(",", ";", ".", ",").Replace("1.5,0.0,10.5\n0.0,2.5,20.0\n-3.0,4.0,15.0\n0.0,0.0,7.0\n"),
			Options{Target: "last"}},
		"trailing separator": {strings.ReplaceAll(numbers, "\n", ",\n"), Options{Target: "last"}},
		"tab before a name":  {strings.ReplaceAll(spaced, "\n", "\t\"a car\"\n"), Options{Target: "3", Ignore: []string{"4"}}},
		"shuffled row names": {"u v price\n37 1.5 0 10.5\n4 0 2.5 20\n12 -3 4 15\n9 0 0 7\n", Options{}},
		"trailing minus":     {"u,v,price\n" + strings.Replace(numbers, "-3", "3-", 1), Options{}},
		"settled by options": {"\"junk,1,2\n" + strings.ReplaceAll(numbers, ",", ":"),
			Options{Target: "3", Header: new(false), Separator: ':', SkipRows: 1}},
		"LIBSVM":           {libsvm, Options{Target: "label"}},
		"LIBSVM from zero": {strings.NewReplacer("1:", "0:", "2:", "1:").Replace(libsvm), Options{Target: "1"}},
		"ARFF":             {arff, Options{}},
	} {
		got, err := load(t, "a.data", c.text, c.Options)
		if err != nil || !slices.Equal(got.X, want.X) || !slices.Equal(got.Y, want.Y) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestCompressedLIBSVMNeedsNoTarget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "toy")
	if err := os.WriteFile(path, []byte(libsvm), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := exec.Command(testkit.Program(t, "bzip2"), path).Run(); err != nil {
		t.Fatal(err)
	}
	set, err := Load(Options{Path: path + ".bz2", Raw: true})
	if err != nil || !slices.Equal(set.Y, []float64{10.5, 20, 15, 7}) {
		t.Fatal(set, err)
	}
}

func TestNominalARFFValuesAreCategories(t *testing.T) {
	set, err := load(t, "a.arff", "@relation r\n@attribute k {1, 2, 3}\n@attribute price real\n@data\n1,5\n2,6\n3,1\n{1 4}\n",
		Options{Raw: true})
	if err != nil || set.Dim != 3 || set.Row(3)[0] != 1 {
		t.Fatal(set, err)
	}
}

func TestDeclaredCategoriesAreKeptAsTheyAre(t *testing.T) {
	set, err := load(t, "a.arff", "@relation r\n@attribute k {NA,a,A}\n@attribute price real\n@data\nNA,5\na,6\nA,1\n?,2\n",
		Options{Raw: true})
	if err != nil || set.Dim != 3 || set.Rows != 3 {
		t.Fatal(set, err)
	}
}

func TestATotalIsNoExample(t *testing.T) {
	const table = "k,a,price\nx,1,2\ny,2,7\nx,5,1\n"
	for text, want := range map[string][]float64{
		"k,a,price\nShell,1,2\nTotal,1,3\n":                                 {2, 3},
		table + "Total,8,10\nAverage,2.7,3.33\n":                            {2, 7, 1},
		table + "x Total,8,10\nz,1,5\nz Total,1,5\nGrand total,9,15\n":      {2, 7, 1, 5},
		table + "Average,3,3\nx,1,1\nAverage,2.4,2.8\n":                     {2, 7, 1, 3, 1, 2.8},
		table + "Total,3,4\n":                                               {2, 7, 1, 4},
		"a,price\n1,2\n2,7\nTotal,9\n":                                      {2, 7},
		"a;price\n1,5;2\n2,25;7,5\n3;1\nSum;10,5\n":                         {2, 7.5, 1},
		"a,price\n1001,2001\n1001,2001\n2002,4002\n4004,8004\n8008,16008\n": {2001, 2001, 4002, 8004, 16008},
	} {
		if set, err := load(t, "a.csv", text, Options{Raw: true}); err != nil || !slices.Equal(set.Y, want) {
			t.Errorf("%q: got %+v, %v", text, set, err)
		}
	}
	for _, foot := range []string{"8,10\n", "8,10\n2.7,3.3\n"} {
		_, err := load(t, "a.csv", "a,price\n1,2\n2,7\n5,1\n"+foot, Options{})
		if err == nil || !strings.Contains(err.Error(), "a.csv:5: the row adds up those above it") {
			t.Errorf("%q: got %v", foot, err)
		}
	}
}

func TestSuspicionsAreWarnings(t *testing.T) {
	for text, want := range map[string]string{
		",a,price\n0,1,2\n1,2,7\n2,5,1\n":                      "index",
		"a,price\n1.5 kg,2\n2.5 kg,7\n1.5 kg,1\n":              `column "a" looks like numbers`,
		"k,price\n>50K,2\n>50K.,7\n>50K,1\n":                   `both ">50k" and ">50k."`,
		"k,price\ncaf\u00e9,2\ncafe\u0301,7\ncaf\u00e9,1\n":    `both "cafe\u0301" and "caf\u00e9"`,
		"k,price\nab,2\n\uff41\uff42,7\nab,1\n":                "read as two categories",
		"k,price\nA+,2\nA-,7\nA+,1\n":                          "",
		"k,price\nnew york,2\nnew\u00a0york,7\nold,1\nOld,4\n": "",
	} {
		set, err := load(t, "a.csv", text, Options{Raw: true})
		if err != nil || !strings.Contains(strings.Join(set.Warnings, "\n"), want) || want == "" && (set.Warnings != nil || set.Dim != 2) {
			t.Errorf("%q: got %+v, %v", text, set, err)
		}
	}
}

func TestBadFilesOfEachFormatNameTheirCause(t *testing.T) {
	var wide strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&wide, "x%d,", i)
	}
	for text, want := range map[string]string{
		"1 1:2\n2 2:1 1:3\n":               "line 2: feature 1 follows feature 2",
		"1 1:2\n2 9000:1\n":                "the limit is 8,192",
		"1 1:2\n2 2:x\n":                   `line 2: "2:x" is not INDEX:NUMBER`,
		"1,2 1:2\n":                        "is not one number",
		arff + "1,2\n":                     "line 14: the row has 2 values",
		"@relation r\n@attribute a real\n": "does not reach @data",
		wide.String() + "price\n":          "the limit is 8,192",
		"M,0.5,3\nF,0.25,4\nM,1,5\n":       "has no header",
	} {
		if _, err := load(t, "a", text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestANumberNamesAColumnOnlyInAHeader(t *testing.T) {
	for _, c := range []struct{ text, target, want string }{
		{"2019,2020\n1.5,2\n2,3\n3,7\n", "2020", "2020"},
		{"4.5,5\n1,2\n2,3\n3,7\n", "5", "5"},
		{"1,2\n3,4\n4,5\n2,3\n3,7\n", "5", "has no header"},
		{"7.5,2\n1,2\n2,3\n3,7\n", "2", "column2"},
		{"5,4,1\n1,2,4\n2,3,9\n3,7,2\n", "3", "column3"},
		{"k,10,5,3\na,1,2,4\nb,2,3,9\na,3,7,2\nb,9,1,1\n", "3", "3"},
		{"k,2019,2020\na,1,2\nb,2,3\na,3,7\n", "last", "set header to true or false"},
		{"2,3,8\n1,2,4\n2,3,9\n3,7,2\n", "3", "set header to true or false"},
	} {
		set, err := load(t, "a.csv", c.text, Options{Target: c.target})
		if err == nil && set.Target != c.want || err != nil && (len(c.want) < 8 || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%q: got %+v, %v", c.text, set, err)
		}
	}
}
