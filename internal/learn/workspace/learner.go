package workspace

import (
	"encoding/json"
	"io/fs"
	"maps"

	"labctl/internal/base/plaintext"
	"labctl/labs"
)

// MarkerPath is the file of a started folder that holds its learner's id.
const MarkerPath = OwnDir + "/" + markerName

// SameValues reports whether a lab gives two learners the same values.
func SameValues(lab *labs.Lab, one, other string) bool {
	if one == other {
		return true
	}
	first, firstErr := lab.For(one)
	second, secondErr := lab.For(other)
	return firstErr == nil && secondErr == nil && maps.Equal(first.Values(), second.Values())
}

// LearnerOf returns the id that a submission says it was started under, or "". Anyone can write it.
func LearnerOf(submission fs.FS) string {
	if info, err := fs.Lstat(submission, MarkerPath); err != nil || !info.Mode().IsRegular() || info.Size() > 64<<10 {
		return ""
	}
	var m marker
	data, _ := fs.ReadFile(submission, MarkerPath)
	_ = json.Unmarshal([]byte(plaintext.Decode(data)), &m)
	return m.Learner
}
