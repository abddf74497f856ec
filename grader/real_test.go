package grader_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
)

func TestTheRealTools(t *testing.T) {
	need.Thorough(t)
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

func TestTheRealToolsAsPeopleUseThem(t *testing.T) {
	need.Thorough(t)
	nodetest.Need(t, "sandbox")
	installed, shims := need.Reference(t), t.TempDir()
	bin := filepath.Join(installed, "current", "bin")
	// Like snap and mise, the launcher goes by the name that it is called under.
	launcher := "#!/bin/sh\n" + bin + `/"${0##*/}" "$@"` + "\n"
	if err := errors.Join(os.WriteFile(filepath.Join(shims, "launcher"), []byte(launcher), 0o755), os.Symlink("launcher", filepath.Join(shims, "tofu"))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", strings.Join([]string{shims, bin, os.Getenv("PATH")}, string(os.PathListSeparator)))
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(installed, "cli.tfrc"))
	lab := nodetest.Lab(t, `engine = "real"`+twoNodes+`
[[steps]]
id = "templated-address"
run = "ansible-playbook -i templated site.yml"
checks = [{type = "recap", node = "web1", changed = 1}, {type = "task", node = "web1", module = "raw"}]

[[steps]]
id = "both-names"
run = "terraform init && echo yes | tofu apply"
checks = [
  {type = "state", path = "kept/my.tfstate", addresses = ["local_file.a", "terraform_data.b"]},
  {type = "order", action = "create", addresses = ["local_file.a", "terraform_data.b"]},
  {type = "plan", stage = "applied", create = ["local_file.a", "terraform_data.b"]},
  {type = "output", contains = "Outputs:\n\nname = \"a\""},
]

[[steps]]
id = "syntax"
run = "tofu -chdir=broken plan"
checks = [{type = "exit", title = "fails: "}]

[[steps]]
id = "no-provider"
run = "tofu -chdir=other init"
checks = [{type = "exit", title = "error: hashicorp/nosuch"}]`)
	result := nodetest.Grade(t, "sandbox", lab, nodetest.Files(
		"templated", "[web]\none ansible_host='{{ ip }}' ip=192.168.1.21\n", "site.yml", play("  - raw: 'true'"),
		"other/main.tf", `resource "nosuch_thing" "a" {}`, "broken/main.tf", "\nresource {\n", "main.tf", `
terraform {
  backend "local" { path = "kept/my.tfstate" }
}
resource "local_file" "a" {
  filename = "a"
  content  = "a"
}
resource "terraform_data" "b" { input = local_file.a.id }
output "name" { value = local_file.a.filename }`))
	nodetest.Expect(t, result)
	if syntax := result.Steps[2]; syntax.File != "broken/main.tf" || syntax.Line != 2 {
		t.Errorf("the syntax error is put at %s:%d: %s", syntax.File, syntax.Line, syntax.Message)
	}
}
