package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"labctl/internal/learn/workspace"
	"labctl/internal/testing/nodetest"
)

// screen is labctl on a terminal, in a folder in which the greet lab has been started.
type screen struct {
	t       *testing.T
	dir     string
	process *exec.Cmd
	tty     *os.File
	shown   *bufio.Reader
}

func onTerminal(t *testing.T, env []string, args ...string) *screen {
	t.Helper()
	nodetest.Need(t, "sandbox")
	env = append(append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir(), "TERM=xterm", "NO_COLOR=1"), env...)
	s := &screen{t: t, dir: t.TempDir(), process: exec.Command("labctl", args...)}
	start := exec.Command("labctl", "start", "testdata/greet", s.dir)
	start.Env = env
	if out, err := start.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.process.Dir, s.process.Env = s.dir, env
	var err error
	if s.tty, err = pty.StartWithSize(s.process, &pty.Winsize{Rows: 30, Cols: 90}); err != nil {
		t.Fatal(err)
	}
	s.shown = bufio.NewReader(s.tty)
	t.Cleanup(func() { _, _, _ = s.process.Process.Kill(), s.process.Wait(), s.tty.Close() })
	return s
}

// press types keys, and reads until the terminal shows a text.
func (s *screen) press(keys, text string) {
	s.t.Helper()
	defer time.AfterFunc(patience, func() { _ = s.process.Process.Kill() }).Stop()
	_, _ = s.tty.WriteString(keys)
	for seen := new(strings.Builder); !strings.HasSuffix(seen.String(), text); {
		next, err := s.shown.ReadByte()
		if err != nil {
			s.t.Fatalf("after %q, no %q in:\n%s", keys, text, seen)
		}
		seen.WriteByte(next)
	}
}

func TestWatchGradesEachSave(t *testing.T) {
	t.Parallel()
	s := onTerminal(t, nil, "check", "--watch")
	s.press("", "q quit")
	s.press("r", "q quit")
	solution, _ := filepath.Abs("testdata/greet/solution")
	if out, err := exec.Command("cp", "-r", solution+"/.", s.dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.press("", "Done: ")
	s.press("", "q quit")
	s.press("q", "\n")
	if err := s.process.Wait(); err != nil {
		t.Error(err)
	}
}

func TestShellOnATerminal(t *testing.T) {
	t.Parallel()
	// The editor reads the terminal, so it gets its line only if labctl has let go of the keys.
	s := onTerminal(t, []string{`VISUAL=f() { echo editing; head -n 1 > "$1"; }; f`}, "shell")
	const prompt = ":/workspace$ "
	s.press("", prompt)
	s.press("stty size\r", "30 90")
	if err := pty.Setsize(s.tty, &pty.Winsize{Rows: 31, Cols: 91}); err != nil {
		t.Fatal(err)
	}
	s.press("until stty size | grep 91; do sleep 0.05; done\r", "31 91")
	s.press("sh -c 'echo going $((1+1)); exec sleep 600'\r", "going 2")
	s.press("\x03", prompt)
	s.press("edit 'a $(b).txt'\r", "editing")
	s.press("typed\r", "Saved a $(b).txt")
	s.press("cat a*b*.txt > copy.txt\r", "Saved copy.txt")
	if err := s.process.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if data, err := os.ReadFile(filepath.Join(s.dir, "copy.txt")); string(data) != "typed\n" {
		t.Errorf("copy.txt holds %q: %v", data, err)
	}
}

func TestStartAsksForTheIDOfALabWithParameters(t *testing.T) {
	t.Parallel()
	lab, dir := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(lab, "lab.toml"), []byte("parameters.port = { token = 4 }\n"+tinyLab), 0o644); err != nil {
		t.Fatal(err)
	}
	s := onTerminal(t, []string{"USER=guest"}, "start", lab, dir)
	s.press("", "(Enter for guest): ")
	s.press(" ｓ１２３ \r", "labctl shell")
	if folder, err := workspace.Open(dir, ""); err != nil || folder.Learner != "s123" {
		t.Errorf("got %+v, %v", folder, err)
	}
	onTerminal(t, nil, "start", lab, dir).press("", "labctl shell") // it knows the id now
}
