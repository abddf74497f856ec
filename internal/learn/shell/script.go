package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
	"labctl/internal/learn/workspace"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// candidate is a command that may go into the script.
type candidate struct {
	text       string
	dir, after string
	chosen     bool
	remark     message.Message // why it is not chosen, or how it was changed
}

func chosen(candidates []candidate) []candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !c.chosen })
}

func unchoose(candidates []candidate, why message.Message) {
	for i := range candidates {
		if candidates[i].chosen {
			candidates[i].chosen, candidates[i].remark = false, why
		}
	}
}

func anyActs(candidates []candidate) bool {
	return slices.ContainsFunc(chosen(candidates), func(c candidate) bool { return acts(c.text) })
}

// attempt is the candidates that were typed on one set of nodes.
type attempt struct {
	candidates []candidate
	unsaved    bool // one of them is newer than the last save
}

// propose lists the commands tried, and chooses those that a replay needs. It lists none if nothing
// has been tried since the last save.
func (j *journal) propose() []candidate {
	if !j.hasScript() {
		return nil
	}
	own, script := readJournals(j.folder).Steps[j.step.ID], j.script()
	attempts := j.attempts(own)
	// A replay starts from fresh nodes, so it repeats one attempt: the last that did more than look around.
	best := -1
	for i, a := range attempts {
		if a.unsaved && (best < 0 || anyActs(a.candidates) || !anyActs(attempts[best].candidates)) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	starter, _ := j.folder.Lab.Starter()
	given, text := plaintext.Decode(starter[j.step.Script].Data), plaintext.Decode(script)
	all := preparations(given, text, attempts[best].candidates)
	for i, a := range attempts {
		if i != best {
			unchoose(a.candidates, message.New("save.other-nodes"))
			a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool { return !a.unsaved && hasLine(text, c.text) })
		}
		all = append(all, a.candidates...)
	}
	switch {
	case workspace.HasCommands(script) && text != given && digest(script) != own.Written:
		unchoose(all, message.New("save.own-script"))
	case acts(text) && !anyActs(all):
		unchoose(all, message.New("save.own-script"))
	}
	return all
}

// attempts sorts a step's lines by the nodes that they ran on, and makes candidates of them.
func (j *journal) attempts(own stepJournal) []attempt {
	var all []attempt
	index := map[string]int{}
	for i, t := range own.Tried {
		if _, known := index[t.Attempt]; !known {
			index[t.Attempt], all = len(all), append(all, attempt{})
		}
		a := &all[index[t.Attempt]]
		before := len(a.candidates)
		for _, edit := range t.ByHand {
			if text, isText := heredoc(edit); isText {
				a.candidates = append(a.candidates, candidate{text, wire.Workspace, wire.Workspace, true, message.New("save.your-edit")})
			}
		}
		later := slices.DeleteFunc(slices.Clone(own.Tried[i+1:]), func(next tried) bool { return next.Attempt != t.Attempt })
		if c, offered := j.consider(j.step, t, later); offered {
			a.candidates = append(a.candidates, c)
		}
		a.unsaved = a.unsaved || i >= own.Saved && len(a.candidates) > before
	}
	return all
}

// preparations are the commands of the starter's script that only prepare for the learner's, as mkdir
// does. They stay, unless the learner has taken them out or typed them again.
func preparations(given, script string, typed []candidate) []candidate {
	var all []candidate
	for _, s := range parse(given) {
		retyped := slices.ContainsFunc(chosen(typed), func(c candidate) bool { return c.text == s.text })
		if s.kind == plain && !s.runsScript && !retyped && slices.ContainsFunc(parse(script), func(now statement) bool { return now.text == s.text }) {
			all = append(all, candidate{s.text, wire.Workspace, wire.Workspace, true, message.New("save.from-starter")})
		}
	}
	return all
}

func hasLine(script, text string) bool { return strings.Contains("\n"+script+"\n", "\n"+text+"\n") }

// acts reports whether commands do more than look around.
func acts(text string) bool {
	return slices.ContainsFunc(parse(text), func(s statement) bool { return s.kind == tool || s.runsScript })
}

// isBaseline reports whether a line only listed the inventory into a file that a later one compares with.
// A script that wrote the file afresh would always find the two equal.
func (j *journal) isBaseline(t tried, later []tried) bool {
	lists := func(t tried) bool {
		return slices.ContainsFunc(parse(t.Text), func(s statement) bool { return slices.Contains(s.words, "ansible-inventory") })
	}
	// The last listing is the one that is compared with the baseline, even if it went to a file too.
	return lists(t) && slices.ContainsFunc(later, lists) && slices.ContainsFunc(later, func(next tried) bool {
		return slices.ContainsFunc(parse(next.Text), func(s statement) bool {
			compares := slices.Contains(s.words, "diff") || slices.Contains(s.words, "cmp")
			return compares && slices.ContainsFunc(s.words, func(word string) bool {
				name, _ := relative(next.Dir, word)
				_, absent := j.folder.Read(name)
				return absent == nil && slices.ContainsFunc(parse(t.Text), func(own statement) bool { return standsFor(own.writes, t.Dir, name) })
			})
		})
	})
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
		if s.kind >= interactive || applied || standsFor(s.words, t.Dir, step.Script) || j.madeFolders(s, step, t.Dir) {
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
		c.chosen, c.remark = false, message.New("save.failed-or-no")
	case t.Code == 2 && strings.Contains(t.Text, "-detailed-exitcode"):
	case t.Code != 0 && !meant:
		c.chosen, c.remark = false, message.New("save.failed")
	case repeatedAfterEdit(t, later):
		c.chosen, c.remark = false, message.New("save.ran-again")
	case j.isBaseline(t, later):
		c.chosen, c.remark = false, message.New("save.baseline")
	case asked:
		c.remark = message.New("save.cannot-type-yes")
	case t.Code != 0:
		c.remark = message.New("save.ended-with").WithInt("Status", t.Code)
	}
	return c, other
}

func runsTool(text string) bool {
	return slices.ContainsFunc(parse(text), func(s statement) bool { return s.kind == tool })
}

func writesAny(s statement, t tried) bool {
	return slices.ContainsFunc(t.Edited, func(name string) bool { return standsFor(s.writes, t.Dir, name) })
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

// compose is the script that runs commands, each in the folder in which it was typed.
func compose(old []byte, commands []candidate) []byte {
	var lines []string
	if head := strings.TrimSpace(workspace.Comments(old)); head != "" {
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

// write makes a script the step's own, and says where a copy is of the commands that it had.
func (j *journal) write(script []byte) (kept string, err error) {
	if workspace.HasCommands(j.script()) {
		kept, err = j.folder.Replace(j.scriptName(), script)
	} else {
		err = j.folder.Write(j.scriptName(), script)
	}
	if err == nil {
		j.update(func(_ *journalFile, own *stepJournal) { own.Written, own.Saved = digest(script), len(own.Tried) })
	}
	return kept, err
}

// decline notes that the learner has seen the commands, and wants none. The next new one brings them back.
func (j *journal) decline() {
	j.update(func(_ *journalFile, own *stepJournal) { own.Saved = len(own.Tried) })
}

// waiting reports whether there are commands that `save` would write.
func (j *journal) waiting() bool { return len(chosen(j.propose())) > 0 }
