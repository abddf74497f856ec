// Package marks says which parts of a value are sensitive.
package marks

import "github.com/zclconf/go-cty/cty"

type mark string

// Sensitive is the only mark that the engine puts on values.
const Sensitive = mark("sensitive")

// Strip returns a value without its marks.
func Strip(value cty.Value) cty.Value {
	bare, _ := value.UnmarkDeep()
	return bare
}

// Split returns a value without its marks, and the paths that had one.
func Split(value cty.Value) (cty.Value, []cty.Path) {
	bare, marked := value.UnmarkDeepWithPaths()
	paths := make([]cty.Path, len(marked))
	for i, found := range marked {
		paths[i] = found.Path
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
