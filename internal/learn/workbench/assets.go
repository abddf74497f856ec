package workbench

import (
	"crypto/rand"
	"embed"
	"html"
	"io"
	"net/http"
	"path"
	"strings"
)

//go:embed page
var page embed.FS

// contentType does not ask package mime, which takes Windows' word for what a script is.
func contentType(name string) string {
	switch path.Ext(name) {
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".svg":
		return "image/svg+xml"
	}
	return "text/plain; charset=utf-8"
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	index, _ := page.ReadFile("page/index.html")
	nonce := rand.Text()
	s.followBrowser(r)
	w.Header().Set("Content-Security-Policy", pagePolicy(r.Host, nonce))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, strings.NewReplacer("{{nonce}}", nonce, "{{lang}}", html.EscapeString(s.Language())).Replace(string(index)))
}

// serveAsset sends a file of the page. The bundle is stored gzipped, which every browser takes as it is.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := "page" + r.URL.Path
	data, err := page.ReadFile(name)
	if err != nil {
		if data, err = page.ReadFile(name + ".gz"); err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
	}
	w.Header().Set("Content-Type", contentType(name))
	_, _ = w.Write(data)
}
