package mutate

import (
	"slices"
	"strings"
	"testing"

	"labctl/internal/testing/nodetest"
)

func TestAVariableIsReplacedWithEachOfItsValues(t *testing.T) {
	lab := nodetest.Lab(t, "[nodes.web1]\n[[steps]]\nid = 'a'\nrun = 'ansible-playbook site.yml -e word=pear; tofu apply -var size=2'\nchecks = [{type = 'exit'}]",
		"starter/hosts", "[web]\nweb1 port=80\nweb2 port=81\n",
		"starter/group_vars/web.yml", "app:\n  user: shop\nlater: '{{ word }}'\n",
		"starter/a.j2", "{{ port }}\n",
		"solution/a.j2", "{{ port }}\n{{app.user}} on {{ inventory_hostname }} {{ later }} {{ unknown }}\n",
		"solution/site.yml", "- debug:\n    msg: '{{ word | upper }}'\n",
		"solution/main.tf", "variable \"size\" { default = 1 }\nresource \"a\" \"b\" { name = \"x\" }\noutput \"o\" { value = \"${a.b.name}${var.size}${a.b.id}\" }\n")
	mutants, err := Of(lab)
	var got []string
	for _, m := range mutants {
		if strings.HasPrefix(m.What, "write ") {
			parses(t, m)
			got = append(got, strings.Split(m.After, "\n")[m.Line-1])
		}
	}
	want := []string{
		"80", "81",
		"shop on {{ inventory_hostname }} {{ later }} {{ unknown }}", "{{app.user}} on web1 {{ later }} {{ unknown }}",
		`output "o" { value = "${"x"}${var.size}${a.b.id}" }`,
		`output "o" { value = "${a.b.name}${"2"}${a.b.id}" }`, `output "o" { value = "${a.b.name}${1}${a.b.id}" }`,
		`    msg: '{{ "pear" | upper }}'`,
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v\n%s", err, strings.Join(got, "\n"))
	}
}

func TestRewrites(t *testing.T) {
	lab := nodetest.Lab(t, "[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{type = 'exit'}]",
		"guide.md", "## a\nCall the first task `Look`. Settings matter.\n",
		"solution/go.sh", "ansible-playbook -i hosts site.yml --check | grep -i ok\ntofu apply -auto-approve\n",
		"solution/main.tf", "locals { a = 1 }\nlocals { b = 2 }\n",
		"solution/play/site.yml", `- hosts: web
  tasks:
    - name: Look
      command: {cmd: ls}
    - name: Settings
      ansible.builtin.copy: {content: "a b\n", dest: /a, mode: 0644}
      notify: [Restart]
  handlers:
    - name: Restart
      file: {path: /b, mode: 420}
`)
	rewrites, err := Rewrites(lab)
	want := map[string][]string{
		"spell the options in another way":  {"ansible-playbook --inventory hosts site.yml -C | grep -i ok\ntofu apply --auto-approve\n"},
		"write the blocks in reverse order": {"locals { b = 2 }\n\nlocals { a = 1 }\n"},
		"rename the tasks":                  {"name: Look", "name: Renamed 1 ", "notify: [Renamed 2 in play/site.yml]", "name: Renamed 2 in play/site.yml"},
		"use short module names":            {" copy: "},
		"use full module names":             {"ansible.builtin.command:", " ansible.builtin.copy:", "ansible.builtin.file:"},
		"write the options as key=value":    {`copy: content="a b\n" dest=/a mode=0644`, "{cmd: ls}", "mode: 420"},
		"put the tasks in a block":          {"- block:"},
		"move the tasks to a role":          {"- moved_1", "handlers:"},
	}
	if err != nil || len(rewrites) != len(want) {
		t.Fatalf("got %d rewrites, and %v", len(rewrites), err)
	}
	for _, rewrite := range rewrites {
		parses(t, rewrite)
		for _, text := range want[rewrite.What] {
			if !strings.Contains(rewrite.After, text) {
				t.Errorf("%s: there is no %q in\n%s", rewrite.What, text, rewrite.After)
			}
		}
	}
	solution, _ := lab.Solution()
	if role := rewrites[len(rewrites)-1].Apply(solution)["play/roles/moved_1/tasks/main.yml"]; !strings.HasPrefix(string(role.Data), "- name: Look") {
		t.Errorf("the role's tasks are %q", role.Data)
	}
}
