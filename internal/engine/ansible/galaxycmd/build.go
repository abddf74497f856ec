package galaxycmd

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
)

// The files that a built collection has in place of galaxy.yml.
const (
	manifestName = "MANIFEST.json"
	filesName    = "FILES.json"
)

func fileEntry(name string, content []byte) *jinja.Dict {
	return jinja.DictOf("name", name, "ftype", "file", "chksum_type", "sha256", "chksum_sha256", fmt.Sprintf("%x", sha256.Sum256(content)), "format", 1)
}

// build turns a copy of a collection's source into what is installed.
func (c collection) build() error {
	ignored := []string{"galaxy.yml", ".git", "*.pyc", "*.retry", "tests/output", field(c.info, "namespace") + "-" + field(c.info, "name") + "-*.tar.gz"}
	patterns, _ := jinja.Items(c.info.Value("build_ignore"))
	for _, pattern := range patterns {
		ignored = append(ignored, jinja.Str(pattern))
	}
	files := jinja.NewList()
	err := fs.WalkDir(os.DirFS(c.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(c.dir, name)
		switch {
		case err != nil:
			return err
		case name != "." && python.MatchAny(ignored, name):
			if err := os.RemoveAll(path); err != nil || !entry.IsDir() {
				return err
			}
			return fs.SkipDir
		case !entry.Type().IsRegular():
			files.Append(jinja.DictOf("name", name, "ftype", "dir", "chksum_type", nil, "chksum_sha256", nil, "format", 1))
			return nil
		}
		content, err := os.ReadFile(path)
		files.Append(fileEntry(name, content))
		return err
	})
	if err != nil {
		return err
	}
	info := c.info.Clone()
	info.Delete("build_ignore")
	info.Set("dependencies", cmp.Or[jinja.Value](info.Value("dependencies"), jinja.NewDict()))
	indented := jinja.JSONOptions{Indent: " "}
	listing := []byte(jinja.ToJSON(jinja.DictOf("files", files, "format", 1), indented))
	manifest := jinja.ToJSON(jinja.DictOf("collection_info", info, "file_manifest_file", fileEntry(filesName, listing), "format", 1), indented)
	return cmp.Or(os.WriteFile(filepath.Join(c.dir, filesName), listing, 0o666), os.WriteFile(filepath.Join(c.dir, manifestName), []byte(manifest), 0o666))
}

func (c *command) buildCollections(dirs []string) error {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	for _, dir := range dirs {
		if err := c.buildArchive(dir); err != nil {
			return err
		}
	}
	return nil
}

func (c *command) buildArchive(dir string) error {
	source, ok := readCollection(dir)
	if !ok || source.built || source.version() == "*" {
		return errorf("%s has no galaxy.yml with a namespace, a name and a version.", dir).WithCure("ansible-galaxy collection init writes one.")
	}
	archive, err := filepath.Abs(filepath.Join(c.outputPath, fmt.Sprintf("%s-%s-%s.tar.gz", field(source.info, "namespace"), field(source.info, "name"), source.version())))
	if err != nil {
		return err
	}
	if python.Exists(archive) && !c.force {
		return errorf("The file '%s' already exists.", archive).WithCure("--force builds it anew.")
	}
	staged, err := stage(os.TempDir())
	if err != nil {
		return err
	}
	defer staged.discard()
	source.dir = staged.files
	if err := os.CopyFS(source.dir, os.DirFS(dir)); err != nil {
		return err
	}
	if err := source.build(); err != nil {
		return err
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	entries := tar.NewWriter(compressor)
	if err := cmp.Or(entries.AddFS(os.DirFS(source.dir)), entries.Close(), compressor.Close(), os.MkdirAll(filepath.Dir(archive), 0o777)); err != nil {
		return err
	}
	if err := atomicfile.Write(archive, packed.Bytes(), 0o644); err != nil {
		return err
	}
	c.say("Created collection for %s at %s", source.name(), archive)
	return nil
}
