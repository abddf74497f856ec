package providers

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

const maxArchived = 256 << 20

func archiveTypes() typeTable {
	resource, data := archiveFile(), archiveFile()
	resource.Create = writeArchive
	// As with the real provider, a read makes the archive again, and a destroy leaves it.
	resource.Refresh = func(o Object) (bool, plugin.Problems) { return true, writeArchive(o) }
	data.Read = func(_ context.Context, _ tool.Call, o Object) plugin.Problems { return writeArchive(o) }
	return typeTable{{addrs.Managed, "archive_file"}: resource, {addrs.Data, "archive_file"}: data}
}

func archiveDigests() []string {
	return []string{"md5", "sha256", "sha512", "base64sha256", "base64sha512"}
}

func archiveFile() *Type {
	attributes := map[string]Attribute{
		"type": required(cty.String), "output_path": required(cty.String), "output_file_mode": optional(cty.String),
		"source_content": optional(cty.String), "source_content_filename": optional(cty.String),
		"source_file": optional(cty.String), "source_dir": optional(cty.String),
		"excludes": optional(cty.Set(cty.String)), "exclude_symlink_directories": optional(cty.Bool),
		"id": computed(cty.String), "output_sha": computed(cty.String), "output_size": computed(cty.Number),
	}
	for _, digest := range archiveDigests() {
		attributes["output_"+digest] = computed(cty.String)
	}
	source := blockOf(map[string]Attribute{"content": required(cty.String), "filename": required(cty.String)})
	return &Type{Attributes: attributes, Blocks: map[string]*plugin.Nested{"source": {Block: source, Nesting: plugin.Set}}, Validate: validateArchive}
}

func validateArchive(o Object) (problems plugin.Problems) {
	given := slices.DeleteFunc([]string{"source", "source_content_filename", "source_file", "source_dir"}, func(name string) bool {
		return o[name].IsNull() || name == "source" && o.has(name) && o[name].LengthInt() == 0
	})
	if len(given) == 0 {
		return plugin.Fail("Missing Attribute Configuration", "Say what goes into the archive: source_file, source_dir, source blocks, or source_content with source_content_filename.")
	}
	given = slices.DeleteFunc(given, func(name string) bool { return !o.has(name) })
	for _, name := range given {
		if len(given) > 1 || o.has("excludes") && name != "source_dir" && name != "source" {
			problems = append(problems, plugin.Fail("Invalid Attribute Combination", "%s does not go with the other arguments: an archive has one kind of source, and excludes is for source_dir.", name).About(name)...)
		}
	}
	return problems
}

// member is one file in an archive. Its mode is zero if it comes from no file.
type member struct {
	name    string
	content []byte
	mode    fs.FileMode
}

// gatherer collects the members of an archive.
type gatherer struct {
	excludes  []string
	skipLinks bool // to folders
	members   []member
	size      int
}

func (g *gatherer) file(from, name string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := files.Read(from)
	g.members, g.size = append(g.members, member{name, content, info.Mode()}), g.size+len(content)
	if g.size > maxArchived {
		return errors.New("the files are larger than 256 MiB together")
	}
	return err
}

// folder follows links. The system ends a loop of them with an error.
func (g *gatherer) folder(from, prefix string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source, name := filepath.Join(from, entry.Name()), path.Join(prefix, entry.Name())
		if slices.ContainsFunc(g.excludes, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
			continue
		}
		info, err := os.Stat(source)
		switch {
		case err != nil:
		case !info.IsDir():
			err = g.file(source, name)
		case entry.IsDir() || !g.skipLinks:
			err = g.folder(source, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func gatherMembers(o Object) ([]member, error) {
	g := gatherer{excludes: o.texts("excludes"), skipLinks: o.flag("exclude_symlink_directories")}
	var err error
	switch {
	case o.has("source_dir"):
		if err = g.folder(o.text("source_dir"), ""); err == nil && g.members == nil {
			err = fmt.Errorf("%s has no file to put in it", o.text("source_dir"))
		}
	case o.has("source_file"):
		err = g.file(o.text("source_file"), filepath.Base(o.text("source_file")))
	case o.has("source_content_filename"):
		g.members = []member{{name: o.text("source_content_filename"), content: []byte(o.text("source_content"))}}
	default:
		for _, block := range o["source"].AsValueSlice() {
			source := Object(block.AsValueMap())
			g.members = append(g.members, member{name: source.text("filename"), content: []byte(source.text("content"))})
		}
		slices.SortFunc(g.members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	}
	if err != nil || o.text("output_file_mode") == "" {
		return g.members, err
	}
	mode, err := strconv.ParseUint(o.text("output_file_mode"), 0, 32)
	for i := range g.members {
		if g.members[i].mode != 0 {
			g.members[i].mode = fs.FileMode(mode)
		}
	}
	return g.members, err
}

func writeArchive(o Object) plugin.Problems {
	const summary = "Archive creation error"
	pack := map[string]func(io.Writer, []member) error{"zip": packZip, "tar.gz": packTar}[o.text("type")]
	if pack == nil {
		return plugin.Fail(summary, `type must be "zip" or "tar.gz", but is %q.`, o.text("type"))
	}
	var archive bytes.Buffer
	members, err := gatherMembers(o)
	if err == nil {
		err = errors.Join(pack(&archive, members), os.MkdirAll(filepath.Dir(o.text("output_path")), 0o755))
	}
	if err == nil {
		err = atomicfile.Write(o.text("output_path"), archive.Bytes(), 0o644)
	}
	if err != nil {
		return plugin.Fail(summary, "%s could not be made: %v.", o.text("output_path"), err)
	}
	digests := Object{}
	setDigests(digests, archive.Bytes())
	for _, digest := range archiveDigests() {
		o["output_"+digest] = digests["content_"+digest]
	}
	o["id"], o["output_sha"], o["output_size"] = digests["id"], digests["id"], cty.NumberIntVal(int64(archive.Len()))
	return nil
}

// zipDate is 1 January 2049, which the real provider's archives give every file, so that a hash depends on no clock.
const zipDate = (2049-1980)<<9 | 1<<5 | 1

func packZip(out io.Writer, members []member) error {
	archive := zip.NewWriter(out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate}
		if m.mode != 0 {
			header.SetMode(m.mode)
			header.ModifiedDate = zipDate //nolint:staticcheck // Modified would add an extra field, and change the hash
		}
		file, err := archive.CreateHeader(header)
		if err == nil {
			_, err = file.Write(m.content)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func packTar(out io.Writer, members []member) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		err := archive.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.content)), Mode: int64(m.mode)})
		if err == nil {
			_, err = archive.Write(m.content)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}
