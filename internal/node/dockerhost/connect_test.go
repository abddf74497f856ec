//go:build unix

package dockerhost

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// mockEngine listens on a socket of its own. One that is silent takes requests and never answers.
func mockEngine(t *testing.T, silent bool) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "engine") // a test's own folder is too long for a socket's name
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "sock"))
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if silent {
			<-r.Context().Done()
		}
		w.Header().Set("Api-Version", "1.41")
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), os.RemoveAll(dir) })
	return "unix://" + listener.Addr().String()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

// withContexts gives the test a Docker configuration of its own, as `docker context create` and `use` write it.
func withContexts(t *testing.T, current string, hosts map[string]string) {
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("DOCKER_HOST", "")
	t.Setenv("DOCKER_CONTEXT", "")
	write(t, filepath.Join(dir, "config.json"), fmt.Sprintf(`{"currentContext": %q}`, current))
	for name, host := range hosts {
		write(t, filepath.Join(dir, fmt.Sprintf("contexts/meta/%x/meta.json", sha256.Sum256([]byte(name)))),
			fmt.Sprintf(`{"Name":%q,"Metadata":{},"Endpoints":{"docker":{"Host":%q,"SkipTLSVerify":false}}}`, name, host))
	}
}

func TestTheEngineIsChosenAsDockerChoosesIt(t *testing.T) {
	current, other, named := mockEngine(t, false), mockEngine(t, false), mockEngine(t, false)
	dead := "unix://" + filepath.Join(t.TempDir(), "gone")
	for _, c := range []struct{ name, host, context, want, fails string }{
		{name: "the current context", want: current},
		{name: "DOCKER_CONTEXT before it", context: "other", want: other},
		{name: "DOCKER_HOST before both", host: named, context: "other", want: named},
		{name: "a dead host stands", host: dead, fails: "DOCKER_HOST"},
		{name: "a dead context stands", context: "dead", fails: "docker context dead"},
		{name: "an unknown context", context: "nope", fails: "docker context ls"},
	} {
		t.Run(c.name, func(t *testing.T) {
			withContexts(t, "colima", map[string]string{"colima": current, "other": other, "dead": dead})
			t.Setenv("DOCKER_HOST", c.host)
			t.Setenv("DOCKER_CONTEXT", c.context)
			engine, err := Connect(t.Context())
			switch {
			case c.fails != "":
				if err == nil || !strings.Contains(err.Error(), c.fails) {
					t.Errorf("the error is %v; want one that names %s", err, c.fails)
				}
			case err != nil:
				t.Fatal(err)
			case engine.DaemonHost() != c.want || engine.ClientVersion() != "1.41":
				t.Errorf("reached %s with version %s; want %s with 1.41", engine.DaemonHost(), engine.ClientVersion(), c.want)
			}
		})
	}
}

func TestPodmansSocketIsAUsualPlace(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_RUNTIME_DIR", dir)
	write(t, filepath.Join(dir, "podman/podman.sock"), "")
	if places := fmt.Sprint(usual()); !strings.Contains(places, dir+"/podman/podman.sock") {
		t.Errorf("it looks in %s", places)
	}
}

func TestASilentEngineIsGivenUp(t *testing.T) {
	silent, live := endpoint{host: mockEngine(t, true)}, endpoint{host: mockEngine(t, false)}
	if _, err := firstToAnswer(t.Context(), []endpoint{silent}, 50*time.Millisecond); err == nil || !strings.Contains(err.Error(), "did not answer within 50ms") {
		t.Errorf("the error is %v", err)
	}
	if engine, err := firstToAnswer(t.Context(), []endpoint{{host: live.host + ".gone"}, live}, time.Minute); err != nil || engine.DaemonHost() != live.host {
		t.Errorf("the second place was not tried: %v", err)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, cancel)
	if _, err := silent.connect(interrupted, time.Hour); err == nil {
		t.Error("an interrupted connection succeeded")
	}
}

func TestAnEngineIsReachedThroughTheUsersSSH(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "ssh"), "#!/bin/sh\necho \"$@\" >"+dir+"/asked\nread request\n"+
		`printf 'HTTP/1.1 200 OK\r\nApi-Version: 1.42\r\nContent-Length: 0\r\n\r\n'`+"\ncat >/dev/null\n")
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("DOCKER_HOST", "ssh://me@engine.invalid:2222")
	engine, err := Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	asked, _ := os.ReadFile(filepath.Join(dir, "asked"))
	if text := string(asked); engine.ClientVersion() != "1.42" || !strings.Contains(text, "-l me -p 2222") || !strings.Contains(text, "dial-stdio") {
		t.Errorf("version %s, after ssh %s", engine.ClientVersion(), text)
	}
}
