package report

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"labctl/grader"
)

// twoLabs is two labs, the first of which counts twice. Sam's second is missing, and Jo's first is held back.
func twoLabs() (results []grader.Result) {
	add := func(index int, owner string, result grader.Result, facts grader.HandIn) {
		result.Lab, result.Submission, result.HandIn = []string{"web", "db"}[index-1], "class/"+owner, facts
		result.Owner = owner
		result.Course = &grader.CoursePlace{Name: "term", Title: "Spring", Titles: map[string]string{"ja": "春学期"}, Index: index, Of: 2, Weight: float64(3 - index)}
		results = append(results, result)
	}
	add(1, "ada", passed(), grader.HandIn{})
	add(1, "sam", wrong(), grader.HandIn{Late: true, StartedLang: "ja"})
	add(1, "jo", wrong(), grader.HandIn{Withheld: grader.OtherID, StartedAs: "ada"})
	add(2, "ada", unparsable(), grader.HandIn{})
	add(2, "sam", grader.Result{Status: grader.Error, MaxScore: 7}, grader.HandIn{Withheld: grader.NotHandedIn})
	add(2, "jo", passed(), grader.HandIn{})
	return results
}

func rosterOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "roster.csv")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGradebooksOfACourse(t *testing.T) {
	t.Parallel()
	export := rosterOf(t, "Student,ID,SIS Login ID,web (1),DB (2)\nPoints Possible,,,100.00,14.00\nA,1,ada,,\nS,2,sam,,EX\nJ,3,jo,,\n")
	for _, c := range []struct{ format, roster, want, told string }{
		{"csv", "", "learner,web,db,total,notes\nada,7,0,66.67,\nsam,2,,19.05,web: late\njo,,7,,\"web: started as \"\"ada\"\", held back\"\n", "--use-started-id jo"},
		{"canvas", export, "Student,ID,SIS User ID,SIS Login ID,Section,web (1),DB (2)\nPoints Possible,,,,,100,14\nA,1,,ada,,100,0\nS,2,,sam,,28.57,EX\nJ,3,,jo,,,14\n", "Scaled web from 7 to 100"},
		{"moodle", "", "username,web,web feedback,db,db feedback\nada,7,,0,", "Handed in late, with no penalty applied: sam in web."},
	} {
		var told string
		got := render(t, c.format, Options{Roster: c.roster, Notify: func(m string) { told += m }}, twoLabs()...)
		if !strings.HasPrefix(got, c.want) || !strings.Contains(told, c.told) {
			t.Errorf("%s:\n%s\nwant:\n%s\nIt told %q, want %q", c.format, got, c.want, told, c.told)
		}
	}
}

func TestOneLearnerTwice(t *testing.T) {
	t.Parallel()
	withCopy := func(submission string, score int) []grader.Result {
		results := twoLabs()
		results[0].Fingerprints = map[string]string{"site.yml": "own:200"}
		results[1].Fingerprints, results[2].Fingerprints = map[string]string{"site.yml": "a:200"}, map[string]string{"site.yml": "b:200"}
		again := results[0]
		again.Submission, again.Score = submission, score
		return append(results, again)
	}
	unpacked := withCopy("class/ada.zip", 7)
	if got := render(t, "csv", Options{}, unpacked...); !strings.Contains(got, "\nada,7,0,66.67,\n") || strings.Count(got, "\nada,") != 1 {
		t.Errorf("an archive beside its unpacked copy:\n%s", got)
	}
	if got := render(t, "markdown", Options{}, unpacked...); strings.Contains(got, "Possible copies") {
		t.Errorf("a learner has copied from themself:\n%s", got)
	}
	for _, results := range [][]grader.Result{withCopy("class/ada.zip", 3), withCopy("other/ada", 7)} {
		if got := render(t, "markdown", Options{}, results...); !strings.Contains(got, "are both theirs. Leave one out.") {
			t.Errorf("the report does not say why there is no score:\n%s", got)
		}
	}
}

