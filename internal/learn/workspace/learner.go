package workspace

import (
	"maps"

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
