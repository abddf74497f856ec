package dockerhost

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDockerHostIsReadAsPeopleWriteIt(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ca.pem"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DOCKER_CONFIG", dir)
	for _, c := range []struct{ host, variable, want, tls string }{
		{"engine.invalid:4243", "", "tcp://engine.invalid:4243", "off"},
		{" tcp://engine.invalid ", "", "tcp://engine.invalid:2375", "off"},
		{"tcp://:2375", "", "tcp://localhost:2375", "off"},
		{"tcp://[::1]", "DOCKER_TLS_VERIFY", "tcp://[::1]:2376", "checked"},
		{"tcp://engine.invalid:1", "DOCKER_TLS", "tcp://engine.invalid:1", "unchecked"},
		{"tcp://engine.invalid:1", "DOCKER_CERT_PATH", "tcp://engine.invalid:1", "unchecked"},
		{"unix:///some.sock", "DOCKER_CERT_PATH", "unix:///some.sock", "off"},
	} {
		t.Setenv("DOCKER_HOST", c.host)
		for _, name := range []string{"DOCKER_TLS_VERIFY", "DOCKER_TLS", "DOCKER_CERT_PATH"} {
			t.Setenv(name, map[bool]string{true: dir}[name == c.variable])
		}
		found, err := chosen()
		if err != nil {
			t.Fatal(err)
		}
		tls := "off"
		if found.tls != nil && found.tls.CAFile == filepath.Join(dir, "ca.pem") {
			tls = map[bool]string{true: "unchecked", false: "checked"}[found.tls.InsecureSkipVerify]
		}
		if found.host != c.want || tls != c.tls {
			t.Errorf("%q with %s is %s, with TLS %s; want %s and %s", c.host, c.variable, found.host, tls, c.want, c.tls)
		}
	}
}

func TestAnEngineThatAnswersOnlyPingsIsGivenUp(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "_ping") {
			<-r.Context().Done()
		}
	}))
	defer server.Close()
	engine, err := endpoint{host: "tcp://" + server.Listener.Addr().String()}.connect(t.Context(), time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	if _, err := inspect(t.Context(), engine, "some", 50*time.Millisecond); err == nil || !strings.Contains(err.Error(), "did not answer within 50ms") {
		t.Errorf("the error is %v", err)
	}
}
