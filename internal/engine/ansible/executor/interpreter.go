package executor

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/python"
)

// usualInterpreters have Ansible find a Python, or name the one that every server has.
var usualInterpreters = []string{"", "auto", "auto_silent", "auto_legacy", "auto_legacy_silent", "python3", "/bin/python3", "/usr/bin/python3"}

// needsPython reports whether Ansible runs a module with the host's interpreter. A learner's own module names its own.
func needsPython(m *modules.Module) bool {
	return m.Invocation != kit.NoInvocation || m.Name == "fetch"
}

// tryInterpreter gives the result of a task on a server whose interpreter is no Python 3, or else nil.
// Our modules would run all the same, but the work would fail on a real machine. Other nodes need have no Python to try.
func (a *attempt) tryInterpreter(interpreter string) (*jinja.Dict, error) {
	if a.route.account.Server == nil || slices.Contains(usualInterpreters, interpreter) {
		return nil, nil
	}
	call := modules.Call{Args: jinja.DictOf(playbook.RawParams, python.Join(interpreter, "-V"))}
	var tried modules.Outcome
	var err error
	a.unlocked(func() { tried, err = modules.Run(a.ctx, modules.Find("raw"), call, moduleHost{a}) })
	if err != nil || strings.HasPrefix(jinja.Str(tried.Result.Value("stdout")), "Python 3.") {
		return nil, err
	}
	code, why := tried.Result.Value("rc"), "Module result deserialization failed: No start of json char found"
	if jinja.Str(code) == "127" {
		why = "The module interpreter '" + interpreter + "' was not found."
	}
	return jinja.DictOf("failed", true, "module_stdout", "", "module_stderr", tried.Result.Value("stderr"), "rc", code, "msg", why), nil
}
