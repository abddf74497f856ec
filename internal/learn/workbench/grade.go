package workbench

import (
	"context"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/normalize"
	"labctl/internal/learn/workbench/picture"
	"labctl/internal/learn/workspace"
)

// reportView is one replay of the folder.
type reportView struct {
	Result   grader.Result          `json:"result"`
	Pictures map[string]picture.Set `json:"pictures"` // by step
	// Answers are those that were graded, so that no verdict is shown beside a newer answer.
	Answers map[string]answerView `json:"answers"`
	// Begun holds the steps for which the learner has changed a file, and Unscripted those whose script has no commands yet.
	Begun      map[string]bool `json:"begun"`
	Unscripted map[string]bool `json:"unscripted"`
}

// grade is the replay of labctl check, with a look at the nodes after each step.
func (b *bench) grade(ctx context.Context, folder *workspace.Folder) reportView {
	submission, err := folder.Submission()
	files := normalize.Submission(folder.Lab, submission.Files).Files
	view := reportView{
		Pictures: map[string]picture.Set{}, Answers: answerViews(answers.Parse(files[answers.FileName].Data)),
		Begun: folder.Begun(files), Unscripted: map[string]bool{},
	}
	for _, step := range folder.Lab.Steps {
		script, laid := files[step.Files+"/"+step.Script]
		if !laid {
			script = files[step.Script]
		}
		view.Unscripted[step.ID] = step.Script != "" && !workspace.HasCommands(script.Data)
	}
	if err == nil {
		view.Result, err = b.replay(ctx, folder, submission, view.Pictures)
	}
	if err != nil {
		view.Result = grader.Ungraded(folder.Lab, submission, err)
	}
	view.Result = report.Conceal(view.Result)
	return view
}

func (b *bench) replay(ctx context.Context, folder *workspace.Folder, submission grader.Submission, pictures map[string]picture.Set) (grader.Result, error) {
	checker, err := b.checker(folder)
	if err != nil {
		return grader.Result{}, err
	}
	replay, err := checker.Grader.Begin(ctx, submission)
	if err != nil {
		return grader.Result{}, err
	}
	defer checker.Discard(b.ctx, replay)
	recorder := picture.NewRecorder(folder.Lab, folder.Lang)
	for step := range replay.Steps(ctx) {
		pictures[step.ID] = recorder.Draw(ctx, replay.Session(), step, replay.Transcript(step.ID))
	}
	result := replay.Result()
	folder.Record(result)
	return result, nil
}
