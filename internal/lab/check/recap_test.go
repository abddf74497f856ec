package check

import (
	"testing"

	"labctl/internal/protocol/event"
)

func TestAnAdHocLookIsNotThePlaybooksRun(t *testing.T) {
	t.Parallel()
	look := event.Run{Tool: "ansible", Events: []event.Event{{Task: &event.Task{Command: "cat /etc/motd", Outcome: event.Changed}}, {Recap: &event.Recap{}}}}
	playbook := event.Run{Tool: "ansible-playbook", Events: []event.Event{{Recap: &event.Recap{}}}}
	for _, c := range []struct {
		runs    []event.Run
		judged  string
		changes int
	}{
		{[]event.Run{playbook, look}, "ansible-playbook", 0},
		{[]event.Run{look}, "ansible", 1},
	} {
		step := &event.Transcript{Runs: c.runs}
		if run, _ := step.LastPlaybook(); run.Tool != c.judged || len(withoutLooks(step)) != c.changes {
			t.Errorf("of %d runs, that of %q is judged, with %d changes", len(c.runs), run.Tool, len(withoutLooks(step)))
		}
	}
}
