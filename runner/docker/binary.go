package docker

import (
	"context"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"labctl/internal/node/image"
)

// buildID tells this build from others without reading all of it.
func buildID() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if file, err := elf.Open(self); err == nil {
		defer file.Close()
		if note := file.Section(".note.go.buildid"); note != nil {
			if id, err := note.Data(); err == nil && len(id) > 32 {
				return string(id), nil
			}
		}
	}
	info, err := os.Stat(self)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(self, info.Size(), info.ModTime().UnixNano()), nil
}

// nodeBinaries yields the binaries that might start in an image, cheapest first. One that a plain
// `go build` linked to libc starts only where the image's libc suits it, which trying tells.
func nodeBinaries(ctx context.Context, arch string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		self, err := os.Executable()
		if err == nil {
			self, err = filepath.EvalSymlinks(self)
		}
		if runtime.GOOS == "linux" && runtime.GOARCH == arch && !yield(self, err) {
			return
		}
		beside := filepath.Join(filepath.Dir(self), "labctl-linux-"+arch)
		if _, err := os.Stat(beside); err == nil && !yield(beside, nil) {
			return
		}
		yield(buildOnce(ctx, arch))
	}
}

// buildOnce builds a static Linux labctl into the user's cache.
func buildOnce(ctx context.Context, arch string) (string, error) {
	build, err := buildID()
	cache, noCache := image.CacheDir("bin")
	if err = errors.Join(err, noCache); err != nil {
		return "", err
	}
	built := filepath.Join(cache, fmt.Sprintf("labctl-linux-%s-%.8x", arch, sha256.Sum256([]byte(build))))
	if _, err := os.Stat(built); err == nil {
		return built, nil
	}
	source := sourceDir()
	if _, err := exec.LookPath("go"); err != nil || source == "" {
		return "", errors.New("Go and labctl's source are not both at hand to build it")
	}
	fmt.Fprintln(os.Stderr, "Building labctl for the nodes, once...")
	temp := fmt.Sprintf("%s.%d", built, os.Getpid())
	command := exec.CommandContext(ctx, "go", "build", "-ldflags=-s", "-o", temp, "./cmd/labctl")
	command.Dir, command.Env = source, append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w: %s", err, output)
	}
	return built, os.Rename(temp, built)
}

// sourceDir is where this binary was built, if the source is still there. The current folder is not
// considered: it may be a learner's.
func sourceDir() string {
	_, file, _, _ := runtime.Caller(0)
	root := filepath.Dir(filepath.Dir(filepath.Dir(file)))
	if module, _ := os.ReadFile(filepath.Join(root, "go.mod")); filepath.IsAbs(root) && strings.HasPrefix(string(module), "module labctl\n") {
		return root
	}
	return ""
}
