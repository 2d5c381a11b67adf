package commandline

import (
	"context"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sweep/sweep/internal/testkit"
)

func (l *lab) serve() (address string) {
	p := l.start("serve", "--addr=127.0.0.1:0")
	l.await("the server", func() bool {
		address = regexp.MustCompile(`http://\S+/`).FindString(p.stderr.String())
		return address != ""
	})
	return address
}

const hostileName = `<script>document.title="x"</script>&|=`

func TestLivePageInABrowser(t *testing.T) {
	browser := testkit.Program(t, "chromium")
	l := newLab(t)
	l.sweep("plan", "--solver=fragile", "does=nothing,wait", "size={from: 1, to: 60, step: 1}", "--name", hostileName)
	address, worker := l.serve(), l.start("resume", "--workers=2")
	l.awaitRows(60, "results WHERE state = 'done'")

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Getuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(t.Context(), options...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	sees := func(condition string) {
		t.Helper()
		l.await(condition, func() bool {
			holds, _ := chromedp.Run(ctx, chromedp.Evaluate[bool](condition)) // fails while a page loads
			return holds
		})
	}
	do := func(script string) {
		_, err := chromedp.Run(ctx, chromedp.Evaluate[bool](script+"; true"))
		l.must(err)
	}

	l.must(chromedp.Do(ctx, chromedp.Navigate(address)))
	sees(`document.querySelector(".done").textContent == "60" && document.querySelector("h1").textContent.startsWith("<script>")`)
	do(`window.neverReloaded = true`)
	l.write("go", "")
	sees(`document.querySelector(".done").textContent == "120" && neverReloaded && document.querySelector("figure svg") != null`)
	sees(`performance.getEntriesByType("resource").every(e => e.name.startsWith(location.origin))`)
	worker.exits(0, "120 done")

	column := func(n string) string { return `document.querySelector("tbody td:nth-child(` + n + `)").textContent` }
	do(`document.querySelector(".tabs a:last-child").click()`)
	sees(`document.querySelectorAll("tbody tr").length == 50`)
	do(`document.querySelector("a[rel=next]").click()`)
	sees(column("4") + ` == "51"`)
	do(`document.querySelector("[name=where]").value = "size >= 58, does = wait"; document.querySelector("button").click()`)
	sees(`document.querySelectorAll("tbody tr").length == 3`)
	for _, order := range []string{"ascending", "descending"} {
		do(`document.querySelector("th:nth-child(4) a").click()`)
		sees(`document.querySelector("th[aria-sort=` + order + `]") != null`)
	}
	sees(column("4") + ` == "60"`)
	do(`document.querySelector("tbody a").click()`)
	sees(`document.body.textContent.includes("Attempts")`)
}

func TestServerIsReadOnlyAndChecksTheHost(t *testing.T) {
	l := newLab(t)
	l.sweep("run", "r=0", "nu=1", "n=10,20,30", "checkpoints=3", "--name", hostileName)
	address := l.serve()
	for _, c := range []struct {
		method, path, host string
		status             int
		says               string
	}{
		{"GET", "", "", 200, "&lt;script&gt;"},
		{"GET", "?report=curves", "localhost:9", 200, "&lt;script&gt;"},
		{"GET", "runs?where=m%3E1&sort=%22&page=-4", "", 200, "&lt;script&gt;"},
		{"GET", "runs/" + l.rows("query", "SELECT run_id FROM results")[0]["run_id"].(string), "", 200, "<svg"},
		{"GET", "?sweep=%3Cb%3E", "", 404, "no sweep &#34;&lt;b&gt;"},
		{"GET", "", "other.example", 403, "host name"},
		{"POST", "", "", 405, ""},
	} {
		request, _ := http.NewRequest(c.method, address+c.path, nil)
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		l.must(err)
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode != c.status || !strings.Contains(string(body), c.says) || strings.Contains(string(body), "<script>") {
			t.Errorf("%+v: status %d\n%s", c, response.StatusCode, body)
		}
	}
}
