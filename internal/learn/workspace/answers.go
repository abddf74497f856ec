package workspace

import (
	"errors"
	"io/fs"

	"labctl/internal/lab/answers"
	"labctl/internal/lab/normalize"
)

// Answers reads the answer sheet. One that is missing is empty.
func (f *Folder) Answers() answers.Sheet {
	_, data, _ := f.sheet()
	return answers.Parse(data)
}

// Answer writes one answer on the sheet, and leaves the rest of it as it is.
func (f *Folder) Answer(id, text string) error {
	defer lockChanges(f.Dir)()
	name, data, err := f.sheet()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.Write(name, answers.Set(data, id, text))
}

// sheet is the file of answers that a grade would read: the name that it was saved under, and its text as UTF-8.
func (f *Folder) sheet() (name string, data []byte, err error) {
	work, err := f.normalised()
	if err != nil { // a folder that is over its limits still has a sheet
		data, err = f.Read(answers.FileName)
		return answers.FileName, data, err
	}
	name = work.Saved(answers.FileName)
	if file := work.Files[answers.FileName]; file.Data != nil {
		return name, file.Data, nil
	}
	data, err = f.Read(name)
	return name, data, err
}

// normalised is the learner's files as a replay takes them.
func (f *Folder) normalised() (*normalize.Work, error) {
	submission, err := f.Submission()
	if err != nil {
		return nil, err
	}
	return normalize.Submission(f.Lab, submission.Files), nil
}
