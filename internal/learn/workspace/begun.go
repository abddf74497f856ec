package workspace

import (
	"maps"
	"strings"

	"labctl/internal/base/glob"
	"labctl/internal/base/litter"
	"labctl/internal/base/plaintext"
	"labctl/internal/lab/answers"
	"labctl/labs"
)

// ChangedStarter lists the starter's files that the learner has changed or deleted.
func (f *Folder) ChangedStarter() (labs.Files, error) {
	starter, err := f.Lab.Starter()
	changed := labs.Files{}
	for name, file := range starter {
		if file.Dir || file.Link != "" {
			continue
		}
		if data, err := f.Read(name); err != nil || !sameText(data, file.Data) {
			changed[name] = file
		}
	}
	return changed, err
}

func sameText(a, b []byte) bool { return plaintext.Decode(a) == plaintext.Decode(b) }

// Begun reports, by step, whether the learner has done anything towards it: to its script, in its
// folder or, for a step that has neither, to a file that the steps share. Answers do not count.
func (f *Folder) Begun(files labs.Files) map[string]bool {
	starter, _ := f.Lab.Starter()
	begun, shared := map[string]bool{}, false
	for name, file := range union(starter, files) {
		if file.Dir || !isChanged(name, files, starter) {
			continue
		}
		if owner := f.Owner(name); owner != nil {
			begun[owner.ID] = true
		} else {
			shared = true
		}
	}
	for _, step := range f.Lab.Steps {
		if step.Script == "" && step.Files == "" {
			begun[step.ID] = shared
		}
	}
	return begun
}

// HasCommands reports whether a script has more than comments.
func HasCommands(script []byte) bool {
	return len(Comments(script)) < len(strings.TrimSpace(plaintext.Decode(script)))
}

// Comments is what a script has before its first command.
func Comments(script []byte) string {
	var head strings.Builder
	for line := range strings.Lines(strings.TrimSpace(plaintext.Decode(script))) {
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' {
			break
		}
		head.WriteString(line)
	}
	return head.String()
}

// Untouched reports whether the folder is as the lab's start left it.
func (f *Folder) Untouched() bool {
	work, err := f.normalised()
	starter, _ := f.Lab.Starter()
	return err == nil && WorkDigest(f.Lab, work.Files) == WorkDigest(f.Lab, starter)
}

// WorkDigest is the same for a starter and for any folder in which nothing has been done with it, whatever
// its language, its line endings, and what editors and file managers have left there.
func WorkDigest(lab *labs.Lab, files labs.Files) string {
	work := labs.Files{}
	for name, file := range files {
		switch {
		case file.Dir || name == GuideName || lab.Ignores(name) || isNoWork(name):
		case name == answers.FileName:
			sheet := answers.Parse(file.Data)
			for _, id := range sheet.Answered() {
				work[name+"/"+id] = labs.File{Data: []byte(sheet[id].Text)}
			}
		default:
			work[name] = labs.File{Data: []byte(plaintext.Decode(file.Data)), Link: file.Link}
		}
	}
	return work.Digest()
}

// isNoWork reports whether an editor or a file manager has left a file.
func isNoWork(name string) bool {
	return litter.Is(name) || IsEditorFile(name) || glob.Any([]string{".vscode/", ".idea/"}, name)
}

func isChanged(name string, files, starter labs.Files) bool {
	mine, has := files[name]
	given, had := starter[name]
	return name != GuideName && name != answers.FileName && !isNoWork(name) && (!has || !had || !sameText(mine.Data, given.Data))
}

func union(a, b labs.Files) labs.Files {
	all := labs.Files{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}
