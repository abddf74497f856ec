package labs

import (
	"slices"

	"labctl/internal/base/suggest"
	"labctl/internal/lab/check"
)

// CheckIndex is the place of a check in a lab.
type CheckIndex struct{ Step, Check int }

// Requirements lists the checks that must pass for the points of this one to count.
func (l *Lab) Requirements(of CheckIndex) []CheckIndex {
	var required []CheckIndex
	for _, name := range l.Steps[of.Step].Checks[of.Check].Base().Requires {
		required = append(required, l.named(name, of)...)
	}
	return required
}

// named lists the checks that a name in requires stands for. A visible check never waits for a hidden one,
// which a learner's copy lacks.
func (l *Lab) named(name string, by CheckIndex) []CheckIndex {
	hidden := l.Steps[by.Step].Checks[by.Check].Base().Hidden
	var found []CheckIndex
	for i, step := range l.Steps[:by.Step+1] {
		for k, c := range step.Checks {
			if c.Spec == nil || (CheckIndex{i, k}) == by || c.Base().Hidden && !hidden {
				continue
			}
			isWork := !check.IsAnswer(c.Base().Type) && (i < by.Step || len(c.Base().Requires) == 0)
			if name != "" && (c.Base().Label == name || step.ID == name && isWork) {
				found = append(found, CheckIndex{i, k})
			}
		}
	}
	return found
}

func (l *Lab) validateRequirements() {
	var known []string
	for i, step := range l.Steps {
		checks := slices.DeleteFunc(slices.Clone(step.Checks), func(c Check) bool { return c.Spec == nil })
		known = append(known, step.ID)
		for _, c := range checks {
			if label := c.Base().Label; label != "" && l.Step(label) != nil {
				c.Base().At.Key("label").Errorf("a step has the id %q: give the label another name.", label)
			} else if label != "" {
				known = append(known, label)
			}
		}
		for k, c := range step.Checks {
			if c.Spec == nil {
				continue
			}
			for _, name := range c.Base().Requires {
				switch at := c.Base().At.Key("requires"); {
				case !slices.Contains(known, name):
					at.Errorf("unknown name %q: use this step's id, an earlier one's, or the label of a check in one of them.%s", name, suggest.Hint(name, known))
				case l.named(name, CheckIndex{i, k}) == nil:
					at.Errorf("%q stands for no other check. A step's id leaves out its answers and, in its own step, the checks that have requires; "+
						"and a visible check cannot require a hidden one.", name)
				}
			}
		}
	}
}
