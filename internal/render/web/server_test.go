package web_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/render/web"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/solver"
)

func init() { solver.Register(studies.Echo{}) }

const hostile = "{solver: echo, grid: {tag_text: '<script>x</script>', out_loss: [1, 2]}}"

func TestPagesEscapeTextAndRefuseOtherHosts(t *testing.T) {
	db, _ := studies.Stored(t, studies.Run(t, hostile))
	handler := web.Handler(t.Context(), db, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, "word")
	for target, want := range map[string]struct {
		status int
		holds  string
	}{
		"http://localhost/runs?column=tag_text":    {200, "&lt;script&gt;x"},
		"http://localhost/runs?where=los+%3C+2":    {200, "did you mean"},
		"http://localhost/?sweep=absent":           {404, "has no sweep"},
		"http://localhost/runs/ffffffffffffffffff": {404, "id starts with"},
		"http://elsewhere.example/":                {403, "does not answer"},
	} {
		var answer *httptest.ResponseRecorder
		for range 50 { // a page that is slow to compute comes without its content at first
			answer = httptest.NewRecorder()
			request := httptest.NewRequest(http.MethodGet, target, nil)
			request.Header.Set("Authorization", "Bearer word")
			handler.ServeHTTP(answer, request)
			if strings.Contains(answer.Body.String(), want.holds) {
				break
			}
		}
		body := answer.Body.String()
		if answer.Code != want.status || !strings.Contains(body, want.holds) || strings.Contains(body, "<script>x") {
			t.Errorf("%s gives %d:\n%.2000s", target, answer.Code, body)
		}
	}
}

func TestThePageStandsAlone(t *testing.T) {
	db, _ := studies.Stored(t, studies.Run(t, hostile))
	var page strings.Builder
	problems, err := web.WritePage(t.Context(), &page, db, nil)
	if problems != nil || err != nil || !strings.Contains(page.String(), "<svg") || strings.Contains(page.String(), "<script") {
		t.Errorf("%v, %v:\n%.2000s", problems, err, &page)
	}
}
