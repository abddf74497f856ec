package shell

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/unicode/norm"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/plaintext"
	"labctl/internal/base/term"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

// Ask puts a question, and returns the line that answers it. With nobody there to ask, it is nil.
type Ask func(question string) (string, error)

// ErrUnanswered is what an Ask returns when the learner backs out.
var ErrUnanswered error = unanswered{}

type unanswered struct{}

func (unanswered) Worded() message.Message { return message.New("save.unanswered") }
func (u unanswered) Error() string         { return u.Worded().String() }

// Grade replays a whole submission, and records nothing.
type Grade func(grader.Submission) grader.Result

// SaveTried turns the commands tried at a step into its script. With no step it takes the one that was
// last worked on, or else the first that has commands waiting.
func SaveTried(page lesson.Page, step *labs.Step, ask Ask, grade Grade) error {
	steps := []*labs.Step{step}
	if step == nil {
		steps = append([]*labs.Step{page.Folder.Lab.Step(readJournals(page.Folder).Step)}, WaitingSteps(page.Folder)...)
	}
	for _, step := range steps {
		if j := newJournal(page.Folder, step); len(j.propose()) > 0 {
			return (&saving{Page: page, journal: j, grade: grade}).run(ask)
		}
	}
	return message.New("save.nothing")
}

// WaitingSteps lists the steps at which commands were tried and not saved.
func WaitingSteps(folder *workspace.Folder) []*labs.Step {
	var steps []*labs.Step
	for i := range folder.Lab.Steps {
		if step := &folder.Lab.Steps[i]; newJournal(folder, step).waiting() {
			steps = append(steps, step)
		}
	}
	return steps
}

// saving is one replacement of a step's script by the commands tried.
type saving struct {
	lesson.Page
	journal *journal
	grade   Grade
	before  *grader.Result // of the folder as it is, if the script could be earning anything
}

// propose is the journal's proposal, with nothing chosen if that would replace a script that works.
func (s *saving) propose() ([]candidate, error) {
	candidates, old := s.journal.propose(), s.journal.script()
	index := s.Folder.Index(s.journal.step)
	if len(candidates) == 0 || !workspace.HasCommands(old) && s.Folder.Progress().Passed <= index {
		return candidates, nil
	}
	submission, err := s.Folder.Submission()
	if err != nil {
		return nil, err
	}
	before := s.grade(submission)
	s.before = &before
	if workspace.HasCommands(old) && !lesson.RunMatters(before.Steps[index]) && !bytes.HasPrefix(compose(old, chosen(candidates)), old) {
		unchoose(candidates, message.New("save.script-works"))
	}
	return candidates, nil
}

// with is the folder as it would be with another script.
func (s *saving) with(script []byte) (grader.Submission, error) {
	submission, err := s.Folder.Submission()
	if err == nil {
		submission.Files[s.journal.scriptName()] = labs.File{Data: script}
	}
	return submission, err
}

// run shows the commands tried, lets the learner choose among them, and writes the script.
func (s *saving) run(ask Ask) error {
	candidates, err := s.propose()
	if err != nil || len(candidates) == 0 {
		return err
	}
	name, old := s.journal.step.Script, s.journal.script()
	s.list(old, candidates)
	commands, err := s.choose(candidates, ask)
	if err != nil {
		return err
	}
	script, agreed := compose(old, commands), len(commands) > 0
	if agreed {
		if agreed, err = s.confirm(old, script, ask); err != nil {
			return err
		}
	}
	if !agreed {
		if ask != nil {
			s.journal.decline()
		}
		s.Note(message.New("save.unchanged").With("Script", name))
		return nil
	}
	kept, err := s.journal.write(script)
	switch {
	case err != nil:
		return err
	case kept != "":
		s.Note(message.New("save.replaced").With("Script", name).With("Copy", kept))
	default:
		s.Note(saved(name))
	}
	return nil
}

func saved(name string) message.Message { return message.New("save.saved").With("Name", name) }

