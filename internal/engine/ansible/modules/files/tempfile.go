package files

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// TempFile makes a private file or folder with a new name.
var TempFile = kit.Module{
	Name: "tempfile", Check: kit.CheckNone,
	Invocation: "state prefix suffix=''",
	Order:      []string{"changed path"},
	Options: []kit.Option{
		{Name: "state", Default: "file", Choices: []string{"file", "directory"}},
		{Name: "path", Type: kit.Path},
		{Name: "prefix", Default: "ansible."},
		{Name: "suffix"},
	},
	Run: func(t *kit.Task) (kit.Result, error) {
		preferred, _ := t.Getenv("TMPDIR")
		name := t.Str("prefix") + randomName() + t.Str("suffix")
		path, err := filepath.Abs(filepath.Join(cmp.Or(t.Str("path"), preferred, "/tmp"), name))
		if err != nil {
			return nil, err
		}
		t.Manage(path)
		result := kit.Result{"changed": true, "path": path}
		if t.Str("state") == "directory" {
			return result, os.Mkdir(path, 0o700)
		}
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return nil, err
		}
		return result, file.Close()
	},
}

// randomName is the part of a temporary name that varies.
func randomName() string { return strings.ToLower(rand.Text()[:8]) }
