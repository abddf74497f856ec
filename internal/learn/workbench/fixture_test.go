package workbench

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"labctl/internal/learn/workspace"
	"labctl/internal/testing/nodetest"
	"labctl/runner"
)

// patience is how long a test waits for anything. Only a failure takes that long.
const patience = 2 * time.Minute

const garden = "api/labs/garden"

// client keeps no connection: the servers of parallel tests take turns on one port.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// site is a running server, on a folder in which the garden lab has been started.
type site struct {
	*testing.T
	server *Server
	base   string
	stop   func()
}

func serve(t *testing.T) *site { return serveOn(t, "sandbox") }

func serveOn(t *testing.T, runtime string) *site {
	t.Helper()
	return serveWith(t, Options{Dir: gardenIn(t), Lang: "en", Nodes: runner.Options{Runtime: runtime}})
}

// gardenIn returns a new folder in which the garden lab has been started.
func gardenIn(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if _, _, err := workspace.Start("testdata/garden", filepath.Join(dir, "garden"), workspace.Options{}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func serveWith(t *testing.T, options Options) *site {
	t.Helper()
	server, err := Listen(options)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx) }()
	s := &site{T: t, server: server, base: server.URL()}
	s.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(s.stop)
	return s
}

// TestMain keeps the test's folders out of the user's own list of started labs.
func TestMain(m *testing.M) {
	nodetest.KeepImages()
	cache, err := os.MkdirTemp("", "cache")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	_ = os.Setenv("XDG_CACHE_HOME", cache)
	m.Run()
}

func (s *site) path(name string) string { return filepath.Join(s.server.Dir(), name) }

func (s *site) write(name, text string) {
	s.Helper()
	if err := os.WriteFile(s.path(name), []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
}

func (s *site) read(name string) string {
	data, _ := os.ReadFile(s.path(name))
	return string(data)
}

func (s *site) send(method, url, body string, header ...string) (*http.Response, string) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, url, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
		if header[i] == "Host" {
			request.Host = header[i+1]
		}
	}
	response, err := client.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusSwitchingProtocols {
		return response, ""
	}
	text, _ := io.ReadAll(response.Body)
	return response, string(text)
}

// call asks below the token, and insists on a status.
func (s *site) call(status int, method, path, body string) string {
	s.Helper()
	response, text := s.send(method, s.base+path, body)
	if response.StatusCode != status {
		s.Fatalf("%s %s: got %s %q, want %d", method, path, response.Status, text, status)
	}
	return text
}

func (s *site) dial(path string) *websocket.Conn {
	s.Helper()
	conn, _, err := websocket.Dial(s.Context(), s.base+path, nil)
	if err != nil {
		s.Fatal(err)
	}
	conn.SetReadLimit(-1)
	s.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

// listener follows a lab's events, as a page does.
type listener struct {
	*site
	conn  *websocket.Conn
	heard strings.Builder
	view  struct {
		Lab    labView
		Folder folderView
		Report reportView
		Nodes  nodesView
	}
}

func (s *site) listen() *listener { return &listener{site: s, conn: s.dial(garden + "/events")} }

func (l *listener) until(what string, done func() bool) {
	l.Helper()
	ctx, cancel := context.WithTimeout(l.Context(), patience)
	defer cancel()
	for !done() {
		var message json.RawMessage
		if err := wsjson.Read(ctx, l.conn, &message); err != nil {
			l.Fatalf("waiting for %s: %v; the last result was %+v", what, err, l.view.Report.Result)
		}
		l.heard.Write(message)
		if _, replaced := decode[map[string]json.RawMessage](l.T, string(message))["report"]; replaced {
			l.view.Report = reportView{} // or it would keep the fields that the new one omits
		}
		if err := json.Unmarshal(message, &l.view); err != nil {
			l.Fatal(err)
		}
	}
}

func (l *listener) untilScore(score int) {
	l.Helper()
	l.until("the score", func() bool { return l.view.Report.Result.Steps != nil && l.view.Report.Result.Score == score })
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}
