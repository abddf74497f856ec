//go:build linux

package conformance

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"labctl/internal/base/atomicfile"
	"labctl/internal/testing/need"
)

// TestSystems holds the modules that change users, packages and services to the real tool. Each case
// runs as root in a fresh container with no network, which is why they are kept apart from testdata.
func TestSystems(t *testing.T) {
	if !*record && !*reference {
		need.Thorough(t)
	}
	eachCase(t, "systems", func(t *testing.T, c testCase) (string, string) { return c.executeInContainer(t, *reference || *record) })
}

// eachCase compares, or records, what execute gives for each case in a folder.
func eachCase(t *testing.T, folder string, execute func(*testing.T, testCase) (got, stderr string)) {
	paths, err := filepath.Glob(folder + "/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d cases: %v", len(paths), err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			must(t, err)
			c := testCase{archive}
			want := c.section("want")
			if *record && want != "" {
				t.Skip("already recorded")
			}
			got, stderr := execute(t, c)
			if !*record {
				want, got = c.taskList().withoutOurWords(want), c.taskList().withoutOurWords(got)
			}
			switch {
			case got == "":
				t.Fatalf("no output\nstderr:\n%s", stderr)
			case *record:
				c.Files = append(c.Files, txtar.File{Name: "want", Data: []byte(got)})
				must(t, atomicfile.Write(path, txtar.Format(c.Archive), 0o644))
			case got != want:
				t.Fatalf("\n%sstderr:\n%s", udiff.Unified("want", "got", want, got), stderr[max(0, len(stderr)-1500):])
			}
		})
	}
}

// image is the node image, or for a case with "# tools: both" the one that systems/Dockerfile builds
// from it. With "# tools: reference" only the real tool gets that one, for its Python bindings.
// "# tools: dnf5" is Debian sid.
func (c testCase) image(t *testing.T, realTools bool) string {
	image, cure := cmp.Or(os.Getenv("LABCTL_IMAGE"), "debian:bookworm-slim"), "pull it"
	if tools := c.option("tools"); tools == "both" || tools == "reference" && realTools {
		image, cure = "labctl-test:tools", "docker build -t labctl-test:tools internal/testing/conformance/systems"
	} else if tools == "dnf5" {
		image, cure = "labctl-test:dnf5", "docker build -t labctl-test:dnf5 -f internal/testing/conformance/systems/Dockerfile.dnf5 internal/testing/conformance/systems"
	}
	if exec.Command(need.Program(t, "docker"), "image", "inspect", image).Run() != nil {
		need.Missing(t, "needs Docker and the image %s: %s", image, cure)
	}
	return image
}

func (c testCase) executeInContainer(t *testing.T, realTools bool) (string, string) {
	image, root := c.image(t, realTools), t.TempDir()
	must(t, os.Mkdir(filepath.Join(root, "bin"), 0o755))
	files, list := c.Files, c.taskList()
	if list != nil {
		files = append(slices.Clone(files),
			txtar.File{Name: "tasks.yml", Data: []byte(list.playbook())}, txtar.File{Name: "cmd", Data: []byte("bash -e ./setup >&2 && " + playTasks)})
	}
	for _, file := range files {
		path := filepath.Join(root, "work", file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, file.Data, 0o644))
	}
	args := []string{"run", "--rm", "--network", "none", "--hostname", "node", "--volume", root + ":" + root + ":ro"}
	for _, variable := range c.environment(t, root, realTools) {
		if !strings.HasPrefix(variable, "HOME=") && !strings.HasPrefix(variable, "WORK=") {
			args = append(args, "--env", variable)
		}
	}
	program, err := os.Executable()
	must(t, err)
	if realTools {
		program = need.Reference(t)
		if collections := os.Getenv("ANSIBLE_COLLECTIONS_PATH"); collections != "" {
			args = append(args, "--volume", collections+":/usr/share/ansible/collections:ro")
		}
	}
	// The time limit is inside, as killing the client would leave the container. The last command
	// keeps the shell as the first process, which Ansible looks at to choose a service manager.
	const script = `cp -r "$0/work" /work && cd /work && rm -f want && WORK=/work timeout 900 bash ./cmd; true`
	args = append(args, "--volume", program+":"+program+":ro", image, "bash", "-c", script, root)
	var stdout, stderr bytes.Buffer
	docker := exec.CommandContext(context.WithoutCancel(t.Context()), "docker", args...)
	docker.Stdout, docker.Stderr = &stdout, &stderr
	if err := docker.Run(); err != nil {
		t.Fatalf("docker run: %v\n%s", err, &stderr)
	}
	if list != nil {
		return list.transcript(stdout.String()), stderr.String()
	}
	return normalise(stdout.String(), root), stderr.String()
}
