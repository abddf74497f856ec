package grader_test

import (
	"strings"
	"testing"

	"labctl/internal/testing/nodetest"
)

func TestErrorsPointToTheirCauseInBothLanguages(t *testing.T) {
	t.Parallel()
	nodetest.Need(t, "sandbox")
	const head = "- hosts: localhost\n  gather_facts: false\n  tasks:"
	cases := []struct {
		id, run, source, file string
		line                  int
		reason, en, ja        string
	}{
		{"quote", "", "\n  - debug:\n      msg: \"open\n  - name: Next\n    debug: msg=\"x\"\n", "quote.yml", 5, "tool-error", "never closed", "閉じられていません"},
		{"empty", "", " []\n    - name: Mine\n      debug:\n", "empty.yml", 3, "tool-error", "Delete the []", "[] を消してください"},
		{"indent", "", "\n  - debug:\n    msg: x\n", "indent.yml", 5, "tool-error", "indent it under its module", "インデント"},
		{"syntax", "", "\n  - template: src=syntax.j2 dest=/tmp/x\n", "templates/syntax.j2", 2, "tool-error", "at line 2 of templates/syntax.j2", "templates/syntax.j2 の 2 行目"},
		{"undefined", "", "\n  - template: src={{ item }} dest=/tmp/x\n    loop: [undefined.j2]\n", "templates/undefined.j2", 3, "task-failed", "Set nosuch", "nosuch を定義する"},
		{"filter", "", "\n  - name: A\n    debug:\n      msg: '{{ 1 | uper }}'\n", "filter.yml", 6, "tool-error", `Did you mean "upper"?`, "もしかして「upper」ですか？"},
		{"hcl", "tofu -chdir=hcl init", "", "hcl/main.tf", 2, "tool-error", "Close the string", "で閉じ"},
	}
	lab, files := "", []string{
		"templates/syntax.j2", "a\n{{ b }\nc\n", "templates/undefined.j2", "a\nb\n{{ nosuch }}\n", "hcl/main.tf", "output \"a\" {\n  value = \"open\n}\n",
	}
	for _, c := range cases {
		if c.run == "" {
			c.run, files = "ansible-playbook "+c.id+".yml", append(files, c.id+".yml", head+c.source)
		}
		lab += "[[steps]]\nid = '" + c.id + "'\nrun = '" + c.run + "'\nchecks = [{type = 'exit'}]\n"
	}
	result := nodetest.Grade(t, "sandbox", nodetest.Lab(t, lab), nodetest.Files(files...))
	for i, c := range cases {
		step, japanese := result.Steps[i], result.In("ja").Steps[i].Message
		if step.File != c.file || step.Line != c.line || step.Reason != c.reason || !strings.Contains(step.Message, c.en) || !strings.Contains(japanese, c.ja) {
			t.Errorf("%s: %s at %s:%d\n%s\n%s", c.id, step.Reason, step.File, step.Line, step.Message, japanese)
		}
	}
}

func TestADecimalModeIsNamedAndALastNewlineMayBeLeftOut(t *testing.T) {
	t.Parallel()
	gradeInSandbox(t, `
[[steps]]
id = "files"
run = "ansible-playbook site.yml; printf 'a\\nb\\n' > whole; printf 'a\\nb\\n\\n' > blank"
checks = [
  {type = "file", path = "/tmp/d", mode = "0755", title = 'fails: Write mode: "0755"'},
  {type = "file", path = "/tmp/f", lines = ["a", "b"]},
  {type = "file", path = "whole", lines = ["a", "b"]},
  {type = "file", path = "blank", lines = ["a", "b"], title = "fails: blank"},
  {type = "file", path = "whole", lines = "a", title = "fails: whole"},
]`, "site.yml", `
- hosts: localhost
  gather_facts: false
  tasks:
    - file: {path: /tmp/d, state: directory, mode: 755}
    - copy: {dest: /tmp/f, content: "a\nb"}`)
}

func TestTofuAndTerraformShareAFolder(t *testing.T) {
	t.Parallel()
	const resource = `resource "null_resource" "a" {}`
	gradeInSandbox(t, `
[[steps]]
id = "terraform-first"
run = "terraform init && terraform plan -out p && tofu apply p && tofu plan"
checks = [{type = "exit"}, {type = "idempotent"}]
[[steps]]
id = "tofu-first"
run = "tofu -chdir=other init && terraform -chdir=other apply -auto-approve"
checks = [{type = "exit"}]`, "main.tf", resource, "other/main.tf", resource)
}
