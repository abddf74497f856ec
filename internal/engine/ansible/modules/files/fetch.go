package files

import (
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Fetch brings a file of the node to the control node.
var Fetch = kit.Module{
	Name: "fetch", NoAsync: true, Check: kit.CheckNone, Control: receiveFetch, Run: runFetch, Open: true,
	Invocation: kit.NoInvocation,
	Order:      []string{"changed md5sum file dest remote_md5sum checksum remote_checksum"},
	Options: []kit.Option{
		{Name: "src", Type: kit.HomePath, Required: true},
		{Name: "dest", Required: true},
		{Name: "flat", Type: kit.Bool},
		{Name: "fail_on_missing", Type: kit.Bool, Default: "true"},
		{Name: "validate_checksum", Type: kit.Bool, Default: "true"},
	},
}

func runFetch(t *kit.Task) (kit.Result, error) {
	src := t.Str("src")
	result := kit.Result{"file": src}
	var err error
	reason := "the remote file does not exist"
	t.Reply, err = kit.ReadFile(src)
	if err == nil {
		return result, nil
	} else if python.IsDir(src) {
		reason = "Source is a directory and must be a file: " + src + ", fetch cannot work on directories"
	} else if python.Exists(src) {
		reason = "File is not readable: " + src
	}
	if t.Bool("fail_on_missing") {
		return nil, kit.Result{}.Because(err).Fail("%s, not transferring", reason)
	}
	return result.With(kit.Result{"msg": reason + ", not transferring, ignored"}), nil
}

func receiveFetch(c *kit.Control) (kit.Result, error) {
	if c.Check {
		return kit.Result{"skipped": true, "msg": "check mode not (yet) supported for this module"}, nil
	}
	result, content, err := c.Remote(c.Args, nil)
	if err != nil || result["msg"] != nil {
		return result, err
	}
	local := new(kit.Task)
	src, _ := result["file"].(string)
	dest := kit.Within(c.Host.BaseDir(), local.Expand(c.Str("dest")))
	switch {
	case !c.Bool("flat"):
		root := filepath.Join(dest, c.Host.Name())
		dest = filepath.Join(root, src)
		if !strings.HasPrefix(dest, filepath.Dir(root)) {
			return nil, kit.Fail("Detected directory traversal, expected to be contained in '%s' but got '%s'", root, dest)
		}
	case strings.HasSuffix(dest, "/"):
		dest = filepath.Join(dest, filepath.Base(src))
	case python.IsDir(dest):
		return nil, kit.Fail("dest is an existing directory, use a trailing slash if you want to fetch src into that directory")
	}
	dest = filepath.Clean(dest)
	checksum := kit.Sum("sha1", content)
	result.With(kit.Result{"dest": dest, "checksum": checksum, "md5sum": kit.Sum("md5", content)})
	if old, _ := kit.Stat(dest); holds(dest, old, content) {
		return result, nil
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return nil, err
	}
	return result.With(kit.Result{"changed": true, "remote_checksum": checksum, "remote_md5sum": nil}), local.Replace(python.RealPath(dest), content)
}
