package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/decode"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

type answer struct {
	Common
	ID          string   `toml:"id,required" doc:"The name under which the learner answers, as a line \"id: answer\" in answers.txt."`
	Question    string   `toml:"question,required,translated" doc:"The question. It is shown in the step's section of the guide."`
	Kind        string   `toml:"kind" enum:"quiz,measurement,prediction,withheld" doc:"A quiz has choices or accept; a measurement must equal its measure; any prediction earns its points; withheld is what labctl export leaves of a hidden one. The default follows from the keys."`
	Choices     []choice `toml:"choices" doc:"Choices, which the learner names by letter."`
	Accept      Strings  `toml:"accept" doc:"The right answers of a quiz without choices, synonyms included; commas or lines separate a list. With a measure: answers that are right too, whatever this replay saw."`
	Unordered   bool     `toml:"unordered" doc:"The items of a list may come in any order."`
	Measure     *measure `toml:"measure" doc:"What the replay saw, which a measurement is held against and a prediction is shown beside."`
	Explanation string   `toml:"explanation,translated" doc:"Shown once the answer has earned its points."`
}

type choice struct {
	At          decode.At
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
	case a.Kind == Measurement && (a.Measure == nil || a.Choices != nil):
		a.At.Errorf("a measurement needs a measure, and has no choices.")
	}
}

func (a *answer) Summary() message.Message { return a.At.Translated("question") }

// maxAnswer is the length of the longest answer that is read for its meaning.
const maxAnswer = 4 << 10

func (a *answer) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	found, err := scene.read(ctx, wire.Control, answers.FileName)
	if err != nil {
		return Verdict{}, err
	}
	sheet := answers.Parse(found.Data)
	given := sheet[a.ID]
	var verdict Verdict
	switch {
	case len(given.Items) == 0:
		verdict = a.unanswered(sheet)
	case a.Kind == Prediction:
		verdict, err = a.judgePrediction(ctx, scene, given.Text)
	case a.Kind == Withheld:
		verdict = Verdict{Passed: true}.saying(message.New("check-answer.withheld"))
	case a.Kind == Measurement:
		verdict, err = a.judgeMeasurement(ctx, scene, given.Text)
	case len(a.Accept) > 0:
		verdict = a.judgeText(given.Text, a.Accept, message.New("check-answer.wrong"))
	default:
		verdict = a.judgeChoices(given.Text)
	}
	if verdict.Passed {
		return verdict.adding(a.At.Translated("explanation")), err
	}
	return verdict.at(cmp.Or(verdict.At, event.Position{File: found.Path, Line: given.Line})), err
}

func (a *answer) unanswered(sheet answers.Sheet) Verdict {
	missing := message.New("check-answer.unanswered").With("File", answers.FileName).With("ID", quote(a.ID))
	if near := suggest.Closest(a.ID, sheet.Answered()); near != "" && sheet[a.ID].Line == 0 {
		return failure(ReasonAnswerForm, missing, message.New("check-answer.misspelt-id").With("Near", quote(near)), a.Summary())
	}
	return failure(ReasonUnanswered, missing, a.Summary())
}

// mark reads an answer with the question in every language, since the language never changes a grade.
func (a *answer) mark(given string, right []string) answers.Mark {
	question := answers.Question{Text: strings.Join(append(a.Summary().Versions(), a.ID), "\n"), Unordered: a.Unordered}
	if a.Measure != nil {
		question.Counter = a.Measure.Recap
	}
	if len(given) > maxAnswer && !slices.ContainsFunc(right, func(want string) bool { return len(want) > maxAnswer/2 }) {
		return answers.Wrong
	}
	return question.Mark(given, right...)
}

func (a *answer) choose(given string) (letters []string, hedged bool) {
	var texts [][]string
	for _, choice := range a.Choices {
		texts = append(texts, choice.At.Translated("text").Versions())
	}
	letters, hedged = answers.Choose(brief(given, maxAnswer), texts)
	if len(letters) > 0 && letters[len(letters)-1] > Letter(len(a.Choices)-1) {
		return nil, false
	}
	return letters, hedged
}

