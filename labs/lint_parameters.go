package labs

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"labctl/internal/base/plaintext"
)

// parameters reports a placeholder that names no parameter or cannot be filled in, and a parameter that nothing uses.
func (l *linter) parameters() error {
	if len(l.Parameters) == 0 {
		return nil
	}
	files, err := l.rawFolder(".")
	guides, guideText := l.guideNames(), ""
	for _, name := range guides {
		guideText += plaintext.Decode(files[name].Data)
	}
	linked, used := linkedFrom(guideText), map[string]bool{}
	for _, name := range files.Paths() {
		file := files[name]
		text := plaintext.Decode(file.Data)
		switch {
		case name == FileName || slices.Contains(guides, name):
			l.placeholdersIn(name, text, used)
		case l.fillsIn(name) && bytes.IndexByte(file.Data, 0) < 0:
			l.placeholdersIn(name, text+name+"\x00"+file.Link, used)
			l.vaultedText(name, text)
		case l.fillsIn(name):
			l.placeholdersIn(name, name, used)
			l.unfilled(name, text, "this file is binary or UTF-16: save it as UTF-8 text")
		case linked[name]:
			l.unfilled(name, text, "a file that the guide links to is handed out as it is: move the text into the guide or the starter")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Parameters)) {
		if !used[name] {
			l.warnf(l.at.Key("parameters").Key(name), "nothing uses the parameter %s: write @@%s@@ where its value belongs.", name, name)
		}
	}
	return err
}

// fillsIn reports whether a path is in a folder whose files get the learner's values.
func (l *Lab) fillsIn(name string) bool {
	folders := []string{"starter"}
	for _, node := range l.Nodes {
		folders = append(folders, node.Files...)
	}
	return instructorOnly(name) || slices.ContainsFunc(folders, func(dir string) bool { return strings.HasPrefix(name, dir+"/") })
}

// placeholdersIn notes the parameters that a text uses, and reports the unknown ones. Loading does that for the lab file.
func (l *linter) placeholdersIn(file, text string, used map[string]bool) {
	for offset, name := range placeholders(text) {
		used[name] = true
		if fault := l.unknownParameter(name); fault != "" && file != FileName {
			l.report(file, lineAt(text, offset), "%s", fault)
		}
	}
}

// unfilled warns of the first parameter in a text that learners get unchanged.
func (l *linter) unfilled(file, text, why string) {
	for offset, name := range placeholders(text) {
		if l.unknownParameter(name) == "" {
			l.warnAt(file, lineAt(text, offset), "@@%s@@ cannot be filled in, because %s.", name, why)
			return
		}
	}
}

// vaultedText warns of encrypted text that learners get, since what it holds cannot be seen. An answer's is proved by labctl test.
func (l *linter) vaultedText(file, text string) {
	if offset := strings.Index(text, "$ANSIBLE_VAULT;"); offset >= 0 && !instructorOnly(file) {
		l.warnAt(file, lineAt(text, offset), "a parameter cannot be filled in within vaulted text. If this holds one, "+
			"keep it as plain text and run ansible-vault encrypt in a step's before.")
	}
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
