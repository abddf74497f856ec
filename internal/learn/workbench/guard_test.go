package workbench

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"labctl/internal/testing/nodetest"
)

var upgrade = []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="}

// doors is a request of each kind, and its status when it is let in.
var doors = []struct {
	method, path, body string
	header             []string
	status             int
}{
	{"GET", "", "", nil, 200},
	{"GET", "main.js", "", nil, 200},
	{"GET", garden + "/file?path=can.txt", "", nil, 200},
	{"PUT", "api/language", `{"lang":"en"}`, nil, 200},
	{"GET", garden + "/events", "", upgrade, 101},
	{"GET", garden + "/terminals/control", "", upgrade, 101},
}

func (s *site) tryDoors(base string, admitted bool, header ...string) {
	s.Helper()
	for _, door := range doors {
		want := http.StatusForbidden
		if admitted {
			want = door.status
		}
		response, text := s.send(door.method, base+door.path, door.body, append(header, door.header...)...)
		if response.StatusCode != want || !admitted && strings.Contains(text, s.server.token) {
			s.Errorf("%s %s%s with %q: got %s, want %d", door.method, base, door.path, header, response.Status, want)
		}
	}
}

func TestItListensOnLoopbackOnly(t *testing.T) {
	t.Parallel()
	if address := serve(t).server.listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
		t.Errorf("it listens on %s", address)
	}
}

func TestEveryRequestNeedsThisRunsToken(t *testing.T) {
	t.Parallel()
	s, other := serve(t), serve(t)
	root, token := "http://"+s.server.listener.Addr().String()+"/", s.server.token
	s.tryDoors(s.base, true)
	for _, wrong := range []string{"", other.server.token + "/", token[:len(token)-1] + "/", token + "x/"} {
		s.tryDoors(root+wrong, false)
	}
}

func TestHostMustBeLoopback(t *testing.T) {
	t.Parallel()
	s := serve(t)
	for host, admitted := range map[string]bool{
		"localhost:8000": true, "[::1]:8000": true,
		"example.test": false, "localhost.example.test:8000": false, "127.0.0.1.example.test": false,
	} {
		s.tryDoors(s.base, admitted, "Host", host)
	}
}

func TestOriginMustBeThePage(t *testing.T) {
	t.Parallel()
	s := serve(t)
	own := s.server.listener.Addr().String()
	for origin, admitted := range map[string]bool{
		"http://" + own: true, "https://" + own: false, "http://127.0.0.1:1": false, "http://example.test": false, "null": false,
	} {
		s.tryDoors(s.base, admitted, "Origin", origin)
	}
}

func TestThePolicyAdmitsOnlyThePagesOwnFiles(t *testing.T) {
	t.Parallel()
	s := serve(t)
	first, _ := s.send("GET", s.base, "")
	second, _ := s.send("GET", s.base, "")
	policy := first.Header.Get("Content-Security-Policy")
	for _, want := range []string{"default-src 'none';", "script-src 'self';", "frame-ancestors 'none'", "require-trusted-types-for 'script'"} {
		if !strings.Contains(policy, want) {
			t.Errorf("the policy lacks %s: %s", want, policy)
		}
	}
	if policy == second.Header.Get("Content-Security-Policy") {
		t.Error("two pages have one nonce")
	}
}

func TestNoFileOutsideTheFolder(t *testing.T) {
	t.Parallel()
	s := serve(t)
	s.write("private.txt", "private")
	for _, err := range []error{
		os.Symlink(s.path("private.txt"), s.path("garden/link.txt")),
		os.Symlink(s.path(""), s.path("garden/up")),
		os.Symlink(s.path("garden"), s.path("alias")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	version := versionOf([]byte("private"))
	for _, name := range []string{
		"../private.txt", "steps/../../private.txt", s.path("private.txt"), "link.txt", "up/private.txt", "up/new.txt",
		".labctl/folder.json", ".git/config", ".GIT/config", "", ".",
	} {
		file := garden + "/file?path=" + url.QueryEscape(name)
		s.call(403, "GET", file, "")
		s.call(403, "PUT", file, `{"text":"x","version":"`+version+`"}`)
		s.call(403, "DELETE", file, `{"version":"`+version+`"}`)
		s.call(400, "PATCH", file, `{"to":"taken.txt"}`)
		s.call(403, "PATCH", garden+"/file?path=can.txt", `{"to":"`+name+`"}`)
	}
	for _, path := range []string{"api/labs/%2e%2e/file?path=private.txt", "api/labs/garden%2fup", "api/labs/alias", "%2e%2e/guard.go", "private.txt"} {
		s.call(404, "GET", path, "")
	}
	s.call(404, "POST", "api/labs/%2e%2e%2fgarden", "")
	if s.read("private.txt") != "private" || s.read("garden/taken.txt") != "" || s.read("garden/can.txt") != "empty\n" {
		t.Error("a refused request changed a file")
	}
}

func TestNothingHiddenOrUnearnedReachesThePage(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	s := serve(t)
	s.write("garden/steps/plant.sh", "echo tulip > bed.txt")
	page := s.listen()
	page.untilScore(1)
	for _, secret := range []string{"concealed-", "unearned-", "nudge"} {
		if strings.Contains(page.heard.String(), secret) {
			t.Errorf("the page was told %q: %s", secret, &page.heard)
		}
	}
	if check := page.view.Report.Result.Steps[0].Checks[1]; !check.Hidden || check.MaxScore != 1 {
		t.Errorf("the hidden check's points are not told: %+v", check)
	}

	s.call(200, "POST", garden+"/steps/plant/hint", "")
	page.until("a hint", func() bool { return len(page.view.Folder.Hints["plant"]) > 0 })
	if heard := page.heard.String(); !strings.Contains(heard, "first nudge") || strings.Contains(heard, "second nudge") {
		t.Errorf("want only the first hint: %s", heard)
	}
}
