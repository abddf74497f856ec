package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Copy puts a file, a tree or some text on the node.
var Copy = kit.Module{
	Name: "copy", Attributes: true, NoAsync: true, Control: sendCopy, Run: runCopy,
	Order: copyOrder,
	Options: []kit.Option{
		{Name: "src", Type: kit.Path},
		{Name: "content", Type: kit.Text},
		{Name: "dest", Type: kit.HomePath, Required: true},
		{Name: "backup", Type: kit.Bool},
		{Name: "force", Type: kit.Bool, Default: "true"},
		{Name: "validate"},
		{Name: "directory_mode", Type: kit.Mode},
		{Name: "remote_src", Type: kit.Bool},
		{Name: "follow", Type: kit.Bool},
		{Name: "local_follow", Type: kit.Bool},
		{Name: "checksum"},
		{Name: "decrypt", Type: kit.Bool, Default: "true"},
	},
}

var copyOrder = []string{
	"diff dest src md5sum checksum changed",
	"diff path changed uid gid owner group mode state size checksum dest",
}

// The arguments by which the control half describes what it sends.
const (
	argName   = "_name"   // the name that it takes in a destination folder; empty for content
	argOrigin = "_origin" // where it came from, for the diff
	argFolder = "_folder" // set for a folder of a tree
	argLink   = "_link"   // the target, for a link in a tree
)

func sendCopy(c *kit.Control) (kit.Result, error) {
	src := c.Str("src")
	switch {
	case src == "" && !c.Has("content"):
		return nil, kit.Fail("src (or content) is required")
	case src != "" && c.Has("content"):
		return nil, kit.Fail("src and content are mutually exclusive")
	case c.Has("content") && c.Str("mode") == "preserve":
		c.Args = c.With("mode", "0600")
		fallthrough
	case c.Has("content"):
		result, _, err := c.Remote(c.Without("content", "remote_src"), []byte(c.Str("content")))
		return result, err
	case c.Bool("remote_src"):
		result, _, err := c.Remote(c.Args, nil)
		return result, err
	}
	source, err := c.Source("files", src)
	if err != nil {
		return nil, err
	}
	source = filepath.Clean(source)
	if python.IsDir(source) {
		return sendTree(c, source, strings.HasSuffix(src, "/"))
	}
	content, err := c.Read(source)
	if err != nil {
		return nil, err
	}
	return send(c, c.Args, source, filepath.Base(source), content)
}

// send has the node install content that came from a local file.
func send(c *kit.Control, args kit.Args, source, name string, content []byte) (kit.Result, error) {
	if info, err := kit.Stat(source); err == nil && args.Str("mode") == "preserve" {
		args = args.With("mode", kit.Octal(info.Mode))
	}
	result, _, err := c.Remote(args.With(argName, name).With(argOrigin, source), content)
	return result, err
}

// sendTree sends the files of a tree, then its empty folders and its links.
func sendTree(c *kit.Control, source string, contentsOnly bool) (kit.Result, error) {
	base, dest := filepath.Dir(source), strings.TrimSuffix(c.Str("dest"), "/")+"/"
	if contentsOnly {
		base, source = source, source+"/"
	}
	args := c.With("dest", dest).With("follow", "false")
	follows := c.Bool("local_follow") || !c.Has("local_follow") // but with remote_src, links stay links by default
	var files []string
	var others []kit.Args
	_ = Walk(source, follows, func(dir string, entries []fs.DirEntry) error {
		if name, _ := filepath.Rel(base, dir); len(entries) == 0 && name != "." {
			others = append(others, args.With(argName, name).With(argFolder, "true"))
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			name, _ := filepath.Rel(base, path)
			target, err := os.Readlink(path)
			loops := python.IsDir(path) && strings.HasPrefix(python.RealPath(dir)+"/", python.RealPath(path)+"/")
			if err == nil && (!follows || !python.Exists(path) || loops) {
				others = append(others, args.With(argName, name).With(argLink, target))
			} else if !python.IsDir(path) {
				files = append(files, name)
			}
		}
		return nil
	})

	summary := kit.Result{"dest": dest, "src": source}
	for _, name := range files {
		content, err := c.Read(filepath.Join(base, name))
		if err != nil {
			return nil, err
		}
		result, err := send(c, args, filepath.Join(base, name), name, content)
		if err != nil || result.Failed() {
			return result, err
		}
		changed := summary.Changed() || result.Changed()
		if len(files) == 1 {
			summary = result
		}
		summary["changed"] = changed
	}
	for _, args := range others {
		result, _, err := c.Remote(args, nil)
		if err != nil || result.Failed() {
			return result, err
		}
		summary["changed"] = summary.Changed() || result.Changed()
	}
	return summary, nil
}
