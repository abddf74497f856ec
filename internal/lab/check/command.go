package check

import (
	"context"
	"fmt"
	"strings"

	"labctl/internal/protocol/event"
)

type command struct {
	Common
	Run    string  `toml:"run,required" doc:"The bash command to run."`
	Code   int     `toml:"code" doc:"Its exit status. The default is 0."`
	Stdout *string `toml:"stdout" doc:"Its whole standard output, byte for byte."`
	TextRules
}

func (*command) Validate(Outline) {}

func (c *command) Describe() string { return c.subject() + " gives the right result" }

// subject names the command, unless it is long or might hold the answer.
func (c *command) subject() string {
	if run := strings.TrimSpace(c.Run); !c.Secret && !strings.Contains(run, "\n") {
		return place(c.Node, "`"+run+"`")
	}
	return place(c.Node, "the lab's test")
}

func (c *command) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	ran, err := scene.probe(ctx, c.Node, c.Run)
	switch {
	case err != nil:
		return Verdict{}, err
	case ran.Stopped != "":
		return fail("%s did not finish. %s", capital(c.subject()), ran.Stopped)
	case ran.Code != c.Code:
		said := ""
		if text := strings.TrimSpace(ran.Stderr + ran.Output); text != "" {
			said = " It said " + quote(text) + "."
		}
		return fail("%s should exit with %d, but exited with %d.%s", capital(c.subject()), c.Code, ran.Code, said)
	}
	fault := c.fault(ran.Output, c.Secret)
	if c.Stdout != nil && fault == "" {
		fault = difference(ran.Output, *c.Stdout, c.Secret)
	}
	if fault != "" {
		return fail("The output of %s %s.", c.subject(), fault)
	}
	return pass()
}

// probe runs a lab's command. What an engine refuses there cannot be graded either.
func (s *Scene) probe(ctx context.Context, node, script string) (*event.Transcript, error) {
	ran, err := s.Nodes.Probe(ctx, node, script)
	if err != nil {
		return nil, err
	}
	if refused := ran.Unsupported(); refused != nil {
		return nil, fmt.Errorf("%s", refused.Message)
	}
	return ran, nil
}

func capital(sentence string) string { return strings.ToUpper(sentence[:1]) + sentence[1:] }
