package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/lab/answers"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

type answer struct {
	Common
	ID          string   `toml:"id,required" doc:"The name under which the learner answers, as a line \"id: answer\" in answers.txt."`
	Question    string   `toml:"question,required,translated" doc:"The question. It is shown in the step's section of the guide."`
	Kind        string   `toml:"kind" enum:"quiz,measurement,prediction,withheld" doc:"A quiz has choices or accept; a measurement must equal its measure; any prediction earns its points; withheld is what labctl export leaves of a hidden one. The default follows from the keys."`
	Choices     []choice `toml:"choices" doc:"Choices, which the learner names by letter."`
	Accept      Strings  `toml:"accept" doc:"The right answers of a quiz without choices. Letter case, spacing and quotes do not matter; commas or lines separate a list."`
	Unordered   bool     `toml:"unordered" doc:"The items of a list may come in any order."`
	Measure     *measure `toml:"measure" doc:"What the replay saw, which a measurement is held against and a prediction is shown beside."`
	Explanation string   `toml:"explanation,translated" doc:"Shown once the answer has earned its points."`
}

type choice struct {
	Text        string `toml:"text,required,translated" doc:"The choice."`
	Correct     bool   `toml:"correct" doc:"It is right. If several are, the learner names them all."`
	Explanation string `toml:"explanation,translated" doc:"Shown to whoever chooses it: why it is right, or what it overlooks."`
}

// The kinds of answer.
const (
	Quiz        = "quiz"
	Measurement = "measurement"
	Prediction  = "prediction"
	Withheld    = "withheld"
)

// Question is what a learner may see of an answer check.
type Question struct {
	ID      string   `json:"id"`
	Kind    string   `json:"kind"`
	Text    string   `json:"text"`
	Choices []string `json:"choices,omitempty"`
	Several bool     `json:"several,omitempty"` // more than one choice is right
}

// QuestionOf returns the question that a check asks, if it asks one.
func QuestionOf(spec Spec) (Question, bool) {
	a, asks := spec.(*answer)
	if !asks {
		return Question{}, false
	}
	question := Question{ID: a.ID, Kind: a.Kind, Text: a.Question, Several: len(a.correct()) > 1}
	for _, choice := range a.Choices {
		question.Choices = append(question.Choices, choice.Text)
	}
	return question, true
}

// Letter names the choice at an index.
func Letter(index int) string { return string(rune('a' + index)) }

func (a *answer) correct() []string {
	var letters []string
	for i, choice := range a.Choices {
		if choice.Correct {
			letters = append(letters, Letter(i))
		}
	}
	return letters
}

func (a *answer) Validate(lab Outline) {
	if a.Kind == "" && a.Measure != nil {
		a.Kind = Measurement
	}
	a.Kind = cmp.Or(a.Kind, Quiz)
	if a.Measure != nil {
		a.Measure.validate(&a.Common, lab)
	}
	switch {
	case a.ID != "" && !answers.ValidID(a.ID):
		a.At.Key("id").Errorf("the id %q may hold only lower-case letters, digits and hyphens.", a.ID)
	case len(a.Choices) == 1 || len(a.Choices) > 26:
		a.At.Key("choices").Errorf("a question needs from 2 to 26 choices.")
	case a.Kind == Quiz && (len(a.correct()) == 0) == (len(a.Accept) == 0):
		a.At.Errorf("a quiz needs either choices, of which one has correct = true, or accept.")
	case a.Kind == Quiz && a.Measure != nil:
		a.At.Key("measure").Errorf(`a quiz has no measure: set kind = "measurement".`)
	case a.Kind == Measurement && (a.Measure == nil || a.Choices != nil || a.Accept != nil):
		a.At.Errorf("a measurement needs a measure, and has no choices or accept.")
	}
}

func (a *answer) Describe() string { return a.Question }

