package commandline

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/sweep/sweep/internal/testkit"
)

// labelsOverlap tells whether any two upright texts of a figure do.
const labelsOverlap = `$$("figure svg").some(svg => {
	const boxes = [...svg.querySelectorAll("text")].map(e => e.getBoundingClientRect());
	return boxes.some((a, i) => boxes.slice(i + 1).some(b =>
		a.left + 1 < b.right && b.left + 1 < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom));
})`

// blackOnDark tells whether a figure draws black marks straight on a dark page.
const blackOnDark = `$$("figure svg").some(svg => getComputedStyle(svg.closest("figure")).backgroundColor != "rgb(255, 255, 255)" &&
	[...svg.querySelectorAll("text, path, line, polyline, circle")].some(e =>
		getComputedStyle(e)[e.tagName == "text" ? "fill" : "stroke"] == "rgb(0, 0, 0)"))`

func TestPagesFitAPhoneInTheDark(t *testing.T) {
	testkit.Long(t)
	l := newLab(t)
	l.sweep("run", "--name=rates", "r=0,0.5", "nu=0.5,0.9", "n=1000,1100,1200", "d=64", "checkpoints=5", "--replicates=4")
	address, _ := l.serve()
	page := l.browse(address)
	l.must(chromedp.Do(page.ctx, chromedp.EmulateViewport(390, 800)))
	dark := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
	_, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, dark)
	l.must(err)

	run := l.anyRun("true")
	for i, path := range []string{"?report=rates", "?report=curves", "runs/" + run, "runs", "parallel", "compare?run=" + run} {
		page.visit(address + path)
		page.sees(`$("main") && document.documentElement.scrollWidth <= innerWidth`)
		if i < 2 {
			page.sees(`$("figure svg text") && !` + labelsOverlap + ` && !` + blackOnDark)
		}
	}

	_, err = chromedp.Call(page.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	l.must(err)
	page.visit(address + "?report=rates")
	page.sees(`$("table").checkVisibility() && !$$(".tabs, button").some(e => e.checkVisibility())`)
}

func TestAnErrorPageRecoversByItself(t *testing.T) {
	testkit.Long(t)
	l := newLab(t)
	l.sweep("run", "--name=first", "r=0", "nu=0.5", "n=10")
	address, _ := l.serve()
	page := l.browse(address + "?sweep=second")
	page.sees(`text("main").includes('has no sweep "second"')`)
	l.sweep("run", "--name=second", "r=0", "nu=0.5", "n=20", "--replicates=3")
	page.sees(`text(".done") == "3"`)
}
