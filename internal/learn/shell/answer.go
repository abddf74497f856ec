package shell

import (
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/base/term"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/check"
)

func (v *invocation) questions() []check.Question {
	if v.step == nil {
		return nil
	}
	return v.step.Questions()
}

func (v *invocation) answer(args []string) error {
	ask := v.asker()
	if len(args) == 0 {
		if ask == nil || len(v.questions()) == 0 {
			return message.New("shell.nothing-to-ask")
		}
		return v.put(v.questions(), ask)
	}
	id := strings.TrimSuffix(strings.ToLower(args[0]), ":")
	var all []check.Question
	var ids []string
	for i := range v.Folder.Lab.Steps {
		all = append(all, v.Folder.Lab.Steps[i].Questions()...)
	}
	for _, question := range all {
		ids = append(ids, question.ID)
	}
	switch i := slices.Index(ids, id); {
	case i < 0:
		return message.Sentences(message.New("shell.no-such-question").With("ID", id), suggest.Worded(id, ids), message.New("shell.answer-alone"))
	case len(args) > 1:
		return v.write(id, strings.Join(args[1:], " "))
	case ask != nil:
		return v.put(all[i:i+1], ask)
	}
	return usage("answer " + id + " TEXT")
}

// askQuestions puts those of the step's questions that have no answer yet, or were wrong at the last grade.
func (v *invocation) askQuestions(ask Ask) error {
	if ask == nil {
		return nil
	}
	sheet := v.Folder.Answers()
	return v.put(slices.DeleteFunc(v.questions(), func(q check.Question) bool {
		wrong, _ := v.wrong.Load(q.ID)
		return len(sheet[q.ID].Items) > 0 && wrong != sheet[q.ID].Text
	}), ask)
}

func (v *invocation) put(questions []check.Question, ask Ask) error {
	for _, question := range questions {
		v.Markdown(question.Text)
		for i, choice := range question.Choices {
			v.Say("  "+v.Colour.Cyan(check.Letter(i)+")")+" ", 5, choice, nil)
		}
		prompt := message.New("shell.answer-prompt")
		if given := v.Folder.Answers()[question.ID]; len(given.Items) > 0 {
			prompt = message.New("shell.answer-again-prompt").With("Answer", term.Truncate(term.Line(given.Text), 30))
		}
		reply, err := ask(v.Text(prompt.With("ID", question.ID)) + " ")
		if err == nil && reply != "" {
			err = v.write(question.ID, reply)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *invocation) write(id, text string) error {
	const longestSheet = 1 << 20
	if sheet, _ := v.Folder.Read(answers.FileName); len(text) > longestLine || len(sheet) > longestSheet {
		return message.New("shell.answer-too-long")
	}
	return v.Folder.Answer(id, text)
}
