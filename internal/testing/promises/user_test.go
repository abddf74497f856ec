package promises

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const release = "testdata/4ee6f07"

var binary = flag.String("labctl", "", "the binary to try, in place of one built from this checkout")

// bin holds the binary, by the names labctl and tofu.
var bin string

func TestMain(m *testing.M) {
	flag.Parse()
	err := install()
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(bin)
	os.Exit(code)
}

func install() (err error) {
	if bin, err = os.MkdirTemp("", "promises-"); err != nil {
		return err
	}
	if err := os.Chmod(bin, 0o755); err != nil {
		return err
	}
	if *binary == "" {
		*binary = filepath.Join(bin, "built")
		if output, err := exec.Command("go", "build", "-o", *binary, "labctl/cmd/labctl").CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
	}
	if err := os.Symlink(*binary, filepath.Join(bin, "labctl")); err != nil {
		return err
	}
	return os.Symlink(*binary, filepath.Join(bin, "tofu"))
}

// user runs commands in a folder and a home of their own.
type user struct {
	t         *testing.T
	dir, home string
}

func newUser(t *testing.T) user { return user{t, t.TempDir(), t.TempDir()} }

// run returns what a command prints on standard output. It must exit with code.
func (u user) run(code int, words ...string) string {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.Command(filepath.Join(bin, words[0]), words[1:]...)
	command.Dir, command.Stdout, command.Stderr = u.dir, &stdout, &stderr
	command.Env = append(os.Environ(), "HOME="+u.home, "XDG_CACHE_HOME="+u.home, "LC_ALL=C.UTF-8", "TF_CLI_ARGS=-no-color")
	if err := command.Run(); command.ProcessState.ExitCode() != code {
		u.t.Fatalf("%s: %v, want exit status %d\n%s%s", words, err, code, &stdout, &stderr)
	}
	return stdout.String()
}

func (u user) read(path string) string { return read(u.t, filepath.Join(u.dir, path)) }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
