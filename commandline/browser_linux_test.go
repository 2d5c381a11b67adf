package commandline

import (
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sweep/sweep/internal/testkit"
)

func (l *lab) serve() (address string, server *process) {
	l.env = append(l.env, "SWEEP_TOKEN="+testToken)
	server = l.start("serve", "--addr=127.0.0.1:0")
	l.await("the server", func() bool {
		address = regexp.MustCompile(`http://\S+/`).FindString(server.stderr.String())
		return address != ""
	})
	return address, server
}

// A tab is one of a real browser. Its scripts have $ and $$ for selectors, and text for an element's.
type tab struct {
	*lab
	ctx context.Context
}

func (l *lab) browse(address string) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Program(l, "chromium")),
		chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox",
			os.Getuid() == 0), chromedp.WindowSize(1200, 600))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	l.Cleanup(func() { cancel(); closeTab(); stop() })
	t := tab{l, ctx}
	t.visit(strings.Join(strings.SplitN(address, "/", 4)[:3], "/") + "/?token=" + testToken)
	t.visit(address)
	return t
}

func (t tab) visit(address string) { t.must(chromedp.Do(t.ctx, chromedp.Navigate(address))) }

const selectors = `var $ = s => document.querySelector(s), $$ = s => [...document.querySelectorAll(s)], text = s => $(s).textContent;`

func (t tab) sees(condition string) {
	t.Helper()
	t.await(condition, func() bool {
		holds, _ := chromedp.Run(t.ctx, chromedp.Evaluate[bool](selectors+"!!("+condition+")")) // fails while a page loads
		return holds
	})
}

func (t tab) does(script string) {
	t.Helper()
	_, err := chromedp.Run(t.ctx, chromedp.Evaluate[bool](selectors+script+"; true"))
	t.must(err)
}

const hostileName = `<script>document.title="x"</script>&|=`

func TestLivePageInABrowser(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "--solver=fragile", "does=nothing,wait", "size={from: 1, to: 60, step: 1}", "--name", hostileName)
	address, _ := l.serve()
	worker := l.start("resume", "--workers=2")
	l.awaitRows(60, done)
	page := l.browse(address)
	page.sees(`text(".done") == "60" && text("h1").startsWith("<script>") && $("#idle").hidden`)

	worker.signal(syscall.SIGKILL).exits(-1, "")
	page.sees(`text("#idle").includes("sweep resume") && !text("main").includes("time left")`)
	for _, path := range []string{"parallel", "runs/" + l.anyRun("true"), "compare?run=" + l.anyRun("true")} {
		page.visit(address + path)
		page.sees(`text("#idle").includes("sweep resume")`)
	}
	page.visit(address + "runs?state=running")
	page.sees(`text("#matches").startsWith("0 of 120")`)

	page.visit(address + "runs?sort=-size")
	page.sees(`$$("tbody tr").length == 50 && text("tbody").includes("pending")`)
	page.does(
		`scrollTo(0, 400); $("[name=where]").value = "half typed"; var box = $$("[name=run]")[20]; box.click(); ` +
			`box.focus({preventScroll: true})`,
	)
	l.write("go", "")
	l.start("resume").exits(0, "60 done")
	page.sees(
		`!text("tbody").includes("pending") && box.checked && document.activeElement == box && $("[name=where]").value == "half typed" ` +
			`&& scrollY > 300`,
	)
	page.sees(`performance.getEntriesByType("resource").every(e => e.name.startsWith(location.origin))`)

	page.does(`$("a[rel=next]").click()`)
	page.sees(`text("tbody td:nth-child(4)") == "35" && text("#clear") == "Clear the 1 chosen"`)
	page.does(`$("[name=run]").click(); $("#runs button").click()`)
	page.sees(`text("h1").includes("Comparison of 2 runs")`)
	page.does(`history.back()`)
	page.sees(`$("[name=run]").checked`)
	page.does(`$("#clear").click()`)
	page.sees(`!$("[name=run]").checked && $("#clear").hidden`)
	page.does(
		`$("[name=where]").value = "size >= 116 / 2 AND does <> 'nothing'"; $("[name=column][value=does]").click(); ` +
			`$("#filter button").click()`,
	)
	page.sees(`text("#matches").startsWith("3 of") && text("th:nth-child(3)") == "size"`)
	page.does(`$("th:nth-child(3) a").click()`)
	page.sees(`$("th[aria-sort=ascending]") && text("tbody td:nth-child(3)") == "58"`)
	page.does(`$("[name=where]").value = "size >"; $("#filter button").click()`)
	page.sees(`text("#runs").includes("cannot read the filter") && $("[name=column][value=size]").checked`)
}

// pointer defines mouse, which acts at a share of the overlay's width.
const pointer = `var mouse = (kind, share, at = $(".u-over").getBoundingClientRect()) => $(".u-over").dispatchEvent(
	new MouseEvent(kind, {bubbles: true, clientX: at.left + share * at.width, clientY: at.top + 50, movementX: 5}));`

const curvy = `for s in 1 2 3 4 5 6; do
  loss=$((100 / s / $1)); [ $1 = 2 ] && [ $s -gt 3 ] && loss=NaN
  echo "{\"step\": $s, \"loss\": $loss, \"a\": 1, \"b\": 1, \"c\": 1, \"d\": 1, \"top\": 0.$1}"
done; touch "$SWEEP_RUN_DIR/weights.bin"`

