package python

import "os"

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
