package check

import (
	"context"

	"labctl/internal/base/message"
)

type output struct {
	Common
	TextRules
}

func (o *output) Validate(lab Outline) {
	lab.Command(&o.Common)
	if !o.any() {
		o.At.Errorf("an output check needs contains, matches or lacks.")
	}
}

func (*output) Summary() message.Message { return message.New("check-title.output") }

func (o *output) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	return o.judge(message.New("check-text.step-output"), scene.Step.Output, o.Secret).orPass()
}
