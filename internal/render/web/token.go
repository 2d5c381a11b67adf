package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// A gate lets in those who have the token. Other users of a shared machine can reach any of its ports.
type gate struct {
	token  string
	cookie string // its name; browsers send a host's cookies to all its ports
}

func newGate(token string) gate {
	return gate{token, fmt.Sprintf("sweep-%.4x", sha256.Sum256([]byte(token)))}
}

func (g gate) fits(given string) bool {
	return g.token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(g.token)) == 1
}

// admits reports whether a request may be served. If not, it has been answered.
func (g gate) admits(w http.ResponseWriter, r *http.Request) bool {
	query := r.URL.Query()
	if g.fits(query.Get("token")) {
		http.SetCookie(w, &http.Cookie{
			Name: g.cookie, Value: url.QueryEscape(g.token), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		})
		query.Del("token")
		r.URL.RawQuery = query.Encode()
		if !strings.Contains(r.Header.Get("Accept"), "text/html") {
			return true
		}
		// A browser gets an address that is safe to bookmark or to show.
		clean := url.URL{Path: path.Clean("/" + r.URL.Path), RawQuery: r.URL.RawQuery}
		http.Redirect(w, r, clean.String(), http.StatusSeeOther)
		return false
	}

	_, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if cookie, err := r.Cookie(g.cookie); err == nil && given == "" {
		given, _ = url.QueryUnescape(cookie.Value)
	}
	if !g.fits(given) {
		http.Error(w, "This site needs its token. Open the whole address that `sweep serve` printed.", http.StatusUnauthorized)
	}
	return g.fits(given)
}
