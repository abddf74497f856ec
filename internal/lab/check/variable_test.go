package check

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"labctl/internal/engine/engines"
	"labctl/internal/lab/decode"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
	"labctl/internal/protocol/wire"
)

const ansibleProject = `
-- inv/hosts --
[web]
web1
web2
[db]
db1
[prod:children]
web
[web:vars]
port=8080
-- inv/old.bak --
[db]
db2
-- inv/group_vars/web.yml --
port: 9090
-- inv/host_vars/web1.yml --
port: "9999"
-- broken --
[web]
web1 port 80
-- site.yml --
- hosts: web
  gather_facts: false
  tasks:
    - name: First
      debug:
    - name: Second
      debug:
      vars:
        port: "{{ 1 + 1 }}"
`

// noNodes is a lab that watches one variable.
type noNodes struct{}

func (noNodes) Watched() []string             { return []string{"port"} }
func (noNodes) Node(string) (tool.Node, bool) { return tool.Node{}, false }
func (noNodes) Work(context.Context, tool.Account, []byte) ([]byte, error) {
	return nil, tool.ErrLogin
}

// ansibleScene runs an Ansible command on ansibleProject, and reports it as if that were the workspace.
func ansibleScene(t *testing.T, command string) *Scene {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(ansibleProject)), dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	words := strings.Fields(command)
	if len(words) == 0 {
		return &Scene{Step: &event.Transcript{}}
	}
	run := event.Run{Tool: words[0]}
	var mu sync.Mutex
	engines.Table[words[0]](t.Context(), tool.Call{
		Name: words[0], Args: words[1:], Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard, Lab: noNodes{},
		Emit: func(e event.Event) {
			mu.Lock()
			defer mu.Unlock()
			run.Events = append(run.Events, e)
		},
	})
	data, _ := json.Marshal(run)
	var moved event.Run
	if err := json.Unmarshal([]byte(strings.ReplaceAll(string(data), dir, wire.Workspace)), &moved); err != nil {
		t.Fatal(err)
	}
	return &Scene{Step: &event.Transcript{Runs: []event.Run{moved}}}
}

// ansibleVerdict gives "pass", the message of a failure, or what is wrong with the check itself.
func ansibleVerdict(t *testing.T, command, keys string) string {
	document := decode.Parse(strings.ReplaceAll(keys, "; ", "\n"))
	spec := Decode(document.Top(), document.Root)
	spec.Validate(Outline{HasCommand: true})
	if problems := document.Problems(); len(problems) > 0 {
		return problems[0].Message
	}
	verdict, err := spec.Judge(t.Context(), ansibleScene(t, command))
	if err != nil {
		t.Fatal(err)
	}
	if verdict.Passed {
		return "pass"
	}
	return verdict.Message
}

func TestVariable(t *testing.T) {
	const list, play = "ansible-inventory -i inv --list", "ansible-playbook -i inv site.yml"
	for _, c := range []struct{ command, keys, want string }{
		{list, `host="web2"; value=9090; place="group-vars"; scope="web"; file="inv/group_vars/web.yml"; beats="inline-group-vars"`, "pass"},
		{play, `host="web2"; value=2; place="task-vars"; beats=["group-vars"]`, "pass"},
		{play, `host="web2"; task="first"; value=9090`, "pass"},
		{list, `host="web2"; value=1234`, `On web2, port is 9090, from group_vars/web beside the inventory (inv/group_vars/web.yml:1). That is not the value that this step asks for.`},
		{list, `host="web1"; value=9999`, "look at its type"},
		{list, `host="web2"; place="inline-group-vars"`, "It beats 8080 (inv/hosts:9). Of Ansible's 22 places, number 6"},
		{list, `host="web2"; place="host-vars"`, "The setting that should win is missing"},
		{list, `host="web2"; scope="prod"`, "The setting that should win is missing"},
		{list, `host="web2"; file="inv/hosts"`, "It beats 8080"},
		{list, `host="web2"; beats=["group-vars"]`, "a setting that is missing, in group_vars/GROUP"},
		{list, `host="web2"; beats=["play-vars"]; secret=true`, "does not beat all the settings"},
		{list, `host="db1"; value=1`, "Nothing sets port for db1. Ansible passed over inv/old.bak"},
		{list, `host="web3"; value=1`, `The inventory has no host "web3". Did you mean "web1"?`},
		{play, `host="db1"; value=1`, "No task ran for db1."},
		{play, `host="web1"; task="Secnd"; value=1`, `No task named "Secnd" ran. Did you mean "Second"?`},
		{"ansible-playbook -i inv missing.yml", `host="web1"; value=1`, "ansible-playbook stopped: "},
		{"", `host="web1"; value=1`, "The step ran no Ansible command"},
		{"", `host="web1"`, "needs one of value"},
		{"", `host="web1"; beats=["role-default"]`, `Did you mean "role-defaults"?`},
	} {
		got := ansibleVerdict(t, c.command, `type="variable"; name="port"; `+c.keys)
		if !strings.Contains(got, c.want) || c.want == "pass" && got != c.want || strings.Contains(got, "1234") {
			t.Errorf("%s:\n got %s\nwant %s", c.keys, got, c.want)
		}
	}
}
