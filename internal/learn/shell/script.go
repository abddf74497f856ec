package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"labctl/internal/base/plaintext"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// candidate is a command that may go into the script.
type candidate struct {
	text       string
	dir, after string
	chosen     bool
	remark     string // why it is not chosen, or how it was changed
}

func chosen(candidates []candidate) []candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !c.chosen })
}

// propose lists the commands tried, and chooses those that a replay needs. It lists none if nothing
// has been tried since the last save.
func (j *journal) propose() []candidate {
	j.mu.Lock()
	defer j.mu.Unlock()
	step := j.folder.Lab.Step(j.kept.Step)
	if step == nil || step.Script == "" {
		return nil
	}
	var all []candidate
	news := false
	for i, t := range j.kept.Tried {
		before := len(all)
		for _, edit := range t.ByHand {
			if text, isText := heredoc(edit); isText {
				all = append(all, candidate{text: text, dir: wire.Workspace, after: wire.Workspace, chosen: true, remark: "your edit"})
			}
		}
		if c, offered := j.consider(step, t, j.kept.Tried[i+1:]); offered {
			all = append(all, c)
		}
		news = news || i >= j.kept.Saved && len(all) > before
	}
	if !news {
		return nil
	}
	script := j.script(step)
	own := digest(script) != j.kept.Script
	// Looking around on a step that is done must not undo it.
	if hasCommands(script) && (own || j.kept.Saved == 0 && !slices.ContainsFunc(chosen(all), func(c candidate) bool { return runsTool(c.text) })) {
		for i := range all {
			all[i].chosen, all[i].remark = false, "the script has commands already"
		}
	}
	return all
}

// consider makes a candidate of a line, less the statements whose work is in the folder already.
func (j *journal) consider(step *labs.Step, t tried, later []tried) (c candidate, offered bool) {
	statements := parse(t.Text)
	named := slices.ContainsFunc(statements, func(s statement) bool { return writesAny(s, t) })
	var texts []string
	var runs, asked, moves, other bool
	whole := true
	for _, s := range statements {
		applied := s.kind != tool && s.kind != moving && len(t.Edited) > 0 && (!named || writesAny(s, t))
		if s.kind >= interactive || applied || names(s.words, t.Dir, step.Script) || j.madeFolders(s, step, t.Dir) {
			whole = false
			continue
		}
		runs, asked, moves, other = runs || s.kind == tool, asked || s.approved != "", moves || s.kind == moving, other || s.kind != moving
		whole = whole && s.approved == "" && !s.paged
		texts = append(texts, cmp.Or(s.approved, s.text))
	}
	c = candidate{text: strings.Join(texts, "\n"), dir: t.Dir, after: t.Dir, chosen: true}
	if whole {
		c.text = t.Text
	}
	if moves {
		c.after = t.After
	}
	guide, _ := j.folder.Guide()
	// A tool's failure may be the lesson: it is kept if the guide asks for the command, or no tool ran after it.
	meant := runs && t.Code < 126 && (strings.Contains(guide.Sections[step.ID], t.Text+"\n") || !slices.ContainsFunc(later, func(next tried) bool { return runsTool(next.Text) })) && !slices.ContainsFunc(later, func(next tried) bool { return next.Text == t.Text })
	switch {
	case asked && t.Code != 0:
		c.chosen, c.remark = false, "it failed, or you said no"
	case t.Code == 2 && strings.Contains(t.Text, "-detailed-exitcode"):
	case t.Code != 0 && !meant:
		c.chosen, c.remark = false, "it failed"
	case repeatedAfterEdit(t, later):
		c.chosen, c.remark = false, "you ran it again after an edit"
	case asked:
		c.remark = `a step cannot type "yes"`
	case t.Code != 0:
		c.remark = fmt.Sprintf("it ended with status %d", t.Code)
	}
	return c, other
}

func runsTool(text string) bool {
	return slices.ContainsFunc(parse(text), func(s statement) bool { return s.kind == tool })
}

func writesAny(s statement, t tried) bool {
	return slices.ContainsFunc(t.Edited, func(name string) bool { return names(s.writes, t.Dir, name) })
}

// repeatedAfterEdit tells trying again from running twice on purpose. A replay has only the last files.
func repeatedAfterEdit(t tried, later []tried) bool {
	edited := false
	for _, next := range later {
		edited = edited || next.Fresh
		if edited && next.Text == t.Text && next.Dir == t.Dir {
			return true
		}
	}
	return false
}

// madeFolders reports whether a statement only makes folders that the learner's files now bring with them.
func (j *journal) madeFolders(s statement, step *labs.Step, dir string) bool {
	if len(s.words) < 2 || s.words[0] != "mkdir" {
		return false
	}
	submission, _ := j.folder.Submission()
	return !slices.ContainsFunc(s.words[1:], func(word string) bool {
		name, _ := relative(dir, word)
		return !strings.Contains(name, "{") && !submission.Files[name].Dir && !submission.Files[path.Join(step.Files, name)].Dir
	})
}

// heredoc is the command that writes a file as an editor left it.
func heredoc(edit handEdit) (text string, isText bool) {
	if !utf8.ValidString(edit.Content) || strings.ContainsAny(edit.Content, "\x00\r") {
		return "", false
	}
	if !strings.HasSuffix(edit.Content, "\n") {
		return fmt.Sprintf("printf %%s %s > %s", Quote(edit.Content), Quote(edit.Path)), true
	}
	end := "EOF"
	for strings.Contains(edit.Content, end) {
		end += "_"
	}
	return fmt.Sprintf("cat > %s <<'%s'\n%s%s", Quote(edit.Path), end, edit.Content, end), true
}

func hasCommands(script []byte) bool {
	return len(comments(script)) < len(strings.TrimSpace(plaintext.Decode(script)))
}

// comments is what a script has before its first command.
func comments(script []byte) string {
	var head strings.Builder
	for line := range strings.Lines(strings.TrimSpace(plaintext.Decode(script))) {
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' {
			break
		}
		head.WriteString(line)
	}
	return head.String()
}

// compose is the script that runs commands, each in the folder in which it was typed.
func compose(old []byte, commands []candidate) []byte {
	var lines []string
	if head := strings.TrimSpace(comments(old)); head != "" {
		lines = append(lines, head)
	}
	dir := wire.Workspace
	for _, c := range commands {
		if c.dir != dir {
			lines = append(lines, "cd "+Quote(strings.TrimPrefix(c.dir, dir+"/")))
		}
		lines, dir = append(lines, c.text), c.after
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// write makes commands the step's script, and says where a copy is of the commands that it had.
func (j *journal) write(step *labs.Step, commands []candidate) (kept string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(commands) > 0 {
		old := j.script(step)
		script := compose(old, commands)
		if hasCommands(old) && string(old) != string(script) {
			if kept, err = j.folder.Keep(step.Script, old); err != nil {
				return "", err
			}
		}
		if err := j.folder.Write(j.scriptName(step), script); err != nil {
			return "", err
		}
		j.kept.Script = digest(script)
	}
	j.kept.Saved = len(j.kept.Tried)
	j.store()
	return kept, nil
}
