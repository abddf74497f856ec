package agent

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"labctl/internal/base/glob"
	"labctl/internal/protocol/wire"
)

func (a *agent) scan(_ *wire.Conn, survey wire.Survey) (wire.Listing, error) {
	// Large files share a budget, so that many of them neither slow a scan nor crowd out the small ones.
	const small = 64 << 10
	listing, room := wire.Listing{Digests: map[string]string{}}, 2*survey.Largest
	err := fs.WalkDir(os.DirFS(wire.Workspace), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case glob.Any(survey.Skip, name):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case len(listing.Digests) >= survey.Files:
			listing.Cut = true
			return fs.SkipAll
		default:
			if digest, size := digestOf(name, min(survey.Largest, max(room, small))); digest != "" {
				listing.Digests[name], room = digest, room-size
			}
		}
		return nil
	})
	return listing, err
}

// digestOf reads a file of the workspace, unless it is larger than most. What is absent has no digest.
func digestOf(name string, most int64) (digest string, read int64) {
	name = path.Join(wire.Workspace, name)
	info, err := os.Lstat(name)
	if err != nil {
		return "", 0
	}
	if !info.Mode().IsRegular() || info.Size() > most {
		return wire.Unread, 0
	}
	file, err := openRegular(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", 0
	}
	if err != nil {
		return wire.Unread, 0
	}
	defer file.close()
	hash := sha256.New()
	if read, err = io.Copy(hash, io.LimitReader(file, most)); err != nil {
		return wire.Unread, read
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), read
}

func (a *agent) swap(c *wire.Conn, replacement wire.Replacement) (bool, error) {
	_ = unix.Rmdir(path.Join(wire.Workspace, replacement.File.Path)) // what is left of a folder whose files have gone
	if found, _ := digestOf(replacement.File.Path, wire.MaxFrame); found != replacement.Expect {
		return false, nil
	}
	_, err := a.put(c, wire.Upload{Dir: wire.Workspace, Owner: wire.Learner, Files: []wire.File{replacement.File}})
	return true, err
}
