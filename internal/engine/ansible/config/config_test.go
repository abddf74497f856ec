package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/version"
)

func load(t *testing.T, text string) (*Config, string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ansible.cfg")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ANSIBLE_CONFIG", path)
	var warnings strings.Builder
	c, err := Load(diag.NewReporter(&warnings, nil))
	return c, warnings.String(), err
}

func TestEveryDefaultIsValid(t *testing.T) {
	c := &Config{}
	if err := c.resolve(nil, func(string) (string, bool) { return "", false }); err != nil || c.Forks != 5 || !c.DisplayOkHosts {
		t.Fatalf("%v: %+v", err, c)
	}
	if _, err := version.Parse("3.0"); err == nil {
		t.Error("3.0 was taken for a version")
	}
}

func TestWhatWouldChangeARunIsRefusedByName(t *testing.T) {
	_, _, err := load(t, "[defaults]\n\nplaybook_vars_root = all\n")
	if !diag.IsUnsupported(err) || !strings.Contains(err.Error(), "playbook_vars_root = all") || diag.From(err).Pos.Line != 3 {
		t.Errorf("got %v", err)
	}
	harmless := "[defaults]\nretry_files_enabled = no\ncallbacks_enabled = timer\nstdout_callback = ansible.builtin.default\nhost_key_checking = False\n[ssh_connection]\npipelining = True\n"
	if _, warnings, err := load(t, harmless); err != nil || warnings != "" {
		t.Errorf("got %v, %s", err, warnings)
	}
}

func TestALineThatDoesNothingIsPointedOut(t *testing.T) {
	for text, want := range map[string]string{
		"[defaults]\nbecome = true\n":        "become under [privilege_escalation]",
		"[defaults]\ninventory = x # ours\n": "part of the value of inventory",
		"[default]\ninventory = x\n":         "inventory under [defaults]",
		"[defaults]\ninvetory = hosts\n":     "inventory under [defaults]",
	} {
		if c, warnings, err := load(t, text); err != nil || c.Become || !strings.Contains(warnings, want) {
			t.Errorf("%q: %v: %s", text, err, warnings)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, line := range map[string]int{
		"forks = 1\n": 1, "[defaults]\nforks\n": 2, "[defaults]\n\nforks = x\n": 3, "[a]\n[a]\n": 2, "[defaults]\rforks = 1\r": 0, "[defaults]\ngathering = no\n": 2,
	} {
		t.Setenv("ANSIBLE_FORKS", "")
		_ = os.Unsetenv("ANSIBLE_FORKS")
		if _, _, err := load(t, text); diag.ExitStatus(err) != diag.ExitOptions || diag.From(err).Pos.Line != line {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
