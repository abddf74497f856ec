//go:build unix

package playcmd

import (
	"context"
	"strings"
	"testing"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

func TestMistakesNameLineAndCure(t *testing.T) {
	for _, c := range []struct {
		tasks        string
		status, line int
		says         string
	}{
		{"    - ansible.builtin.coppy: {}\n", 4, 4, `"ansible.builtin.copy"`},
		{"    - ping:\n      regster: r\n", 4, 5, `Did you mean "register"?`},
		{"    - file:\n      path: /x\n", 4, 5, "indent it under its module"},
		{"    - ping:\n      with_item: [1]\n", 4, 5, `Did you mean "with_items"?`},
		{"    - block: [ping: ]\n      loop: [1]\n", 4, 5, "include_tasks"},
		{"    - include_tasks: x.yml\n      become: true\n", 4, 5, "apply"},
		{"    - import_tasks: p.yaml\n", 1, 4, `Did you mean "p.yml"?`},
		{"    - import_role: {name: wbe}\n-- roles/web/tasks/main.yml --\n", 1, 4, `Did you mean "web"?`},
		{"    - ping:\n  handler: []\n", 4, 5, `Did you mean "handlers"?`},
		{"    - shell: echo it's\n", 4, 4, "never closed"},
		{"    - command: id\n      notify: Restart\n  handlers: [{name: restart, ping: }]\n", 1, 5, `Did you mean "restart"?`},
		{"    - meta: flush_handler\n", 1, 4, `Did you mean "flush_handlers"?`},
	} {
		t.Run(c.says, func(t *testing.T) {
			workIn(t, onePlay+c.tasks)
			o := play(t, &fakeLab{})
			found := o.mistakes()
			if len(found) != 1 || found[0].At.Line != c.line || !strings.Contains(found[0].Message, c.says) || o.status != c.status {
				t.Fatalf("status %d, mistakes %+v", o.status, found)
			}
			if source := strings.Split(c.tasks, "\n")[c.line-4]; !strings.Contains(o.stderr, source) {
				t.Errorf("the error lacks its line:\n%s", o.stderr)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		tasks, name string
		ranBefore   int
	}{
		{"    - community.general.zfs: {name: a}\n", "community.general.zfs", 0},
		{"    - debug: {msg: \"{{ 1 | community.general.random_mac }}\"}\n", "random_mac", 0},
		{"    - {fail: , debugger: on_failed}\n", "debugger", 2},
		{"    - mine: {}\n-- library/mine.py --\nfrom ansible.module_utils.basic import AnsibleModule\n", "mine", 0},
		{"    - debug: {msg: \"{{ 1 | shout }}\"}\n-- filter_plugins/shout.py --\n{'shout': shout}\n", "shout.py", 1},
		{"    - {mine: , collections: [my.tools]}\n-- collections/ansible_collections/my/tools/plugins/modules/mine.py --\nimport ansible.module_utils\n", "modules/mine.py", 0},
		{"    - debug: msg={{ 1 | my.tools.shout }}\n-- .ansible/collections/ansible_collections/my/tools/plugins/filter/all.py --\n{'shout': f}\n", "all.py", 1},
		{"    - {ping: , name: \"{{ 1 | community.general.counter }}\"}\n", "counter", 1},
		{"    - {iptables: {}, when: true, ignore_errors: true}\n", "iptables", 1},
		{"    - {ping: , connection: winrm, ignore_errors: true}\n", "winrm", 1},
		{"    - block: [{ping: , become: true, become_method: doas}]\n      rescue: [ping: ]\n", "doas", 1},
		{"    - {ping: , become: true, become_method: su, become_exe: sudo su -}\n", "sudo su -", 1},
		{"    - {ping: , become: true, become_flags: -HE}\n", "-E in become_flags, on a node that is no server", 1},
		{"    - {ping: , become: true, vars: {ansible_sudo_flags: -g adm}}\n", "-g in become_flags", 1},
		{"    - {ping: , become: true, vars: {ansible_sudo_chdir: /tmp}}\n", "chdir", 1},
		{"    - uri: {url: 'http://localhost:1/'}\n-- .netrc --\nmachine localhost login a password b\n", ".netrc", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			workIn(t, onePlay+"    - ping:\n"+c.tasks)
			o := play(t, &fakeLab{})
			found := o.refusals()
			if len(found) != 1 || found[0].At.Line != 5 || !strings.Contains(found[0].Message, c.name) ||
				len(o.mistakes()) > 0 || len(o.tasks()) != c.ranBefore || o.status == 0 {
				t.Errorf("%+v\n%+v", found, o)
			}
		})
	}
}

func TestWhatNeverRunsIsNotRefused(t *testing.T) {
	workIn(t, onePlay+`    - {iptables: {}, when: false}
    - {iptables: {}, tags: never}
    - {template: src=branch.j2 dest=out, check_mode: true}
    - {template: src=t.j2 dest=out, loop: []}
    - {template: "src=t.j2 dest=out variable_start_string=<<", check_mode: true}
-- branch.j2 --
{% if false %}{{ 1 | urlize }}{% endif %}
-- t.j2 --
{{ 1 | urlize }}
`)
	if o := play(t, &fakeLab{}); o.status != 0 || len(o.refusals()) > 0 {
		t.Errorf("%+v", o)
	}
}

func TestATemplateFileIsRefusedBeforeTheRun(t *testing.T) {
	workIn(t, onePlay+"    - ping:\n    - template: src=t.j2 dest=out\n-- templates/t.j2 --\none\n{{ 1 | urlize }}\n")
	o := play(t, &fakeLab{})
	if found := o.refusals(); len(found) != 1 || !strings.HasSuffix(found[0].At.String(), "t.j2:2") || len(o.tasks()) > 0 {
		t.Errorf("%+v\n%+v", found, o)
	}
}

func TestRunawayInputEnds(t *testing.T) {
	for name, c := range map[string]struct{ files, says string }{
		"import":     {onePlay + "    - import_tasks: t.yml\n-- t.yml --\n- import_tasks: t.yml\n- import_tasks: t.yml\n", "without end"},
		"include":    {onePlay + "    - include_tasks: t.yml\n-- t.yml --\n- include_tasks: t.yml\n  loop: [1, 2]\n", "without end"},
		"role":       {onePlay + "    - include_role: {name: r}\n-- roles/r/tasks/main.yml --\n- include_role: {name: r}\n", "without end"},
		"playbook":   {"-- p.yml --\n- import_playbook: p.yml\n", "without end"},
		"dependency": {onePlay + "  roles: [a]\n-- roles/a/meta/main.yml --\ndependencies: [b]\n-- roles/b/meta/main.yml --\ndependencies: [a]\n", "depends on itself"},
		"loop":       {onePlay + "    - {ping: , loop: '{{ [1] * 100001 }}'}\n", "limit"},
		"fan-out": {onePlay + "    - import_tasks: 1.yml\n-- 1.yml --\n" + strings.Repeat("- import_tasks: 2.yml\n", 99) +
			"-- 2.yml --\n" + strings.Repeat("- import_tasks: 3.yml\n", 99) + "-- 3.yml --\n" + strings.Repeat("- debug:\n", 99), "grown past"},
	} {
		t.Run(name, func(t *testing.T) {
			workIn(t, c.files)
			if o := play(t, &fakeLab{}); o.status == 0 || !strings.Contains(o.stdout+o.stderr, c.says) {
				t.Errorf("status %d\n%s", o.status, o.stderr)
			}
		})
	}
}

func TestInterruptEndsTheRun(t *testing.T) {
	workIn(t, onePlay+"    - {ping: , register: r, until: false, retries: 9, delay: 3600}\n    - ping:\n")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	o := run(ctx, Playbook, &fakeLab{before: func(tool.Account) { interrupt() }}, "-i", "web1,web2", "p.yml")
	if o.status != 99 || len(o.recaps()) > 0 {
		t.Errorf("%+v", o)
	}
}

func TestNoLogHidesEverywhere(t *testing.T) {
	workIn(t, onePlay+`    - no_log: true
      ignore_errors: true
      block:
        - debug: {msg: "{{ secret }}"}
        - fail: {msg: "{{ secret }}"}
        - {shell: "echo {{ item }}; false", loop: ["{{ secret }}"]}
        - copy: {content: "{{ secret }}", dest: "{{ playbook_dir }}/f"}
`)
	o := play(t, &fakeLab{}, "-vvv", "--diff", "-e", "secret=hunter2")
	all := o.stdout + o.stderr
	for _, task := range o.tasks() {
		all += task.Message + task.Command
	}
	if strings.Contains(all, "hunter2") || len(o.tasks()) != 4 || o.tasks()[3].Outcome != event.Changed {
		t.Error(all)
	}
}
