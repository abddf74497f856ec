package report

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
)

// feedbackPage is what one learner is told, in their language.
type feedbackPage struct {
	Lang, Title, Who string
	Total            string
	Labs             []feedbackLab
}

type feedbackLab struct {
	Title, Verdict, Look string
	Remarks              []string
	Steps                []feedbackStep
}

type feedbackStep struct {
	Title, Points string
	Status        grader.Status
	Findings      []feedbackFinding
}

type feedbackFinding struct{ Asks, Place, Message string }

// Feedback writes one learner's page of their own results. It shows no hidden check, no path that the
// instructor gave, and no other learner's id. The page is in the language in which they took their labs, or else lang.
func Feedback(w io.Writer, learner Learner, results iter.Seq[grader.Result], lang string) error {
	own := slices.Collect(results)
	for _, result := range own {
		lang = cmp.Or(result.StartedLang, lang)
	}
	page := feedbackPage{Lang: cmp.Or(lang, message.English), Who: term.Line(strings.TrimSpace(learner.Name + " " + learner.ID))}
	for _, result := range own {
		page.Labs = append(page.Labs, feedbackOn(withoutUnshownWording(Conceal(result)).In(page.Lang)))
	}
	for _, title := range learner.Absent {
		absent := grader.Result{Title: title, Status: grader.Error, Lang: page.Lang, HandIn: grader.HandIn{Withheld: grader.NotHandedIn}}
		page.Labs = append(page.Labs, feedbackOn(absent))
	}
	page.Title = message.New("report.feedback").In(page.Lang)
	if len(page.Labs) > 1 && len(own) > 0 && own[0].Course != nil {
		course := own[0].Course
		page.Title = term.Line(cmp.Or(course.Titles[page.Lang], course.Titles[""], course.Title, page.Title))
	}
	if learner.Total != "" {
		page.Total = message.New("report.total").With("Total", learner.Total).In(page.Lang)
	}
	return renderPage(w, "feedback.html", page)
}

// withoutUnshownWording spares the translation of what no page shows, which is most of a result.
func withoutUnshownWording(result grader.Result) grader.Result {
	result.Steps = slices.Clone(result.Steps)
	for i := range result.Steps {
		checks := slices.Clone(result.Steps[i].Checks)
		for k := range checks {
			if checks[k].Status == grader.Passed || result.Steps[i].Message != "" { // a step's one cause stands for its checks
				checks[k].Wording = grader.Wording{}
			}
		}
		result.Steps[i].Checks = checks
	}
	return result
}

func feedbackOn(result grader.Result) feedbackLab {
	lab := feedbackLab{Title: labTitle(result), Verdict: verdict(result), Look: (&mark{Result: result}).Look()}
	if result.Scored() { // to a learner, "Failed" beside 43 of 50 would say more than that a check failed
		lab.Verdict = message.New("report.score").WithInt("Score", result.Score).Count(result.MaxScore).In(result.Lang)
	}
	if result.StartedAs != "" {
		// The note that tells of it names that id, which may be a classmate's.
		result.Notes = slices.DeleteFunc(slices.Clone(result.Notes), func(note string) bool { return strings.Contains(note, result.StartedAs) })
		result.Notes = append(result.Notes, message.New("report.other-id").In(result.Lang))
	}
	if result.Message != "" {
		lab.Remarks = []string{ownCause(result).String()}
	}
	lab.Remarks = append(lab.Remarks, notes(result)...)
	switch {
	case result.Withheld == grader.NotHandedIn:
		lab.Remarks = nil
		return lab
	case result.Status == grader.Error:
		lab.Remarks = append(lab.Remarks, message.New("report.no-score").In(result.Lang))
		return lab
	case result.Withheld != "":
		lab.Verdict = message.New("report.held").In(result.Lang)
		return lab
	case result.Message != "":
		return lab
	}
	for _, step := range result.Steps {
		s := feedbackStep{Title: stepTitle(step), Points: stepPoints(step), Status: step.Status}
		for _, f := range findings(step) {
			text := strings.TrimPrefix(strings.TrimPrefix(f.String(), f.place()), ": ")
			if strings.Contains(strings.ToLower(text), strings.ToLower(f.title)) {
				f.title = ""
			}
			s.Findings = append(s.Findings, feedbackFinding{f.title, f.place(), clip(text, 4<<10)})
		}
		lab.Steps = append(lab.Steps, s)
	}
	return lab
}
