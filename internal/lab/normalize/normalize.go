// Package normalize undoes what editors, archives and Windows do to a learner's files, so that it does not
// decide a grade: a folder around the work, another spelling of a name, another encoding or line ending.
package normalize

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
	"labctl/internal/lab/answers"
	"labctl/labs"
)

// Work is a submission as a replay takes it.
type Work struct {
	Files labs.Files
	// Notes tell the learner of each thing that was read otherwise than it was saved, or not at all.
	Notes []string
	// NoteMessages are the Notes, which are in the lab's language, as data.
	NoteMessages []message.Message

	lang    string
	top     string            // the folder that the files were found in
	savedAs map[string]string // by the name under which a file is read
}

// Saved gives the path under which the learner saved one of the files.
func (w *Work) Saved(name string) string {
	if saved, renamed := w.savedAs[name]; renamed {
		name = saved
	}
	return path.Join(w.top, name)
}

// Submission returns a normalized copy of a learner's files.
func Submission(l *labs.Lab, submission labs.Files) *Work {
	w := &Work{Files: maps.Clone(submission), lang: l.Lang(), savedAs: map[string]string{}}
	maps.DeleteFunc(w.Files, func(name string, _ labs.File) bool { return l.Ignores(name) })
	if len(l.Steps) == 0 {
		return w
	}
	starter, _ := l.Starter() // without it, the lab file still says what it needs
	expected := expectedFiles(l, starter)
	w.unwrap(l, expected, starter)
	unexpected := map[string][]string{}
	for _, name := range w.Files.Paths() {
		if _, isExpected := slices.BinarySearch(expected, name); !isExpected && !w.Files[name].Dir {
			unexpected[foldName(name)] = append(unexpected[foldName(name)], name)
		}
	}
	for _, name := range expected {
		if others := unexpected[foldName(name)]; others != nil {
			w.substitute(name, others, starter)
			delete(unexpected, foldName(name))
		}
	}
	w.normalizeTexts(l)
	return w
}

func (w *Work) note(m message.Message) {
	w.Notes, w.NoteMessages = append(w.Notes, m.In(w.lang)), append(w.NoteMessages, m)
}

