package grader_test

import (
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/testing/nodetest"
)

// The labs of these tests state what must happen in their checks' titles: see nodetest.Expect.

const twoNodes = `
[nodes.web1]
aliases = ["192.168.1.21"]
users = ["deploy", "guest"]
[nodes.web2]
users = ["other"]
`

const inventory = "[web]\n192.168.1.21\nsecond ansible_host=web2\n"

func play(tasks string) string {
	return "- hosts: web\n  gather_facts: false\n  become: true\n  tasks:\n" + tasks
}

func TestFileCommandAndTextChecks(t *testing.T) {
	lab := nodetest.Lab(t, twoNodes+`
[[steps]]
id = "files"
run = '''printf 'a\r\nb\r\n' > dos; printf x > bare; printf '1\n2\n3\n' > three; echo '{"a":[1,2.0],"s":"<"}' > d.json; printf '{\n"a":,}' > bad.json; mkfifo pipe; echo hello; exit 4'''
before = [{node = "web1", run = "install -o guest -g staff -m 2640 /dev/null /srv/f; ln -s f /srv/l; false"}]
checks = [
  {type = "file", node = "web1", path = "/srv/f", kind = "file", owner = "guest", group = "staff", mode = "2640", content = ""},
  {type = "file", node = "web1", path = "/srv/l", kind = "link", target = "f"},
  {type = "file", node = "web1", path = "/srv/l", owner = "guest"},
  {type = "file", node = "web2", path = "/srv/f", kind = "absent"},
  {type = "file", node = "web2", path = "/srv/f", title = "fails: /srv/f on web2 does not exist."},
  {type = "file", node = "web1", path = "/srv/l", kind = "file", title = "fails: should be a file, but is a link"},
  {type = "file", node = "web1", path = "/srv/f", mode = "0644", owner = "root", title = "fails: should have mode 0644, but has 2640. /srv/f on web1 should have owner root, but has guest"},
  {type = "file", path = "dos", content = "a\nb\n", title = 'fails: Windows line endings (\r\n)'},
  {type = "file", path = "bare", content = "x\n", title = "fails: lacks its last newline"},
  {type = "file", path = "three", content = "1\n2 \n3\n", title = 'fails: line 2: expected "2 \n", saw "2\n"'},
  {type = "file", path = "three", content = "1\n2\n", title = "fails: line 3: expected the end of the text"},
  {type = "file", path = "three", contains = ["1", "3"], matches = '^2$', lacks = "4"},
  {type = "file", path = "three", lacks = "3", advice = "Look again.", title = "fails: but line 3 does. Look again."},
  {type = "file", path = "three", contains = "42", secret = true, title = "fails: is not what this step asks for"},
  {type = "file", path = "pipe", contains = "x", title = "fails: is a special file"},
  {type = "command", node = "web2", run = "whoami; echo noise >&2", stdout = "root\n"},
  {type = "command", run = "whoami; pwd", stdout = "learner\n/workspace\n"},
  {type = "command", run = "echo why >&2; exit 3", title = 'fails: should exit with 0, but exited with 3. It said "why"'},
  {type = "command", run = "exit 3", code = 42, secret = true, title = "fails: should not exit with 3."},
  {type = "command", run = "echo no", matches = "yes", title = "fails: should match /yes/"},
  {type = "exit", code = 4},
  {type = "exit", title = "fails: should exit with 0, but exited with 4"},
  {type = "output", contains = "hello"},
  {type = "output", lacks = "hello", title = "fails: should not contain"},
  {type = "json", path = "d.json", query = ".", equals = {s = "<", a = [1, 2]}},
  {type = "json", path = "d.json", query = ".a[]", equals = [1, 2]},
  {type = "json", path = "d.json", query = "$ENV | length", equals = 0},
  {type = "json", path = "d.json", query = ".a[0]", equals = "1", title = 'fails: should be "1", but is 1'},
  {type = "json", path = "d.json", query = ".s.x", equals = 1, title = "fails: does not have the expected shape"},
  {type = "json", path = "bad.json", query = ".", equals = 1, title = "fails: is not JSON (line 2"},
]

[[steps]]
id = "later"
run = "touch -d 2001-01-01 three; echo y >> bare"
checks = [
  {type = "file", path = "dos", since = "files", changed = false},
  {type = "file", path = "bare", changed = true},
  {type = "file", path = "three", since = "files", changed = false, title = "fails: same content, new modification time"},
  {type = "file", path = "dos", changed = true, title = "fails: should have changed during this step"},
]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		result := nodetest.Grade(t, runtime, lab, nil)
		nodetest.Expect(t, result)
		if message := result.Steps[0].Checks[13].Message; strings.Contains(message, "42") {
			t.Errorf("a secret check gave its answer away: %s", message)
		}
	})
}

func TestPlaybookChecks(t *testing.T) {
	lab := nodetest.Lab(t, twoNodes+`
[[steps]]
id = "first"
run = "ansible-playbook -i hosts good.yml"
checks = [
  {type = "recap", node = "web1", changed = 2, skipped = 1, check_mode = false},
  {type = "recap", host = "second", changed = 3},
  {type = "recap", node = "web1", changed = 0, title = 'fails: should say changed=0, but says changed=2. "Write" was changed'},
  {type = "recap", node = "web1", check_mode = true, title = "fails: should have run in check mode"},
  {type = "task", node = "web1", path = "/srv/a", module = "ansible.builtin.copy", outcome = "changed"},
  {type = "task", node = "web1", name = "only SECOND", outcome = "skipped"},
  {type = "task", node = "web1", handler = true, count = 1},
  {type = "task", node = "web1", handler = true, count = 0, title = "fails: no handler should end as ok or changed"},
  {type = "task", node = "web1", name = "Missing", title = "fails: but there was none"},
  {type = "idempotent", title = 'fails: "Write" was changed on web1'},
  {type = "idempotent", rerun = true},
  {type = "file", node = "web1", path = "/srv/a", owner = "root"},
]

[[steps]]
id = "hidden"
run = "ansible-playbook -i hosts hidden.yml"
checks = [
  {type = "recap", node = "web1", changed = 0},
  {type = "idempotent", title = 'fails: /tmp/stamp was created. The task "Stamp" has a changed_when'},
  {type = "idempotent", ignore = ["/tmp/st*"]},
]

[[steps]]
id = "disguised"
run = "ansible-playbook -i hosts disguised.yml"
checks = [{type = "idempotent", title = "fails: /srv/b got different content"}]
before = [{node = "web1", run = "echo 1 > /srv/b; touch -d 2001-01-01 /srv/b"}]

[[steps]]
id = "limited"
run = "ansible-playbook -i hosts good.yml --limit second"
checks = [{type = "idempotent", nodes = ["web2"]}, {type = "idempotent", title = "fails: No task ran on web1"}]

[[steps]]
id = "predicted"
run = "ansible-playbook -i hosts good.yml --check"
checks = [{type = "idempotent", title = "fails: ran in check mode"}]

[[steps]]
id = "local"
run = "ansible-playbook -i hosts local.yml"
checks = [{type = "idempotent", title = "fails: No task ran on web1"}]

[[steps]]
id = "accounts"
run = """
ansible -i 10.9.9.9, all -m ping
ansible -i hosts second -u nobody -m ping
ansible -i hosts 192.168.1.21 -u guest -b -m command -a id
ansible -i hosts 192.168.1.21 -b --become-user guest -m command -a whoami
"""
checks = [
  {type = "output", contains = ["10.9.9.9 | UNREACHABLE", "second | UNREACHABLE", "may not use sudo"], matches = '^guest$'},
]`)
	files := nodetest.Files("hosts", inventory,
		"good.yml", play(`
  - {name: Write, copy: {dest: /srv/a, content: a}, notify: Tell}
  - {name: Only second, file: {path: /srv/d, state: directory}, when: inventory_hostname == 'second'}
  handlers: [{name: Tell, command: "true"}]`),
		"hidden.yml", play("  - {name: Stamp, shell: date > /tmp/stamp, changed_when: false}"),
		"disguised.yml", play("  - {shell: echo 2 > /srv/b; touch -d 2001-01-01 /srv/b, changed_when: false}"),
		"local.yml", play("  - {file: {path: /tmp, state: directory}, connection: local, become: false}"))
	nodetest.Each(t, func(t *testing.T, runtime string) {
		result := nodetest.Grade(t, runtime, lab, files)
		nodetest.Expect(t, result)
		if at := result.Steps[1].Checks[1]; at.File != "hidden.yml" || at.Line != 5 {
			t.Errorf("the hidden write is put at %s:%d, want hidden.yml:5", at.File, at.Line)
		}
	})
}

func TestAnswers(t *testing.T) {
	lab := nodetest.Lab(t, `
[[steps]]
id = "ask"
run = """echo '["x","y"]' > seen.json"""
checks = [
  {type = "answer", id = "right", question = "?", choices = [{text = "A"}, {text = "B", correct = true, explanation = "So it is."}], title = "passes: So it is."},
  {type = "answer", id = "wrong", question = "?", choices = [{text = "A", explanation = "Think again."}, {text = "B", correct = true}], title = "fails: (a) is not right. Think again."},
  {type = "answer", id = "all", question = "?", choices = [{text = "A"}, {text = "B", correct = true}], title = "fails: (a) is not right"},
  {type = "answer", id = "half", question = "?", choices = [{text = "A", correct = true}, {text = "B", correct = true}], title = "fails: more than one choice"},
  {type = "answer", id = "words", question = "?", choices = [{text = "A"}, {text = "B", correct = true}], title = "fails: write the letter"},
  {type = "answer", id = "free", question = "?", accept = ["Play vars"]},
  {type = "answer", id = "blank", question = "What?", accept = "x", title = 'fails: no answer to "blank" yet. What?'},
  {type = "answer", id = "count", question = "?", measure = {run = "echo 0644"}},
  {type = "answer", id = "miss", question = "?", measure = {run = "echo 77"}, title = "fails: not what this run showed"},
  {type = "answer", id = "unseen", question = "?", measure = {run = "cat nothing"}, title = "fails: nothing to measure yet"},
  {type = "answer", id = "list", question = "?", measure = {path = "seen.json", query = "."}},
  {type = "answer", id = "guess", question = "?", kind = "prediction", measure = {run = "echo 5"}, title = 'passes: You predicted "3"; the outcome was "5"'},
  {type = "answer", id = "guess-again", question = "?", kind = "prediction", choices = [{text = "Sun."}, {text = "Rain.", correct = true}], title = 'passes: the outcome was "b". b) Rain.'},
]`)
	sheet := "\ufeffright： (B)\r\nwrong: a\r\nall: a, b\r\nhalf: a\r\nwords: the second\r\nFREE =  'play  VARS'\r\nblank:\r\ncount: 644\r\nmiss: 1\r\nunseen: 1\r\nlist:\r\n  - x\r\n  - y\r\nguess: 3\r\nguess-again: a\r\n"
	nodetest.Need(t, "sandbox")
	result := nodetest.Grade(t, "sandbox", lab, nodetest.Files("answers.txt", sheet))
	nodetest.Expect(t, result)
	if miss := result.Steps[0].Checks[8]; strings.Contains(miss.Message, "77") || miss.File != "answers.txt" || miss.Line != 9 {
		t.Errorf("a wrong measurement reads %s:%d: %s", miss.File, miss.Line, miss.Message)
	}
}

func TestSteps(t *testing.T) {
	lab := nodetest.Lab(t, `
generated = ["*.tfstate", "out/"]

[[steps]]
id = "script"
script = "steps/dos.sh"
checks = [
  {type = "output", matches = '\Aone\ntwo\n\z'},
  {type = "file", path = "a.tfstate", kind = "absent"},
  {type = "file", path = "out/x", kind = "absent"},
  {type = "file", path = "tool", mode = "0755", owner = "learner"},
  {type = "file", path = "value", content = "old"},
]

[[steps]]
id = "layer"
files = "steps/layer"
before = [{run = "cp value seen-by-before"}]
checks = [
  {type = "file", path = "seen-by-before", content = "new"},
  {type = "file", path = "tool", kind = "absent"},
  {type = "file", path = "deep/er/file", owner = "learner"},
]

[[steps]]
id = "missing"
script = "steps/missing.sh"
checks = [{type = "file", path = "value", title = "fails: There is no file steps/missing.sh"}]

[[steps]]
id = "blocked"
needs = ["missing"]
run = "touch ran"
checks = [{type = "exit", title = "blocked: It needs the step missing"}]

[[steps]]
id = "goes-on"
needs = ["layer"]
run = "read line || echo no input; setsid sleep 300 & sleep 300 &"
checks = [
  {type = "file", path = "ran", kind = "absent"},
  {type = "file", path = "value", content = "new"},
  {type = "output", contains = "no input"},
  {type = "command", run = "cat /proc/[0-9]*/comm", lacks = "sleep"},
]

[[steps]]
id = "typo"
script = "steps/typo.sh"
checks = [{type = "exit", title = "fails: exited with 127"}]

[[steps]]
id = "yaml"
run = "ansible-playbook site.yml"
checks = [{type = "recap", title = "fails: No playbook ran"}]

[[steps]]
id = "unsupported"
run = "ansible-pull -U x"
checks = [{type = "exit", title = "error: has no ansible-pull"}]`)
	files := nodetest.Files("steps/dos.sh", "\ufeffecho one\r\necho two >&2\r\n", "a.tfstate", "{}", "out/x", "", "tool", "#!/bin/sh\n", "value", "old",
		"steps/layer/value", "new", "steps/layer/tool.deleted", "", "steps/layer/deep/er/file", "", "steps/typo.sh", "# first\nansibel-playbook x\n",
		"site.yml", "[]", "steps/layer/site.yml", "- hosts: localhost\n  taks: []\n")
	nodetest.Each(t, func(t *testing.T, runtime string) {
		result := nodetest.Grade(t, runtime, lab, files)
		nodetest.Expect(t, result)
		if result.Status != grader.Error || result.Score != 12 || result.MaxScore != 17 {
			t.Errorf("the result is %s with %d of %d", result.Status, result.Score, result.MaxScore)
		}
		if typo := result.Steps[5]; typo.File != "steps/typo.sh" || typo.Line != 2 || !strings.Contains(typo.Message, "ansibel-playbook: command not found") {
			t.Errorf("a misspelt command reads %s:%d: %s", typo.File, typo.Line, typo.Message)
		}
		if yaml := result.Steps[6]; yaml.File != "steps/layer/site.yml" || yaml.Line != 2 || !strings.Contains(yaml.Message, "taks") {
			t.Errorf("an error in a laid file reads %s:%d: %s", yaml.File, yaml.Line, yaml.Message)
		}
	})
}
