package submission

import (
	"path/filepath"
	"strings"
)

// Name returns what a submission is called: its folder's name, or its archive's without the ending.
// A file in one of Moodle's folders goes by the folder's name, which the learner did not choose.
func Name(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if parent := filepath.Base(filepath.Dir(path)); MoodleUser(parent) != "" {
		return parent
	}
	name := filepath.Base(path)
	return name[:len(name)-len(archiveEnding(name))]
}

// IsArchive reports whether path is named like an archive that Open reads.
func IsArchive(path string) bool { return archiveEnding(path) != "" }

func archiveEnding(path string) string {
	for _, ending := range []string{".zip", ".tar.gz", ".tgz", ".tar"} {
		if len(path) > len(ending) && strings.EqualFold(path[len(path)-len(ending):], ending) {
			return ending
		}
	}
	return ""
}

// CanvasUser returns the user's id in the name of a Canvas download, NAME_[LATE_]USER_FILE_ORIGINAL, or "".
func CanvasUser(name string) string {
	parts := strings.Split(name, "_")[1:]
	if len(parts) > 0 && strings.EqualFold(parts[0], "late") {
		parts = parts[1:]
	}
	if len(parts) >= 3 && isNumber(parts[0]) && isNumber(parts[1]) {
		return parts[0]
	}
	return ""
}

// MoodleUser returns the full name in the name of a Moodle download, NAME_NUMBER_assignsubmission_file, or "".
func MoodleUser(name string) string {
	before, _, found := strings.Cut(name, "_assignsubmission_")
	if i := strings.LastIndex(before, "_"); found && i > 0 && isNumber(before[i+1:]) {
		return before[:i]
	}
	return ""
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
