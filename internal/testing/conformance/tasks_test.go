//go:build linux

package conformance

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A taskList is the section "tasks" of a case. Each line is a task in YAML's flow style, without its outer
// braces, or "$ " and a shell command that shows what the tasks did. The want repeats each line, with its result.
//
// Two comments, in the header or after a task, name keys of results. "# varies:" are left out, as they change
// from run to run. "# ours:" are worded by labctl itself: they are recorded, and only their presence is compared.
// "warnings" among those lets a task's warnings differ.
type taskList []listedTask

type listedTask struct {
	text         string
	varies, ours []string
}

func (c testCase) taskList() (list taskList) {
	header := func(name string) string {
		_, rest, _ := strings.Cut(string(c.Comment), "\n# "+name+": ")
		line, _, _ := strings.Cut(rest, "\n")
		return " " + line
	}
	for line := range strings.Lines(c.section("tasks")) {
		line, ours, _ := strings.Cut(line, " # ours: ")
		line, varies, _ := strings.Cut(line, " # varies: ")
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			list = append(list, listedTask{line, strings.Fields(varies + header("varies")), strings.Fields(ours + header("ours"))})
		}
	}
	return list
}

const playTasks = "ANSIBLE_DEPRECATION_WARNINGS=0 ANSIBLE_PIPELINING=1 ansible-playbook -v -i web1, tasks.yml 2>&1"

// playbook makes a play of the tasks, with more keywords, such as "become: true".
func (list taskList) playbook(keywords ...string) string {
	var play strings.Builder
	fmt.Fprintf(&play, "- hosts: all\n  %s\n  gather_facts: false\n  ignore_errors: true\n  tasks:\n", strings.Join(keywords, "\n  "))
	for i, task := range list {
		text := task.text
		if command, isShell := strings.CutPrefix(text, "$ "); isShell {
			text = "raw: " + strconv.Quote("exec 2>&1; "+command)
		}
		fmt.Fprintf(&play, "    - {name: task %d, %s}\n", i, text)
	}
	return play.String()
}

var (
	taskHeading   = regexp.MustCompile(`(?m)^(?:TASK \[task \d+\]|PLAY RECAP) \*+$`)
	verboseResult = regexp.MustCompile(`(?ms)^(ok|changed|skipping|fatal): \[web1\](?:: [A-Z]+!)?(?: => (\{[^\n]*\}|\{$.*?^\}))?$`)
	warningLine   = regexp.MustCompile(`(?m)^\[WARNING\].*\n`)
)

// transcript turns what playTasks printed into a want. The output of a play that broke off is left as it is.
func (list taskList) transcript(output string) string {
	parts := taskHeading.Split(output, -1)
	if len(parts) != len(list)+2 {
		return output
	}
	var kept strings.Builder
	keep := func(text string) {
		for line := range strings.Lines(text) {
			line = strings.TrimRight(line, " \r\n")
			if line != "" {
				kept.WriteString("  " + line + "\n")
			}
		}
	}
	for i, task := range list {
		kept.WriteString(task.text + "\n")
		part := parts[i+1]
		found := verboseResult.FindStringSubmatch(part)
		var result map[string]any
		if found == nil || found[2] != "" && json.Unmarshal([]byte(found[2]), &result) != nil {
			keep(part)
			continue
		}
		if strings.HasPrefix(task.text, "$ ") {
			keep(fmt.Sprint(result["stdout"]))
			continue
		}
		keep(strings.Join(warningLine.FindAllString(part, -1), ""))
		before, _, _ := strings.Cut(warningLine.ReplaceAllString(part, ""), found[0])
		diff, _, _ := strings.Cut(before, "[ERROR]:")
		keep(diff)
		for _, key := range slices.Concat(task.varies, []string{"stdout_lines", "stderr_lines"}) {
			delete(result, key)
		}
		if packages, listed := result["results"].([]any); listed { // dnf's are in no fixed order
			slices.SortFunc(packages, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
		keep(found[1] + " " + compactJSON(result))
	}
	return kept.String()
}

// withoutOurWords blanks, in a transcript, the values that need not match.
func (list taskList) withoutOurWords(transcript string) string {
	var kept strings.Builder
	current := -1
	for line := range strings.Lines(transcript) {
		if !strings.HasPrefix(line, "  ") {
			current++
		}
		status, encoded, _ := strings.Cut(strings.TrimSpace(line), " ")
		var result map[string]any
		var ours []string
		if current >= 0 && current < len(list) {
			ours = list[current].ours
		}
		if status == "[WARNING]:" && slices.Contains(ours, "warnings") {
			continue
		}
		if len(ours) > 0 && json.Unmarshal([]byte(encoded), &result) == nil {
			for _, key := range ours {
				if _, has := result[key]; has {
					result[key] = "..."
				}
			}
			line = "  " + status + " " + compactJSON(result) + "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

func compactJSON(result map[string]any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(result) // it came from JSON
	return strings.TrimSpace(text.String())
}
