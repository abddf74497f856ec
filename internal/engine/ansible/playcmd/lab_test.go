//go:build unix

package playcmd

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"labctl/internal/engine/ansible/modules"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// fakeLab has the nodes web1 to web3, whose modules all run in this process.
type fakeLab struct {
	watched []string
	before  func(tool.Account) // runs at the start of each request

	mu       sync.Mutex
	accounts []tool.Account
}

func (l *fakeLab) Node(address string) (tool.Node, bool) {
	if address == "alias-of-web2" {
		address = "web2"
	}
	if !slices.Contains([]string{"web1", "web2", "web3"}, address) {
		return tool.Node{}, false
	}
	return tool.Node{Name: address, Login: "ops"}, true
}

func (l *fakeLab) Work(ctx context.Context, as tool.Account, request []byte) ([]byte, error) {
	l.mu.Lock()
	l.accounts = append(l.accounts, as)
	l.mu.Unlock()
	switch {
	case as.User == "stranger":
		return nil, tool.ErrLogin
	case as.Become == "stranger":
		return nil, tool.ErrBecome
	case l.before != nil:
		l.before(as)
	}
	return modules.Work(ctx, request), nil
}

func (l *fakeLab) Watched() []string { return l.watched }

// outcome is all that came of one command.
type outcome struct {
	status         int
	stdout, stderr string
	events         []event.Event
}

// workIn lays out the files of a txtar archive in a fresh working folder, and returns its path.
func workIn(t testing.TB, files string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := txtar.Write(txtar.Parse([]byte(files)), dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.Contains(name, "ANSIBLE") {
			t.Setenv(name, "") // so that it is restored
			_ = os.Unsetenv(name)
		}
	}
	return dir
}

func run(ctx context.Context, main tool.Main, lab tool.Lab, args ...string) outcome {
	var o outcome
	var stdout, stderr strings.Builder
	o.status = main(ctx, tool.Call{
		Name: "ansible-playbook", Args: args, Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Lab: lab,
		Emit: func(e event.Event) { o.events = append(o.events, e) },
	})
	o.stdout, o.stderr = stdout.String(), stderr.String()
	return o
}

// play runs p.yml on web1.
func play(t *testing.T, lab tool.Lab, args ...string) outcome {
	return run(t.Context(), Playbook, lab, append([]string{"-i", "web1,", "p.yml"}, args...)...)
}

func pick[T any](o outcome, field func(event.Event) *T) (all []T) {
	for _, e := range o.events {
		if v := field(e); v != nil {
			all = append(all, *v)
		}
	}
	return all
}

func (o outcome) tasks() []event.Task {
	return pick(o, func(e event.Event) *event.Task { return e.Task })
}

func (o outcome) recaps() []event.Recap {
	return pick(o, func(e event.Event) *event.Recap { return e.Recap })
}

func (o outcome) mistakes() []event.Problem {
	return pick(o, func(e event.Event) *event.Problem { return e.Mistake })
}

func (o outcome) refusals() []event.Problem {
	return pick(o, func(e event.Event) *event.Problem { return e.Unsupported })
}

// onePlay starts a playbook whose tasks begin on line 4.
const onePlay = "-- p.yml --\n- hosts: all\n  gather_facts: false\n  tasks:\n"
