// Package need lets a test say what it needs from the machine. Where that is missing the test skips
// with the reason, except in CI, where a skip would hide a broken set-up, and so it fails.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that cannot run here.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("LABCTL_REQUIRE_ALL") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs %s on PATH", name)
	}
	return path
}

// Reference returns the folder that scripts/install-reference fills. The real tools are in its current/bin.
func Reference(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("LABCTL_REFERENCE")
	if dir == "" {
		home, _ := os.UserHomeDir()
		dir = filepath.Join(home, ".cache", "labctl-reference")
	}
	if _, err := os.Stat(filepath.Join(dir, "cli.tfrc")); err != nil {
		Missing(t, "needs the real Ansible and OpenTofu: run scripts/install-reference")
	}
	return dir
}

// Thorough ends a slow test unless LABCTL_TEST_THOROUGH is set, as scripts/check sets it.
// That keeps a plain `go test ./...` quick.
func Thorough(t testing.TB) {
	t.Helper()
	if os.Getenv("LABCTL_TEST_THOROUGH") == "" {
		t.Skip("slow: scripts/check runs it, or set LABCTL_TEST_THOROUGH=1")
	}
}
