package mutate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"labctl/internal/lab/answers"
	"labctl/internal/lab/check"
	"labctl/labs"
)

// breakText is for INI files, templates and the like: it drops lines and settings, and changes values.
func breakText(text string) []edit {
	value := regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}|([\w.]+) ?= ?"?([^\s"{]+)"?|\b\d+(?:\.\d+)*\b`)
	var edits []edit
	for offset, line := range codeLines(text) {
		edits = append(edits, dropLines(text, offset, offset, brief(line)))
		for _, at := range value.FindAllStringSubmatchIndex(line, -1) {
			switch found := line[at[0]:at[1]]; {
			case strings.HasPrefix(found, "{%"):
			case strings.HasPrefix(found, "{{"):
				edits = append(edits, change(offset+at[0], found, "1"))
			case at[2] < 0:
				edits = append(edits, change(offset+at[0], found, another(found)))
			default:
				old := line[at[4]:at[5]]
				edits = append(edits, change(offset+at[4], old, another(old)))
				if strings.HasSuffix(line[:at[0]], " ") {
					edits = append(edits, edit{offset + at[0] - 1, offset + at[1], "", "drop " + line[at[2]:at[3]]})
				}
			}
		}
	}
	return edits
}

// breakScript drops each command and each option, and changes what is given as NAME=VALUE.
func breakScript(text string) []edit {
	option := regexp.MustCompile(`\s--?[a-zA-Z][\w-]*(=\S+)?`)
	setting := regexp.MustCompile(`\w=([\w./]+)`)
	heredoc := regexp.MustCompile(`[^<]<<-?\s*['"]?(\w+)`)
	var edits []edit
	end := 0
	for start, line := range codeLines(text) {
		if start < end {
			continue
		}
		for end = lineEnd(text, start); strings.HasSuffix(text[:end], "\\\n") && end < len(text); {
			end = lineEnd(text, end)
		}
		command := text[start:end]
		if marker := heredoc.FindStringSubmatch(command); marker != nil {
			for last := ""; last != marker[1] && end < len(text); end = lineEnd(text, end) {
				last = strings.TrimSpace(text[end:lineEnd(text, end)])
			}
		}
		if onlyLooks(command) {
			continue
		}
		edits = append(edits, dropLines(text, start, end, brief(line)))
		for _, at := range option.FindAllStringIndex(command, -1) {
			name := strings.TrimSpace(command[at[0]:at[1]])
			if !slices.Contains([]string{"-no-color", "-input=false", "-v", "-vv", "-vvv"}, name) {
				edits = append(edits, edit{start + at[0], start + at[1], "", "drop " + brief(name)})
			}
		}
		for _, at := range setting.FindAllStringSubmatchIndex(command, -1) {
			if old := command[at[2]:at[3]]; !strings.HasSuffix(command[:at[2]], "-input=") {
				edits = append(edits, change(start+at[2], old, another(old)))
			}
		}
	}
	return edits
}

// onlyLooks reports whether a command just shows something, or sets the shell up.
func onlyLooks(command string) bool {
	if strings.HasPrefix(strings.TrimSpace(command), "jq ") { // the signs in its program mean nothing to the shell
		command = regexp.MustCompile(`'[^']*'`).ReplaceAllString(command, "")
	}
	words := strings.Fields(strings.NewReplacer("'", "", `"`, "").Replace(command))
	if len(words) > 2 && words[0] == "ssh" {
		words = words[2:]
	}
	viewers := []string{"cat", "diff", "echo", "grep", "head", "jq", "ls", "od", "set", "sha1sum", "sha256sum", "stat", "tail", "wc"}
	readsState := len(words) > 2 && words[1] == "state" && (words[2] == "list" || words[2] == "show")
	return len(words) == 0 || (readsState || slices.Contains(viewers, path.Base(words[0]))) && !strings.ContainsAny(command, ">;&|`(")
}

// breakAnswers drops each answer and gives a wrong one. Predictions are left alone: any earns its points.
func breakAnswers(lab *labs.Lab, text string) []edit {
	sheet := answers.Parse([]byte(text))
	starts := lineStarts(text)
	var edits []edit
	for _, step := range lab.Steps {
		for _, question := range step.Questions() {
			given := sheet[question.ID]
			if len(given.Items) == 0 || question.Kind == check.Prediction || given.Last >= len(starts) {
				continue
			}
			wrong := strings.Join(append([]string{another(given.Items[0])}, given.Items[1:]...), ", ")
			if letters := given.Letters(); len(question.Choices) > 0 && len(letters) > 0 {
				wrong = check.Letter((int(letters[0][0]-'a') + 1) % len(question.Choices))
			}
			start, end := starts[given.Line-1], starts[given.Last]
			edits = append(edits,
				edit{start, end, "", "drop the answer to " + question.ID},
				edit{start, end, question.ID + ": " + wrong + "\n", "answer " + question.ID + " with " + brief(wrong)})
		}
	}
	return edits
}

// lineStarts holds the offset of each line, and then that of the end.
func lineStarts(text string) []int {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}
