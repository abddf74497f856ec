package executor

import (
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

// failureVariables gives what a rescue knows about the task that failed.
func (j *job) failureVariables() *jinja.Dict {
	result := j.result.Data.Clone()
	if !j.result.Looped {
		result.Set("_ansible_no_log", j.result.NoLog)
	}
	return jinja.DictOf("ansible_failed_task", j.describe(), "ansible_failed_result", result)
}

func (j *job) describe() *jinja.Dict {
	t := j.task
	d := jinja.DictOf("name", "", "action", t.Action, "args", jinja.NewDict())
	if t.Own("name") != nil {
		d.Set("name", j.name)
	}
	if j.result.args != nil {
		d.Set("args", j.result.args)
	}
	tags, _ := j.plan.Tags(t.Frame) // they were read before the task was chosen
	d.Set("tags", jinja.ListOf(tags))
	for _, keyword := range []string{"register", "delegate_to", "become", "become_user", "ignore_errors", "retries"} {
		d.Set(keyword, t.Own(keyword))
	}
	for _, keyword := range []string{"when", "changed_when", "failed_when", "until"} {
		conditions := jinja.NewList()
		for _, f := range t.Setters(keyword) {
			for _, condition := range playbook.Listed(f.Own(keyword)) {
				if text, ok := jinja.Text(condition); ok {
					condition = text // never templated
				}
				conditions.Append(condition)
			}
		}
		d.Set(keyword, conditions)
	}
	return d
}
