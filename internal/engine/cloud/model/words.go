package model

import (
	"slices"
	"strings"
)

// Words is a list of names or paths, with spaces between. A path is such as "root_block_device.volume_size".
type Words string

// All returns the words.
func (w Words) All() []string { return strings.Fields(string(w)) }

// Has reports whether a word is among them.
func (w Words) Has(word string) bool {
	for each := range strings.FieldsSeq(string(w)) {
		if each == word {
			return true
		}
	}
	return false
}

// without returns the values that are not among others, sorted and each once.
func without(values, others []string) []string {
	return slices.Compact(slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(value string) bool { return slices.Contains(others, value) }))
}

// within puts each name under a nested block.
func within(block string, names Words) Words {
	return Words(block + "." + strings.Join(names.All(), " "+block+"."))
}

// when returns the words, or none.
func when(condition bool, words Words) Words {
	if condition {
		return words
	}
	return ""
}
