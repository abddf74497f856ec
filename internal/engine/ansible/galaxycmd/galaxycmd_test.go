package galaxycmd

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// Recorded cases cover what the real command can do offline. These are the copies that stand in for Galaxy.
func TestSuppliedCopies(t *testing.T) {
	dir := t.TempDir()
	var escaping bytes.Buffer
	entries := tar.NewWriter(&escaping)
	_, _ = entries.WriteHeader(&tar.Header{Name: "../../../escaped"}), entries.Close()
	files := fstest.MapFS{"escaping.tar": {Data: escaping.Bytes()}}
	for name, text := range map[string]string{
		"ansible.cfg": "[defaults]\nroles_path = roles\ncollections_path = collections\n",
		"galaxy/roles/town.web/1.9.0/meta/main.yml":       "",
		"galaxy/roles/town.web/1.10.0/meta/main.yml":      "dependencies: [town.base, own]",
		"galaxy/roles/town.base/v1/meta/main.yml":         "",
		"galaxy/collections/town.shop/1.0.0/galaxy.yml":   "{namespace: town, name: shop, version: 1.0.0, dependencies: {town.market: '*'}}",
		"galaxy/collections/town.shop/2.0.0/galaxy.yml":   "{namespace: town, name: shop, version: 2.0.0}",
		"galaxy/collections/town.market/0.1.0/galaxy.yml": "{namespace: town, name: market, version: 0.1.0}",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("LABCTL_GALAXY", "galaxy")
	for _, c := range []struct {
		line, want string
		status     int
	}{
		{"install town.web", "- town.web (1.10.0) was installed successfully\n- adding dependency: town.base\n", 0},
		{"install town.web,3.0 -f", "Its versions are 1.9.0, 1.10.0.", 1},
		{"list", "- town.base, v1\n- town.web, 1.10.0\n", 0},
		{"collection install town.shop:<2", "town.market:0.1.0 was installed successfully", 0},
		{"collection install town.shop", "Nothing to do.", 0},
		{"collection install town.shop -U", "town.shop:2.0.0 was installed successfully", 0},
		{"collection install ansible.posix", "Nothing to do.", 0},
		{"install town.other", "Downloading town.other from Galaxy is part of Ansible, but", 1},
		{"install escaping.tar", "cannot be unpacked", 1},
	} {
		var out bytes.Buffer
		status := Main(t.Context(), tool.Call{Name: "ansible-galaxy", Args: strings.Fields(c.line), Stdout: &out, Stderr: &out, Emit: func(event.Event) {}})
		if (status != 0) != (c.status != 0) || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: status %d and\n%s\nwant %q", c.line, status, &out, c.want)
		}
	}
	if left, _ := filepath.Glob("roles/*"); len(left) != 2 {
		t.Errorf("roles holds %v", left)
	}
}
