package check

import (
	"context"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

type command struct {
	Common
	Run    string  `toml:"run,required" doc:"The bash command to run."`
	Code   int     `toml:"code" doc:"Its exit status. The default is 0."`
	Stdout *string `toml:"stdout" doc:"Its whole standard output, byte for byte."`
	TextRules
}

func (*command) Validate(Outline) {}

// named reports whether messages may quote the command: not if it is long, or might hold the answer.
func (c *command) named() bool { return !c.Secret && !strings.Contains(strings.TrimSpace(c.Run), "\n") }

func (c *command) quoted() message.Message { return place(c.Node, "`"+strings.TrimSpace(c.Run)+"`") }

func (c *command) Summary() message.Message {
	switch {
	case c.named():
		return message.New("check-title.command").WithMessage("Command", c.quoted())
	case c.Node == wire.Control:
		return message.New("check-title.test")
	}
	return message.New("check-title.test-on-node").With("Node", c.Node)
}

// subjects name the command and its output, at the start of a sentence.
func (c *command) subjects() (command, output message.Message) {
	switch {
	case c.named():
		return c.quoted(), message.New("check-text.command-output").WithMessage("Command", c.quoted())
	case c.Node == wire.Control:
		return message.New("check-text.test"), message.New("check-text.test-output")
	}
	return message.New("check-text.test-on-node").With("Node", c.Node), message.New("check-text.test-output-on-node").With("Node", c.Node)
}

func (c *command) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	ran, err := scene.probe(ctx, c.Node, c.Run)
	subject, output := c.subjects()
	switch {
	case err != nil:
		return Verdict{}, err
	case ran.Stopped != "":
		return stopped(ran, message.New("check-text.unfinished").WithMessage("Subject", subject)), nil
	case ran.Code != c.Code:
		// That a command should succeed is no secret.
		sentence := either(c.Secret && c.Code != 0, message.New("check-text.command-status-secret"), message.New("check-text.command-status").WithInt("Wanted", c.Code))
		return fail(ReasonExitStatus, sentence.WithMessage("Subject", subject).WithInt("Got", ran.Code), itSaid(ran.Stderr+ran.Output))
	}
	return firstFailure(c.judge(output, ran.Output, c.Secret), judgeWhole(output, ran.Output, c.Stdout, c.Secret)).orPass()
}

// itSaid quotes what a command printed, if anything.
func itSaid(output string) message.Message {
	output = strings.TrimSpace(output)
	if output == "" {
		return message.Message{}
	}
	return message.New("check-text.it-said").With("Said", quote(output))
}

// probe runs a lab's command. What an engine refuses there cannot be graded either.
func (s *Scene) probe(ctx context.Context, node, script string) (*event.Transcript, error) {
	ran, err := s.Nodes.Probe(ctx, node, script)
	if err != nil {
		return nil, err
	}
	if refused := ran.Unsupported(); refused != nil {
		return nil, &UnsupportedError{refused}
	}
	return ran, nil
}
