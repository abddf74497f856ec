// Package litter knows what macOS and Windows put among people's files.
package litter

import "strings"

// Is reports whether a slash-separated path is litter, or lies in a folder of it.
func Is(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if name == "__MACOSX" || name == ".DS_Store" || strings.HasPrefix(name, "._") ||
			strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini") {
			return true
		}
	}
	return false
}
