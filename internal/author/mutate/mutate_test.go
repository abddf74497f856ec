package mutate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v4"

	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

const questions = `
[[steps]]
id = "one"
files = "steps/one"
checks = [
  { type = "answer", id = "guess", kind = "prediction", question = "?" },
  { type = "answer", id = "pick", question = "?", choices = [{ text = "a" }, { text = "b", correct = true }] },
]`

func TestMutants(t *testing.T) {
	const play = "- hosts: web\n  tasks:\n"
	for _, c := range []struct{ file, starter, solution, want string }{
		{"site.yml", play, play + "    # why\n    - name: 設定\n      ansible.builtin.file: {path: /é, state: directory}\n      when: a\n", `
4: drop name: 設定
5: swap file for shell
5: swap file for shell with changed_when: false
5: change /é to /éx
5: change directory to absent
6: drop when
6: change a to not (a)`},
		{"vars.yml", "a: 1\nold: 2\n", "a: 1\nusers:\n- id: 7\n  mode: '0640'\n", `
2: drop users
2: put the starter's text back
3: drop id: 7
3: drop id
3: change 7 to 8
4: drop mode
4: change 0640 to 0642`},
		{"main.tf", "\n", "resource \"a\" \"b\" {\n  description = \"x\"\n  n = \"v${var.x}\\n\"\n  lifecycle { keep = true }\n}\n", `
1: drop resource a.b
3: drop n
3: change v to vx
4: drop lifecycle
4: drop keep
4: change true to false`},
		{"go.sh", "# here\n", "# why\ntofu apply \\\n  -var n=2\nssh web cat /a\ncat > f <<END\n-x\nEND\njq -r '.a | .b' f\ntofu state list\n", `
2: drop tofu apply \
3: drop -var
3: change 2 to 3
5: drop cat > f <<END`},
		{"hosts.ini", "[web]\r\n", "[web]\r\n; why\r\nweb port=80\r\n", `
3: drop web port=80
3: change 80 to 81
3: drop port`},
		{"steps/one/kept.yml", "", "a: 1\nb: true\n", `
1: leave out the file
2: drop b
2: change true to false`},
		{"answers.txt", "", "guess: 1\npick: b\n", `
2: drop the answer to pick
2: answer pick with a`},
	} {
		files := []string{"solution/" + c.file, c.solution, "starter/kept.yml", "a: 1\n"}
		if c.starter != "" {
			files = append(files, "starter/"+c.file, c.starter)
		}
		mutants, err := Of(nodetest.Lab(t, questions, files...))
		got := ""
		for _, m := range mutants {
			got += fmt.Sprintf("\n%d: %s", m.Line, m.What)
			parses(t, m)
		}
		if err != nil || got != c.want {
			t.Errorf("%s: %v%s", c.file, err, got)
		}
	}
}

// A mutant that the tool refuses says nothing about the checks.
func parses(t *testing.T, m Mutant) {
	t.Helper()
	if strings.HasSuffix(m.File, ".yml") {
		if err := yaml.Unmarshal([]byte(m.After), new(yaml.Node)); err != nil {
			t.Errorf("%s:%d: %s: %v", m.File, m.Line, m.What, err)
		}
	} else if _, problems := hclsyntax.ParseConfig([]byte(m.After), m.File, hcl.InitialPos); strings.HasSuffix(m.File, ".tf") && problems.HasErrors() {
		t.Errorf("%s:%d: %s: %v", m.File, m.Line, m.What, problems)
	}
}

func TestEveryLabHasMutants(t *testing.T) {
	all, err := labs.Builtin(labs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, lab := range all {
		solution, _ := lab.Solution()
		mutants, err := Of(lab)
		unchanged := func(m Mutant) bool { return m.Apply(solution).Digest() == solution.Digest() }
		if err != nil || len(mutants) == 0 || slices.ContainsFunc(mutants, unchanged) {
			t.Errorf("%s: %d mutants, or one that breaks nothing: %v", lab.Name, len(mutants), err)
		}
	}
}

func FuzzEditsStayInTheText(f *testing.F) {
	f.Add("- a: |\n    b\n  c: [1, {d: \"e\\n\"}]\n- - &x f\n  - *x\n")
	f.Add("a { b = <<E\nc\nE\n}\n")
	f.Add("\ra: \r")
	f.Add("a -b c=d <<E \\\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !isText([]byte(text)) {
			t.Skip()
		}
		for _, breaker := range []func(string) []edit{breakYAML, breakHCL, breakScript, breakText} {
			for _, e := range breaker(text) {
				if e.start < 0 || e.start > e.end || e.end > len(text) {
					t.Errorf("%s: bytes %d to %d of %d", e.what, e.start, e.end, len(text))
				}
			}
		}
	})
}