func TestWhatAnEmptyCellOrAZeroMayHide(t *testing.T) {
	t.Parallel()
	results := twoLabs()
	results[3].Untouched, results[4].LeftOut = true, []string{"week2"}
	var told string
	render(t, "csv", Options{Notify: func(m string) { told += m }}, results...)
	const unplaced = "sam: nothing tells which lab the work in week2 is for"
	if !strings.Contains(told, unplaced) || !strings.Contains(told, "scored as that: ada in db.") {
		t.Errorf("the gradebook told %q", told)
	}
	if got := render(t, "html", Options{}, results...); !strings.Contains(got, unplaced) {
		t.Errorf("the report does not tell of it:\n%s", got)
	}
}

func TestFeedbackCountsALabWithNoResult(t *testing.T) {
	t.Parallel()
	results := slices.Delete(twoLabs(), 4, 5)
	learners, err := Learners(slices.Values(results), Options{})
	var page strings.Builder
	if err == nil {
		err = Feedback(&page, learners[1], slices.Values(results[1:2]), "")
	}
	if err != nil || !strings.Contains(page.String(), "19.05") || !strings.Contains(page.String(), "未提出") {
		t.Errorf("got %v and:\n%s", err, changing.ReplaceAllString(page.String(), ""))
	}
}

func TestMoodlesWorksheetComesBackScaled(t *testing.T) {
	t.Parallel()
	const headings = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n"
	result := wrong()
	result.Submission = "Sam Lee_2_assignsubmission_file"
	got := render(t, "moodle", Options{Roster: rosterOf(t, headings+"Participant 1,Sam Lee,,70.00,-\nParticipant 2,Sam Lee,,70.00,-\n")}, result)
	if want := headings + "Participant 2,Sam Lee,20,70.00,-\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestFeedbackIsTheLearnersAlone(t *testing.T) {
	t.Parallel()
	results := twoLabs()
	results[2].Notes = []string{`Started as "ada".`}
	learners, err := Learners(slices.Values(results), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][]string{{`lang="en"`, "66.67 of 100", "site.yml:4"}, {`lang="ja"`, "春学期", "未提出", "site.yml:12", "7 点中 2 点"}, {"No score yet", "another id"}} {
		var own []grader.Result
		for _, position := range learners[i].Results {
			own = append(own, results[position])
		}
		var page strings.Builder
		if err := Feedback(&page, learners[i], slices.Values(own), ""); err != nil {
			t.Fatal(err)
		}
		text := changing.ReplaceAllString(page.String(), "")
		for _, word := range want {
			if !strings.Contains(text, word) {
				t.Errorf("%s is not told %q:\n%s", learners[i].ID, word, text)
			}
		}
		if strings.Contains(text, "SECRET") || strings.Contains(text, "class/") || i > 0 && strings.Contains(text, "ada") {
			t.Errorf("%s is told too much:\n%s", learners[i].ID, text)
		}
	}
}

func TestEveryReportNamesAnotherID(t *testing.T) {
	isolate(t)
	held := wrong()
	held.Withheld, held.StartedAs, held.Notes = grader.OtherID, "somebody", []string{"It was started as somebody."}
	for _, f := range formats {
		var told string
		out := render(t, f.name, Options{Notify: func(m string) { told += m }}, held)
		if !strings.Contains(out+told, "somebody") {
			t.Errorf("%s does not name the id:\n%s", f.name, out)
		}
		if f.name == "terminal" && !strings.Contains(out, "--use-started-id") {
			t.Errorf("the terminal does not say what to do:\n%s", out)
		}
		if f.single && strings.Contains(out, `"score":2`) || f.check != nil && strings.Contains(out, ",2") {
			t.Errorf("%s gives the score:\n%s", f.name, out)
		}
	}
}

func TestTheStyleReachesThePageWhole(t *testing.T) {
	t.Parallel()
	if !strings.Contains(render(t, "html", Options{}, twoLabs()...), pageStyle) {
		t.Error("the page's style differs from page.css")
	}
}

