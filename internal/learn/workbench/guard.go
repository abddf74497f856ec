package workbench

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"labctl/internal/base/message"
)

// guard admits only requests from this run's own page, and takes the token off their path.
//
// The token is the path's first part and not a cookie, which a browser would send to every other
// port of this machine too.
func (s *Server) guard(next http.Handler) http.Handler {
	next = http.StripPrefix("/"+s.token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		token, _, below := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch origins := r.Header.Values("Origin"); {
		case !isLoopback(r.Host):
			http.Error(w, "The workbench answers only to 127.0.0.1 and localhost.", http.StatusForbidden)
		case len(origins) > 0 && !slices.Equal(origins, []string{"http://" + r.Host}):
			http.Error(w, "The workbench answers only its own page.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, message.New("workbench.whole-link").In(s.Language()), http.StatusForbidden)
		case !below:
			http.Redirect(w, r, "/"+s.token+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback refuses a name that someone else's DNS could point here. Any port will do, for a tunnel's sake.
func isLoopback(host string) bool {
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, (&url.URL{Host: host}).Hostname())
}

// pagePolicy lets the page run its own files and nothing else. Style attributes are for the terminal's
// colours; no source is open to them.
func pagePolicy(host, nonce string) string {
	return strings.Join([]string{
		"default-src 'none'", "script-src 'self'", "style-src 'self' 'nonce-" + nonce + "'", "style-src-attr 'unsafe-inline'",
		"img-src 'self'", "connect-src 'self' ws://" + host, "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'",
		"require-trusted-types-for 'script'", "trusted-types 'none'",
	}, "; ")
}
