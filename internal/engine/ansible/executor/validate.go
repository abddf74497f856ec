package executor

import (
	"cmp"
	"fmt"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/protocol/event"
)

// Ansible templates and types every keyword and connection variable of every task that runs, even debug.
// A lab has no use for a password or a port, but a mistake in one must fail here as it would there.

// checkKeywords evaluates the keywords that nothing else may come to read.
func (a *attempt) checkKeywords() error {
	k := a.keywords()
	for _, name := range []string{"any_errors_fatal", "become", "diff", "ignore_errors", "ignore_unreachable", "no_log", "run_once"} {
		k.boolean(name, false)
	}
	for _, name := range []string{"async", "poll", "port", "retries", "timeout"} {
		k.integer(name, 0)
	}
	for _, name := range []string{"become_exe", "become_flags", "become_method", "become_user", "connection", "remote_user"} {
		k.value(name)
	}
	a.environment = k.environment(a.Report)
	return k.err
}

// connectionVariables gives, for each property of a connection, the variables that set it. The first one that is set counts.
var connectionVariables = []struct {
	property string
	names    []string
}{
	{"become", []string{"ansible_become"}},
	{"become_exe", []string{"ansible_become_exe"}},
	{"become_flags", []string{"ansible_become_flags"}},
	{"become_method", []string{"ansible_become_method"}},
	{"become_pass", []string{"ansible_become_password", "ansible_become_pass"}},
	{"become_user", []string{"ansible_become_user"}},
	{"connection", []string{"ansible_connection"}},
	{"executable", []string{"ansible_shell_executable"}},
	{"module_compression", []string{"ansible_module_compression"}},
	{"password", []string{"ansible_ssh_pass", "ansible_password"}},
	{"pipelining", []string{"ansible_ssh_pipelining", "ansible_pipelining"}},
	{"port", []string{"ansible_ssh_port", "ansible_port"}},
	{"private_key_file", []string{"ansible_ssh_private_key_file", "ansible_private_key_file"}},
	{"remote_addr", []string{"ansible_ssh_host", "ansible_host"}},
	{"remote_tmp", []string{"ansible_remote_tmp"}},
	{"remote_user", []string{"ansible_ssh_user", "ansible_user"}},
	{"shell", []string{"ansible_shell_type"}},
	{"timeout", []string{"ansible_ssh_timeout", "ansible_timeout"}},
}

func (a *attempt) checkConnectionVariables() error {
	for _, row := range connectionVariables {
		text, err := a.route.variable("", row.names...)
		if templar.IsUndefined(err) && a.result.Delegate != "" {
			continue // it comes up again if the task connects
		}
		if _, isBoolean := jinja.Boolean(text); text != "" && (row.property == "become" || row.property == "pipelining") && !isBoolean {
			err = fmt.Errorf("The value '%s' could not be converted to 'bool'.", text)
		}
		if _, isNumber := toNumber(text); text != "" && (row.property == "port" || row.property == "timeout") && !isNumber {
			err = fmt.Errorf("The value '%s' could not be converted to 'int'.", text)
		}
		if text != "" && row.property == "shell" {
			err = checkPlugin("shell type", plugin.Short(text), "sh csh fish", "cmd powershell")
		}
		if err != nil {
			return fmt.Errorf("Error processing keyword '%s': %w", row.property, err)
		}
	}
	return nil
}

// checkSSHVariables evaluates the variables that the ssh plugin reads, although only a server has a use for them.
func (a *attempt) checkSSHVariables() (err error) {
	if a.route.local {
		return nil
	}
	for _, name := range []string{"ansible_ssh_password", "ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"} {
		_, problem := a.route.variable("", name)
		err = cmp.Or(err, problem)
	}
	return err
}

// checkAction makes the checks that Ansible makes before an action, although that connects to nothing.
func (a *attempt) checkAction(action *Action) error {
	if a.task.Includes {
		return nil
	}
	if err := a.connect(); err != nil && !diag.IsUnsupported(err) {
		return err
	}
	if a.keywords().integer("async", 0) > 0 {
		return diag.Errorf(a.task.PosOf("async"), "This action (%s) does not support async.", action.Name)
	}
	return nil
}

// checkDebugger refuses to go on from a result at which Ansible would stop in its debugger.
func (j *job) checkDebugger() error {
	r, k := j.result, j.attempt(j.scope).keywords()
	failed := r.Outcome == event.Failed && !(r.Ignored && j.Config.DebuggerIgnoresErrors)
	var stops bool
	switch k.text("debugger", "") {
	case "always":
		stops = true
	case "never":
		return nil
	case "on_failed":
		stops = failed
	case "on_unreachable":
		stops = r.Outcome == event.Unreachable
	case "on_skipped":
		stops = r.Outcome == event.Skipped
	}
	if failed || r.Outcome == event.Unreachable {
		strategy, _ := j.plan.strategy() // it was judged before the first task
		stops = stops || j.Config.TaskDebugger || strategy == "debug"
	}
	if stops {
		return diag.Unsupportedf(j.task.At, "Stopping in the debugger, as this task would,")
	}
	return nil
}
