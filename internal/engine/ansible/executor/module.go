package executor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
)

// resolve gives the short name of an action or module. One that Ansible has and the engine lacks keeps
// its name: it is refused where it would run.
func resolve(name string, at event.Position) (string, error) {
	short := plugin.Short(name)
	switch m := modules.Find(name); {
	case actionNamed(short) != nil:
		return short, nil
	case m != nil:
		return m.Name, nil
	case short == "include":
		return "", diag.Errorf(at, "The 'include' action has been removed from Ansible.").WithCure("Use include_tasks or import_tasks.")
	case modules.Elsewhere(name):
		return short, nil
	}
	var own []string
	for _, action := range Actions() {
		own = append(own, action.Name)
	}
	return "", modules.Unknown(at, name, own)
}

func fullName(module string) string {
	if strings.HasPrefix(module, localPrefix) {
		return module
	}
	if m := modules.Find(module); m != nil {
		return m.FullName()
	}
	return "ansible.builtin." + module
}

func (a *attempt) module() (*modules.Module, error) {
	name := a.result.Module
	if strings.HasPrefix(name, localPrefix) {
		return a.localModule(name, a.task.At)
	} else if m := modules.Find(name); m != nil {
		return m, nil
	}
	return nil, modules.Unknown(a.task.At, name, nil)
}

// runModule runs a module that touches a node.
func (a *attempt) runModule() (*jinja.Dict, error) {
	r, k := a.result, a.keywords()
	m, err := a.module()
	if err != nil {
		return nil, err
	}
	if r.args.Has(playbook.RawParams) && !m.FreeForm {
		return nil, strayWords(m.FullName(), a.task.At)
	}
	// Only a loop registers the invocation. Elsewhere it is at most shown.

	_, showsAll := a.Callback.(*callback.JSON)
	call := modules.Call{
		Args: r.args, WithInvocation: a.task.Loop != nil || showsAll || a.Config.Verbosity > 2, Env: a.environment,
		Check: r.check, Diff: k.boolean("diff", a.Config.DiffAlways), Async: k.integer("async", 0), Poll: k.integer("poll", a.Config.PollInterval),
		DiffLimit: a.Config.DiffLimit,
	}
	if dir, _ := a.route.variable(a.Config.AsyncDir, "ansible_async_dir"); dir != "" && (call.Async > 0 || m.Name == "async_status") {
		call.Env = map[string]string{"ANSIBLE_ASYNC_DIR": dir}
		maps.Copy(call.Env, a.environment)
	}
	if m.Program != nil {
		call.Internal = a.internalArguments(call.Diff)
	}

	interpreter, interpreterErr := a.route.variable(a.Config.Interpreter, "ansible_python_interpreter")
	shell, _ := a.route.variable(a.Config.Executable, "ansible_shell_executable")
	if err := cmp.Or(k.err, a.connect()); err != nil {
		return nil, err
	}
	if needsPython(m) {
		if interpreterErr != nil {
			return nil, interpreterErr
		}
		if failed, err := a.tryInterpreter(interpreter); failed != nil || err != nil {
			return failed, err
		}
	}
	if (r.Module == "shell" || r.Module == "raw") && shell != "/bin/sh" && !r.args.Has("executable") {
		call.Args = r.args.Clone()
		call.Args.Set("executable", shell)
	}
	if a.route.local {
		call.Dir = a.plan.Dir
	}
	var outcome modules.Outcome
	a.unlocked(func() { outcome, err = modules.Run(a.ctx, m, call, moduleHost{a}) })
	if err != nil {
		return nil, err
	}
	if outcome.NotUTF8 && a.Config.StrictUTF8 && a.Config.Version.Has(version.RefusesOtherBytes) {
		r.command = outcome.Command
		return nil, diag.Errorf(event.Position{}, "Refusing to deserialize an invalid UTF8 string value: the command ran, and printed something that is not UTF-8 text.").
			WithCure("Pipe its output through iconv or base64, or send it to a file.")
	}
	a.takeOutcome(m, call, outcome)
	return outcome.Result, nil
}

// takeOutcome shows a module's warnings, and keeps what the callback and the grader need of its outcome.
func (a *attempt) takeOutcome(m *modules.Module, call modules.Call, outcome modules.Outcome) {
	r := a.result
	for _, warning := range outcome.Warnings {
		a.Report.Warnf("%s", strings.TrimSpace(warning))
	}
	if len(outcome.Warnings) > 0 {
		outcome.Result.Set("warnings", jinja.ListOf(outcome.Warnings))
	}
	if a.task.Loop == nil {
		r.Invocation = outcome.Result.Value("invocation")
		outcome.Result.Delete("invocation")
	}
	a.declined = outcome.Declined
	if outcome.Cause != "" {
		a.blame(fmt.Errorf("%s: %s", jinja.Str(outcome.Result.Value("msg")), outcome.Cause))
	}
	r.Diffs, r.paths, r.command, r.Quiet = outcome.Diffs, outcome.Paths, outcome.Command, m.Name == "setup" || m.Name == "gather_facts"
	if id := outcome.Result.Value("ansible_job_id"); id != nil && call.Async > 0 && call.Poll > 0 {
		state := "OK"
		if outcome.Result.Value("failed") == true {
			state = "FAILED"
		}
		a.show(func() {
			a.Callback.Note(callback.Debug, fmt.Sprintf("ASYNC %s on %s: jid=%s", state, a.host.Name, jinja.Str(id)))
		})
	}
}

func strayWords(module string, at event.Position) error {
	return diag.Errorf(at, "Action '%s' does not support raw params.", module).
		WithCure("Each word must be key=value, with quotes around a value that has spaces; in YAML, put a space after each colon.")
}

// moduleHost serves a module's control half, which runs without the lock.
type moduleHost struct{ *attempt }

func (h moduleHost) Name() string    { return h.host.Name }
func (h moduleHost) BaseDir() string { return h.plan.Dir }

func (h moduleHost) Find(subfolder, name string) (string, []string) {
	path, tried := templar.Find(h.templar.SearchPath, subfolder, name)
	h.sourceMissing = path == ""
	return path, tried
}

func (h moduleHost) Decrypt(path string, content []byte) ([]byte, error) {
	plain, err := h.Vault.Decrypt(content)
	return plain, diag.At(event.Position{File: path}, err)
}

func (h moduleHost) Render(path string, o modules.TemplateOptions) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.templar.RenderFile(path, templar.FileOptions{Dest: o.Dest, Syntax: jinja.Syntax{
		KeepBlockNewline: !o.TrimBlocks, LstripBlocks: o.LstripBlocks, Newline: o.Newline,
		BlockStart: o.BlockStart, BlockEnd: o.BlockEnd, VariableStart: o.VariableStart, VariableEnd: o.VariableEnd,
		CommentStart: o.CommentStart, CommentEnd: o.CommentEnd,
	}})
}

func (h moduleHost) Variable(name string) (any, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	v, found, err := h.route.templar.Variable(name)
	return v, found && err == nil
}

func (h moduleHost) Connection() kit.Connection {
	switch {
	case h.route.local:
		return kit.Local
	case h.route.account.Server != nil:
		return kit.ToServer
	}
	return kit.ToNode
}

func (h moduleHost) Send(ctx context.Context, request []byte) ([]byte, error) {
	return h.send(ctx, request)
}
