package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// pack gives the archive of those paths before it is compressed, or the one file's content.
func (a archiving) pack(paths []string) ([]byte, error) {
	if !a.packs {
		return kit.ReadFile(a.sources[0])
	}
	var packed bytes.Buffer
	zipped, tarred := zip.NewWriter(&packed), tar.NewWriter(&packed)
	isZip := a.Str("format") == "zip"
	for _, path := range paths {
		var err error
		name := strings.TrimPrefix(path, a.root)
		// Ansible holds a pattern against the whole path for zip, and against the name in the archive for tar.
		if isZip && !python.MatchAny(a.List("exclusion_patterns"), path) {
			err = addToZip(zipped, path, name)
		} else if !isZip && !python.MatchAny(a.List("exclusion_patterns"), name) {
			err = addToTar(tarred, path, name)
		}
		if err != nil {
			return nil, err
		}
	}
	finish := tarred.Close
	if isZip {
		finish = zipped.Close
	}
	err := finish()
	return packed.Bytes(), err
}

func addToTar(to *tar.Writer, path, name string) error {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Type() == os.ModeSocket {
		return err
	}
	target, _ := os.Readlink(path)
	header, err := tar.FileInfoHeader(info, target)
	if err != nil {
		return err
	}
	header.Name = name
	var content []byte
	if info.IsDir() {
		header.Name += "/"
	} else if info.Mode().IsRegular() {
		content, err = kit.ReadFile(path)
		if err != nil {
			return err
		}
		header.Size = int64(len(content)) // a log may have grown
	}
	if err := to.WriteHeader(header); err != nil {
		return err
	}
	_, err = to.Write(content)
	return err
}

// addToZip stores what a link leads to.
func addToZip(to *zip.Writer, path, name string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	header, err := zip.FileInfoHeader(info)
	if err != nil {
		return err
	}
	header.Name, header.Method = name, zip.Deflate
	var content []byte
	if info.IsDir() {
		header.Name += "/"
	} else {
		content, err = kit.ReadFile(path)
	}
	if err != nil {
		return err
	}
	entry, err := to.CreateHeader(header)
	if err == nil {
		_, err = entry.Write(content)
	}
	return err
}

// summary is what Ansible compares to tell a change: a zip's names and checksums, a tar's headers, or a file's content.
func (a archiving) summary(content []byte) string {
	var entries []string
	switch {
	case !a.packs:
		return string(content)
	case a.Str("format") == "zip":
		zipped, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return err.Error()
		}
		for _, file := range zipped.File {
			entries = append(entries, fmt.Sprintln(file.Name, file.CRC32))
		}
	default:
		tarred := tar.NewReader(bytes.NewReader(content))
		for h, err := tarred.Next(); err == nil; h, err = tarred.Next() {
			entries = append(entries, fmt.Sprintln(h.Name, h.Linkname, h.Mode, h.Uid, h.Gid, h.Size, h.ModTime.Unix()))
		}
	}
	slices.Sort(entries)
	return strings.Join(entries, "")
}

func (a archiving) compress(content []byte) ([]byte, error) {
	switch a.Str("format") {
	case "gz":
		var compressed bytes.Buffer
		writer := gzip.NewWriter(&compressed)
		_, err := writer.Write(content)
		err = cmp.Or(err, writer.Close())
		return compressed.Bytes(), err
	case "bz2":
		return a.filter(content, "bzip2", "-c")
	case "xz":
		return a.filter(content, "xz", "-c")
	}
	return content, nil
}

func (a archiving) decompress(stored []byte) ([]byte, error) {
	switch a.Str("format") {
	case "gz":
		reader, err := gzip.NewReader(bytes.NewReader(stored))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(io.LimitReader(reader, 2*kit.FileLimit))
	case "bz2":
		return io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(stored)), 2*kit.FileLimit))
	case "xz":
		return a.filter(stored, "xz", "-dc")
	}
	return stored, nil
}

// filter pipes data through one of the node's programs. Ansible needs only Python, so a missing one is not the learner's fault.
func (a archiving) filter(data []byte, argv ...string) ([]byte, error) {
	if a.Tool(argv[0]) == "" {
		return nil, &kit.Unsupported{
			What: fmt.Sprintf("The format %s, on a node without the program %s,", a.Str("format"), argv[0]),
			Cure: "Use gz, tar or zip, or add the program to the node's packages.",
		}
	}
	out, err := a.RunTool(kit.Process{Argv: argv, Stdin: string(data)})
	if err == nil && out.Code != 0 {
		err = kit.Fail("%s failed: %s", argv[0], strings.TrimSpace(out.Stderr))
	}
	return []byte(out.Stdout), err
}
