package grader_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"labctl/grader"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

func gradeInSandbox(t *testing.T, lab string, files ...string) grader.Result {
	t.Helper()
	nodetest.Need(t, "sandbox")
	result := nodetest.Grade(t, "sandbox", nodetest.Lab(t, lab), nodetest.Files(files...))
	nodetest.Expect(t, result)
	return result
}

func TestAnswersBlockOnlyWhereThereIsNoOtherCheck(t *testing.T) {
	t.Parallel()
	gradeInSandbox(t, `
[[steps]]
id = "work"
run = "true"
checks = [
  {type = "exit"},
  {type = "answer", id = "slip", question = "?", accept = "1", title = "fails: is not right"},
  {type = "answer", id = "blank", question = "?", accept = "1", title = "fails: no answer"},
]
[[steps]]
id = "quiz"
needs = ["work"]
checks = [{type = "answer", id = "only", question = "?", accept = "1", title = "fails: no answer"}]
[[steps]]
id = "last"
needs = ["quiz"]
run = "true"
checks = [{type = "exit", title = "blocked: It needs the step quiz"}]`, "answers.txt", "slip: 2\n")
}

func TestPointsWaitForWhatTheyRequire(t *testing.T) {
	t.Parallel()
	result := gradeInSandbox(t, `
[[steps]]
id = "undone"
run = "touch here"
checks = [
  {type = "exit", requires = "quiet", title = "fails: counts only once another check passes: fails: does not exist"},
  {type = "exit", requires = "undone", label = "quiet", title = "fails: counts only"},
  {type = "file", path = "work", title = "fails: does not exist"},
  {type = "file", path = "here", label = "a", requires = "b"},
  {type = "exit", label = "b", requires = "a"},
  {type = "exit", code = 1, requires = "undone", title = "fails: should exit with 1"},
]
[[steps]]
id = "done"
run = "true"
checks = [
  {type = "exit"},
  {type = "answer", id = "q", question = "?", accept = "1", title = "fails: no answer"},
  {type = "exit", code = 1, hidden = true, title = "fails: should exit"},
  {type = "exit", requires = ["done", "a"]},
  {type = "exit", requires = "done", hidden = true, title = "fails: counts only"},
  {type = "exit", requires = "undone", title = "fails: once a check of the step undone passes"},
]`)
	if got := result.Steps[0].Checks[1]; result.Score != 4 || got.Reason != grader.ReasonWorkNotDone {
		t.Errorf("the score is %d, and the reason %q", result.Score, got.Reason)
	}
}

func TestATrialTriesASecondInputAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	result := gradeInSandbox(t, twoNodes+`
[[steps]]
id = "first"
script = "copy.sh"
before = [{node = "web1", run = "mkdir -p /srv/app/kind; echo old > '/srv/app/it is'; ln -s a /srv/app/link; chmod 750 /srv/app; ls -i /srv/app/it* > /srv/inode"}]

[[steps.checks]]
type = "trial"
title = "fails: another input. fixed should be \"two\\n\", but is \"one\\n\". Read it."
before = [{run = "echo two > input"}]
restore = {control = ["input", "output"]}
checks = [{type = "file", path = "output", content = "two\n"}, {type = "file", path = "fixed", content = "two\n", advice = "Read it."}]

[[steps.checks]]
type = "trial"
title = "another command"
run = "ssh web1 sudo bash -c \"'cd /srv/app; echo new >> it*; rmdir kind; touch kind extra .hidden /srv/fresh; ln -sfn b link; chmod 777 .'\"; exit 3"
restore = {web1 = ["/srv/app", "/srv/fresh"]}
after = [{run = "touch cleaned"}]
checks = [{type = "exit", code = 3}, {type = "file", node = "web1", path = "/srv/app/it is", changed = true}, {type = "file", node = "web1", path = "/srv/fresh"}]

[[steps.checks]]
type = "trial"
title = "error: has no ansible-console"
run = "ansible-console"
checks = [{type = "exit"}]

[[steps.checks]]
type = "file"
path = "cleaned"
kind = "absent"

[[steps]]
id = "later"
checks = [
  {type = "file", path = "output", content = "one\n"},
  {type = "file", path = "cleaned"},
  {type = "file", node = "web1", path = "/srv/app", mode = "0750"},
  {type = "file", node = "web1", path = "/srv/app/link", kind = "link", target = "a"},
  {type = "command", node = "web1", run = "ls -i /srv/app/it* | cmp - /srv/inode; cat /srv/app/it*; ls -Ap /srv /srv/app /tmp", stdout = "old\n/srv:\napp/\ninode\n\n/srv/app:\nit is\nkind/\nlink\n\n/tmp:\n"},
]`, "copy.sh", "cp input output; echo one > fixed\n", "input", "one\n")
	if got := result.Steps[0].Checks[0].Reason; got != "wrong-content" {
		t.Errorf("the trial's reason is %q", got)
	}
}

