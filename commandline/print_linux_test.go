package commandline

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func TestEveryCellOfAPageIsPrinted(t *testing.T) {
	browser := testkit.Program(t, "chromium")
	toText := testkit.Program(t, "pdftotext")
	l := newLab(t)
	for _, name := range []string{"step-and-batch", "rates", "saturation"} {
		l.write(name+".yaml", l.sweep("example", name))
		l.sweep("run", name+".yaml", "--replicates=2")
	}
	l.sweep("html", "--output=page.html")
	l.startProgram(
		browser,
		"--headless",
		"--no-sandbox",
		"--disable-gpu",
		"--disable-background-networking",
		"--disable-component-update",
		"--user-data-dir="+l.path(
			"profile",
		),
		"--no-pdf-header-footer",
		"--print-to-pdf=page.pdf",
		"file://"+l.path("page.html"),
	).exits(0, "")
	printed := strings.Join(strings.Fields(l.startProgram(toText, "-raw", "page.pdf", "-").exits(0, "").stdout.String()), "")

	shown := regexp.MustCompile(
		`(?s)(class="[^"]*facts.*?)<thead>.*?</thead>`,
	).ReplaceAllString(
		l.read("page.html"),
		"$1",
	) // a list of facts has no heading
	cells := regexp.MustCompile(`(?s)<t[dh][ >].*?</t[dh]>`).FindAllString(shown, -1)
	if len(cells) < 300 || !strings.Contains(printed, "diverged") {
		t.Fatalf("the page has %d cells, and prints as %.500s", len(cells), printed)
	}
	for _, cell := range cells {
		for _, word := range strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(cell, " "))) {
			if !strings.Contains(printed, word) {
				t.Errorf("%q of %s is not printed", word, cell)
			}
		}
	}
}
