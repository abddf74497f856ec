//go:build linux

package realtools

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestANamedMirrorIsMountedForTheToolsOfAnImage(t *testing.T) {
	config, mirror := filepath.Join(t.TempDir(), "cli.tfrc"), t.TempDir()
	if err := os.WriteFile(config, []byte(`provider_installation { filesystem_mirror { path = "`+mirror+`" } }`), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TF_CLI_CONFIG_FILE", config)
	if found, err := Find(t.Context()); err != nil || found.CLIConfig != config || !slices.Equal(found.Mounts, []string{config, mirror}) {
		t.Errorf("got %+v, %v", found, err)
	}
}
