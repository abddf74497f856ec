package report

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/grader"
	"labctl/internal/base/term"
	"labctl/internal/class/submission"
)

const (
	// commandMark starts a workflow command of the older kind, anywhere in a line of a job's log.
	commandMark = "##["
	// GitHub keeps this many annotations of each level, and 4096 characters of each.
	annotationsKept = 10
	annotationBytes = 4000
)

// writeGitHub writes the job's log and annotations, and appends the job's summary to the file that
// GitHub names. Where there is no such file the summary takes the log's place.
func writeGitHub(j *job) error {
	summary, err := j.markdown()
	if err != nil {
		return err
	}
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		resume := j.stopCommands()
		j.printf("%s", summary)
		resume()
		j.annotations()
		return nil
	}
	resume := j.stopCommands()
	err = j.terminal()
	resume()
	if err != nil {
		return err
	}
	j.annotations()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(summary)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot write the job summary: %w", err), j.Flush())
	}
	return nil
}

// annotations marks wrong work as errors, and what could not be graded as warnings.
func (j *job) annotations() {
	written := map[string]int{}
	annotate := func(level, title, dir string, f finding) {
		written[level]++
		if written[level] > annotationsKept {
			return
		}
		var place string
		if file := repositoryPath(dir, f.file); file != "" {
			place = "file=" + escapeProperty(file) + ","
			if f.line > 0 {
				place += fmt.Sprintf("line=%d,", f.line)
			}
		} else {
			f.message = f.String()
		}
		j.printf("::%s %stitle=%s::%s\n", level, place, escapeProperty(title), escapeCommand(clip(f.message, annotationBytes)))
	}
	several := !j.isAlone()
	for result := range j.results {
		prefix := ""
		if several {
			prefix = term.Line(result.Submission) + ": "
		}
		if result.Course != nil {
			prefix += term.Line(result.Lab) + ": "
		}
		if result.Withheld == grader.NotHandedIn {
			continue
		}
		if result.Withheld != "" && result.Status != grader.Error {
			annotate("warning", prefix+"Score held back", "", finding{message: summary(result)})
		}
		if result.Status == grader.Error {
			cause := ownCause(result)
			cause.message = cmp.Or(cause.message, headline(result))
			annotate("warning", prefix+"Could not grade", result.Submission, cause)
			continue
		}
		var told []finding
		if result.Message != "" {
			told = []finding{{message: clean(result.Message)}}
			annotate("error", prefix+verdict(result), "", told[0])
		}
		for _, step := range result.Steps {
			for _, f := range findings(step) {
				if step.Status == grader.Failed && !slices.ContainsFunc(told, f.sameCause) {
					told = append(told, f)
					annotate("error", prefix+stepTitle(step), result.Submission, f)
				}
			}
		}
	}
}

// repositoryPath returns a file of the submission in dir as GitHub knows it, or "" if GitHub cannot.
func repositoryPath(dir, file string) string {
	if !filepath.IsLocal(file) || submission.IsArchive(dir) {
		return ""
	}
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		return file // the submission is a repository, wherever it was checked out
	}
	path := filepath.Join(term.Line(dir), file)
	if workspace := os.Getenv("GITHUB_WORKSPACE"); workspace != "" {
		absolute, _ := filepath.Abs(path)
		if relative, err := filepath.Rel(workspace, absolute); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
	}
	if !filepath.IsLocal(path) {
		return file
	}
	return filepath.ToSlash(path)
}

func escapeCommand(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(defusePlain(text))
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeCommand(text))
}

// defuseMarkup keeps XML or HTML that is printed in a job's log from being obeyed.
func defuseMarkup(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, commandMark, "#&#35;["), "::", ":&#58;")
}

// defusePlain is defuseMarkup for text that has no way to escape a character.
func defusePlain(text string) string { return strings.ReplaceAll(text, commandMark, "## [") }