func (s *saving) list(old []byte, candidates []candidate) {
	name := s.journal.step.Script
	if workspace.HasCommands(old) {
		s.Tell(message.New("save.holds-now").With("Script", name), s.Colour.Yellow)
		for line := range strings.Lines(strings.TrimPrefix(strings.TrimSpace(plaintext.Decode(old)), workspace.Comments(old))) {
			s.Line("       %s", term.Line(strings.TrimRight(line, "\n")))
		}
	}
	s.Tell(message.New("save.commands-for").With("Script", name), s.Colour.Bold)
	for i, c := range candidates {
		mark, paint := s.Colour.Green("✓"), s.Colour.Cyan
		if !c.chosen {
			mark, paint = " ", s.Colour.Dim
		}
		lines := strings.Split(term.Safe(c.text), "\n")
		remark := ""
		if !c.remark.IsZero() {
			remark = s.Colour.Dim("   (" + s.Text(c.remark) + ")")
		}
		s.Line(" %s %2d  %s%s", mark, i+1, paint(lines[0]), remark)
		for _, line := range lines[1:] {
			s.Line("       %s", paint(line))
		}
	}
}

func (s *saving) choose(candidates []candidate, ask Ask) ([]candidate, error) {
	if ask == nil {
		return chosen(candidates), nil
	}
	for {
		reply, err := ask(s.Text(message.New("save.choose")) + " ")
		if err != nil {
			return nil, err
		}
		commands, err := pick(candidates, reply)
		if err == nil {
			return commands, nil
		}
		s.Tell(message.Of(err), s.Colour.Red)
	}
}

// confirm reports whether a script may be written: it costs no points, or the learner agrees that it should.
func (s *saving) confirm(old, script []byte, ask Ask) (bool, error) {
	if s.before == nil || bytes.Equal(old, script) {
		return true, nil
	}
	submission, err := s.with(script)
	if err != nil {
		return false, err
	}
	after := s.grade(submission)
	warning := message.New("save.would-lower").WithInt("Before", s.before.Score).WithInt("After", after.Score)
	switch {
	case after.Score >= s.before.Score && (s.before.Status != grader.Error || after.Status != grader.Error):
		return true, nil
	case after.Status == grader.Error:
		warning = message.New("save.may-lower")
	}
	name := s.journal.step.Script
	s.Diff(udiff.Unified(name, name, plaintext.Decode(old), string(script)))
	s.Tell(warning, s.Colour.Yellow)
	if ask == nil {
		s.Note(message.New("save.needs-a-yes"))
		return false, nil
	}
	reply, err := ask(s.Text(message.New("save.all-the-same")) + " ")
	return err == nil && isYes(reply), err
}

// plainReply undoes capitals, and the full-width letters and digits of a Japanese keyboard.
func plainReply(reply string) string {
	return strings.ToLower(strings.TrimSpace(norm.NFKC.String(reply)))
}

func isYes(reply string) bool {
	return slices.Contains([]string{"y", "yes", "はい"}, plainReply(reply))
}

// pick reads a choice of commands, in the order in which they are to run.
func pick(candidates []candidate, reply string) ([]candidate, error) {
	switch reply = plainReply(reply); reply {
	case "", "y", "yes", "はい":
		return chosen(candidates), nil
	case "none", "n", "no", "なし", "いいえ":
		return nil, nil
	case "all", "すべて":
		return candidates, nil
	}
	var picked []candidate
	for word := range strings.FieldsFuncSeq(reply, func(r rune) bool { return r == ' ' || r == ',' || r == '、' }) {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if first < 1 || last < first || last > len(candidates) {
			return nil, message.New("save.not-a-number").With("Word", word).WithInt("Last", len(candidates))
		}
		picked = append(picked, candidates[first-1:last]...)
	}
	return picked, nil
}

// NotSavedYet says that a step is one of WaitingSteps.
func NotSavedYet(step *labs.Step) message.Message {
	return message.New("shell.not-saved-yet").With("Step", step.ID).With("Script", step.Script)
}