func TestComparingRunsInABrowser(t *testing.T) {
	l := newLab(t)
	l.write("p.sh", curvy)
	l.write("a.yaml", `{command: [sh, p.sh, "{k}"], grid: {k: [1, 2, 3]}, report: {kind: grid, metric: top}}`)
	l.write("b.yaml", `{command: [sh, p.sh, "{k}"], grid: {k: [1, 2, 3]}, report: {kind: best, metric: top, maximize: true}}`)
	l.sweep("run", "a.yaml")
	l.sweep("run", "b.yaml")
	address, _ := l.serve()
	page := l.browse(address + "?sweep=a&report=means")
	page.sees(`text("thead").includes("top") && !text("thead").includes("loss")`)
	page.visit(address + "?report=best")
	page.sees(`text("tbody td") == "3"`)
	page.does(`$("[name=better]").value = "smaller"; $("#choice button").click()`)
	page.sees(`text("tbody td") == "1" && $$(".tabs a").some(a => a.search.includes("report=means&metric=top&better=smaller"))`)
	page.visit(address + "?report=best&better=larger")
	page.does(
		`$("[name=metric]").value = "loss"; $("[name=metric]").dispatchEvent(new Event("change", {bubbles: true})); ` +
			`$("#choice button").click()`,
	)
	page.sees(`text("h2").includes("least mean of loss") && text("tbody td") == "3"`)

	page.visit(address + "runs?sort=-top")
	page.sees(`text("tbody td:nth-child(3)") == "3"`)
	page.does(`$("#all").click(); $("#runs button").click()`)
	page.sees(`$$(".u-series").length == 4 && $("#metric").value == "top" && text(".u-legend").includes("k = 2 (diverged)")`)
	page.does(`$("#metric").value = "loss"; $("#metric").dispatchEvent(new Event("change")); $("#log-y").click()`)
	page.sees(`$("#chart").chart.scales.y.distr == 3 && $("#chart").chart.data[1][0] == 100`)
	page.does(pointer + `mouse("mouseenter", 0.2); mouse("mousemove", 0.2)`)
	page.sees(`$$(".u-value").map(e => e.textContent).join() == "2,50,25,16"`)
	page.does(`mouse("mousedown", 0.2); mouse("mousemove", 0.6); mouse("mouseup", 0.6)`)
	page.sees(`$("#chart").chart.scales.x.max < 4.5`)

	diverged := l.anyRun("state = 'diverged'")
	page.visit(address + "compare?run=" + diverged + "&run=" + l.anyRun("state = 'done'"))
	page.sees(`text("#sides").includes("Parameters that differ") && text("#code").includes("the same")`)
	page.visit(address + "parallel")
	page.sees(`$$("polyline").length == 3`)
	page.visit(address + "runs/" + diverged)
	page.sees(`text("#curves").includes("diverged") && text("#run").includes("weights.bin")`)
}

func TestThePageNeverPassesOffOldNewsAsLive(t *testing.T) {
	testkit.Long(t)
	l := newLab(t)
	l.write("a.yaml", `{command: [sh, -c, 'cat cause >&2; echo {a} >&2; exit 1'], grid: {a: {from: 1, to: 22, step: 1}}}`)
	l.write("b.yaml", `{command: [sh, -c, 'cat cause >&2; exit 1'], replicates: 1}`)
	l.write("cause", "the old cause")
	l.start("run", "a.yaml").exits(1, "")
	l.start("run", "b.yaml").exits(1, "")
	address, server := l.serve()
	page := l.browse(address + "?sweep=a")
	page.sees(`text("main").includes("Another 2 runs failed") && text("main").includes("a = 1")`)
	page.visit(address + "?sweep=b")
	page.sees(`text("main").includes("the old cause")`)
	l.write("cause", "the new cause")
	l.sweep("retry", "b")
	l.start("resume", "b").exits(1, "")
	page.sees(`text("main").includes("the new cause")`)

	server.signal(syscall.SIGSTOP)
	page.sees(`text("#stamp").includes("no answer")`)
	server.signal(syscall.SIGCONT)
	page.sees(`text("#stamp").startsWith("updated")`)

	l.sweep("remove", "b", "--yes")
	page.sees(`text("#error").includes('has no sweep "b"') && text("#stamp").startsWith("updated")`)
	l.must(os.Remove(l.path("sweep.db")))
	page.sees(`text("#error").includes("there is no database")`)
	l.write("cause", "the third cause")
	l.start("run", "b.yaml").exits(1, "")
	page.sees(`text("main").includes("the third cause")`)
	l.sweep("check")
}

func TestServerIsReadOnlyAndChecksTheHost(t *testing.T) {
	l := newLab(t)
	l.sweep("run", "r=0", "nu=1", "n=10,20,30", "checkpoints=3", "--name", hostileName)
	address, _ := l.serve()
	for _, c := range []struct {
		method, path, host string
		status             int
		says               string
	}{
		{"GET", "", "", 200, "&lt;script&gt;"},
		{"GET", "?report=curves", "localhost:9", 200, "&lt;script&gt;"},
		{"GET", "runs?where=m%3E1&sort=%22&page=-4", "", 200, "&lt;script&gt;"},
		{"GET", "runs?where=n+%3D+%22a')--%22", "", 200, "is never"},
		{"GET", "parallel", "", 200, "<polyline"},
		{"GET", "runs/" + l.anyRun("true"), "", 200, "<svg"},
		{"GET", "?sweep=%3Cb%3E", "", 404, "no sweep &#34;&lt;b&gt;"},
		{"GET", "", "other.example", 403, "host name"},
		{"POST", "", "", 405, ""},
	} {
		request, _ := http.NewRequest(c.method, address+c.path, nil)
		request.Host = c.host
		request.Header.Set("Authorization", "Bearer "+testToken)
		response, err := http.DefaultClient.Do(request)
		l.must(err)
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode != c.status || !strings.Contains(string(body), c.says) || strings.Contains(string(body), "<script>") {
			t.Errorf("%+v: status %d\n%.3000s", c, response.StatusCode, body[min(len(body), 6000):])
		}
	}
}

const testToken = "open-sesame"
