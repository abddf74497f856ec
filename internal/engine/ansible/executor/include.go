package executor

import (
	"fmt"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/protocol/event"
)

// includeAction only notes what is wanted. The batch loads it once all hosts have said so.
func includeAction(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	target := playbook.Target(a.result.Module, args)
	if !jinja.Truthy(target) || !a.task.Includes {
		return nil, diag.Errorf(a.task.At, "%s has nothing to include.", a.task.Action)
	}
	rest := args.Clone()
	rest.Delete("apply")
	if a.result.Module == "include_role" {
		return jinja.DictOf("changed", false, "include_args", rest), nil
	}
	rest.Delete(playbook.RawParams)
	rest.Delete("file")
	return jinja.DictOf("changed", false, "include", target, "include_args", rest), nil
}

// inclusion is a file or role that some hosts include with the same arguments and item.
type inclusion struct {
	*result
	jobs  []*job
	steps []playbook.Step
}

func groupInclusions(jobs []*job) []*inclusion {
	var all []*inclusion
	alike := map[string][]*inclusion{}
	for _, j := range jobs {
		for _, r := range j.result.turns() {
			if !j.result.succeeded() || !r.succeeded() {
				continue
			}
			own := r.loopVars.Clone()
			own.Delete("ansible_loop") // it repeats the whole list
			position, _ := r.loopVars.Value("ansible_loop").(*jinja.Dict)
			key := jinja.Repr(jinja.Tuple{r.args, own, position.Value("index"), position.Value("length")})
			i := slices.IndexFunc(alike[key], func(in *inclusion) bool { return in.jobs[len(in.jobs)-1] != j })
			if i < 0 {
				i = len(alike[key])
				all = append(all, &inclusion{result: r})
				alike[key] = append(alike[key], all[len(all)-1])
			}
			alike[key][i].jobs = append(alike[key][i].jobs, j)
		}
	}
	return all
}

// include loads what jobs asked for, announces all of it, and then runs it.
func (b *batch) include(task *playbook.Task, jobs []*job, at position) error {
	inclusions := groupInclusions(jobs)
	for _, in := range inclusions {
		var err error
		in.steps, err = b.Loader.Include(b.plan.Play.Play, task, in.args, in.jobs[0].secretIfTainted(in.loopVars, in.result))
		if diag.IsUnsupported(err) || diag.ExitStatus(err) == diag.ExitParse {
			return err
		} else if err != nil {
			b.failInclusion(in, err, at)
			jobs[0].byKeyword = false // here a rescue does bring the other hosts back
			continue
		}
		var hosts []string
		for _, j := range in.jobs {
			j.counts().OK++
			hosts = append(hosts, j.host.Name)
		}
		what := jinja.Str(playbook.Target(task.Module, in.args))
		if task.Module == "include_tasks" {
			what = b.plan.TaskFile(task, what)
		}
		line := "included: " + what + " for " + strings.Join(hosts, ", ")
		if in.IsItem && in.NoLog {
			line += " => (item=" + callback.Censored + ")"
		} else if in.IsItem && jinja.Truthy(in.Label) {
			line += " => (item=" + jinja.Str(in.Label) + ")"
		}
		b.Callback.Note(callback.Included, line)
	}
	for _, j := range jobs {
		if j.result.succeeded() {
			j.emit(at)
		}
	}
	b.spreadFailure(jobs, at)
	for _, in := range inclusions {
		var hosts []*host
		for _, j := range in.jobs {
			hosts = append(hosts, j.host)
		}
		if err := b.steps(in.steps, hosts, at); err != nil {
			return err
		}
	}
	return nil
}

// failInclusion fails the hosts of what cannot be loaded. As in Ansible, ignore_errors does not help,
// and the failure is counted even if a rescue follows.
func (b *batch) failInclusion(in *inclusion, err error, at position) {
	fmt.Fprint(b.Call.Stderr, diag.Format("ERROR", err))
	for _, j := range in.jobs {
		j.result = &result{Result: callback.Result{
			Host: j.host.Name, Module: j.task.Module, Action: j.task.Action, Outcome: event.Failed, NoLog: in.NoLog,
			Data: jinja.DictOf("changed", false, "failed", true, "reason", err.Error()),
		}}
		if !in.IsItem {
			b.Callback.Result(&j.result.Result)
		}
		j.result.Cause, j.result.harmless = err, j.attempt(j.scope).keywords().boolean("ignore_errors", false)
		j.counts().Failed++
		b.fail(j.host, at)
		j.emit(position{})
	}
}
