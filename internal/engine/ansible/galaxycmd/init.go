package galaxycmd

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/ansible/python"
)

//go:embed skeleton
var skeletons embed.FS

func (c *command) initRole(args []string) error {
	name := args[0]
	if err := c.lay("role", filepath.Join(c.initPath, name), strings.NewReplacer("NAME", name), "files", "templates"); err != nil {
		return err
	}
	c.say("- Role %s was created successfully", name)
	return nil
}

func (c *command) initCollection(args []string) error {
	namespace, name, ok := splitCollection(args[0])
	if !ok {
		return errorf("Invalid collection name '%s'.", args[0]).WithCure("Write it as namespace.name, each of letters, digits and _.")
	}
	names := strings.NewReplacer("NAMESPACE", namespace, "NAME", name)
	if err := c.lay("collection", filepath.Join(c.initPath, namespace, name), names, "docs", "roles"); err != nil {
		return err
	}
	c.say("- Collection %s was created successfully", args[0])
	return nil
}

func splitCollection(full string) (namespace, name string, ok bool) {
	namespace, name, _ = strings.Cut(full, ".")
	other := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return namespace, name, namespace != "" && name != "" && !strings.ContainsFunc(namespace+name, other)
}

// lay writes a skeleton, and the empty folders that cannot be embedded with it.
func (c *command) lay(kind, dir string, names *strings.Replacer, empty ...string) error {
	if python.Exists(dir) && !c.force {
		return errorf("- the directory %s already exists.", dir).WithCure("--force writes its main.yml files anew, and what you wrote in them is lost.")
	}
	for _, folder := range empty {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			return err
		}
	}
	skeleton, _ := fs.Sub(skeletons, "skeleton/"+kind)
	return fs.WalkDir(skeleton, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(dir, name), 0o777)
		}
		text, _ := fs.ReadFile(skeleton, name)
		return atomicfile.Write(filepath.Join(dir, name), []byte(names.Replace(string(text))), 0o644)
	})
}
