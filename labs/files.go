package labs

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"labctl/internal/base/glob"
	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
)

// Files is a folder held in memory, by slash-separated path.
type Files map[string]File

// File is a regular file, a link or a folder.
type File struct {
	Data []byte
	Link string // its target, which is never followed on the host
	Dir  bool
}

// Executable goes by content, not by mode: Windows, archives and embedding all lose or invent the bit.
func (f File) Executable() bool {
	return bytes.HasPrefix(f.Data, []byte("#!")) || bytes.HasPrefix(f.Data, []byte("\x7fELF"))
}

// DeletedSuffix ends the name of a file that, in a layer, removes the path before it.
const DeletedSuffix = ".deleted"

// RefusedError means that a submission cannot be read as it is, and the learner must fix it.
type RefusedError struct {
	Reason  string
	wording *Message
}

func (e *RefusedError) Error() string { return e.Reason }

// neverGraded lists what other programs keep in a learner's folder.
var neverGraded = []string{".git/", ".labctl/", ".DS_Store", "__MACOSX/", ".venv/"}

// Ignores reports whether a path of a submission is left out of a replay.
func (l *Lab) Ignores(path string) bool {
	return glob.Any(neverGraded, path) || glob.Any(l.Generated, path)
}

// ReadSubmission reads a learner's folder, less what Ignores names and any lab that lies in it. Links are
// read as links. A folder that is over the lab's limits gives a *RefusedError.
func (l *Lab) ReadSubmission(folder fs.FS) (Files, error) {
	return read(folder, func(name string, isDir bool) bool {
		return l.Ignores(name) || isDir && isVirtualEnv(folder, name) || (isDir || path.Base(name) == FileName) && l.isOfALab(folder, name)
	}, l.Limits)
}

// isVirtualEnv reports whether a folder is a Python virtual environment, in which learners install Ansible.
func isVirtualEnv(submission fs.FS, dir string) bool {
	_, err := fs.Lstat(submission, path.Join(dir, "pyvenv.cfg"))
	return err == nil
}

// isOfALab reports whether a path of a submission is this lab's folder, or else the file, solution or
// mistakes of any lab. On a node, a script could read the answers from them.
func (l *Lab) isOfALab(submission fs.FS, name string) bool {
	holdsLab := func(dir string) bool {
		info, err := fs.Lstat(submission, path.Join(dir, FileName))
		return err == nil && info.Mode().IsRegular()
	}
	if base := path.Base(name); base == FileName || instructorOnly(base) || base == "starter" {
		return holdsLab(path.Dir(name))
	}
	if !holdsLab(name) {
		return false
	}
	data, _ := readAtMost(submission, path.Join(name, FileName), 4*int64(len(l.source))+4)
	return plaintext.Decode(data) == l.source
}

func read(folder fs.FS, ignores func(name string, isDir bool) bool, limits Limits) (Files, error) {
	files, room := Files{}, int64(limits.Submission)
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && ignores(path, true):
			return fs.SkipDir
		case !entry.IsDir() && ignores(path, false):
			return nil
		case !utf8.ValidString(path):
			return Refusal(message.New("replay.name-not-utf8").With("Name", strconv.Quote(path)))
		case len(files) >= limits.Files:
			return Refusal(message.New("replay.too-many-files").WithInt("Limit", limits.Files).With("Path", path))
		}
		var file File
		switch {
		case entry.IsDir():
			file.Dir = true
		case entry.Type() == fs.ModeSymlink:
			file.Link, err = fs.ReadLink(folder, path)
		case entry.Type().IsRegular():
			file.Data, err = readAtMost(folder, path, room+1)
			room -= int64(len(file.Data))
			if room < 0 {
				return Refusal(message.New("replay.too-large").With("Limit", limits.Submission.String()).With("Path", path))
			}
		default:
			return nil // a pipe or a socket has nothing to copy
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // an editor's temporary file, gone already
		}
		files[path] = file
		return err
	})
	return files, err
}

func readAtMost(folder fs.FS, path string, most int64) ([]byte, error) {
	file, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most))
}

// Paths lists the paths in order, so that a folder comes before what it holds.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// Under returns what a folder holds, by paths relative to it.
func (f Files) Under(dir string) Files {
	within := Files{}
	for path, file := range f {
		if rest, found := strings.CutPrefix(path, dir+"/"); found {
			within[rest] = file
		}
	}
	return within
}

// Overlay returns the files with a layer laid over them. In the layer, NAME.deleted removes NAME.
// If NAME is not there to remove, the marker is kept: it is then meant for a step's own layer.
func (f Files) Overlay(layer Files) Files {
	merged := Files{}
	maps.Copy(merged, f)
	for _, path := range layer.Paths() {
		gone, isMarker := strings.CutSuffix(path, DeletedSuffix)
		if _, exists := f[gone]; isMarker && exists {
			maps.DeleteFunc(merged, func(other string, _ File) bool { return other == gone || strings.HasPrefix(other, gone+"/") })
		} else {
			merged[path] = layer[path]
		}
	}
	return merged
}

// Digest is the same for two folders exactly when their paths and contents are.
func (f Files) Digest() string {
	hash := sha256.New()
	for _, path := range f.Paths() {
		file := f[path]
		fmt.Fprintf(hash, "%q %t %q %d\n", path, file.Dir, file.Link, len(file.Data))
		hash.Write(file.Data)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
