package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"labctl/internal/testing/nodetest"
)

// TestTutorial does what docs/tutorial.md tells its reader to do, and looks for the output that it shows.
func TestTutorial(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	instruction := regexp.MustCompile("(?s)```console\n(.*?)```" +
		"|(Add this to the end of|Save this as) `([^`]+)`:\n\n```\\w+\n(.*?)```" +
		"|In ((?:`[^`]+`(?:, | and )?)+), change `([^`]+)` to `([^`]+)`")
	found := instruction.FindAllStringSubmatch(string(page), -1)
	if left := instruction.ReplaceAllString(string(page), ""); strings.Contains(left, "```") {
		t.Fatalf("the tutorial has a block that this test does not follow:\n%s", left[strings.Index(left, "```"):])
	}
	r := &reader{t, t.TempDir()}
	for _, parts := range found {
		switch {
		case parts[1] != "":
			for _, command := range strings.Split("\n"+parts[1], "\n$ ")[1:] {
				line, shown, _ := strings.Cut(command, "\n")
				r.run(line, shown)
			}
		case parts[2] == "Save this as":
			r.edit(parts[3], func(string) string { return parts[4] })
		case parts[2] != "":
			r.edit(parts[3], func(text string) string { return text + "\n" + parts[4] })
		default:
			for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(parts[5], -1) {
				r.edit(name[1], func(text string) string { return strings.ReplaceAll(text, parts[6], parts[7]) })
			}
		}
	}
}

type reader struct {
	t   *testing.T
	dir string
}

func (r *reader) edit(name string, change func(string) string) {
	path := filepath.Join(r.dir, name)
	old, _ := os.ReadFile(path)
	text := change(string(old))
	if text == string(old) {
		r.t.Fatalf("an edit leaves %s as it is", name)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

func (r *reader) run(line, shown string) {
	words := strings.Fields(line)
	if words[0] == "cd" {
		r.dir = filepath.Join(r.dir, words[1])
		return
	}
	command := exec.CommandContext(r.t.Context(), words[0], words[1:]...)
	command.Dir = r.dir
	command.Env = append(os.Environ(), "HOME="+r.t.TempDir(), "XDG_CONFIG_HOME=", "XDG_STATE_HOME=", "XDG_CACHE_HOME=", "LC_ALL=C")
	output, err := command.CombinedOutput()
	want := exitPassed
	switch {
	case strings.Contains(shown, "lab.toml:"):
		want = exitWrongCall
	case strings.Contains(shown, "✗"):
		want = exitFailed
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || command.ProcessState.ExitCode() != want {
		r.t.Fatalf("%s: %v, want exit status %d\n%s", line, err, want, output)
	}
	for expected := range strings.Lines(shown) {
		if !strings.Contains(string(output), strings.TrimSpace(expected)) {
			r.t.Errorf("%s does not print %q:\n%s", line, expected, output)
		}
	}
}
