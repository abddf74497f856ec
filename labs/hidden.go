package labs

import "fmt"

// HiddenNote tells a learner how many points are hidden, or is empty if none are.
func (l *Lab) HiddenNote() string {
	switch here := l.pointsHiddenHere(); {
	case l.HiddenPoints > 0:
		return fmt.Sprintf("Hidden checks are worth %d of this lab's %d points. Only your instructor's copy grades them.", here+l.HiddenPoints, l.MaxScore()+l.HiddenPoints)
	case here > 0:
		return fmt.Sprintf("Hidden checks are worth %d of this lab's %d points. They do not say what they look for.", here, l.MaxScore())
	}
	return ""
}

func (l *Lab) pointsHiddenHere() int {
	total := 0
	for _, step := range l.Steps {
		for _, c := range step.Checks {
			if c.Base().Hidden {
				total += c.Base().Points
			}
		}
	}
	return total
}
