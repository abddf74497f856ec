package grader_test

import (
	"testing"

	"labctl/grader"
	"labctl/internal/testing/nodetest"
)

func TestWarmedNodesAreFreshAndForTheRightLearner(t *testing.T) {
	lab := nodetest.Lab(t, `
[parameters.word]
token = 8

[nodes.control]
setup = "echo @@word@@ > /etc/word"

[[steps]]
id = "once"
run = "mkdir /tmp/first"
checks = [{type = "exit"}, {type = "file", path = "/etc/word", content = "@@word@@\n"}]`)
	nodetest.Each(t, func(t *testing.T, runtime string) {
		g := nodetest.Grader(t, runtime, lab)
		for _, learner := range []string{"", "", "another"} {
			g.Warm(t.Context())
			nodetest.Expect(t, g.Grade(t.Context(), grader.Submission{Learner: learner}))
		}
		g.Warm(t.Context())
	})
}
