package content_test

import (
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/author/labtest"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
)

// TestLabs is `labctl test` for every built-in lab and the example, on each runtime that can serve it.
func TestLabs(t *testing.T) {
	for _, name := range append(labs.BuiltinNames(), "../examples/web-config") {
		lab, err := labs.Find(name, labs.Options{})
		if err != nil {
			t.Fatal(err)
		}
		trials, err := labtest.Plan(lab)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(lab.Name, func(t *testing.T) {
			nodetest.Each(t, func(t *testing.T, runtime string) {
				if lab.Runtime == "docker" && runtime != "docker" {
					t.Skip("the lab needs Docker")
				}
				for outcome := range labtest.Run(t.Context(), nodetest.Grader(t, runtime, lab), trials) {
					if outcome.Status != grader.Passed {
						t.Errorf("%s %s\n%s%s", outcome.Name, outcome.Finding, outcome.Told, outcome.Result.Message)
					}
				}
			})
		})
	}
}

func TestTheExamplesMistakesAreToldTheirCause(t *testing.T) {
	lab, err := labs.Find("../examples/web-config", labs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	trials, err := labtest.Plan(lab)
	if err != nil {
		t.Fatal(err)
	}
	causes := map[string]string{
		"mistakes/shell-mkdir":       `"Site directory" was changed on web1. The shell module cannot know`,
		"mistakes/hidden-rewrite":    `/srv/site/port.conf was written again (same content, new modification time). The task "Port" has a changed_when`,
		"mistakes/changing-template": "does the template hold a value that changes each time",
		"mistakes/create-only":       "/srv/site on web1 should have mode 0755, but has 0700",
		"mistakes/no-hosts":          `pattern "test_server" matches no host`,
		"mistakes/fake-recap":        "No playbook ran in this step",
	}
	nodetest.Each(t, func(t *testing.T, runtime string) {
		for outcome := range labtest.Run(t.Context(), nodetest.Grader(t, runtime, lab), trials[2:]) {
			if want := causes[outcome.Name]; want == "" || !strings.Contains(outcome.Told, want) {
				t.Errorf("%s is told %q, want %q", outcome.Name, outcome.Told, want)
			}
		}
	})
}
