//go:build unix

package playcmd

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
	"labctl/internal/protocol/tool"
)

func TestTaskEvents(t *testing.T) {
	dir := workIn(t, `-- p.yml --
- name: Site
  hosts: all
  gather_facts: false
  roles: [app]
  tasks:
    - {name: hidden, shell: echo hi, changed_when: false, delegate_to: localhost}
    - {debug: {msg: "n={{ item }}"}, loop: [1, 2]}
    - {ping: , when: 1 > 2}
    - block: [fail: msg=boom]
      rescue: [{command: "echo secret", no_log: true, check_mode: true}]
- hosts: nobody
-- roles/app/tasks/main.yml --
- name: Write for {{ inventory_hostname }}
  ansible.builtin.copy: {content: x, dest: "{{ playbook_dir }}/out"}
  notify: restart
-- roles/app/handlers/main.yml --
- {name: restart, ping: }
-- hosts --
shop ansible_host=alias-of-web2
`)
	o := run(t.Context(), Playbook, &fakeLab{}, "-i", "hosts", "p.yml")
	at := func(file string, line int) event.Position {
		return event.Position{File: filepath.Join(dir, file), Line: line}
	}
	want := []event.Task{
		{Name: "Write for shop", Role: "app", Module: "copy", At: at("roles/app/tasks/main.yml", 1), RanOn: "web2", Outcome: event.Changed, ModuleChanged: true, Paths: []string{dir + "/out"}},
		{Name: "hidden", Module: "shell", At: at("p.yml", 6), RanOn: "control", Outcome: event.OK, ModuleChanged: true, Overridden: true, Command: "echo hi"},
		{Name: "debug", Module: "debug", At: at("p.yml", 7), Outcome: event.OK, Message: "n=1\nn=2"},
		{Name: "ping", Module: "ping", At: at("p.yml", 8), Outcome: event.Skipped, Message: "this condition was false: 1 > 2"},
		{Name: "fail", Module: "fail", At: at("p.yml", 9), Outcome: event.Failed, Ignored: true, Message: "boom"},
		{Name: "command", Module: "command", At: at("p.yml", 10), RanOn: "web2", Outcome: event.Skipped, CheckMode: true},
		{Name: "restart", Role: "app", Module: "ping", Handler: true, At: at("roles/app/handlers/main.yml", 1), RanOn: "web2", Outcome: event.OK},
	}
	got := o.tasks()
	if len(got) != len(want) {
		t.Fatalf("got %+v\n%s%s", got, o.stdout, o.stderr)
	}
	for i := range want {
		want[i].Play, want[i].Host, want[i].Node = "Site", "shop", "web2"
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf("got  %+v\nwant %+v", got[i], want[i])
		}
	}
	recap := []event.Recap{{
		Hosts:     []event.HostRecap{{Host: "shop", Node: "web2", OK: 4, Changed: 1, Skipped: 2, Rescued: 1}},
		Unmatched: []event.Problem{{Message: "nobody", At: at("p.yml", 11)}},
	}}
	if !reflect.DeepEqual(o.recaps(), recap) || o.events[0].Inventory == nil || o.status != 0 {
		t.Errorf("status %d, first event %+v, recaps %+v", o.status, o.events[0], o.recaps())
	}
}

func TestAccounts(t *testing.T) {
	workIn(t, onePlay+`    - ping:
    - {ping: , become: true}
    - {ping: , become_user: app}
    - {ping: , become: true, become_user: app, remote_user: deploy}
    - {ping: , become: true, remote_user: deploy, vars: {ansible_become: "no", ansible_user: admin}}
    - {ping: , delegate_to: web3}
    - {ping: , connection: local}
    - {ping: , become: true, become_user: stranger, ignore_errors: true}
    - {ping: , remote_user: stranger, ignore_unreachable: true}
    - {ping: , delegate_to: elsewhere}
`)
	lab := &fakeLab{}
	o := play(t, lab)
	want := []tool.Account{
		{Node: "web1"}, {Node: "web1", Become: "root"}, {Node: "web1"}, {Node: "web1", User: "deploy", Become: "app"},
		{Node: "web1", User: "admin"}, {Node: "web3"}, {Node: "web1", Become: "stranger"}, {Node: "web1", User: "stranger"},
	}
	var outcomes []event.Outcome
	for _, task := range o.tasks()[7:] {
		outcomes = append(outcomes, task.Outcome)
	}
	if !slices.Equal(lab.accounts, want) || !slices.Equal(outcomes, []event.Outcome{event.Failed, event.Unreachable, event.Unreachable}) || o.status != 4 {
		t.Errorf("status %d, accounts %+v, outcomes %v", o.status, lab.accounts, outcomes)
	}
}

