package python

import (
	"os"
	"path/filepath"
	"strings"
)

// Exists is os.path.exists: it reports whether a path leads to something.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir is os.path.isdir.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile is os.path.isfile: it reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsLink is os.path.islink.
func IsLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// RealPath is os.path.realpath: it follows every link in a path, even to a file that is not there.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		dir, _ := os.Getwd()
		path = dir + "/" + path // not tidied, since .. may follow a link
	}
	const mostLinks = 40 // as Linux allows; a loop ends here
	volume := filepath.VolumeName(path)
	resolved, rest := volume+"/", filepath.ToSlash(path[len(volume):])
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil || links == mostLinks {
			resolved = next
			continue
		}
		links, rest = links+1, target+"/"+rest
		if filepath.IsAbs(target) {
			resolved = volume + "/"
		}
	}
	return resolved
}
