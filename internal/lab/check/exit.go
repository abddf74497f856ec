package check

import (
	"context"

	"labctl/internal/base/message"
)

type exit struct {
	Common
	Code int `toml:"code" doc:"The exit status. The default is 0. A script's is that of its last command."`
}

func (e *exit) Validate(lab Outline) { lab.Command(&e.Common) }

func (e *exit) ExpectsFailure() bool { return e.Code != 0 }

func (e *exit) Summary() message.Message {
	if e.Secret {
		return message.New("check-title.exit-secret")
	}
	return message.New("check-title.exit").WithInt("Code", e.Code)
}

func (e *exit) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	switch {
	case scene.Step.Code == e.Code:
		return pass()
	case e.Secret:
		return fail(ReasonExitStatus, message.New("check-text.exit-secret").WithInt("Got", scene.Step.Code))
	}
	return fail(ReasonExitStatus, message.New("check-text.exit").WithInt("Wanted", e.Code).WithInt("Got", scene.Step.Code))
}
