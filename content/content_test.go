package content_test

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"labctl/grader"
	"labctl/internal/author/labtest"
	"labctl/internal/author/mutate"
	"labctl/internal/testing/need"
	"labctl/internal/testing/nodetest"
	"labctl/labs"
	"labctl/runner"
)

const example = "../examples/web-config"

// eachLab runs a test for every built-in lab and the example.
func eachLab(t *testing.T, test func(t *testing.T, lab *labs.Lab, trials []labtest.Trial)) {
	for _, name := range append(labs.BuiltinNames(), example) {
		t.Run(path.Base(name), func(t *testing.T) {
			lab, err := labs.Find(name, labs.Options{Learner: labtest.FirstLearner})
			if err != nil {
				t.Fatal(err)
			}
			trials, err := labtest.Plan(lab)
			if err != nil {
				t.Fatal(err)
			}
			test(t, lab, trials)
		})
	}
}

func graderFor(t *testing.T, lab *labs.Lab) *grader.Grader {
	nodetest.Need(t, "sandbox")
	return nodetest.Grader(t, "sandbox", lab)
}

// prove is labctl test --strict for some trials.
func prove(t *testing.T, g *grader.Grader, trials []labtest.Trial) {
	for outcome := range labtest.Run(t.Context(), g, trials) {
		if outcome.Status != grader.Passed || outcome.Warning {
			t.Errorf("%s %s\n%s%s", outcome.Name, outcome.Finding, outcome.Told, outcome.Result.Message)
		}
	}
}

// TestLabsTellWorkFromNoWork is the quick part of the proof: one alternative, and the starter.
func TestLabsTellWorkFromNoWork(t *testing.T) {
	eachLab(t, func(t *testing.T, lab *labs.Lab, trials []labtest.Trial) {
		t.Parallel()
		if n := len(lab.AlternativeNames()); n == 0 || n < 2 && lab.Name != path.Base(example) {
			t.Fatalf("the lab has %d alternatives: write two, from its guide alone", n)
		}
		if lab.HasServers() {
			return // it is graded only in a thorough run, which has TestLabsPassStrictly
		}
		starter := slices.IndexFunc(trials, func(t labtest.Trial) bool { return t.NoWork })
		alternative := slices.IndexFunc(trials, func(t labtest.Trial) bool { return t.Alternative })
		prove(t, graderFor(t, lab), []labtest.Trial{trials[starter], trials[alternative]})
	})
}

func TestLabsPassStrictly(t *testing.T) {
	need.Thorough(t)
	eachLab(t, func(t *testing.T, lab *labs.Lab, trials []labtest.Trial) {
		if lab.HasServers() { // a replay takes seconds, so the solution is graded once, and for one learner
			trials[0].Solves, trials[0].Alternative = false, true
			trials = slices.DeleteFunc(trials, func(t labtest.Trial) bool { return t.Solves })
		}
		prove(t, graderFor(t, lab), append(trials, idleTrial(t, lab)))
	})
}

func TestTheServerExampleIsSolvedOnEachRuntime(t *testing.T) {
	lab, err := labs.Find("../examples/web-server", labs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	solution, err := lab.Solution()
	if err != nil {
		t.Fatal(err)
	}
	nodetest.Each(t, func(t *testing.T, runtime string) { nodetest.Expect(t, nodetest.Grade(t, runtime, lab, solution)) })
}

func TestSolutionsPassOnDocker(t *testing.T) {
	need.Thorough(t)
	nodetest.Need(t, "docker")
	eachLab(t, func(t *testing.T, lab *labs.Lab, trials []labtest.Trial) {
		if lab.HasServers() {
			t.Skip("slow: the example stands for these")
		}
		once := labtest.Trial{Submission: trials[0].Submission, Alternative: true}
		prove(t, nodetest.Grader(t, "docker", lab), []labtest.Trial{once})
	})
}

func TestRewrittenSolutionsKeepFullMarks(t *testing.T) {
	need.Thorough(t)
	eachLab(t, func(t *testing.T, lab *labs.Lab, trials []labtest.Trial) {
		if runner.NeedsImages(lab) {
			t.Skip("slow with images: run labctl test --mutate")
		}
		rewrites, err := mutate.Rewrites(lab)
		if err != nil {
			t.Fatal(err)
		}
		for fate := range labtest.Hunt(t.Context(), graderFor(t, lab), trials[0].Submission, rewrites) {
			if fate.Status != grader.Passed {
				t.Errorf("%s: %s: the step %s is %s: %s", fate.File, fate.What, fate.Step, fate.Status, fate.Message)
			}
		}
	})
}

// idleTrial is the starter with scripts and playbooks that succeed and do nothing. That passes every
// check for leaving things alone, where an untouched starter would often fail before them.
func idleTrial(t *testing.T, lab *labs.Lab) labtest.Trial {
	starter, err := lab.Starter()
	if err != nil {
		t.Fatal(err)
	}
	files := maps.Clone(starter)
	for name, file := range starter {
		switch {
		case path.Ext(name) == ".sh":
			files[name] = labs.File{Data: []byte("#!/bin/sh\ntrue\n")}
		case path.Ext(name) == ".yml" && strings.Contains(string(file.Data), "hosts:"):
			files[name] = labs.File{Data: []byte("- {hosts: all, gather_facts: false, tasks: [{debug: {}}]}\n")}
		}
	}
	return labtest.Trial{Submission: grader.Submission{Name: "work that does nothing", Learner: labtest.FirstLearner, Files: files}, NoWork: true}
}

func TestTheExamplesMistakesAreToldTheirCause(t *testing.T) {
	lab, err := labs.Find(example, labs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	trials, err := labtest.Plan(lab)
	if err != nil {
		t.Fatal(err)
	}
	mistakes := slices.DeleteFunc(trials, func(t labtest.Trial) bool { return t.Fails == "" })
	causes := map[string]string{
		"mistakes/shell-mkdir":       `"Site directory" was changed on web1. The shell module cannot know`,
		"mistakes/hidden-rewrite":    `/srv/site/port.conf was written again (same content, new modification time). The task "Port" has a changed_when`,
		"mistakes/changing-template": "does the template hold a value that changes each time",
		"mistakes/create-only":       "/srv/site on web1 should have mode 0755, but has 0700",
		"mistakes/no-hosts":          `pattern "test_server" matches no host`,
		"mistakes/fake-recap":        "No playbook ran in this step",
	}
	nodetest.Each(t, func(t *testing.T, runtime string) {
		for outcome := range labtest.Run(t.Context(), nodetest.Grader(t, runtime, lab), mistakes) {
			if want := causes[outcome.Name]; want == "" || !strings.Contains(outcome.Told, want) {
				t.Errorf("%s is told %q, want %q", outcome.Name, outcome.Told, want)
			}
		}
	})
}
