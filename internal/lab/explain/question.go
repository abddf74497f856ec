package explain

import (
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/protocol/event"
)

// Question asks about a variable.
type Question struct {
	Variable string
	Host     string // empty for every host
	Task     string // empty for the last task at which it is set, or for the inventory if no task ran
}

// LastInventory gives the inventory that a run loaded, or nil.
func LastInventory(run event.Run) *event.Inventory {
	for _, e := range slices.Backward(run.Events) {
		if e.Inventory != nil {
			return e.Inventory
		}
	}
	return nil
}

// Answers gives, for each host that the question fits, the last report of the variable in a run.
// A host that ran the task with nothing setting the variable gets a report with no settings.
func Answers(run event.Run, q Question) []*event.Variable {
	var answers []*event.Variable
	index := map[string]int{}
	for _, e := range run.Events {
		v := e.Variable
		if t := e.Task; t != nil {
			v = &event.Variable{Name: q.Variable, Host: t.Host, Task: t.Name, At: t.At}
		}
		if v == nil || v.Name != q.Variable || q.Host != "" && v.Host != q.Host || !q.fits(v.Task) {
			continue
		}
		if i, seen := index[v.Host]; !seen {
			index[v.Host], answers = len(answers), append(answers, v)
		} else if e.Variable != nil || len(answers[i].Settings) == 0 {
			answers[i] = v
		}
	}
	return answers
}

func (q Question) fits(task string) bool {
	return q.Task == "" || strings.EqualFold(strings.TrimSpace(task), q.Task)
}

// WhyNoAnswer says why Answers found nothing in a run.
func WhyNoAnswer(run event.Run, q Question) message.Message {
	var tasks []string
	for _, e := range run.Events {
		if e.Mistake != nil {
			return message.New("explain.stopped").With("Tool", run.Tool).WithMessage("Why", e.Mistake.Worded())
		}
		if e.Task != nil && !slices.Contains(tasks, e.Task.Name) {
			tasks = append(tasks, e.Task.Name)
		}
	}
	inv := LastInventory(run)
	switch {
	case inv != nil && q.Host != "" && q.Host != "localhost" && !slices.Contains(inv.Hosts, q.Host):
		return message.Sentences(message.New("explain.no-host").With("Host", strconv.Quote(q.Host)), didYouMean(q.Host, inv.Hosts))
	case q.Task != "" && !slices.ContainsFunc(tasks, q.fits):
		return message.Sentences(message.New("explain.no-task").With("Task", strconv.Quote(q.Task)), didYouMean(q.Task, tasks))
	case q.Task != "":
		return message.New("explain.task-not-for-host").With("Task", strconv.Quote(q.Task)).With("Host", q.Host)
	case q.Host != "":
		return message.New("explain.nothing-for-host").With("Host", q.Host)
	}
	return message.New("explain.no-hosts").With("Tool", run.Tool)
}

func didYouMean(name string, candidates []string) message.Message {
	if near := suggest.Closest(name, candidates); near != "" {
		return message.New("explain.did-you-mean").With("Near", strconv.Quote(near))
	}
	return message.Message{}
}
