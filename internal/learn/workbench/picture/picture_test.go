package picture

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

// draw replays files, and holds the grade to that of a replay of which no picture was taken.
func draw(t *testing.T, lab *labs.Lab, files labs.Files) map[string]Set {
	t.Helper()
	nodetest.Need(t, "sandbox")
	g, submission := nodetest.Grader(t, "sandbox", lab), grader.Submission{Files: files}
	replay, err := g.Begin(t.Context(), submission)
	if err != nil {
		t.Fatal(err)
	}
	defer replay.Close()
	recorder, sets := NewRecorder(lab, "en"), map[string]Set{}
	for step := replay.Next(); step != nil; step = replay.Next() {
		replay.Advance(t.Context())
		sets[step.ID] = recorder.Draw(t.Context(), replay.Session(), step, replay.Transcript(step.ID))
	}
	if got, want := replay.Result().Score, g.Grade(t.Context(), submission).Score; got != want {
		t.Errorf("with pictures the score is %d, and without %d", got, want)
	}
	return sets
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAnsible(t *testing.T) {
	t.Parallel()
	lab := nodetest.Lab(t, `
ansible = "2.17"
[nodes.web1]
[[steps]]
id = "first"
run = "ansible-playbook -i inv site.yml"
checks = [
  {type = "variable", name = "tier", host = "web1", value = "play"},
  {type = "variable", name = "concealed", host = "web1", value = "x", hidden = true},
  {type = "idempotent", rerun = true},
]
[[steps]]
id = "later"
run = "ansible-playbook -i inv site.yml"
checks = [{type = "idempotent", rerun = true, hidden = true}]
`)
	sets := draw(t, lab, nodetest.Files(
		"inv/hosts", "[web]\nweb1\n", "inv/lost.ini", "[db]\ndb1\n", "inv/group_vars/web.yml", "tier: group\nconcealed: x\n",
		"site.yml", `- hosts: web
  gather_facts: false
  vars: {tier: play}
  tasks:
    - {name: Write, copy: {content: a, dest: /tmp/a}, notify: Restart}
    - {name: Write, command: "true", changed_when: false}
  handlers:
    - {name: Restart, debug: {}}
`))

	var rungs []string
	for _, ladder := range sets["first"].Ladders {
		for _, rung := range ladder.Rungs {
			rungs = append(rungs, fmt.Sprint(ladder.Variable, " ", rung.Rank, " ", rung.Value, " ", rung.At, " ", rung.Rule != ""))
		}
	}
	same(t, rungs, []string{`tier 12 "play" site.yml:3 false`, `tier 6 "group" inv/group_vars/web.yml:1 true`})

	read := map[string]bool{}
	for _, file := range sets["first"].Inventories[0].Files {
		read[file.Path] = file.Read
	}
	same(t, read, map[string]bool{"inv/hosts": true, "inv/lost.ini": false, "inv/group_vars/web.yml": true})

	rows := func(grid *Grid) (lines []string) {
		for _, row := range grid.Rows {
			lines = append(lines, fmt.Sprintf("%s %s/%s %t", row.Name, row.Cells[0]["web1"].Outcome, row.Cells[1]["web1"].Outcome, row.Cells[1]["web1"].Masked))
		}
		return lines
	}
	same(t, rows(sets["first"].Tasks), []string{"Write changed/ok false", "Write ok/ok true", "Restart ok/ false"})
	later := sets["later"].Tasks.Runs
	same(t, []string{later[0].Step, later[1].Step}, []string{"first", "later"})
	same(t, later[1].Again, false)
}

func TestTofu(t *testing.T) {
	t.Parallel()
	lab := nodetest.Lab(t, `
[[steps]]
id = "apply"
run = "tofu init && tofu apply -auto-approve"
checks = [{type = "exit"}]
[[steps]]
id = "drift"
run = "echo fix > a.conf; sed -i s/one/two/ main.tf; ls -lA --full-time . > /tmp/before"
checks = [{type = "exit"}]
[[steps]]
id = "untouched"
run = "ls -lA --full-time . | cmp - /tmp/before"
checks = [{type = "exit"}]
[[steps]]
id = "destroy"
run = "tofu apply -auto-approve && tofu destroy -auto-approve"
checks = [{type = "exit"}]
`)
	const block = "resource \"local_file\" \"a\" {\n  filename = \"a.conf\"\n  content  = \"hello\"\n}"
	sets := draw(t, lab, nodetest.Files("main.tf", block+`
resource "terraform_data" "b" { input = "one-${local_file.a.id}" }
resource "local_sensitive_file" "c" {
  filename = "c.conf"
  content  = "password-${terraform_data.b.id}"
}
`))

	summary := func(step string) (lines []string) {
		for _, r := range sets[step].State.Resources {
			lines = append(lines, fmt.Sprint(r.Address, " ", r.Action, " ", r.Recorded != nil, " ", r.Object != nil && r.Object.Matches))
			if text := fmt.Sprint(r.Recorded, r.Object); strings.Contains(text, "password-") {
				t.Errorf("a sensitive value is shown: %s", text)
			}
		}
		return lines
	}
	same(t, summary("apply"), []string{"local_file.a no-op true true", "local_sensitive_file.c no-op true true", "terraform_data.b no-op true false"})
	same(t, summary("drift"), []string{"local_file.a no-op true false", "local_sensitive_file.c no-op true true", "terraform_data.b update true false"})
	same(t, summary("destroy")[0], "local_file.a create false false")
	drifted := sets["drift"].State.Resources[0]
	same(t, []string{drifted.Block, drifted.Object.Content}, []string{block, "fix\n"})

	graph := sets["destroy"].Graph
	same(t, graph.Edges["terraform_data.b"], []string{"local_file.a"})
	var order []string
	for _, operation := range append(sets["apply"].Graph.Created.Operations, graph.Destroyed.Operations...) {
		order = append(order, operation.Address[len(operation.Address)-1:])
	}
	same(t, strings.Join(order, ""), "abccba")
}
