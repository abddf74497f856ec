package files

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Assemble joins the files of a folder into one.
var Assemble = kit.Module{
	Name: "assemble", Attributes: true, NoAsync: true, Control: sendAssembled, Run: runAssemble,
	Order: []string{"src dest checksum md5sum changed msg"},
	Options: []kit.Option{
		{Name: "src", Type: kit.Path, Required: true},
		{Name: "dest", Type: kit.HomePath, Required: true},
		{Name: "delimiter"},
		{Name: "regexp"},
		{Name: "ignore_hidden", Type: kit.Bool},
		{Name: "remote_src", Type: kit.Bool, Default: "true"},
		{Name: "decrypt", Type: kit.Bool, Default: "true"},
		{Name: "backup", Type: kit.Bool},
		{Name: "validate"},
	},
}

func sendAssembled(c *kit.Control) (kit.Result, error) {
	if c.Bool("remote_src") {
		result, _, err := c.Remote(c.Args, nil)
		return result, err
	}
	source, err := c.Source("files", c.Str("src"))
	if err != nil {
		return nil, err
	}
	content, err := assemble(c.Args, source, c.Read)
	if err != nil {
		return nil, err
	}
	return send(c, c.With("force", "true"), source, filepath.Base(source), content)
}

func runAssemble(t *kit.Task) (kit.Result, error) {
	src, dest := t.Str("src"), t.Str("dest")
	if !t.Bool("remote_src") {
		if name, bare := bareName(t, dest); bare {
			t.Args = t.With("dest", t.Locate("./"+name))
		}
		result, err := runCopy(t)
		if diffs, ok := result["diff"].([]kit.Result); ok && len(diffs) == 1 {
			result["diff"] = diffs[0]
		} else if ok {
			delete(result, "diff")
		}
		return result, err
	}
	t.Manage(dest)
	content, err := assemble(t.Args, src, kit.ReadFile)
	if err != nil {
		return nil, err
	}
	old, _ := kit.Stat(dest)
	if old.Kind == kit.Directory {
		return nil, kit.Fail("Destination %s is a directory. Give dest the name of the file to write.", dest)
	}
	write := !holds(dest, old, content)
	result := kit.Result{"changed": true, "checksum": kit.Sum("sha1", content), "md5sum": kit.Sum("md5", content)}
	if !write || !t.Check {
		if result, err = install(t, dest, content, write); err != nil {
			return nil, err
		}
		if name, bare := bareName(t, dest); bare && old.Kind == kit.Absent {
			return nil, kit.Fail("Ansible writes a new dest that names no folder, and then fails. Write ./%s, or an absolute path.", name)
		}
	}
	return result.With(kit.Result{"src": src, "dest": dest, "msg": "OK"}), nil
}

func assemble(args kit.Args, dir string, read func(string) ([]byte, error)) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if !python.Exists(dir) {
		return nil, kit.Fail("Source (%s) does not exist", dir)
	} else if !python.IsDir(dir) {
		return nil, kit.Fail("Source (%s) is not a directory", dir)
	} else if err != nil {
		return nil, err
	}
	filter := args.Compile("regexp", 0)
	delimiter := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r").Replace(args.Str("delimiter"))
	var whole bytes.Buffer
	separator := ""
	for _, entry := range entries {
		name := entry.Name()
		info, _ := kit.Stat(kit.Within(dir, name))
		if info.Kind != kit.Regular || filter != nil && filter.Find(name) == nil || args.Bool("ignore_hidden") && name[0] == '.' {
			continue
		}
		fragment, err := read(kit.Within(dir, name))
		if err != nil {
			return nil, err
		}
		whole.WriteString(separator)
		whole.Write(fragment)
		separator = ""
		if !bytes.HasSuffix(fragment, []byte("\n")) {
			separator = "\n"
		}
		if delimiter != "" && args.Bool("remote_src") {
			separator += terminated(delimiter)
		} else if delimiter != "" { // on the control node, Ansible adds a newline even after one
			separator += delimiter + "\n"
		}
	}
	return whole.Bytes(), kit.PatternError(filter)
}
