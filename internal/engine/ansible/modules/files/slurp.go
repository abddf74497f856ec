package files

import (
	"encoding/base64"
	"errors"
	"io/fs"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Slurp returns a file of the node in base64.
var Slurp = kit.Module{
	Name:    "slurp",
	Order:   []string{"content source encoding"},
	Options: []kit.Option{{Name: "src", Type: kit.Path, Aliases: []string{"path"}, Required: true}},
	Run: func(t *kit.Task) (kit.Result, error) {
		src := t.Str("src")
		content, err := kit.ReadFile(src)
		switch failure := (kit.Result{}); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, failure.Because(err).Fail("File not found: %s", src)
		case errors.Is(err, fs.ErrPermission):
			return nil, failure.Because(err).Fail("File is not readable: %s", src)
		case python.IsDir(src):
			return nil, failure.Fail("Source is a directory and must be a file: %s", src)
		}
		return kit.Result{"content": base64.StdEncoding.EncodeToString(content), "encoding": "base64", "source": src}, err
	},
}
