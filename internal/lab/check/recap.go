package check

import (
	"context"
	"fmt"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

type recap struct {
	Common
	Host        string `toml:"host" doc:"An inventory name, in place of node. Without it, all hosts that lead to the node are added up."`
	OK          *int   `toml:"ok" doc:"The count of ok tasks, which includes changed ones."`
	Changed     *int   `toml:"changed" doc:"The count of changed tasks."`
	Unreachable *int   `toml:"unreachable" doc:"The count under unreachable."`
	Failed      *int   `toml:"failed" doc:"The count of failed tasks."`
	Skipped     *int   `toml:"skipped" doc:"The count of skipped tasks."`
	Rescued     *int   `toml:"rescued" doc:"The count of rescued tasks."`
	Ignored     *int   `toml:"ignored" doc:"The count of ignored failures."`
	CheckMode   *bool  `toml:"check_mode" doc:"Whether the run must have had --check, or must not."`
	DiffMode    *bool  `toml:"diff_mode" doc:"Whether the run must have had --diff, or must not."`
}

// counters are a recap's columns, in its order.
var counters = []string{"ok", "changed", "unreachable", "failed", "skipped", "rescued", "ignored"}

func (r *recap) wanted() []*int {
	return []*int{r.OK, r.Changed, r.Unreachable, r.Failed, r.Skipped, r.Rescued, r.Ignored}
}

func (r *recap) Validate(lab Outline) { lab.Command(&r.Common) }

func (r *recap) ExpectsFailure() bool {
	return r.Failed != nil && *r.Failed > 0 || r.Unreachable != nil && *r.Unreachable > 0
}

func (r *recap) target() target { return target{r.Node, r.Host} }

func (r *recap) Summary() message.Message {
	return message.New("check-title.recap").With("Host", r.target().String())
}

func (r *recap) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	run, counts, missing := r.target().counts(scene.Step)
	if counts == nil {
		return missing, nil
	}
	for _, mode := range []struct {
		want *bool
		got  bool
		flag string
	}{{r.CheckMode, run.Recap().CheckMode, "check"}, {r.DiffMode, run.Recap().DiffMode, "diff"}} {
		if mode.want != nil && *mode.want != mode.got {
			return fail(ReasonWrongRunMode, either(*mode.want, message.New("check-playbook.mode-off"), message.New("check-playbook.mode-on")).With("Mode", mode.flag))
		}
	}
	var want, got []string
	var tasks []message.Message
	var at event.Position
	for i, wanted := range r.wanted() {
		if wanted == nil || *wanted == counts[i] {
			continue
		}
		want, got = append(want, fmt.Sprintf("%s=%d", counters[i], *wanted)), append(got, fmt.Sprintf("%s=%d", counters[i], counts[i]))
		for _, task := range run.Tasks() {
			if r.target().has(task.Host, task.Node) && string(task.Outcome) == counters[i] && task.Outcome != event.OK {
				tasks, at = append(tasks, outcomeOf(task)), task.At
			}
		}
	}
	if want == nil {
		return pass()
	}
	if len(tasks) != 1 {
		at = event.Position{}
	}
	sentence := either(r.Secret, message.New("check-playbook.recap-secret"), message.New("check-playbook.recap").With("Wanted", strings.Join(want, " ")))
	return failure(ReasonWrongRecap, sentence.With("Host", r.target().String()).With("Got", strings.Join(got, " ")), someOf(tasks)).at(at), nil
}

func outcomeOf(task *event.Task) message.Message {
	return message.New("check-playbook.outcome").With("Task", quote(task.Name)).With("Outcome", string(task.Outcome))
}

// target is the hosts that a check is about: one by its inventory name, or else all that lead to a node.
type target struct{ node, host string }

func (t target) String() string {
	if t.host != "" {
		return t.host
	}
	return t.node
}

func (t target) has(host, node string) bool {
	if t.host != "" {
		return host == t.host
	}
	return nodeOf(host, node) == t.node
}

// counts adds up the target's lines in a step's last recap. If it has none, the verdict says why.
func (t target) counts(step *event.Transcript) (run event.Run, counts []int, missing Verdict) {
	run, last := step.LastPlaybook()
	if last == nil {
		return run, nil, noPlaybook(step)
	}
	for _, line := range last.Hosts {
		if t.has(line.Host, line.Node) {
			if counts == nil {
				counts = make([]int, len(counters))
			}
			for i, n := range []int{line.OK, line.Changed, line.Unreachable, line.Failed, line.Skipped, line.Rescued, line.Ignored} {
				counts[i] += n
			}
		}
	}
	if counts == nil {
		missing = NothingRan(t.String(), last)
	}
	return run, counts, missing
}

func noPlaybook(step *event.Transcript) Verdict {
	if strings.Contains(step.Output, "PLAY RECAP") {
		return failure(ReasonToolNotRun, message.New("check-playbook.printed-recap"))
	}
	return failure(ReasonToolNotRun, message.New("check-playbook.no-playbook"))
}

// NothingRan explains a host or node on which no task ran. An empty one stands for all.
func NothingRan(where string, last *event.Recap) Verdict {
	lead := either(where == "", message.New("check-playbook.nothing-ran"), message.New("check-playbook.nothing-ran-on").With("Host", where))
	if len(last.Unmatched) > 0 {
		play := last.Unmatched[0]
		return failure(ReasonNoTaskRan, lead, message.New("check-playbook.unmatched").With("Pattern", quote(play.Message))).at(play.At)
	}
	return failure(ReasonNoTaskRan, lead, message.New("check-playbook.no-tasks"))
}
