package galaxycmd

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/diag"
)

// mostUnpacked bounds what one archive may hold.
const mostUnpacked = 256 << 20

// supplied finds the newest copy of a role or collection that fits, among those that stand in for
// Galaxy: KIND/NAME/VERSION/ under /srv/galaxy, or under $LABCTL_GALAXY.
func supplied(kind string, r requirement) (dir, version string, err error) {
	copies := filepath.Join(cmp.Or(os.Getenv("LABCTL_GALAXY"), "/srv/galaxy"), kind, r.source)
	entries, _ := os.ReadDir(copies)
	var versions []string
	for _, entry := range entries {
		versions = append(versions, entry.Name())
	}
	if len(versions) == 0 {
		return "", "", diag.Unsupportedf(r.at, "Downloading %s from Galaxy", r.source)
	}
	slices.SortFunc(versions, compareVersions)
	for _, version := range slices.Backward(versions) {
		if r.accepts(version) {
			return filepath.Join(copies, version), version, nil
		}
	}
	return "", "", diag.Errorf(r.at, "%s has no version %s.", r.source, r.version).WithCure("Its versions are %s.", strings.Join(versions, ", "))
}

// fetch puts a requirement's files in an empty folder. It returns the version, where a supplied copy was chosen.
func (c *command) fetch(kind string, r requirement, dir string) (version string, err error) {
	source := strings.TrimPrefix(r.source, "file://")
	info, missing := os.Stat(source)
	switch {
	case missing != nil && strings.ContainsAny(source, ":@"):
		return "", diag.Unsupportedf(r.at, "Downloading %s", r.source)
	case missing != nil && (strings.Contains(source, "/") || strings.HasSuffix(source, "gz") || strings.HasSuffix(source, ".tar")):
		return "", diag.Errorf(r.at, "%s does not exist.", source).WithCure("A relative path starts at the folder that the command runs in.")
	case r.git:
		return r.version, c.clone(source, r, dir)
	case missing == nil && !info.IsDir():
		if err := unpack(source, dir); err != nil {
			return "", diag.Errorf(r.at, "%s cannot be unpacked: %w.", source, err).WithCure("It must be a tar archive, with or without gzip.")
		}
		return r.version, nil
	case missing != nil || kind == "roles":
		if source, version, err = supplied(kind, r); err != nil {
			return "", err
		}
	}
	return version, os.CopyFS(dir, os.DirFS(source))
}

func (c *command) clone(repository string, r requirement, dir string) error {
	if _, err := exec.LookPath("git"); err != nil {
		return diag.Errorf(r.at, "git is needed to install %s, and is not here.", r.source)
	}
	for _, args := range [][]string{
		{"clone", "--quiet", "--", repository, dir},
		{"-C", dir, "checkout", "--quiet", cmp.Or(strings.Trim(r.version, "*-"), "HEAD"), "--"},
	} {
		if output, err := exec.CommandContext(c.ctx, "git", args...).CombinedOutput(); err != nil {
			return diag.Errorf(r.at, "git could not get %s: %s", r.source, strings.TrimSpace(string(output)))
		}
	}
	return os.RemoveAll(filepath.Join(dir, ".git"))
}

func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	stream := io.Reader(buffered)
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		if stream, err = gzip.NewReader(buffered); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	entries, total := tar.NewReader(stream), int64(0)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if total += header.Size + 512; total > mostUnpacked {
			return errors.New("it holds more than 256 MB")
		}
		if err := extract(root, header, entries); err != nil {
			return err
		}
	}
}

func extract(root *os.Root, header *tar.Header, content io.Reader) error {
	name := filepath.Clean(header.Name)
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, 0o777)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		return root.Link(header.Linkname, name)
	case tar.TypeReg:
		data, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.WriteFile(name, data, fs.FileMode(header.Mode).Perm()|0o600)
	}
	return nil
}

// staging is a folder beside an installation's place, so that a failure leaves what was there.
type staging struct{ top, files string }

func stage(parent string) (staging, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return staging{}, err
	}
	top, err := os.MkdirTemp(parent, ".installing-")
	if err != nil {
		return staging{}, err
	}
	s := staging{top, filepath.Join(top, "files")}
	return s, os.Mkdir(s.files, 0o777)
}

func (s staging) discard() { _ = os.RemoveAll(s.top) }

// moveTo puts a staged folder in its place. What was there goes when the staging does.
func (s staging) moveTo(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := os.Rename(to, filepath.Join(s.top, "replaced")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(from, to)
}