func (a *answer) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	found, err := scene.read(ctx, wire.Control, answers.FileName)
	if err != nil {
		return Verdict{}, err
	}
	sheet := answers.Parse(found.Data)
	given := sheet[a.ID]
	at := event.Position{File: found.Path, Line: given.Line}
	if len(given.Items) == 0 {
		hint := ""
		if near := suggest.Closest(a.ID, sheet.Answered()); near != "" && given.Line == 0 {
			hint = fmt.Sprintf(" (It has one for %q.)", near)
		}
		return failAt(at, "%s has no answer to %q yet.%s %s", answers.FileName, a.ID, hint, a.Question)
	}
	var verdict Verdict
	switch a.Kind {
	case Prediction:
		verdict, err = a.judgePrediction(ctx, scene, given)
	case Withheld:
		verdict = Verdict{Passed: true, Message: "Only your instructor's copy of the lab can tell whether this answer is right."}
	case Measurement:
		verdict, err = a.judgeMeasurement(ctx, scene, given)
	default:
		verdict = a.judgeQuiz(given)
	}
	if verdict.Passed {
		verdict.Message = strings.TrimSpace(verdict.Message + " " + a.Explanation)
	} else if verdict.At.File == "" {
		verdict.At = at
	}
	return verdict, err
}

func (a *answer) same(given answers.Answer, want string) bool {
	return answers.Same(given.Items, answers.Items(want), a.Unordered)
}

func (a *answer) judgePrediction(ctx context.Context, scene *Scene, given answers.Answer) (Verdict, error) {
	verdict := Verdict{Passed: true, Message: fmt.Sprintf("You predicted %s.", quote(given.Text))}
	outcome := strings.Join(slices.Concat(a.correct(), a.Accept[:min(1, len(a.Accept))]), ", ")
	if a.Measure != nil {
		seen, fault, err := a.Measure.take(ctx, scene, a.Node)
		if err != nil || fault.Message != "" {
			return verdict, err
		}
		outcome = seen
	}
	if outcome != "" && a.same(given, outcome) {
		verdict.Message = fmt.Sprintf("You predicted %s, and so it was.", quote(given.Text))
	} else if outcome != "" {
		verdict.Message = fmt.Sprintf("You predicted %s; the outcome was %s.", quote(given.Text), quote(outcome))
	}
	return verdict, nil
}

func (a *answer) judgeMeasurement(ctx context.Context, scene *Scene, given answers.Answer) (Verdict, error) {
	seen, fault, err := a.Measure.take(ctx, scene, a.Node)
	switch {
	case err != nil || fault.Message != "":
		return fault, err
	case a.same(given, seen):
		return pass()
	}
	return fail("For %q you wrote %s, which is not what this run showed. Measure it again. %s", a.ID, quote(given.Text), a.Question)
}

func (a *answer) judgeQuiz(given answers.Answer) Verdict {
	if len(a.Accept) > 0 {
		if slices.ContainsFunc(a.Accept, func(want string) bool { return a.same(given, want) }) {
			return Verdict{Passed: true}
		}
		return Verdict{Message: fmt.Sprintf("For %q, %s is not right. %s", a.ID, quote(given.Text), a.Question)}
	}
	letters := given.Letters()
	var right []string
	for _, letter := range letters {
		i := int(letter[0] - 'a')
		if i >= len(a.Choices) {
			letters = nil
			break
		}
		if !a.Choices[i].Correct {
			return Verdict{Message: strings.TrimSpace(fmt.Sprintf("For %q, (%s) is not right. %s", a.ID, letter, a.Choices[i].Explanation))}
		}
		right = append(right, a.Choices[i].Explanation)
	}
	switch {
	case len(letters) == 0:
		return Verdict{Message: fmt.Sprintf("For %q, write the letter of your choice, from a to %s, and not %s.", a.ID, Letter(len(a.Choices)-1), quote(given.Text))}
	case !slices.Equal(letters, a.correct()):
		return Verdict{Message: fmt.Sprintf("For %q, more than one choice is right: name them all, with commas between.", a.ID)}
	}
	return Verdict{Passed: true, Message: strings.Join(right, " ")}
}
