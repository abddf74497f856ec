package grader_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

func TestTheRealTools(t *testing.T) {
	installed := need.Reference(t)
	t.Setenv("PATH", filepath.Join(installed, "current", "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(installed, "cli.tfrc"))
	lab := nodetest.Lab(t, `
engine = "real"
ansible = "2.17"
`+twoNodes+`
[[steps]]
id = "ansible"
run = "ansible-playbook -i hosts site.yml"
checks = [
  {type = "file", node = "web1", path = "/srv/a", owner = "root", contains = "site-packages"},
  {type = "recap", node = "web2", changed = 2, ignored = 1},
  {type = "task", node = "web1", path = "/srv/a", module = "copy", outcome = "changed"},
  {type = "task", node = "web2", handler = true},
  {type = "variable", name = "x", host = "second", value = 1, title = "error: only the built-in engine knows"},
]

[[steps]]
id = "mounts"
needs = ["ansible"]
run = "ls `+installed+`; touch `+installed+`/mirror/x"
checks = [{type = "output", contains = ["cli.tfrc\ncurrent\nmirror\n", "Read-only file system"], lacks = "ansible-2.17"}]

[[steps]]
id = "tofu"
run = "tofu init && tofu plan -out saved && tofu apply saved"
checks = [
  {type = "plan", file = "saved", stage = "applied", create = ["local_file.a", "terraform_data.b[0]"]},
  {type = "order", action = "create", addresses = ["local_file.a", "terraform_data.b"]},
  {type = "state", addresses = ["local_file.a", "terraform_data.b[0]"]},
  {type = "output", contains = ["Installed hashicorp/local", "Apply complete!"]},
]`)
	// Only the real Ansible has a Python of its own to name.
	files := nodetest.Files("hosts", inventory, "site.yml", play(`
  - {copy: {dest: /srv/a, content: "{{ lookup('pipe', ansible_playbook_python ~ ' -m site') }}"}, notify: Tell}
  - {fail: {}, ignore_errors: true}
  handlers: [{name: Tell, debug: {}, changed_when: true}]`),
		"main.tf", "resource \"local_file\" \"a\" {\n  filename = \"a\"\n  content = \"a\"\n}\nresource \"terraform_data\" \"b\" {\n  count = 1\n  input = local_file.a.id\n}\n")
	nodetest.Each(t, func(t *testing.T, runtime string) {
		result := nodetest.Grade(t, runtime, lab, files)
		nodetest.Expect(t, result)
		if notes := strings.Join(result.Notes, "\n"); result.Engine != "real" || result.Status != grader.Error || !strings.Contains(notes, "only 2.17 skips *.ini") {
			t.Errorf("the engine is %q, the status %s, and the notes are %q", result.Engine, result.Status, notes)
		}
	})
}
