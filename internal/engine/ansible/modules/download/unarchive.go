package download

import (
	"archive/zip"
	"cmp"
	"hash/crc32"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Unarchive unpacks a tar or zip file with the node's tar or unzip.
var Unarchive = kit.Module{
	Name: "unarchive", Attributes: true, Check: kit.CheckPartial, NoAsync: true, Run: runUnarchive,
	Exclusive: [][]string{{"include", "exclude"}, {"copy", "remote_src"}},
	Control: func(c *kit.Control) (kit.Result, error) {
		if c.Has("copy") && !c.Bool("copy") {
			c.Args = c.With("remote_src", "true")
		}
		return sendSource(c)
	},
	Options: []kit.Option{
		{Name: "src", Type: kit.LoosePath, Required: true},
		{Name: "dest", Type: kit.Path, Required: true},
		{Name: "remote_src", Type: kit.Bool},
		{Name: "copy", Type: kit.Bool},
		{Name: "creates", Type: kit.Path},
		{Name: "list_files", Type: kit.Bool},
		{Name: "keep_newer", Type: kit.Bool},
		{Name: "include", Type: kit.List},
		{Name: "exclude", Type: kit.List},
		{Name: "extra_opts", Type: kit.List},
		{Name: "validate_certs", Type: kit.Bool, Default: "true"},
		{Name: "decrypt", Type: kit.Bool, Default: "true"},
		{Name: "io_buffer_size", Type: kit.Int},
	},
}

// An archive is what was learnt about one before unpacking it.
type archive struct {
	handler  string
	members  []string
	unpacked bool
	extract  []string
}

func runUnarchive(t *kit.Task) (kit.Result, error) {
	dest := t.Str("dest")
	if creates := t.Str("creates"); creates != "" && python.Exists(creates) {
		return kit.Declined("skipped, since " + creates + " exists"), nil
	} else if !python.IsDir(dest) {
		return nil, kit.Fail("dest '%s' must be an existing dir", dest)
	}
	t.Manage(dest)
	src, remove, err := archiveFile(t)
	if err != nil {
		return nil, err
	}
	defer remove()
	a, err := inspectZip(t, src, dest)
	if a == nil && err == nil {
		a, err = inspectTar(t, src, dest)
		if err == nil && t.Check {
			return kit.Result{"skipped": true, "msg": "remote module (unarchive) does not support check mode when using gtar"}, nil
		}
	}
	if err != nil {
		return nil, err
	}
	result := kit.Result{"changed": !a.unpacked, "handler": a.handler, "dest": dest, "src": t.Str("src")}
	if t.Bool("list_files") {
		result["files"] = a.members
	}
	if t.Check {
		return result, nil
	}
	if !a.unpacked {
		out, err := t.Run(a.extract...)
		if err != nil {
			return nil, err
		}
		result["extract_results"] = (kit.Result{"cmd": a.extract, "rc": out.Code, "out": out.Stdout, "err": out.Stderr})
		if out.Code != 0 {
			return nil, result.With(kit.Result{"changed": false}).Fail("failed to unpack %s to %s", t.Str("src"), dest)
		}
	}
	var paths []string
	for _, member := range a.members {
		top, _, _ := strings.Cut(member, "/")
		paths = append(paths, filepath.Join(dest, member), filepath.Join(dest, top))
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		changed, err := t.SetAttributes(path, t.Args, kit.Change{})
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		result["changed"] = changed || result.Changed()
	}
	return result, nil
}

// archiveFile returns the path of the archive on the node, and a function that removes it if it is a copy.
func archiveFile(t *kit.Task) (string, func(), error) {
	src, content := t.Str("src"), t.Data
	if t.Bool("remote_src") && !strings.Contains(src, "://") {
		if !python.Exists(t.Locate(src)) {
			return "", nil, kit.Fail("Source '%s' does not exist", src)
		}
		return python.RealPath(t.Locate(src)), func() {}, nil
	} else if t.Bool("remote_src") {
		answer, err := request(t, http.MethodGet, src, http.Header{}, nil)
		if err != nil {
			return "", nil, err
		}
		content = answer.body
		if answer.status != http.StatusOK {
			return "", nil, kit.Fail("Failure downloading %s, %s", src, answer.message)
		}
	}
	return kit.Scratch("source", content)
}

func inspectTar(t *kit.Task, src, dest string) (*archive, error) {
	tar := func(mode string) []string {
		return t.Argv([]string{"tar", mode, "-C", dest, "-f", src, "--quoting-style=literal"}).If(t.Has("extra_opts"), "--show-transformed-names").
			Each("extra_opts", "").If(mode != "--list" && t.Bool("keep_newer"), "--keep-newer-files").Each("exclude", "--exclude=").Each("include", "").Words
	}
	list, err := t.Run(tar("--list")...)
	if err != nil {
		return nil, err
	}
	a := &archive{handler: "TarArchive", extract: tar("--extract")}
	for _, member := range kit.Lines(list.Stdout) {
		member = strings.TrimLeft(member, "/")
		if member == "" || filepath.IsLocal(member) { // what --strip-components takes whole stands for dest
			a.members = append(a.members, member)
		}
	}
	if list.Code != 0 || len(a.members) == 0 {
		return nil, kit.Fail(`Failed to find handler for "%s". Make sure the required command to extract the file is installed.%s`,
			t.Str("src"), "\n"+list.Stderr)
	}
	if file, err := os.Open(src); err == nil {
		magic := make([]byte, 2)
		_, _ = file.Read(magic)
		_ = file.Close()
		a.handler = cmp.Or(map[string]string{"\x1f\x8b": "TgzArchive", "BZ": "TarBzipArchive", "\xfd7": "TarXzArchive"}[string(magic)], a.handler)
	}
	// Owners and modes that the task sets itself are meant to differ from the archive's.
	signs := t.Argv([]string{"*: Mod time differs", "*: Contents differ", "*: Size differs", "*: Symlink differs", "*No such file or directory"}).
		If(os.Getuid() == 0 && !t.Has("owner"), "*: Uid differs").If(os.Getuid() == 0 && !t.Has("group"), "*: Gid differs").
		If(!t.Has("mode"), "*: Mode differs").Words
	diff, err := t.Run(tar("--diff")...)
	a.unpacked = !slices.ContainsFunc(kit.Lines(diff.Stdout+diff.Stderr), func(line string) bool {
		return python.MatchAny(signs, line) && !strings.Contains(line, "tar: : ")
	})
	return a, err
}

// inspectZip returns nil for a file that is no zip archive.
func inspectZip(t *kit.Task, src, dest string) (*archive, error) {
	reader, err := zip.OpenReader(src)
	if err != nil {
		return nil, nil
	}
	defer reader.Close()
	if t.Tool("unzip") == "" {
		return nil, kit.Fail(`Failed to find handler for "%s". Make sure the required command to extract the file is installed: unzip.`, t.Str("src"))
	}
	a := &archive{handler: "ZipArchive", unpacked: true}
	line := t.Argv([]string{"unzip", "-o"}).Switch("keep_newer", "-u").Each("extra_opts", "").If(true, src).Each("include", "").
		If(len(t.List("exclude")) > 0, "-x").Each("exclude", "")
	a.extract = append(line.Words, "-d", dest)
	for _, file := range reader.File {
		if !filepath.IsLocal(file.Name) || python.MatchAny(t.List("exclude"), file.Name) ||
			len(t.List("include")) > 0 && !python.MatchAny(t.List("include"), file.Name) {
			continue
		}
		a.members = append(a.members, file.Name)
		path := filepath.Join(dest, file.Name)
		switch have, _ := kit.Lstat(path); {
		case have.Kind == kit.Absent:
			a.unpacked = false
		case !file.Mode().IsRegular() || t.Bool("keep_newer") && have.Modified.After(file.Modified):
		default:
			content, _ := kit.ReadFile(path)
			a.unpacked = a.unpacked && crc32.ChecksumIEEE(content) == file.CRC32
		}
	}
	return a, nil
}
