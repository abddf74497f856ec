package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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
			return errors.New("there is nothing to ask here. `answer ID TEXT` answers any question of the lab")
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
		return fmt.Errorf("the lab has no question %q.%s `answer` alone asks this step's", id, suggest.Hint(id, ids))
	case len(args) > 1:
		return v.write(id, strings.Join(args[1:], " "))
	case ask != nil:
		return v.put(all[i:i+1], ask)
	}
	return fmt.Errorf("usage: answer %s TEXT", id)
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
		keeps := "Enter skips"
		if given := v.Folder.Answers()[question.ID]; len(given.Items) > 0 {
			keeps = "Enter keeps " + term.Truncate(term.Line(given.Text), 30)
		}
		reply, err := ask(fmt.Sprintf("%s (%s): ", question.ID, keeps))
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
		return errors.New("that answer is too long")
	}
	return v.Folder.Answer(id, text)
}
