package grader_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"labctl/grader"
	"labctl/internal/testing/nodetest"
)

func TestALimitFailsItsStepAndNoOther(t *testing.T) {
	text := twoNodes + "[limits]\nmemory = '64MB'\nprocesses = 48\ndisk = '8MB'\noutput = '64KB'\n"
	for i, c := range []struct{ run, timeout, message string }{
		{"trap '' TERM; sleep 300", "300ms", "time limit of 300ms"},
		{"ansible -i hosts web -m command -a 'sleep 300'", "2s", "time limit of 2s"},
		{"yes", "1m", "output limit of 64KB"},
		{"tail /dev/zero", "1m", "memory limit of 64MB on control"},
		{"ssh web1 tail /dev/zero", "1m", "memory limit of 64MB on web1"},
		{"while :; do sleep 300 & done", "1m", "limit of 48 processes on control"},
		{"ssh web2 sudo bash -c \"'while :; do sleep 300 & done'\"", "1m", "limit of 48 processes on web2"},
		{"head -c 30M /dev/zero > /tmp/big", "1m", "disk limit of 8MB on control"},
		{"ansible -i hosts second -m shell -a 'head -c 30M /dev/zero > /tmp/big'", "1m", "disk limit of 8MB on web2"},
	} {
		text += fmt.Sprintf(`
[[steps]]
id = "runaway-%[1]d"
run = %[2]q
timeout = %[3]q
checks = [{type = "file", path = "hosts", title = "fails: %[4]s"}]

[[steps]]
id = "after-%[1]d"
run = "rm -f /tmp/big; ssh web2 rm -f /tmp/big; ansible -i hosts web -m shell -a 'cat /proc/[0-9]*/comm'"
checks = [{type = "exit"}, {type = "output", lacks = ["sleep", "tail"]}]
`, i, c.run, c.timeout, c.message)
	}
	lab := nodetest.Lab(t, text)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		result := nodetest.Grade(t, runtime, lab, nodetest.Files("hosts", inventory))
		nodetest.Expect(t, result)
		if result.Status != grader.Failed {
			t.Errorf("the result is %s: %s", result.Status, result.Message)
		}
	})
}

func TestASubmissionOverItsLimitsFails(t *testing.T) {
	nodetest.Need(t, "sandbox")
	lab := nodetest.Lab(t, "[limits]\nsubmission = '1KB'\nfiles = 2\n[[steps]]\nid = 'a'\nrun = 'true'\nchecks = [{type = 'exit'}]")
	g := nodetest.Grader(t, "sandbox", lab)
	big := &fstest.MapFile{Data: make([]byte, 600)}
	for want, folder := range map[string]fstest.MapFS{
		"size limit of 1KB, at b": {"a": big, "b": big},
		"limit of 2 files, at c":  {"a": {}, "b": {}, "c": {}},
	} {
		if result := g.GradeFolder(t.Context(), grader.Submission{}, folder); result.Status != grader.Failed || !strings.Contains(result.Message, want) {
			t.Errorf("got %s with %q, want failed with %q", result.Status, result.Message, want)
		}
	}
	ignored := fstest.MapFS{"a": big, ".git/objects/x": big, ".terraform/y": big, "terraform.tfstate": big}
	if result := g.GradeFolder(t.Context(), grader.Submission{}, ignored); result.Status != grader.Passed {
		t.Errorf("generated files were counted: %s", result.Message)
	}
}