func TestOutsideALabOnlyLocalConnects(t *testing.T) {
	workIn(t, "")
	if o := run(t.Context(), AdHoc, nil, "-i", "web1,", "all", "-m", "ping"); o.status != 4 || !strings.Contains(o.stdout, "-c local") {
		t.Errorf("%+v", o)
	}
	if o := run(t.Context(), AdHoc, nil, "-i", "web1,", "all", "-m", "ping", "-c", "local"); o.status != 0 || o.tasks()[0].RanOn != "control" {
		t.Errorf("%+v", o)
	}
}

func TestEveryPlaceIsReportedInOrder(t *testing.T) {
	dir := workIn(t, `-- inv/hosts --
[web]
web1 v=0
[web:vars]
v=0
-- inv/group_vars/all.yml --
v: 0
-- group_vars/all.yml --
v: 0
-- inv/group_vars/web.yml --
v: 0
-- group_vars/web.yml --
v: 0
-- inv/host_vars/web1.yml --
v: 0
-- host_vars/web1.yml --
v: 0
-- more.yml --
v: 0
-- p.yml --
- hosts: all
  gather_facts: false
  vars: {v: 0}
  vars_files: [more.yml]
  roles:
    - {role: r, v: 0}
-- roles/r/defaults/main.yml --
v: 0
-- roles/r/vars/main.yml --
# a comment
v: 0
-- roles/r/tasks/main.yml --
- set_fact: {v: 0, cacheable: true}
- include_vars: more.yml
- {include_tasks: last.yml, vars: {v: 0}}
-- roles/r/tasks/last.yml --
- vars: {v: 0}
  block:
    - {name: look, ping: , vars: {v: 0}}
`)
	o := run(t.Context(), Playbook, &fakeLab{watched: []string{"unset", "v"}}, "-i", "inv", "p.yml", "-e", "v={{ 6 * 7 }}")
	variables := pick(o, func(e event.Event) *event.Variable { return e.Variable })
	if len(variables) != 4 {
		t.Fatalf("%+v", o)
	}
	last := variables[3]
	var places, positions []string
	for _, setting := range last.Settings {
		places = append(places, setting.Place)
		positions = append(positions, strings.TrimPrefix(setting.At.String(), dir+"/"))
	}
	// -e silences a prompt, and no option sets a variable.
	want := slices.DeleteFunc(place.Names(), func(name string) bool { return name == place.VarsPrompt.String() || name == place.CommandLine.String() })
	if !slices.Equal(places, want) {
		t.Errorf("got  %v\nwant %v", places, want)
	}
	const wantPositions = "[roles/r/defaults/main.yml:1 inv/hosts:4 inv/group_vars/all.yml:1 group_vars/all.yml:1 inv/group_vars/web.yml:1 " +
		"group_vars/web.yml:1 inv/hosts:2 inv/host_vars/web1.yml:1 host_vars/web1.yml:1 roles/r/tasks/main.yml:1 p.yml:3 more.yml:1 " +
		"roles/r/vars/main.yml:2 roles/r/tasks/last.yml:1 roles/r/tasks/last.yml:3 more.yml:1 roles/r/tasks/main.yml:1 p.yml:6 " +
		"roles/r/tasks/main.yml:3 <command line>]"
	if fmt.Sprint(positions) != wantPositions {
		t.Errorf("got  %v\nwant %v", positions, wantPositions)
	}
	if last.Task != "look" || string(last.Value) != "42" || string(last.Settings[len(last.Settings)-1].Value) != `"{{ 6 * 7 }}"` {
		t.Errorf("%+v", last)
	}
}
