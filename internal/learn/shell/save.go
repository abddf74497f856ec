package shell

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"labctl/internal/base/term"
	"labctl/internal/learn/lesson"
	"labctl/labs"
)

// Ask puts a question, and returns the line that answers it. With nobody there to ask, it is nil.
type Ask func(question string) (string, error)

// ErrUnanswered is what an Ask returns when the learner backs out.
var ErrUnanswered = errors.New("stopped, since the question was not answered")

// SaveTried turns the commands of the folder's last shell into their step's script.
func SaveTried(page lesson.Page, ask Ask) error {
	j := loadJournal(page.Folder)
	if len(j.propose()) == 0 {
		return errors.New("there are no commands to save. Try some in `labctl shell`, and type `save` there; edits to files are saved as you make them")
	}
	return j.save(page, page.Folder.Lab.Step(j.kept.Step), ask)
}

// save shows the commands tried, lets the learner choose among them, and writes the script.
func (j *journal) save(page lesson.Page, step *labs.Step, ask Ask) error {
	candidates := j.propose()
	if len(candidates) == 0 {
		return nil
	}
	page.Line("Commands for %s:", page.Colour.Bold(term.Line(step.Script)))
	for i, c := range candidates {
		mark, paint := page.Colour.Green("✓"), page.Colour.Cyan
		if !c.chosen {
			mark, paint = " ", page.Colour.Dim
		}
		lines := strings.Split(term.Safe(c.text), "\n")
		remark := ""
		if c.remark != "" {
			remark = page.Colour.Dim("   (" + c.remark + ")")
		}
		page.Line(" %s %2d  %s%s", mark, i+1, paint(lines[0]), remark)
		for _, line := range lines[1:] {
			page.Line("       %s", paint(line))
		}
	}
	commands := chosen(candidates)
	for ask != nil {
		reply, err := ask("Enter takes the ticked ones; or name others, as in 1 3-5, or none: ")
		if err != nil {
			return err
		}
		if commands, err = pick(candidates, reply); err == nil {
			break
		}
		page.Say("", 0, err.Error(), page.Colour.Red)
	}
	kept, err := j.write(step, commands)
	switch {
	case err != nil:
		return err
	case len(commands) == 0:
		page.Note("%s is as it was.", step.Script)
	case kept != "":
		page.Note("Saved %s. What it held before is in %s.", step.Script, kept)
	default:
		page.Note("Saved %s", step.Script)
	}
	return nil
}

// pick reads a choice of commands, in the order in which they are to run.
func pick(candidates []candidate, reply string) ([]candidate, error) {
	switch reply = strings.ToLower(strings.TrimSpace(reply)); reply {
	case "", "y", "yes":
		return chosen(candidates), nil
	case "none", "n", "no":
		return nil, nil
	case "all":
		return candidates, nil
	}
	var picked []candidate
	for word := range strings.FieldsFuncSeq(reply, func(r rune) bool { return r == ' ' || r == ',' }) {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		if first < 1 || last < first || last > len(candidates) {
			return nil, fmt.Errorf("%q is not a number or a range from 1 to %d", word, len(candidates))
		}
		picked = append(picked, candidates[first-1:last]...)
	}
	return picked, nil
}
