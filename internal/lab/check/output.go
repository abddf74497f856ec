package check

import "context"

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

func (*output) Describe() string { return "the step prints what it should" }

func (o *output) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	if fault := o.fault(scene.Step.Output, o.Secret); fault != "" {
		return fail("The step's output %s.", fault)
	}
	return pass()
}
