package commandline

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

const root = ".."

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	namedFile = regexp.MustCompile(`^# (\S+\.\w+)\n`)
)

func pages(t *testing.T) map[string]string { return pagesIn(t, root) }

func pagesIn(t *testing.T, root string) map[string]string {
	texts := map[string]string{}
	paths, _ := filepath.Glob(root + "/docs/*.md")
	for _, path := range append(paths, root+"/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts
}

func TestCommandsInTheDocsWork(t *testing.T) {
	testkit.Long(t)
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			printed := runPage(t, text)
			for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
				if block[1] == "text" && !strings.Contains(printed, block[2]) {
					t.Errorf("the page shows output that its commands do not print:\n%s", printed)
				}
			}
		})
	}
}

// runPage saves each block that names a file, runs each block of sh, and returns what those print.
func runPage(t *testing.T, text string) (printed string) {
	shell := testkit.Program(t, "bash")
	l := newLab(t)
	if strings.Contains(text, "command: [python3") {
		testkit.Program(t, "python3")
	}
	if strings.Contains(text, "data: housing.csv") {
		l.must(os.Symlink(testkit.DataFile(t, "california_housing.csv"), l.path("housing.csv")))
	}
	if strings.Contains(text, "import chinchilla.csv") {
		l.must(os.Symlink(testkit.DataFile(t, "chinchilla_runs.csv"), l.path("chinchilla.csv")))
	}
	for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
		if name := namedFile.FindStringSubmatch(block[2]); name != nil {
			l.write(name[1], block[2])
		} else if block[1] == "sh" {
			printed += l.startProgram(shell, "-ec", strings.ReplaceAll(block[2], " && ", "; ")).exits(0, "").stdout.String()
		}
	}
	return printed
}

func TestLinksAndTestsThatTheDocsNameExist(t *testing.T) {
	var tests string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if entry.Name() == ".tools" || entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		} else if strings.HasSuffix(path, "_test.go") {
			text, _ := os.ReadFile(path)
			tests += string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range pages(t) {
		for _, name := range regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(text, -1) {
			if !strings.Contains(tests, "func "+name+"(") {
				t.Errorf("%s names %s, which does not exist", path, name)
			}
		}
		for _, link := range regexp.MustCompile(`\]\(([^)#]+)`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
