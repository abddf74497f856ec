//go:build unix

package command

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"labctl/internal/engine/tofu/states"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// TestMain lets a test run the engine as a process of its own, by the name tofu.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "tofu" {
		os.Exit(Main(context.Background(), tool.Call{Name: "tofu", Args: os.Args[1:], Stdout: os.Stdout, Stderr: os.Stderr, Emit: func(event.Event) {}}))
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TF_") || strings.HasSuffix(name, "_COLOR") {
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

func process(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	return &exec.Cmd{Path: self, Args: append([]string{"tofu"}, args...)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder changes to a new folder that holds the files, given as names and contents by turns.
func folder(t testing.TB, files ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(dir)
	write(t, files...)
	return dir
}

func write(t testing.TB, files ...string) {
	t.Helper()
	for i := 0; i < len(files); i += 2 {
		must(t, os.MkdirAll(filepath.Dir(files[i]), 0o755))
		must(t, os.WriteFile(files[i], []byte(files[i+1]), 0o644))
	}
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func storedState(t testing.TB) *states.State {
	t.Helper()
	state, err := states.Decode(read(t, "terraform.tfstate"))
	must(t, err)
	return state
}

type outcome struct {
	status         int
	stdout, stderr string
	events         []event.Event
}

func wordsOf(t testing.TB, line string) []string {
	t.Helper()
	words, err := shellwords.Parse(line)
	if err != nil {
		t.Fatal(err)
	}
	return words
}

// call runs a command line, which starts with the tool's name, in this process.
func call(t testing.TB, line string) (o outcome) {
	var stdout, stderr bytes.Buffer
	words := wordsOf(t, line)
	o.status = Main(t.Context(), tool.Call{Name: words[0], Args: words[1:], Stdout: &stdout, Stderr: &stderr, Emit: func(e event.Event) { o.events = append(o.events, e) }})
	o.stdout, o.stderr = stdout.String(), stderr.String()
	return o
}

// succeed runs command lines that must succeed, and returns the outcome of the last.
func succeed(t testing.TB, lines ...string) (o outcome) {
	t.Helper()
	for _, line := range lines {
		if o = call(t, line); o.status != 0 {
			t.Fatalf("%s: status %d\n%s%s", line, o.status, o.stdout, o.stderr)
		}
	}
	return o
}

func (o outcome) plan(t testing.TB, stage event.TofuStage) *event.TofuPlan {
	t.Helper()
	for _, e := range o.events {
		if e.Tofu != nil && e.Tofu.Plan != nil && e.Tofu.Plan.Stage == stage {
			return e.Tofu.Plan
		}
	}
	t.Fatalf("no plan was %s", stage)
	return nil
}

// operations returns each operation as its action and address.
func (o outcome) operations() (operations []string) {
	for _, e := range o.events {
		if e.Tofu != nil && e.Tofu.Operation != nil {
			operations = append(operations, e.Tofu.Operation.Action+" "+e.Tofu.Operation.Address)
		}
	}
	return operations
}

const chain = `resource "local_file" "network" {
  filename = "network.txt"
  content  = "network"
}
locals {
  network = local_file.network.id
}
resource "local_file" "database" {
  filename = "database.txt"
  content  = local.network
}
resource "local_file" "app" {
  filename = "app.txt"
  content  = local_file.database.id
}
output "app" { value = local_file.app.id }
`
