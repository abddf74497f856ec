//go:build linux

package modules

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/protocol/event"
)

// localHost runs the node half in this process. The conformance cases cover the rest of a Host.
type localHost struct {
	Host
	down error
}

func (h localHost) Send(ctx context.Context, request []byte) ([]byte, error) {
	if h.down != nil {
		return nil, h.down
	}
	return Work(ctx, request), nil
}

func runIn(t testing.TB, dir, module string, args ...jinja.Value) Outcome {
	t.Helper()
	call := Call{Args: jinja.DictOf(args...), Dir: dir, Env: map[string]string{"PATH": dir + ":" + os.Getenv("PATH")}}
	outcome, err := Run(t.Context(), Find(module), call, localHost{})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestUnknownNames(t *testing.T) {
	for name, cure := range map[string]string{
		"lineinfle": `"lineinfile"`, "ansible.builtin.coppy": `"ansible.builtin.copy"`, "debgu": `"debug"`,
		"ansible.bultin.file": `"ansible.builtin.file"`, "ansible.posix.authorised_key": `"ansible.posix.authorized_key"`, "zzz": "spelling",
	} {
		if err := Unknown(event.Position{}, name, []string{"debug"}); diag.IsUnsupported(err) || !strings.Contains(err.Cure, cure) {
			t.Errorf("%s: %s %s", name, err.Message, err.Cure)
		}
	}
	for _, name := range []string{"debconf", "ansible.builtin.iptables", "community.general.lvol", "parted", "ansible.posix.selinux", "seboolean", "mysql_db"} {
		if !diag.IsUnsupported(Unknown(event.Position{}, name, nil)) {
			t.Errorf("%s is not refused by name", name)
		}
	}
}

func TestTableIsSound(t *testing.T) {
	for _, m := range Table {
		if Find(m.Name) != m || Find(m.FullName()) != m || slices.Contains(strings.Fields(lackingNames), m.Name) {
			t.Errorf("%s does not answer to its names", m.Name)
		}
		for _, option := range m.AllOptions() {
			if _, err := convert(option, option.Default); option.Default != "" && err != nil {
				t.Errorf("%s: %v", m.Name, err)
			}
		}
	}
}

func TestLackingOptionIsRefused(t *testing.T) {
	args := jinja.DictOf("repo", "r", "dest", "d", "bare", "no")
	if err := Refuse(event.Position{}, Find("git"), args); err != nil {
		t.Errorf("its default: %v", err)
	}
	args.Set("bare", true)
	_, err := Run(t.Context(), Find("git"), Call{Args: args}, localHost{})
	if !diag.IsUnsupported(err) || !diag.IsUnsupported(Refuse(event.Position{}, Find("git"), args)) {
		t.Errorf("not refused: %v", err)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for want, args := range map[string][]jinja.Value{
		`Did you mean "owner"?`:     {"path", "a", "onwer", "b"},
		`Did you mean "directory"?`: {"path", "a", "state", "directroy"},
		"keyword of the task":       {"path", "a", "register", "r"},
	} {
		if got := jinja.Str(runIn(t, t.TempDir(), "file", args...).Result.Value("msg")); !strings.Contains(got, want) {
			t.Errorf("got %s", got)
		}
	}
}

func TestUnreachableComesBeforeBadArguments(t *testing.T) {
	down := errors.New("unreachable")
	if _, err := Run(t.Context(), Find("file"), Call{}, localHost{down: down}); !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
}

func TestSecondRunLeavesNoTrace(t *testing.T) {
	dir, scratch := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	file := filepath.Join(dir, "f")
	first := runIn(t, dir, "copy", "content", "a\n", "dest", "f", "validate", "test -s %s")
	before, _ := os.Stat(file)
	runIn(t, dir, "copy", "content", "a\n", "dest", "f", "mode", "u+r")
	runIn(t, dir, "lineinfile", "path", "f", "line", "a")
	runIn(t, dir, "lineinfile", "path", "f", "line", "b", "validate", "false %s")
	after, err := os.Stat(file)
	if err != nil || !os.SameFile(before, after) || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("the file was written again: %v", err)
	}
	kept, _ := os.ReadDir(dir)
	left, _ := os.ReadDir(scratch)
	if len(kept) != 1 || len(left) != 0 || !slices.Equal(first.Paths, []string{file}) {
		t.Errorf("kept %v, left %v, managed %v", kept, left, first.Paths)
	}
}

func TestEndOfContextKillsChildren(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var pid []byte
	go func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if pid, _ = os.ReadFile(dir + "/pid"); len(pid) > 0 {
				cancel()
				return
			}
		}
	}()
	call := Call{Args: jinja.DictOf(RawParams, "sleep 600 & echo $! > pid; wait"), Dir: dir}
	if outcome, err := Run(ctx, Find("shell"), call, localHost{}); err != nil || outcome.Result.Value("failed") != true {
		t.Fatalf("got %v, %v", outcome.Result, err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if line, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline"); len(line) == 0 {
			return
		}
	}
	t.Error("the shell's child is still running")
}

func BenchmarkSetup(b *testing.B) {
	for b.Loop() {
		runIn(b, "", "setup")
	}
}
