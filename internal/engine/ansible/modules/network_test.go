//go:build linux

package modules

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/jinja"
)

func TestURIChecksCertificatesAndDistrustsHeaders(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Ansible-Facts", "x")
		w.Header().Set("Changed", "x")
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	strict := runIn(t, "", "uri", "url", server.URL, "use_proxy", false).Result
	if strict.Value("status") != -1 || !strings.Contains(jinja.Str(strict.Value("msg")), "certificate") {
		t.Errorf("an unknown certificate gave %s", jinja.Str(strict))
	}
	lax := runIn(t, "", "uri", "url", server.URL, "use_proxy", false, "validate_certs", false).Result
	if lax.Value("status") != http.StatusOK || lax.Value("changed") == true || lax.Has("ansible_facts") {
		t.Errorf("validate_certs: false gave %s", jinja.Str(lax))
	}
}

func TestWaitForDrained(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	drained := func() bool {
		return !runIn(t, "", "wait_for", "port", port, "state", "drained", "timeout", 0, "active_connection_states", "ESTABLISHED").Result.Has("failed")
	}
	if !drained() {
		t.Error("an idle port is not drained")
	}
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer accepted.Close()
	if drained() {
		t.Error("a port with a connection is drained")
	}
}