// expectedFiles lists the names that the lab goes by: the starter's files, the steps' scripts and the
// playbooks and inventories that its commands name, each also within the steps' folders.
func expectedFiles(l *labs.Lab, starter labs.Files) []string {
	var names []string
	for name, file := range starter {
		// Under group_vars and host_vars the name is part of the lesson, and Ansible reads several endings.
		if !file.Dir && !strings.Contains(name, "_vars/") && !strings.HasSuffix(name, labs.DeletedSuffix) {
			names = append(names, name)
		}
	}
	for _, step := range l.Steps {
		if step.Script != "" {
			names = append(names, step.Script)
		}
		for _, word := range strings.FieldsFunc(step.Run, func(r rune) bool { return strings.ContainsRune(" \t\n'\"=@;&|<>()", r) }) {
			if slices.Contains([]string{".yml", ".yaml", ".ini", ".tfvars", ".sh"}, path.Ext(word)) && !strings.ContainsAny(word, "$*") && !path.IsAbs(word) {
				names = append(names, path.Clean(word))
			}
		}
	}
	inWorkspace := slices.Clone(names)
	for _, step := range l.Steps {
		for _, name := range inWorkspace {
			if step.Files != "" {
				names = append(names, step.Files+"/"+name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// foldName gives one spelling to names that people treat as the same: they differ in letter case, in how
// macOS stores accents, in .yaml for .yml, or in the .txt that Notepad adds.
func foldName(name string) string {
	name = strings.ToLower(norm.NFC.String(name))
	if stem := strings.TrimSuffix(name, ".txt"); path.Ext(stem) != "" {
		name = stem
	}
	if stem, found := strings.CutSuffix(name, ".yaml"); found {
		return stem + ".yml"
	}
	return name
}

// unwrap reads the work from the one folder that holds it, if the top has none of it.
func (w *Work) unwrap(l *labs.Lab, expected []string, starter labs.Files) {
	wanted := map[string]bool{}
	for _, name := range expected {
		if _, given := starter[name]; (given || len(starter) == 0) && !strings.HasPrefix(name, "README") && name[0] != '.' {
			wanted[foldName(name)] = true
		}
	}
	held := map[string]int{} // by folder, with its slash
	for name, file := range w.Files {
		for at := 0; !file.Dir; {
			if wanted[foldName(name[at:])] {
				held[name[:at]]++
				break
			}
			slash := strings.Index(name[at:], "/")
			if slash < 0 {
				break
			}
			at += slash + 1
		}
	}
	holders := slices.DeleteFunc(slices.Sorted(maps.Keys(held)), func(dir string) bool {
		top, _, _ := strings.Cut(dir, "/")
		return dir == "" || 2*held[dir] < len(wanted) || starter[top].Dir || slices.ContainsFunc(l.Steps, func(s labs.Step) bool { return s.Files+"/" == dir })
	})
	if len(holders) == 1 && held[""] == 0 {
		w.top = strings.TrimSuffix(holders[0], "/")
		w.Files = w.Files.Under(w.top)
		w.note(message.New("normalize.unwrapped").With("Folder", strconv.Quote(w.top)))
	} else if i := slices.IndexFunc(holders, func(dir string) bool { return held[dir] >= max(len(wanted), 2) }); i >= 0 {
		w.note(message.New("normalize.copy-inside").With("Folder", strconv.Quote(strings.TrimSuffix(holders[i], "/"))))
	}
}

// substitute reads a file of nearly the right name in place of one that is missing, or is still the starter's.
func (w *Work) substitute(name string, others []string, starter labs.Files) {
	own, present := w.Files[name]
	given, inStarter := starter[name]
	switch other := others[0]; {
	case present && (!inStarter || plaintext.Decode(own.Data) != plaintext.Decode(given.Data)):
		w.note(message.New("normalize.both").With("Name", name).With("Other", other))
	case len(others) > 1:
		w.note(message.New("normalize.neither").With("First", other).With("Second", others[1]).With("Name", name))
	case w.canHold(name):
		w.Files[name], w.savedAs[name] = w.Files[other], other
		if !w.mentions(other) {
			delete(w.Files, other)
		}
		w.note(message.New("normalize.renamed").With("Other", other).With("Name", name))
	}
}

// canHold reports whether no file or link stands where a path needs a folder.
func (w *Work) canHold(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if file, present := w.Files[dir]; present && !file.Dir || dir == ".." {
			return false
		}
	}
	return true
}

// mentions reports whether the learner's other files go by this name, which must then stay too.
// A second copy of a .tf file would declare everything twice.
func (w *Work) mentions(name string) bool {
	for _, file := range w.Files {
		if path.Ext(name) != ".tf" && bytes.Contains(file.Data, []byte(path.Base(name))) {
			return true
		}
	}
	return false
}

func (w *Work) normalizeTexts(l *labs.Lab) {
	converted := map[string][]string{} // by the id of the message that says how they were saved
	for _, name := range w.Files.Paths() {
		text, savedWith := plainText(name, w.Files[name].Data)
		if savedWith.IsZero() {
			continue
		}
		w.Files[name] = labs.File{Data: []byte(text)}
		// No real tool reads the answers or a step's script, so there is nothing to learn from a note.
		if name != answers.FileName && !slices.ContainsFunc(l.Steps, func(s labs.Step) bool { return s.Script == name }) {
			converted[savedWith.ID] = append(converted[savedWith.ID], w.Saved(name))
		}
	}
	for _, savedWith := range slices.Sorted(maps.Keys(converted)) {
		names := converted[savedWith]
		files := message.Verbatim(strings.Join(names, ", "))
		if len(names) > 4 {
			files = message.New("normalize.more").With("Names", strings.Join(names[:3], ", ")).Count(len(names) - 3)
		}
		w.note(message.New("normalize.converted").WithMessage("How", message.New(savedWith)).WithMessage("Files", files))
	}
}

// plainText returns a text as UTF-8 with LF, and what it was saved with if not that. What is no text gives neither.
func plainText(name string, data []byte) (text string, savedWith message.Message) {
	text = plaintext.Decode(data)
	switch {
	case strings.ContainsRune(text, 0):
		return "", savedWith
	case !utf8.ValidString(text):
		if !slices.Contains([]string{".cfg", ".ini", ".j2", ".sh", ".tf", ".tfvars", ".txt", ".yaml", ".yml"}, path.Ext(name)) {
			return "", savedWith
		}
		unmarked := []byte(text)
		return plaintext.DecodeAs(unmarked, plaintext.Guess(unmarked, charmap.Windows1252)), message.New("normalize.legacy")
	case !utf8.Valid(data):
		return text, message.New("normalize.utf16")
	case bytes.HasPrefix(data, []byte("\ufeff")):
		return text, message.New("normalize.bom")
	case len(text) < len(data):
		return text, message.New("normalize.crlf")
	case strings.Contains(text, "\r") && !strings.Contains(text, "\n"):
		return strings.ReplaceAll(text, "\r", "\n"), message.New("normalize.cr")
	}
	return text, savedWith
}
