//go:build linux

package conformance

import (
	"bytes"
	"context"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/engines"
	_ "labctl/internal/node/roles" // the test binary is also an async job and a become worker
	"labctl/internal/testing/need"
)

var (
	reference = flag.Bool("reference", false, "run the real tools instead of the built-in engines")
	record    = flag.Bool("record", false, "give each case that has no want one, from two agreeing runs of the real tools")
	cases     = flag.String("cases", "testdata", "the folder of cases")
)

var tools = []string{"ansible", "ansible-playbook", "ansible-inventory", "ansible-config", "ansible-vault", "ansible-doc", "ansible-galaxy", "tofu", "terraform"}

func TestMain(m *testing.M) {
	if name := engines.NameOf(os.Args[0]); slices.Contains(tools, name) || name == "aws" {
		os.Exit(engines.RunAlone(name, os.Args[1:]))
	}
	syscall.Umask(0o022)
	os.Exit(m.Run())
}

func TestCases(t *testing.T) {
	found := 0
	err := fs.WalkDir(os.DirFS(*cases), ".", func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path, ".txtar"); ok {
			found++
			t.Run(name, func(t *testing.T) {
				if isRepetition(name) && !*record && !*reference {
					need.Thorough(t)
				}
				t.Parallel()
				judge(t, filepath.Join(*cases, path))
			})
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d cases in %s: %v", found, *cases, err)
	}
}

// isRepetition reports whether a case runs every command in one more situation, or is another's twin for Terraform.
// Those few take a fifth of the time.
func isRepetition(name string) bool {
	original, isTwin := strings.CutSuffix(name, "-terraform")
	_, err := os.Stat(filepath.Join(*cases, original+".txtar"))
	return isTwin && err == nil || strings.Contains(name, "/tofu-commands-")
}

type testCase struct{ *txtar.Archive }

func (c testCase) section(name string) string {
	for _, file := range c.Files {
		if file.Name == name {
			return string(file.Data)
		}
	}
	return ""
}

func (c testCase) option(name string) string {
	if found := regexp.MustCompile(`(?m)^# ` + name + `: *(\S+)`).FindSubmatch(c.Comment); found != nil {
		return string(found[1])
	}
	return ""
}

var callsJQ = regexp.MustCompile(`\bjq\b`)

func judge(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	must(t, err)
	c := testCase{archive}
	if c.option("needs") == "root" && os.Geteuid() != 0 {
		need.Missing(t, "needs root")
	}
	if callsJQ.MatchString(c.section("cmd")) {
		need.Program(t, "jq")
	}
	want := c.section("want")
	switch {
	case *record && want != "":
		t.Skip("already recorded")
	case *record:
		want, _ = c.execute(t, true)
	}
	got, stderr := c.execute(t, *reference || *record)
	if want == "" {
		t.Fatalf("no output to compare\nstderr:\n%s", stderr)
	}
	if got != want {
		t.Fatalf("\n%sstderr:\n%s", udiff.Unified("want", "got", want, got), stderr[max(0, len(stderr)-1500):])
	}
	if *record {
		c.Files = append(c.Files, txtar.File{Name: "want", Data: []byte(got)})
		must(t, atomicfile.Write(path, txtar.Format(c.Archive), 0o644))
	}
}

// execute returns the case's normalised standard output, and its standard error.
func (c testCase) execute(t *testing.T, realTools bool) (string, string) {
	root, err := os.MkdirTemp("", "case-")
	must(t, err)
	defer func() { _ = os.RemoveAll(root) }()
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	must(t, os.Chmod(root, 0o755))
	for _, folder := range []string{"bin", "home", "work"} {
		must(t, os.Mkdir(filepath.Join(root, folder), 0o755))
	}
	work := filepath.Join(root, "work")
	for _, file := range c.Files {
		if file.Name != "cmd" && file.Name != "want" {
			path := filepath.Join(work, file.Name)
			must(t, os.MkdirAll(filepath.Dir(path), 0o755))
			must(t, writeUnshared(path, file.Data))
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	argv, env := c.command(t, root, realTools)
	shell := exec.CommandContext(ctx, argv[0], argv[1:]...)
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = work, append(c.environment(t, root, realTools), env...), &stdout, &stderr
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	_ = shell.Run() // a case prints the exit statuses that matter
	if ctx.Err() != nil {
		t.Fatalf("timed out\n%s\n%s", &stdout, &stderr)
	}
	return normalise(c.masked(stdout.String()), work), stderr.String()
}

// writeUnshared keeps other cases from forking while the file is open, which would make a script "busy".
func writeUnshared(path string, data []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, data, 0o644)
}

// fixedSettings are in the environment of every case.
var fixedSettings = []string{
	"LC_ALL=C.UTF-8", "TZ=UTC", "TF_CLI_ARGS=-no-color", "TF_INPUT=0",
	"ANSIBLE_FORKS=1", "ANSIBLE_TRANSPORT=local", "ANSIBLE_SSH_EXECUTABLE=/bin/false",
}

// environment links the tools into root/bin and returns the environment of the case.
func (c testCase) environment(t *testing.T, root string, realTools bool) []string {
	env := append([]string{"PATH=" + root + "/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + root + "/home", "WORK=" + root + "/work"}, fixedSettings...)
	self, err := os.Executable()
	must(t, err)
	target := func(string) string { return self }
	version := c.option("ansible")
	if realTools {
		installed := need.Reference(t)
		ansible := filepath.Join(installed, "current", "bin")
		if version != "" {
			ansible = filepath.Join(installed, "ansible-"+version, "bin")
		} else if c.option("collections") != "" {
			ansible = filepath.Join(installed, "collections", "bin")
		}
		target = func(tool string) string {
			if strings.HasPrefix(tool, "ansible") {
				return filepath.Join(ansible, tool)
			}
			return filepath.Join(installed, "current", "bin", tool)
		}
		env = append(env, "ANSIBLE_PYTHON_INTERPRETER="+ansible+"/python", "TF_CLI_CONFIG_FILE="+installed+"/cli.tfrc")
	} else if version != "" {
		env = append(env, "LABCTL_ANSIBLE_VERSION="+version)
	}
	for _, tool := range tools {
		must(t, os.Symlink(target(tool), filepath.Join(root, "bin", tool)))
	}
	return env
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