func TestRequiresAndTrialsAreValidated(t *testing.T) {
	t.Parallel()
	for checks, want := range map[string]string{
		`{type = "exit", requires = "lable"}, {type = "exit", label = "label"}`:             `Did you mean "label"?`,
		`{type = "exit", requires = "one"}`:                                                 "stands for no other check",
		`{type = "exit", requires = "h"}, {type = "exit", label = "h", hidden = true}`:      "cannot require a hidden one",
		`{type = "exit", label = "one"}`:                                                    "a step has the id",
		`{type = "trial", checks = [{type = "exit"}]}`:                                      "a trial needs a title",
		`{type = "trial", title = "t", checks = []}`:                                        "at least one check",
		`{type = "trial", title = "t", checks = [{type = "exit", points = 2}]}`:             "points belongs on the trial",
		`{type = "trial", title = "t", checks = [{type = "answer"}]}`:                       "cannot hold a check of the type answer",
		`{type = "trial", title = "t", checks = [{type = "exot"}]}`:                         "unknown check type",
		`{type = "trial", title = "t", checks = [{type = "exit"}], restore = {web = "/a"}}`: `unknown node "web"`,
		`{type = "trial", title = "t", checks = [{type = "exit"}], restore.control = "."}`:  `cannot restore "."`,
	} {
		text := "format = 1\ntitle = 'x'\n[[steps]]\nid = 'one'\nrun = 'true'\nchecks = [" + checks + "]"
		if _, err := labs.Load(fstest.MapFS{labs.FileName: {Data: []byte(text)}}, "x", labs.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", checks, err, want)
		}
	}
}

func TestALinkIsRightIfItLeadsToTheRightFile(t *testing.T) {
	t.Parallel()
	gradeInSandbox(t, `
[[steps]]
id = "links"
run = "mkdir d e; touch d/f e/f; ln -s d alias; cd d; ln -s f near; ln -s ../alias/./f round; ln -s near chain; ln -s ../e/f other; ln -s d/f dangling; ln -s gone/../f lost; ln -s loop loop; ln -s $PWD/f whole"
checks = [
  {type = "file", kind = "link", target = "/workspace/d/f", path = "d/near"},
  {type = "file", kind = "link", target = "/workspace/d/f", path = "d/round"},
  {type = "file", kind = "link", target = "/workspace/d/f", path = "alias/chain"},
  {type = "file", kind = "link", target = "f", path = "d/whole"},
  {type = "file", kind = "link", target = "/workspace/d/", path = "alias"},
  {type = "file", kind = "link", target = "/workspace/d/f", path = "d/other", title = "fails: but has ../e/f"},
  {type = "file", kind = "link", target = "/workspace/d/f", path = "d/dangling", title = "fails: but has d/f"},
  {type = "file", kind = "link", target = "/workspace/d/f", path = "d/lost", title = "fails: but has gone/../f"},
  {type = "file", kind = "link", target = "/workspace/d/f", path = "d/loop", title = "fails: but has loop"},
]`)
}

func TestTheAppliesOfAStepCountTogether(t *testing.T) {
	t.Parallel()
	gradeInSandbox(t, `
[[steps]]
id = "create"
run = "terraform apply -auto-approve -target=terraform_data.a; tofu apply -auto-approve; tofu apply -auto-approve"
checks = [
  {type = "order", action = "create", addresses = ["terraform_data.a", "terraform_data.b"]},
  {type = "order", action = "create", addresses = ["terraform_data.a", "terraform_data.loose"], title = "fails: only luck"},
  {type = "plan", stage = "applied", targets = [], create = ["terraform_data.a", "terraform_data.b", "terraform_data.loose"]},
  {type = "plan", stage = "applied", empty = true},
  {type = "plan", stage = "applied", create = ["terraform_data.b"], title = "fails: should create terraform_data.b, not terraform_data.a"},
]
[[steps]]
id = "destroy"
run = "tofu destroy -auto-approve -target=terraform_data.b; tofu destroy -auto-approve"
checks = [{type = "order", action = "delete", addresses = ["terraform_data.b", "terraform_data.a"]}]`, "main.tf", `
resource "terraform_data" "a" {}
resource "terraform_data" "b" { input = terraform_data.a.id }
resource "terraform_data" "loose" {}`)
}

func TestAStepsCauseIsTheRealFault(t *testing.T) {
	t.Parallel()
	const failing, asked = `{type = "file", path = "x", title = "fails: "}`, `{type = "answer", id = "q%", question = "?", kind = "prediction", title = "fails: no answer"}`
	cases := []struct{ script, checks, reason, file string }{
		{"ansible-playbook broken.yml; ansible localhost -m ping", failing, "tool-error", "broken.yml"},
		{"ansible-playbook broken.yml; ansible-playbook missing.yml", failing, "tool-error", "broken.yml"},
		{"ansible-playbook broken.yml", asked, "tool-error", "broken.yml"},
		{"ansible-playbook broken.yml", `{type = "recap", failed = 1, title = "fails: "}`, "tool-error", "broken.yml"},
		{"ansible-playbook fails.yml", failing, "task-failed", "fails.yml"},
		{"cd nowhere\nansible-playbook missing.yml", failing, "script-error", "f.sh"},
		{"ansible-playbook fails.yml", `{type = "recap", failed = 1}, ` + failing, "", ""},
		{"ansible-playbook fails.yml; true", `{type = "exit"}, ` + asked, "", ""},
		{"ansible-playbook missing.yml; ansible-playbook works.yml", failing, "", ""},
	}
	const header = "- hosts: localhost\n  gather_facts: false\n"
	lab, files := "", []string{"broken.yml", header + "  taks: []", "fails.yml", header + "  tasks: [fail: {}]", "works.yml", header + "  tasks: [debug: {}]"}
	for i, c := range cases {
		id := string(rune('a' + i))
		lab += strings.ReplaceAll("[[steps]]\nid = '%'\nscript = '%.sh'\nchecks = ["+c.checks+"]\n", "%", id)
		files = append(files, id+".sh", c.script)
	}
	for i, step := range gradeInSandbox(t, lab, files...).Steps {
		if step.Reason != cases[i].reason || step.File != cases[i].file {
			t.Errorf("%q: got %q in %q: %s", cases[i].script, step.Reason, step.File, step.Message)
		}
	}
}
