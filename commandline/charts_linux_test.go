package commandline

import (
	"fmt"
	"strings"
	"testing"
)

const awkwardCurves = `for s in 1 2 3 4 5 6; do
  echo "{\"step\": $s, \"tiny\": 1e-$((s * 50)), \"huge\": 1e$((s * 50)), \"nearly  flat\": 1.0000000$s," \
    "\"stray\": $([ $s = 2 ] && echo NaN || echo $s)}"
  [ $1 = short ] && [ $s = 3 ] && while [ ! -e go ]; do sleep 0.05; done && break
done; true`

func TestOverlayOfAwkwardCurves(t *testing.T) {
	l := newLab(t)
	l.write("p.sh", awkwardCurves)
	l.write("a.yaml", `{command: [sh, p.sh, "{k}"], grid: {k: [long, short]}}`)
	worker := l.start("run", "a.yaml", "--workers=2")
	l.awaitRows(1, done)
	long := l.anyRun("point ->> 'k' = 'long'")
	short := l.anyRun("point ->> 'k' = 'short'")
	address, _ := l.serve()
	page := l.browse(address + "compare?run=" + long + "&run=" + short)
	page.sees(`$$(".u-series").length == 3`)
	page.does(`var chart = () => $("#chart").chart, labels = axis => new Set(chart().axes[axis]._values).size`)
	for _, metric := range []string{"tiny", "huge", "nearly  flat", "stray"} {
		page.does(fmt.Sprintf(`$("#metric").value = %q; $("#metric").dispatchEvent(new Event("change"))`, metric))
		for range 2 {
			page.does(`$("#log-x").click(); $("#log-y").click()`)
			page.sees(fmt.Sprintf(`chart().axes[1].label == %q && labels(0) >= 3 && labels(1) >= 3`, metric))
		}
	}
	page.does(pointer + `mouse("mouseenter", 0.8); mouse("mousemove", 0.8)`)
	page.sees(`$$(".u-value").map(e => e.textContent).join() == "5,5,3 at step 3"`)

	page.does(
		`mouse("mousemove", 0.2); mouse("mousedown", 0.2); mouse("mousemove", 0.6); mouse("mouseup", 0.6); chart().setSeries(1, {show: ` +
			`false})`,
	)
	page.sees(`chart().scales.x.max < 4.5 && text(".u-legend").includes("(running)")`)
	l.write("go", "")
	worker.exits(0, "")
	page.sees(`!text(".u-legend").includes("(running)") && chart().scales.x.max < 4.5 && !chart().series[1].show`)

	page.does(fmt.Sprintf(`fetch("/curves.json?metric=stray&run=%s").then(r => r.json()).then(curves => window.stray = curves[0])`, long))
	page.sees(`stray.values[1] === null && !stray.diverged`)
	page.visit(address + "runs/" + long)
	page.sees(`text("#curves").includes("stray") && !text("#curves").includes("diverged")`)
}

func TestParallelCoordinatesColourOnlyResults(t *testing.T) {
	l := newLab(t)
	l.write("p.sh", `echo "{\"top\": $1, \"loss\": $1}"; [ $1 != 3 ]`)
	l.write("a.yaml", `{command: [sh, p.sh, "{k}"], grid: {k: [1, 2, 3]}, report: {kind: best, metric: top, maximize: true}}`)
	l.start("run", "a.yaml").exits(1, "")
	address, _ := l.serve()
	page := l.browse(address + "parallel")
	// The best line is drawn last.
	order := func(ks ...string) string {
		return fmt.Sprintf(
			`$$("polyline title").map(e => e.textContent.match(/k = (\d)/)[1]).join() == %q && $("polyline").getAttribute("stroke") `+
				`== "gray"`,
			strings.Join(ks, ","),
		)
	}
	page.sees(order("3", "1", "2"))
	page.does(`$("#switch").click()`)
	page.sees(order("3", "2", "1"))
	page.visit(address + "parallel?column=k&column=loss")
	page.sees(order("3", "2", "1") + ` && text("#parallel").includes("smaller loss")`)

	l.sweep("plan", "--solver=fragile", "size={from: 1, to: 1000, step: 1}", "--name=many")
	page.visit(address + "parallel?sweep=many")
	page.sees(
		`$$("polyline").length == 500 && Math.abs($$("polyline title").filter(e => e.textContent.match(/size = (\d+)/)[1] > 500).length ` +
			`- 250) < 50`,
	)
}
