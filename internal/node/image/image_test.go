package image

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// emptyCache also stands a Docker engine with no images, and no logins, in place of the machine's.
func emptyCache(t *testing.T) (archives string) {
	engine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/images/") {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, "{}")
	}))
	t.Cleanup(engine.Close)
	dir := t.TempDir()
	t.Setenv("LABCTL_CACHE", dir)
	t.Setenv("DOCKER_CONFIG", dir)
	t.Setenv("DOCKER_HOST", "tcp://"+engine.Listener.Addr().String())
	return filepath.Join(dir, ArchivesDir)
}

// layered makes an image with a layer for each map of paths to contents.
func layered(t *testing.T, layers ...map[string]string) v1.Image {
	made := empty.Image
	for _, files := range layers {
		var data bytes.Buffer
		archive := tar.NewWriter(&data)
		for path, text := range files {
			must(t, archive.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(text))}))
			_, _ = io.WriteString(archive, text)
		}
		must(t, archive.Close())
		var err error
		made, err = mutate.AppendLayers(made, static.NewLayer(data.Bytes(), types.DockerUncompressedLayer))
		must(t, err)
	}
	return made
}

func expectFiles(t *testing.T, image string, options Options, want map[string]string) {
	t.Helper()
	found, err := Base(t.Context(), image, options)
	must(t, err)
	var data bytes.Buffer
	_, err = found.WriteTo(&data)
	must(t, err)
	got, archive := map[string]string{}, tar.NewReader(&data)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		text, _ := io.ReadAll(archive)
		got[header.Name] = string(text)
	}
	if !maps.Equal(got, want) {
		t.Errorf("%s has %v, want %v", image, got, want)
	}
}

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestARegistryIsAskedOnlyUntilItsImageIsCached(t *testing.T) {
	emptyCache(t)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	image := server.Listener.Addr().String() + "/course/node:1"
	tag, err := name.NewTag(image)
	must(t, err)
	_, err = Base(t.Context(), image, Options{})
	expectError(t, err, "could not be fetched")

	must(t, remote.Write(tag, layered(t, map[string]string{"kept": "old", "removed": "x"}, map[string]string{"kept": "new", ".wh.removed": ""})))
	expectFiles(t, image, Options{}, map[string]string{"kept": "new"})
	must(t, remote.Write(tag, layered(t, map[string]string{"kept": "newer"})))
	expectFiles(t, image, Options{}, map[string]string{"kept": "new"})
	expectFiles(t, image, Options{Since: time.Now().Add(time.Second)}, map[string]string{"kept": "newer"})
	server.Close()
	expectFiles(t, image, Options{}, map[string]string{"kept": "newer"})
}

func TestAnArchiveIsReadAgainWhenItChanges(t *testing.T) {
	emptyCache(t)
	path := filepath.Join(t.TempDir(), "node.tar")
	_, err := Base(t.Context(), path, Options{})
	expectError(t, err, "no such file")
	must(t, os.WriteFile(path, []byte("not an archive"), 0o644))
	_, err = Base(t.Context(), path, Options{})
	expectError(t, err, "what `docker save` writes")
	tag, err := name.NewTag("node")
	must(t, err)
	for _, text := range []string{"first", strings.Repeat("second", 1000)} {
		must(t, tarball.WriteToFile(path, tag, layered(t, map[string]string{"file": text})))
		expectFiles(t, path, Options{}, map[string]string{"file": text})
	}
}

func TestTheCacheStaysSound(t *testing.T) {
	archives := emptyCache(t)
	var builds atomic.Int32
	get := func(ctx context.Context, failure error, packages ...string) (*Image, error) {
		return Prepared(ctx, &Image{ID: "base"}, Recipe{Packages: packages}, Options{}, func(to io.Writer) (Versions, error) {
			builds.Add(1)
			_, _ = io.WriteString(to, "files")
			time.Sleep(100 * time.Millisecond) // for the others to arrive
			return Versions{}, failure
		})
	}
	_, err := get(t.Context(), errors.New("cut short"), "a", "b")
	expectError(t, err, "cut short")
	if size := Size(archives); size != 0 {
		t.Errorf("a failed build left %d bytes", size)
	}

	var group sync.WaitGroup
	for _, packages := range [][]string{{"a", "b"}, {"b", "a"}, {"a", "b", "a"}} {
		group.Go(func() {
			if _, err := get(t.Context(), nil, packages...); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if builds.Load() != 2 {
		t.Errorf("three requests for one image made %d builds", builds.Load()-1)
	}

	found, err := get(t.Context(), nil, "a", "b")
	must(t, err)
	must(t, os.Truncate(filepath.Join(archives, found.ID+archiveSuffix), 5))
	_, err = found.WriteTo(io.Discard)
	expectError(t, err, "was damaged")
	found, err = get(t.Context(), nil, "a", "b")
	must(t, err)
	var text strings.Builder
	if _, err := found.WriteTo(&text); err != nil || text.String() != "files" {
		t.Errorf("the image was made again as %q, %v", text.String(), err)
	}
}

func TestTheProxyPassesRequestsAndNamesFailures(t *testing.T) {
	answer := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) })
	plain, secure, closed := httptest.NewServer(answer), httptest.NewTLSServer(answer), httptest.NewServer(answer)
	defer plain.Close()
	defer secure.Close()
	closed.Close()
	proxy := NewProxy()
	defer proxy.Close()
	client := secure.Client()
	transport := client.Transport.(*http.Transport)
	transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: "labctl"})
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			proxy.Serve(t.Context(), far)
			_ = far.Close()
		}()
		return near, nil
	}
	for server, want := range map[*httptest.Server]string{plain: "200 OK/Packages", secure: "200 OK/Packages", closed: "connection refused"} {
		response, err := client.Get(server.URL + "/Packages")
		must(t, err)
		body, _ := io.ReadAll(response.Body)
		must(t, response.Body.Close())
		if got := response.Status + string(body); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", server.URL, got, want)
		}
	}
}
