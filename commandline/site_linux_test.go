package commandline

import (
	"syscall"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

const learning = `for s in 1 2 3 4; do echo "{\"step\": $s, \"train\": $((12 * $1 / s + $2)), \"val\": $((24 * $1 / s))}"; done
cd "$SWEEP_RUN_DIR"; printf 'class,count\ncat,31\n' > classes.csv; printf '\033[31mred\033[0m\n' >&2
echo '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="9"><script>top.document.title = "ran"</script></svg>' > plot.svg`

func learningLab(t *testing.T) *lab {
	l := newLab(t)
	l.write("p.sh", learning)
	l.write(
		"a.yaml",
		`{command: [sh, p.sh, "{k}", "{seed}"], grid: {k: [1, 2]}, replicates: 3, report: {kind: best, metric: val, minimize: true}}`,
	)
	l.sweep("run", "a.yaml")
	return l
}

func TestTheOverlayKeepsItsViewInTheAddress(t *testing.T) {
	testkit.Long(t)
	l := learningLab(t)
	address, server := l.serve()
	page := l.browse(address + "runs")
	page.sees(`$$("[name=run]").length == 6`)
	page.does(`$("#all").click()`)
	l.write("p.sh", learning+"\n")
	l.sweep("run", "a.yaml")
	page.sees(`$("#clear").hidden`)
	page.does(`$("#all").click(); $("#runs button").click()`)
	page.sees(`$$(".u-legend a").length == 6`)

	page.does(`$("#metric").value = "train"; $("[name=and]").value = "val"; $("[name=smooth]").value = 0.5; $("[name=mean]").click()`)
	const view = `$$(".u-legend a").length == 4 && text(".u-legend").includes("k = 2: val") && $("#chart").chart.bands.length == 4 && ` +
		`$("#chart").chart.data[1].slice(0, 2).join() == "14,10"`
	page.sees(view)
	page.does(`window.stale = true; location.reload()`)
	page.sees(`!window.stale && ` + view)

	server.signal(syscall.SIGSTOP)
	page.does(`scrollTo(0, 500); $("#metric").value = "val"; $("#metric").dispatchEvent(new Event("change"))`)
	page.sees(`$("#stamp.bad").getBoundingClientRect().top == 0 && $("#chart").chart.axes[1].label.startsWith("train")`)
	server.signal(syscall.SIGCONT)
	page.sees(`$("#chart").chart.axes[1].label == "val"`)
}

func TestAPageKeepsToItsSweepAndLeadsToItsFiles(t *testing.T) {
	l := learningLab(t)
	address, _ := l.serve()
	page := l.browse(address)
	page.sees(`location.search == "?sweep=a"`)
	l.write("b.yaml", `{after: a, command: [sh, -c, 'echo broken >&2; exit 1']}`)
	l.start("run", "b.yaml").exits(1, "")
	page.sees(`$$("#sweeps a").length == 2 && text("h1") == "a"`)

	page.does(`$("td a[href^='/runs/']").click()`)
	page.sees(`$("#files img").naturalWidth == 40 && text("#files table").includes("cat") && document.title != "ran"`)
	page.sees(`text("#log pre").trim().endsWith("red") && !text("#log").includes("[31m")`)

	page.visit(address + "runs?sweep=b&state=failed&where=time>0")
	page.sees(`text("tbody").includes("broken")`)
	page.visit(address + "?sweep=b")
	page.sees(`text("main").includes("This stage follows a")`)
	page.visit(address + "?sweep=a&report=versus&metric=train")
	page.sees(`text("main").includes("as in --over")`)
	page.does(`$("[name='--over']").value = "k"; $("#choice button").click()`)
	page.sees(`text("h2").includes("paired by seed")`)
}

func TestARunningSearchShowsItsCurves(t *testing.T) {
	l := newLab(t)
	l.write("m.py", `import os, time
def f(x):
    open("started", "a").write("x")
    for step in range(1, 10):
        yield {"step": step, "loss": x / step}
    while os.path.getsize("started") > 6:
        time.sleep(0.1)
`)
	l.write("s.yaml", `{function: "m.py:f", search: {over: {x: {from: 1, to: 2}}, minimize: loss, trials: 40, prune: true}}`)
	l.start("run", "s.yaml")
	l.awaitRows(1, done)
	address, _ := l.serve()
	page := l.browse(address + "?report=curves")
	page.sees(`text(".counts").includes("pruned") && $("figure svg")`)
}
