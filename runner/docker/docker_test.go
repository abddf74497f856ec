package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"

	"labctl/runner/machine"
)

func mockEngine(t *testing.T, serve http.HandlerFunc) *engine {
	t.Helper()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	connected, err := client.NewClientWithOpts(client.WithHost("tcp://" + server.Listener.Addr().String()))
	if err != nil {
		t.Fatal(err)
	}
	return &engine{client: connected, images: map[string]*nodeImage{}}
}

func TestAPullShowsItsProgressAndItsFailure(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	e := mockEngine(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, `{"status":"Pulling fs layer","id":"abc"}`)
		fmt.Fprintln(w, `{"errorDetail":{"message":"write /layer: no space left on device"},"error":"write /layer: no space left on device"}`)
	})
	progress, err := os.Create(filepath.Join(t.TempDir(), "progress"))
	if err != nil {
		t.Fatal(err)
	}
	defer progress.Close()
	err = e.pull(t.Context(), "registry.invalid/some:image", progress)
	if shown, _ := os.ReadFile(progress.Name()); err == nil || !strings.Contains(err.Error(), "no space left") || string(shown) != "abc: Pulling fs layer\n" {
		t.Errorf("the error is %v, after %q", err, shown)
	}
}

func TestARefusedStartIsNotBlamedOnTheBinary(t *testing.T) {
	e := mockEngine(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "denied by policy", http.StatusForbidden)
	})
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// An architecture of no machine, so that the binary beside this one is taken, and none is built.
	beside := filepath.Join(filepath.Dir(self), "labctl-linux-none")
	if err := os.WriteFile(beside, nil, 0o755); err != nil {
		t.Skip(err)
	}
	defer os.Remove(beside)
	err = e.fill(t.Context(), &nodeImage{name: "some", arch: "none"}, false)
	if err == nil || !strings.Contains(err.Error(), "denied by policy") || strings.Contains(err.Error(), "built for Linux") {
		t.Errorf("the error is %v", err)
	}
}

func TestAnInterruptLeavesAnUnansweredContainerToTheJanitor(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	e := mockEngine(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		interrupt()
		<-r.Context().Done()
	})
	_, err := e.create(ctx, &nodeImage{}, nil, func(*container.Config) {}, func(*container.HostConfig) {})
	if !errors.Is(err, context.Canceled) || !e.mayHaveStrays.Load() {
		t.Errorf("the error is %v, and the janitor is to sweep: %t", err, e.mayHaveStrays.Load())
	}
}

func TestAnEngineThatCannotCapMemoryIsAskedWithoutTheCap(t *testing.T) {
	var capped atomic.Bool
	e := mockEngine(t, func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "info":
			fmt.Fprint(w, `{"MemoryLimit": false}`)
		case "create":
			var request container.CreateRequest
			_ = json.NewDecoder(r.Body).Decode(&request)
			capped.Store(request.HostConfig.Memory > 0)
			fmt.Fprint(w, `{"Id": "c"}`)
		case "attach":
			http.Error(w, "", http.StatusInternalServerError)
		case "start":
			http.Error(w, fmt.Sprint("refused, and capped: ", capped.Load()), http.StatusInternalServerError)
		}
	})
	e.images["some"] = &nodeImage{name: "some", filled: true}
	if _, err := e.Start(t.Context(), machine.Spec{Image: "some"}); err == nil || !strings.Contains(err.Error(), "refused, and capped: false") {
		t.Errorf("the error is %v", err)
	}
}
