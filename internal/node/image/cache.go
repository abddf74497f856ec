// Package image gets the file systems that image-backed nodes start from, and keeps them in the user's cache.
//
// An image here is flat: one compressed tar archive of a whole file system. The sandbox unpacks it, and
// Docker imports it, so one prepared image serves both.
package image

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"labctl/internal/base/atomicfile"
	"labctl/internal/base/filelock"
	"labctl/internal/base/message"
)

// Image is an image in the cache.
type Image struct {
	ID   string // a digest of its archive
	Name string // of the image that it is, or that it was built on
	Arch string // as Go names it
	Path string // the PATH that it asks for; empty if it names none
	// Source tells the versions of a base image apart: an engine's id for it, or an archive's size and time.
	// It is empty for one from a registry.
	Source string
	// Versions are those of a prepared image.
	Versions Versions
}

// CacheDir returns a folder of labctl's cache, which LABCTL_CACHE moves. It need not exist.
func CacheDir(name string) (string, error) {
	if dir := os.Getenv("LABCTL_CACHE"); dir != "" {
		return filepath.Abs(filepath.Join(dir, name))
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", message.New("node.no-cache").With("Cause", err.Error())
	}
	return filepath.Join(dir, "labctl", name), nil
}

// The folders of the cache that hold images. The archives are plain files, which can be copied to another machine.
const (
	ArchivesDir = "images"
	UnpackedDir = "unpacked" // the sandbox's
)

const archiveSuffix = ".tar.zst"

// entry is the place of one image in the cache: its path, less a suffix.
type entry string

func entryFor(key ...string) (entry, error) {
	dir, err := CacheDir(ArchivesDir)
	return entry(filepath.Join(dir, fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", key))))), err
}

// read returns nil unless the whole image is there.
func (e entry) read() *Image {
	var found Image
	data, err := os.ReadFile(string(e) + ".json")
	if err != nil || json.Unmarshal(data, &found) != nil {
		return nil
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(string(e)), found.ID+archiveSuffix)); err != nil {
		return nil
	}
	return &found
}

// Maker writes a file system as a tar archive, and describes it. The ID is left to the cache.
type Maker func(archive io.Writer) (Image, error)

// get returns the cached image if it is still good, and else makes it. Of several processes that want the
// same image one makes it, and the others wait. The description is written last, so a process that is
// killed leaves only a partial file, which the next one overwrites.
func (e entry) get(ctx context.Context, good func(*Image) bool, write Maker) (*Image, error) {
	if found := e.read(); found != nil && good(found) {
		return found, nil
	}
	unlock, err := Lock(ctx, string(e)+".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if found := e.read(); found != nil && good(found) {
		return found, nil
	}
	partial := string(e) + ".partial"
	defer os.Remove(partial)
	made, err := compress(partial, write)
	if err != nil {
		return nil, err
	}
	if err := os.Rename(partial, filepath.Join(filepath.Dir(partial), made.ID+archiveSuffix)); err != nil {
		return nil, err
	}
	description, _ := json.Marshal(made)
	return &made, atomicfile.Write(string(e)+".json", description, 0o644)
}

func compress(path string, write Maker) (Image, error) {
	file, err := os.Create(path)
	if err != nil {
		return Image{}, err
	}
	defer file.Close()
	digest := sha256.New()
	compressor, err := zstd.NewWriter(io.MultiWriter(file, digest), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return Image{}, err
	}
	made, err := write(compressor)
	if closing := compressor.Close(); closing != nil {
		return Image{}, closing // a full disk is also the cause of the writer's error
	}
	if err != nil {
		return Image{}, err
	}
	made.ID = fmt.Sprintf("%.12x", digest.Sum(nil))
	return made, file.Sync()
}

// Lock waits until no other process holds the lock file. The kernel releases the lock of one that dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, message.New("node.no-cache").With("Cause", err.Error())
	}
	file, err := filelock.Await(ctx, path)
	if err != nil {
		return nil, err
	}
	return func() { filelock.Unlock(file) }, nil
}

// WriteTo writes the image as a tar archive. A damaged one is dropped, so that the next run makes it again.
func (i *Image) WriteTo(to io.Writer) (int64, error) {
	dir, err := CacheDir(ArchivesDir)
	if err != nil {
		return 0, err
	}
	file, err := os.Open(filepath.Join(dir, i.ID+archiveSuffix))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil {
		return 0, err
	}
	if fmt.Sprintf("%.12x", digest.Sum(nil)) != i.ID {
		return 0, errors.Join(message.New("node.cache-damaged").With("Path", file.Name()), file.Close(), os.Remove(file.Name()))
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return 0, err
	}
	archive, err := zstd.NewReader(file)
	if err != nil {
		return 0, err
	}
	defer archive.Close()
	return archive.WriteTo(to)
}

// Size adds up the files under a folder of the cache, as far as they can be read.
func Size(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

// Clear removes every archive.
func Clear() error {
	dir, err := CacheDir(ArchivesDir)
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
