package submission

import (
	"path/filepath"
	"strconv"
	"strings"
)

// Name returns what a submission is called: its folder's name, or its archive's without the ending.
// A file in one of Moodle's folders goes by the folder's name, which the learner did not choose.
func Name(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if parent := filepath.Base(filepath.Dir(path)); ParseUpload(parent).LMS == Moodle {
		return parent
	}
	return Stem(filepath.Base(path))
}

// IsArchive reports whether path is named like an archive.
func IsArchive(path string) bool { return Stem(path) != path }

// Stem is a name without the ending of an archive. RAR and 7z count, so that they are refused by name.
func Stem(name string) string {
	for _, ending := range []string{".zip", ".tar.gz", ".tgz", ".tar", ".rar", ".7z"} {
		if stem := len(name) - len(ending); stem > 0 && strings.EqualFold(name[stem:], ending) {
			return name[:stem]
		}
	}
	return name
}

// LMS is a learning management system.
type LMS int

// The systems whose names for downloaded files are understood.
const (
	NoLMS LMS = iota
	Canvas
	Moodle
)

// Upload is what an LMS tells in the name of a file or folder of its download.
type Upload struct {
	LMS      LMS
	Person   string // Canvas's "okaforada", Moodle's "Ada Okafor"
	User     string // Canvas's user id, Moodle's participant number
	Number   int64  // Canvas's file id, which is higher for a later upload
	Late     bool
	Original string // the name that the learner gave it, if the LMS kept one
}

// ID stands for the learner where there is no roster to give their login.
func (u Upload) ID() string { return u.Person + "_" + u.User }

// ParseUpload reads Moodle's NAME_NUMBER_assignsubmission_KIND[_ORIGINAL], and Canvas's
// NAME_[LATE_]USER_FILE_ORIGINAL and NAME_[LATE_]USER_text.html. Any other name gives NoLMS.
func ParseUpload(name string) Upload {
	if before, after, found := strings.Cut(name, "_assignsubmission_"); found {
		if i := strings.LastIndex(before, "_"); i > 0 && isNumber(before[i+1:]) {
			_, original, _ := strings.Cut(after, "_")
			return Upload{LMS: Moodle, Person: before[:i], User: before[i+1:], Original: original}
		}
	}
	// A person's name may have underscores of its own.
	for i, char := range name {
		if char != '_' {
			continue
		}
		if upload := parseCanvas(name[:i], name[i+1:]); upload.LMS == Canvas || strings.ContainsAny(name[:i], "0123456789") {
			return upload
		}
	}
	return Upload{}
}

func parseCanvas(person, rest string) Upload {
	upload := Upload{LMS: Canvas, Person: person}
	if mark, after, _ := strings.Cut(rest, "_"); strings.EqualFold(mark, "late") {
		upload.Late, rest = true, after
	}
	upload.User, rest, _ = strings.Cut(rest, "_")
	file, original, _ := strings.Cut(rest, "_")
	switch {
	case !isNumber(upload.User):
	case rest == "text.html" || rest == "link.html":
		upload.Original = rest
		return upload
	case isNumber(file) && original != "":
		upload.Number, _ = strconv.ParseInt(file, 10, 64)
		upload.Original = original
		return upload
	}
	return Upload{}
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
