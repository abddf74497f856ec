package labs

import (
	"labctl/internal/base/message"
)

// HiddenNote is HiddenMessage in the lab's language.
func (l *Lab) HiddenNote() string { return l.HiddenMessage().In(l.Lang()) }

// HiddenMessage tells a learner how many points are hidden, or is empty if none are.
func (l *Lab) HiddenMessage() Message {
	switch here := l.pointsHiddenHere(); {
	case l.HiddenPoints > 0:
		return message.New("replay.hidden-elsewhere").WithInt("Hidden", here+l.HiddenPoints).WithInt("Total", l.MaxScore()+l.HiddenPoints)
	case here > 0:
		return message.New("replay.hidden-here").WithInt("Hidden", here).WithInt("Total", l.MaxScore())
	}
	return Message{}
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