// about fills in a sentence about what was given.
func (a *answer) about(sentence message.Message, given string) message.Message {
	return sentence.With("ID", quote(a.ID)).With("Given", quote(given))
}

func (a *answer) hedged(given string) Verdict {
	return failure(ReasonAnswerHedged, a.about(message.New("check-answer.hedged"), given))
}

// judgeText marks an answer in words. wrong is the sentence for one that has the right form.
func (a *answer) judgeText(given string, right []string, wrong message.Message) Verdict {
	var form message.Message
	switch a.mark(given, right) {
	case answers.Right:
		return Verdict{Passed: true}
	case answers.Wrong:
		return failure(ReasonWrongAnswer, a.about(wrong, given), a.Summary())
	case answers.Hedged:
		return a.hedged(given).adding(a.Summary())
	case answers.WantsNumber:
		form = message.New("check-answer.wants-number")
	case answers.WantsList:
		form = message.New("check-answer.wants-list")
	case answers.WantsPath:
		form = message.New("check-answer.wants-path")
	}
	return failure(ReasonAnswerForm, a.about(form, given), a.Summary())
}

func (a *answer) judgePrediction(ctx context.Context, scene *Scene, given string) (Verdict, error) {
	outcomes := slices.Clone(a.Accept)
	if correct := a.correct(); correct != nil {
		outcomes = []string{strings.Join(correct, ", ")}
	}
	if a.Measure != nil {
		seen, fault, err := a.Measure.take(ctx, scene, a.Node)
		if err != nil {
			return Verdict{}, err
		}
		outcomes = nil
		if !fault.failed() {
			outcomes = append([]string{seen}, a.Accept...)
		}
	}
	letters, _ := a.choose(given)
	sentence := message.New("check-answer.predicted")
	var spelledOut []message.Message
	switch {
	case len(outcomes) == 0:
	case a.Choices != nil && strings.Join(letters, ", ") == outcomes[0], a.Choices == nil && a.mark(given, outcomes) == answers.Right:
		sentence = message.New("check-answer.predicted-right")
	default:
		sentence = message.New("check-answer.predicted-otherwise").With("Outcome", quote(outcomes[0]))
		for i, choice := range a.Choices {
			if choice.Correct {
				spelledOut = append(spelledOut, message.New("check-answer.choice").With("Letter", Letter(i)).WithMessage("Text", choice.At.Translated("text")))
			}
		}
	}
	return Verdict{Passed: true}.saying(message.Sentences(sentence.With("Given", quote(given)), message.Sentences(spelledOut...))), nil
}

func (a *answer) judgeMeasurement(ctx context.Context, scene *Scene, given string) (Verdict, error) {
	seen, fault, err := a.Measure.take(ctx, scene, a.Node)
	if err != nil || fault.failed() {
		fault.Reason = ReasonNothingToMeasure
		return fault, err
	}
	return a.judgeText(given, append([]string{seen}, a.Accept...), message.New("check-answer.not-measured")), nil
}

func (a *answer) judgeChoices(given string) Verdict {
	letters, hedged := a.choose(given)
	switch {
	case hedged:
		return a.hedged(given)
	case len(letters) == 0:
		return failure(ReasonAnswerForm, a.about(message.New("check-answer.wants-letter"), given).With("Last", Letter(len(a.Choices)-1)))
	}
	var explanations []message.Message
	for _, letter := range letters {
		chosen := a.Choices[letter[0]-'a']
		explanation := chosen.At.Translated("explanation")
		if !chosen.Correct {
			return failure(ReasonWrongAnswer, message.New("check-answer.wrong-choice").With("ID", quote(a.ID)).With("Letter", letter), explanation)
		}
		explanations = append(explanations, explanation)
	}
	if !slices.Equal(letters, a.correct()) {
		return failure(ReasonAnswerIncomplete, message.New("check-answer.incomplete").With("ID", quote(a.ID)))
	}
	return Verdict{Passed: true}.saying(explanations...)
}

// IsAnswer reports whether a check looks at what the learner wrote down, and not at their work.
func IsAnswer(checkType string) bool { return checkType == "answer" }
