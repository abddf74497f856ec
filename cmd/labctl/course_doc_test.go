package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

// TestCourseDoc goes through the term of docs/course.md, and looks for the output that it shows.
func TestCourseDoc(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	need.Program(t, "git")
	page, err := os.ReadFile("../../docs/course.md")
	if err != nil {
		t.Fatal(err)
	}
	instruction := regexp.MustCompile("(?s)```console\n(.*?)```|Save this as `([^`]+)`:\n\n```\\w+\n(.*?)```")
	if left := instruction.ReplaceAllString(string(page), ""); strings.Contains(left, "```") {
		t.Fatalf("the page has a block that this test does not follow:\n%s", left[strings.Index(left, "```"):])
	}
	r := &reader{t, t.TempDir()}
	env := append(os.Environ(), "HOME="+t.TempDir(), "XDG_CONFIG_HOME=", "XDG_STATE_HOME=", "XDG_CACHE_HOME=", "LC_ALL=C", "GITHUB_ACTIONS=",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.org", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.org")
	for _, parts := range instruction.FindAllStringSubmatch(string(page), -1) {
		if parts[2] != "" {
			r.edit(parts[2], func(string) string { return parts[3] })
			continue
		}
		for _, typed := range strings.Split("\n"+parts[1], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(typed, "\n")
			command := exec.CommandContext(t.Context(), "sh", "-c", line)
			command.Dir, command.Env = r.dir, env
			output, err := command.CombinedOutput()
			want := exitPassed
			if strings.HasPrefix(line, "labctl grade") || strings.HasPrefix(line, "labctl report") {
				want = exitFailed // some of the work is wrong
			}
			if command.ProcessState.ExitCode() != want {
				t.Fatalf("%s: %v, want exit status %d\n%s", line, err, want, output)
			}
			for expected := range strings.Lines(shown) {
				if !strings.Contains(string(output), strings.TrimSpace(expected)) {
					t.Errorf("%s does not print %q:\n%s", line, expected, output)
				}
			}
		}
	}
}
