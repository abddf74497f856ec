//go:build unix

package playcmd

import (
	"encoding/json"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/vault"
	"labctl/internal/protocol/event"
)

func encrypted(t *testing.T, plain string) string {
	text, err := vault.Secret{ID: "default", Password: "sesame"}.Encrypt([]byte(plain))
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(text)) + "\n"
}

// Events are all that explain, pictures and reports know of variables and tasks.
func TestEventsHoldNoSecret(t *testing.T) {
	workIn(t, `-- pw --
sesame
-- hosts --
`+encrypted(t, "web1 in_inventory=hunter1\n")+`-- group_vars/all.yml --
`+encrypted(t, "in_file: hunter2\nnested: {key: hunter3}\n")+`-- lookup.txt --
`+encrypted(t, "hunter4\n")+`-- host_vars/web1.yml --
alias: "{{ in_file }}"
open: visible
inline: !vault |
  `+strings.ReplaceAll(encrypted(t, "hunter5"), "\n", "\n  ")+`
-- inner.yml --
- ping:
`+onePlay+`    - set_fact: {made: "x{{ inline | upper | lower }}", by_hostvars: "{{ hostvars.web1.nested.key }}"}
    - set_fact: {looked_up: "{{ lookup('file', 'lookup.txt') }}", by_name: "{{ lookup('vars', 'inline') }}"}
    - {command: echo hunter6, register: hidden, no_log: true}
    - {command: "echo {{ alias }}", register: echoed}
    - {command: "ls /{{ in_inventory }}", ignore_errors: true}
    - {fail: {msg: "{{ hidden.stdout }} {{ made }}"}, ignore_errors: true}
    - {include_tasks: inner.yml, loop: ["{{ inline }}"]}
    - block: [{fail: msg=hunter7, no_log: true}]
      rescue: [ping: ]
`)
	names := strings.Fields("in_inventory in_file nested alias inline made by_hostvars looked_up by_name hidden echoed item ansible_failed_result ansible_failed_task")
	o := run(t.Context(), Playbook, &fakeLab{watched: append(names, "open")}, "-i", "hosts", "--vault-password-file", "pw", "p.yml")
	if o.status != 0 {
		t.Fatal(o.stdout, o.stderr)
	}
	for _, e := range o.events {
		if text, err := json.Marshal(e); err != nil || strings.Contains(string(text), "hunter") {
			t.Errorf("%s %v", text, err)
		}
	}
	last := map[string]event.Variable{}
	for _, variable := range pick(o, func(e event.Event) *event.Variable { return e.Variable }) {
		last[variable.Name] = variable
	}
	for _, name := range names {
		if got := string(last[name].Value); got != event.Concealed {
			t.Errorf("%s is %s", name, got)
		}
	}
	if string(last["open"].Value) != `"visible"` || last["alias"].Digest != event.Digest([]byte(`"hunter2"`)) {
		t.Errorf("a check could not compare %+v or %+v", last["open"], last["alias"])
	}
}
