package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/lab/answers"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// layout says how the folder's files come to lie in /workspace at one step.
type layout struct {
	folder   *workspace.Folder
	layers   []string // the folders that have been laid over it, in order
	scripted bool     // the step runs a script of the learner's
	own      string   // the step's own, which is the last of them; empty if it has none
}

func layoutOf(folder *workspace.Folder, earlier grader.Result, step *labs.Step) layout {
	l := layout{folder: folder, scripted: step != nil && step.Script != ""}
	for i, graded := range earlier.Steps {
		if dir := folder.Lab.Steps[i].Files; dir != "" && graded.Status != grader.Blocked {
			l.layers = append(l.layers, dir)
		}
	}
	if step != nil && step.Files != "" {
		l.own, l.layers = step.Files, append(l.layers, step.Files)
	}
	return l
}

// removes reports whether a file of a layer is a marker that deletes a path.
func removes(marker, name string) bool {
	gone, isMarker := strings.CutSuffix(marker, labs.DeletedSuffix)
	return isMarker && path.Base(marker) != labs.DeletedSuffix && (name == gone || strings.HasPrefix(name, gone+"/"))
}

// view is the regular files of /workspace, if no command had touched it.
func (l layout) view(files labs.Files) labs.Files {
	view := maps.Clone(files)
	for _, dir := range l.layers {
		layer := files.Under(dir)
		for marker := range layer {
			if removes(marker, strings.TrimSuffix(marker, labs.DeletedSuffix)) {
				maps.DeleteFunc(view, func(name string, _ labs.File) bool { return removes(marker, name) })
				delete(layer, marker)
			}
		}
		maps.Copy(view, layer)
	}
	maps.DeleteFunc(view, func(name string, file labs.File) bool {
		return file.Dir || file.Link != "" || workspace.IsEditorFile(name) || l.folder.Lab.Ignores(name)
	})
	return view
}

// target is the file of the folder that an edit goes to: in the step's own folder if it has one, and
// otherwise the one that the file came from. Scripts, steps' folders and the answers belong to no layer.
func (l layout) target(files labs.Files, name string) string {
	fixed := name == answers.FileName || name == workspace.GuideName || l.folder.Owner(name) != nil
	if l.own != "" && !fixed {
		return l.own + "/" + name
	}
	for _, dir := range slices.Backward(l.layers) {
		for laid := range files.Under(dir) {
			if laid == name || removes(laid, name) {
				return dir + "/" + name
			}
		}
	}
	return name
}
