package check

import (
	"context"
	"fmt"
)

type exit struct {
	Common
	Code int `toml:"code" doc:"The exit status. The default is 0. A script's is that of its last command."`
}

func (e *exit) Validate(lab Outline) { lab.Command(&e.Common) }

func (e *exit) ExpectsFailure() bool { return e.Code != 0 }

func (e *exit) Describe() string {
	if e.Secret {
		return "the step ends with the right exit status"
	}
	return fmt.Sprintf("the step exits with %d", e.Code)
}

func (e *exit) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	switch {
	case scene.Step.Code == e.Code:
		return pass()
	case e.Secret:
		return fail("The step should not exit with %d. Its output says why it did.", scene.Step.Code)
	}
	return fail("The step should exit with %d, but exited with %d. Its output says why.", e.Code, scene.Step.Code)
}
