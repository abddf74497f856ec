// Package marks says which parts of a value are sensitive or ephemeral.
package marks

import "github.com/zclconf/go-cty/cty"

type mark string

// The marks. An ephemeral value never reaches a plan or a state, so a mark there always means Sensitive.
const (
	Sensitive = mark("sensitive")
	Ephemeral = mark("ephemeral")
)

// IsEphemeral reports whether any part of a value is ephemeral.
func IsEphemeral(value cty.Value) bool { return value.HasMarkDeep(Ephemeral) }

// Strip returns a value without its marks.
func Strip(value cty.Value) cty.Value {
	bare, _ := value.UnmarkDeep()
	return bare
}

// Split returns a value without its marks, and the paths that were sensitive.
func Split(value cty.Value) (cty.Value, []cty.Path) {
	bare, marked := value.UnmarkDeepWithPaths()
	var paths []cty.Path
	for _, found := range marked {
		if found.Marks.Has(Sensitive) {
			paths = append(paths, found.Path)
		}
	}
	return bare, paths
}

// Apply marks the parts of a value at the paths.
func Apply(value cty.Value, paths []cty.Path) cty.Value {
	if len(paths) == 0 {
		return value
	}
	marked := make([]cty.PathValueMarks, len(paths))
	for i, path := range paths {
		marked[i] = cty.PathValueMarks{Path: path, Marks: cty.NewValueMarks(Sensitive)}
	}
	return value.MarkWithPaths(marked)
}
