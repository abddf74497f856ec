package shell

import (
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"labctl/grader"
	"labctl/internal/lab/answers"
	"labctl/internal/learn/workspace"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

// inWords holds, by lab and step, the commands for what a guide asks in prose and a learner would type.
var inWords = map[string][]string{
	"shared-state/locked": {
		`tofu force-unlock -force "$(tofu plan -no-color 2>&1 | awk '$1 == "ID:" {print $2}')"`,
		"tofu plan",
	},
	"inventory-merge/graph-diff": {
		"ansible-inventory -i sources/site.ini -i sources/migration.ini --graph > ci/graph.txt",
		"ansible-inventory -i sources/site.ini -i sources/migration.ini --graph | diff ci/graph.txt -",
	},
}

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// TestEveryLabCanBeTakenByItsGuide types the guide's commands, makes the solution's edits in the shell,
// and saves, step by step.
func TestEveryLabCanBeTakenByItsGuide(t *testing.T) {
	need.Thorough(t)
	t.Parallel()
	for _, name := range labs.BuiltinNames() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder, _, err := workspace.Start(name, t.TempDir(), workspace.Options{Lang: "en"})
			if err != nil {
				t.Fatal(err)
			}
			nodetest.Need(t, "sandbox")
			l := sitDownAt(t, folder, "sandbox", folder.Lab.Steps[0].ID)
			for i := range folder.Lab.Steps {
				l.takeStep(&folder.Lab.Steps[i])
			}
			if result := l.live.currentChecker().Check(t.Context(), nil); result.Status != grader.Passed {
				t.Errorf("the folder has %d of %d points", result.Score, result.MaxScore)
			}
		})
	}
}

func (l *learner) takeStep(step *labs.Step) {
	l.t.Helper()
	solution, err := l.folder.Lab.Solution()
	guide, guideErr := l.folder.Guide()
	if err != nil || guideErr != nil {
		l.t.Fatal(err, guideErr)
	}
	key := answers.Parse(solution[answers.FileName].Data)
	for _, question := range step.Questions() {
		l.enter("answer " + question.ID + " " + Quote(key[question.ID].Text))
	}
	var blocks string
	for _, block := range shellBlock.FindAllStringSubmatch(guide.Sections[step.ID], -1) {
		blocks += block[1]
	}
	commands := l.linesOf(blocks)
	switch typed, listed := inWords[l.folder.Lab.Name+"/"+step.ID]; {
	case listed:
		l.enter(typed...)
	case step.Script == "":
		l.enter(commands...)
		l.editAsTheSolutionDoes(step, solution, true)
	case strings.Contains(blocks, step.Script): // the guide has the script edited, and then run
		l.editAsTheSolutionDoes(step, solution, true)
		l.enter(commands...)
	case len(commands) > 0:
		l.editAsTheSolutionDoes(step, solution, false)
		l.enter(commands...)
	default: // the learner runs the starter's script, and then finds the commands
		l.editAsTheSolutionDoes(step, solution, false)
		l.enter("bash " + step.Script)
		for _, line := range l.linesOf(string(solution[step.Script].Data)) {
			if !hasLine(l.file(step.Script), line) {
				l.enter(line)
			}
		}
	}
	l.run("save --yes", "✓ "+step.ID+" passed")
}

func (l *learner) linesOf(script string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		l.t.Fatal(err)
	}
	var lines []string
	for _, statement := range file.Stmts {
		lines = append(lines, strings.ReplaceAll(format(statement), "\t", "  "))
	}
	return lines
}

var pause = regexp.MustCompile(`control:\S*\$ $|Enter a value:\S* \S*$|\[y/N\] $`)

// enter types lines, and says yes to what they ask.
func (l *learner) enter(lines ...string) {
	l.t.Helper()
	for _, line := range lines {
		for reply := line; reply != ""; {
			l.send(reply)
			l.until("a prompt after "+line, func() bool {
				l.mu.Lock()
				defer l.mu.Unlock()
				found := pause.FindString(l.screen.String()[l.read:])
				if found == "" {
					return false
				}
				l.read, reply = l.screen.Len(), "yes"
				if strings.HasPrefix(found, "control:") {
					reply = ""
				}
				return true
			})
		}
	}
}

func (l *learner) editAsTheSolutionDoes(step *labs.Step, solution labs.Files, scriptToo bool) {
	l.t.Helper()
	differences, err := l.folder.Solution(step)
	if err != nil {
		l.t.Fatal(err)
	}
	for _, difference := range differences {
		file, wanted := solution[difference.Path]
		name, deleted := strings.CutSuffix(strings.TrimPrefix(difference.Path, step.Files+"/"), labs.DeletedSuffix)
		switch {
		case name == answers.FileName || name == step.Script && !scriptToo:
		case !wanted || deleted:
			l.enter("rm " + Quote(name))
		default:
			l.enter(fmt.Sprintf("mkdir -p %s && base64 -d > %s <<< '%s'", Quote(path.Dir(name)), Quote(name), base64.StdEncoding.EncodeToString(file.Data)))
		}
	}
}
