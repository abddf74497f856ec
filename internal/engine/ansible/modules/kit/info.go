package kit

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"labctl/internal/engine/ansible/python"
)

// Kind is the type of a file, as in the top bits of its mode. The zero Kind is a path that is not there.
type Kind uint32

// The types of files.
const (
	Absent    Kind = 0
	Pipe      Kind = 0o010000
	Character Kind = 0o020000
	Directory Kind = 0o040000
	Block     Kind = 0o060000
	Regular   Kind = 0o100000
	Link      Kind = 0o120000
	Socket    Kind = 0o140000
)

// Info is what the system knows about a file.
type Info struct {
	Kind                        Kind
	Mode                        uint32
	UID, GID, Links             int
	Size, Blocks, BlockSize     int64
	Inode, Device, DeviceType   uint64
	Accessed, Modified, Changed time.Time
}

// Stat describes the file that a path leads to.
func Stat(path string) (Info, error) { return inspect(path, true) }

// Lstat describes a path without following a link at its end.
func Lstat(path string) (Info, error) { return inspect(path, false) }

// SameFile reports whether both describe one file.
func (i Info) SameFile(other Info) bool {
	return i.Kind != Absent && i.Inode == other.Inode && i.Device == other.Device
}

// State is the file module's word for what is at a path.
func (i Info) State() string {
	switch {
	case i.Kind == Absent:
		return "absent"
	case i.Kind == Link:
		return "link"
	case i.Kind == Directory:
		return "directory"
	case i.Links > 1:
		return "hard"
	}
	return "file"
}

// Octal writes a mode as results show it.
func Octal(mode uint32) string { return fmt.Sprintf("0%03o", mode) }

// Within returns a path as seen from a folder. Nothing is tidied, since ".." may follow a link.
func Within(dir, path string) string {
	switch {
	case dir == "" || filepath.IsAbs(path):
		return path
	case os.IsPathSeparator(dir[len(dir)-1]):
		return dir + path
	}
	return dir + "/" + path
}

// Parent returns the folder of a path, untidied; that of a bare name is ".".
func Parent(path string) string {
	dir, _ := filepath.Split(path)
	if dir == "" {
		return "."
	} else if dir == "/" || strings.HasSuffix(dir, anchor) {
		return dir
	}
	return dir[:len(dir)-1]
}

const bareKey = "_bare"

// Bare marks a result to which DescribePath adds nothing, and returns it.
func (r Result) Bare() Result { return r.With(Result{bareKey: true}) }

// DescribePath adds owner, mode and the like to a result that names a path or dest which exists.
func (r Result) DescribePath() Result {
	if r[bareKey] != nil {
		delete(r, bareKey)
		return r
	}
	path, ok := r["path"].(string)
	if !ok {
		path, _ = r["dest"].(string)
	}
	if info, err := Lstat(path); err == nil && python.Exists(path) {
		r.With(Result{
			"uid": info.UID, "gid": info.GID, "owner": UserName(info.UID), "group": GroupName(info.GID),
			"mode": Octal(info.Mode), "state": info.State(), "size": info.Size,
		})
	}
	return r
}

// Algorithms names the checksums that NewHash knows.
var Algorithms = []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}

// NewHash returns the hash with that name, or nil.
func NewHash(algorithm string) hash.Hash {
	switch algorithm {
	case "md5":
		return md5.New()
	case "sha1":
		return sha1.New()
	case "sha224":
		return sha256.New224()
	case "sha256":
		return sha256.New()
	case "sha384":
		return sha512.New384()
	case "sha512":
		return sha512.New()
	}
	return nil
}

// Sum returns a checksum in hexadecimal.
func Sum(algorithm string, data []byte) string {
	h := NewHash(algorithm)
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// SumFile returns the checksum of a file.
func SumFile(algorithm, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	h := NewHash(algorithm)
	_, err = io.Copy(h, file)
	return hex.EncodeToString(h.Sum(nil)), err
}