func TestWhoIsBehindAndWhatIsHard(t *testing.T) {
	t.Parallel()
	class, err := survey(slices.Values(twoLabs()), "", true)
	if err != nil {
		t.Fatal(err)
	}
	page := newCoursePage(class, "r-labs", time.Now())
	if len(page.Behind) != 1 || page.Behind[0].ID != "sam" || !slices.Equal(page.Behind[0].NotDone, []string{"db"}) {
		t.Errorf("behind: %+v", page.Behind)
	}
	if first := page.Hardest[0]; first.ID != "second-run" || first.Percent != 50 || first.Lab.Page != "./r-labs/web.html" {
		t.Errorf("hardest: %+v", first)
	}
}

func TestEveryCauseCounts(t *testing.T) {
	t.Parallel()
	var results []grader.Result
	for i := range 12 {
		results = append(results, graded(fmt.Sprint("learner", i), func(r *grader.Result) {
			checks := r.Steps[0].Checks
			if i < 5 {
				checks[0] = fail("a prediction", 1, "There is no answer.", "", 0)
				checks[0].Type, checks[0].Reason = "answer", grader.ReasonUnanswered
			}
			checks[1] = fail("the handler ran", 1, fmt.Sprintf("The port is %d.", i), "", 0)
			checks[1].Reason = "not-notified"
		}))
	}
	class, err := survey(slices.Values(results), "", true)
	if err != nil {
		t.Fatal(err)
	}
	causes, blank := class.Labs[0].Causes(), class.Labs[0].Unanswered()
	if len(causes) != 1 || causes[0].Count != 12 || !causes[0].Varies || len(blank) != 1 || blank[0].Count != 5 || blank[0].Varies {
		t.Errorf("causes %+v, unanswered %+v", causes, blank)
	}
}

func TestCopies(t *testing.T) {
	t.Parallel()
	var results []grader.Result
	for i := range 16 {
		result := passed()
		result.Submission = fmt.Sprint("l", i)
		result.Fingerprints = map[string]string{"site.yml": "natural:200", "answers.txt": fmt.Sprint(i, ":40")}
		switch {
		case i < 3:
			result.Fingerprints["site.yml"] = "copied:200"
		case i < 5:
			result.Fingerprints["site.yml"] = "short:10"
		case i == 5:
			result.ValuesOf = []string{"l0"}
		}
		results = append(results, result)
	}
	class, err := survey(slices.Values(results), "", false)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"l0, l1, l2: the same work in site.yml", "l5: holds the parameter values of l0",
		"most of the class: the same work, which may be the one natural answer, in site.yml (11 of 16)",
	}
	if got := class.copies(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOlderResultsOfALabInEachLearnersFolder(t *testing.T) {
	t.Parallel()
	var results []grader.Result
	for _, path := range []string{"class/ada/web", "class/bob/web", "class/ada/db"} {
		result := wrong()
		result.Lab = path[len("class/ada/"):]
		result.Submission, result.Learner = path, result.Lab
		results = append(results, result)
	}
	if got, want := render(t, "csv", Options{}, results...), "learner,web,db,total\nada,2,2,28.57\nbob,2,,14.29\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAStepIsNotHardForAnEarlierFault(t *testing.T) {
	t.Parallel()
	failed := func(id, reason, message string, checks ...grader.CheckResult) grader.StepResult {
		return grader.StepResult{ID: id, Status: grader.Failed, Reason: reason, Message: message, Checks: checks}
	}
	var lab labSummary
	lab.countSteps(grader.Result{Status: grader.Failed, Steps: []grader.StepResult{
		failed("typo", "tool-error", "No such type."), failed("again", "tool-error", "No such type."),
		failed("needs", "", "", grader.CheckResult{Status: grader.Failed, Reason: grader.ReasonWorkNotDone}),
		failed("wrong", "", "", grader.CheckResult{Status: grader.Failed}), failed("unwritten", grader.ReasonNoScript, "Write it."),
	}})
	var hard []string
	for _, column := range lab.Steps {
		if column.Tried > 0 {
			hard = append(hard, column.ID)
		}
	}
	if !slices.Equal(hard, []string{"typo", "wrong"}) {
		t.Errorf("tried: %v", hard)
	}
}
