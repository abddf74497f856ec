package files

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// The keys that stat and find give for any file.
const (
	inodeKeys      = "path mode isdir ischr isblk isreg isfifo islnk issock uid gid size inode dev nlink atime mtime ctime"
	permissionKeys = "wusr rusr xusr wgrp rgrp xgrp woth roth xoth isuid isgid"
)

// Stat describes a path.
var Stat = kit.Module{
	Name: "stat", Run: runStat,
	Invocation: "follow=false get_checksum get_mime get_attributes get_selinux_context",
	Order: []string{
		"changed stat",
		"stat: exists " + inodeKeys + " " + permissionKeys +
			" blocks block_size device_type readable writeable executable pw_name gr_name checksum mimetype charset version attributes attr_flags",
	},
	Options: []kit.Option{
		{Name: "path", Type: kit.Path, Aliases: []string{"dest", "name"}, Required: true},
		{Name: "follow", Type: kit.Bool},
		{Name: "get_checksum", Type: kit.Bool, Default: "true"},
		{Name: "checksum_algorithm", Aliases: []string{"checksum", "checksum_algo"}, Default: "sha1", Choices: kit.Algorithms},
		{Name: "get_mime", Type: kit.Bool, Aliases: []string{"mime", "mime_type", "mime-type"}, Default: "true"},
		{Name: "get_attributes", Type: kit.Bool, Aliases: []string{"attr", "attributes"}, Default: "true"},
		{Name: "get_selinux_context", Type: kit.Bool, Default: "false", Lacking: true},
	},
}

func runStat(t *kit.Task) (kit.Result, error) {
	path := t.Str("path")
	inspect := kit.Lstat
	if t.Bool("follow") {
		inspect = kit.Stat
	}
	info, err := inspect(path)
	if errors.Is(err, fs.ErrNotExist) {
		return kit.Result{"stat": kit.Result{"exists": false}}, nil
	} else if err != nil {
		reason := errors.Unwrap(err).Error()
		return nil, kit.Result{}.Because(err).Fail("%s%s", strings.ToUpper(reason[:1]), reason[1:])
	}
	stat := describe(path, info).With(kit.Result{
		"exists": true, "blocks": info.Blocks, "block_size": info.BlockSize, "device_type": info.DeviceType,
		"readable": kit.Permits(path, 4), "writeable": kit.Permits(path, 2), "executable": kit.Permits(path, 1),
	})
	for _, name := range []string{"pw_name", "gr_name"} {
		if stat[name] == "" {
			delete(stat, name)
		}
	}
	if info.Kind == kit.Link {
		stat["lnk_source"] = python.RealPath(path)
		stat["lnk_target"], _ = os.Readlink(path)
	}
	if info.Kind == kit.Regular && t.Bool("get_checksum") && kit.Permits(path, 4) {
		if stat["checksum"], err = kit.SumFile(t.Str("checksum_algorithm"), path); err != nil {
			return nil, err
		}
	}
	if t.Bool("get_mime") {
		stat["mimetype"], stat["charset"] = "unknown", "unknown"
		out, _ := t.Run("file", "--brief", "--mime-type", "--mime-encoding", "--", path)
		if kind, charset, ok := strings.Cut(strings.TrimSpace(out.Stdout), "; charset="); ok {
			stat["mimetype"], stat["charset"] = kind, charset
		}
	}
	if t.Bool("get_attributes") {
		version, flags := t.Flags(path)
		stat.With(kit.Result{"version": kit.Optional(version), "attr_flags": flags, "attributes": flagNames(flags)})
	}
	return kit.Result{"stat": stat}, nil
}

// describe returns what stat and find both say of a file.
func describe(path string, info kit.Info) kit.Result {
	user, _ := kit.UserByID(info.UID)
	group, _ := kit.GroupByID(info.GID)
	stat := kit.Result{
		"path": path, "mode": kit.Octal(info.Mode)[len(kit.Octal(info.Mode))-4:], "size": info.Size, "nlink": info.Links,
		"uid": info.UID, "gid": info.GID, "pw_name": user.Name, "gr_name": group.Name, "inode": info.Inode, "dev": info.Device,
		"atime": seconds(info.Accessed), "mtime": seconds(info.Modified), "ctime": seconds(info.Changed),
		"isdir": info.Kind == kit.Directory, "isreg": info.Kind == kit.Regular, "islnk": info.Kind == kit.Link,
		"ischr": info.Kind == kit.Character, "isblk": info.Kind == kit.Block,
		"isfifo": info.Kind == kit.Pipe, "issock": info.Kind == kit.Socket,
		"isuid": info.Mode&0o4000 != 0, "isgid": info.Mode&0o2000 != 0,
	}
	for bit, name := range []string{"xoth", "woth", "roth", "xgrp", "wgrp", "rgrp", "xusr", "wusr", "rusr"} {
		stat[name] = info.Mode&(1<<bit) != 0
	}
	return stat
}

func flagNames(flags string) []string {
	known := map[rune]string{
		'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents",
		'E': "encrypted", 'h': "blocksize", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline",
		's': "zero", 'S': "synchronous", 't': "notail", 'T': "blockroot", 'u': "undelete",
	}
	names := []string{}
	for _, flag := range flags {
		if name, ok := known[flag]; ok {
			names = append(names, name)
		}
	}
	return names
}
