package modules

import (
	"context"
	"errors"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/protocol/event"
)

// Call is one run of a module for one host, or one item of a loop.
type Call struct {
	// Args are templated. A free-form module's command line is under RawParams.
	Args        *jinja.Dict
	Check, Diff bool
	// DiffLimit is the size of the largest file whose copy shows a diff, or 0 for any.
	DiffLimit int
	// WithInvocation adds the arguments to the result, as "invocation".
	WithInvocation bool
	// Internal is added to the arguments of a Local module.
	Internal *jinja.Dict
	Env      map[string]string
	// Dir is the working folder, for a local connection that of the playbook. Empty means the Worker's own.
	Dir string
	// Async is the task's time limit in seconds, or 0. Run then waits for the end, unless Poll is 0.
	Async, Poll int
}

// Outcome is what came of a Call.
type Outcome struct {
	// Result is what register stores. "changed", "failed" and "skipped" may be left out when false.
	// It may hold "ansible_facts", and "diff", which callbacks leave out when they print a result.
	Result *jinja.Dict
	// Diffs is what --diff shows if the result is changed. It is empty outside diff mode.
	Diffs    []Diff
	Warnings []string
	Declined bool     // skipped, and to be registered as it is
	Cause    string   // for a failure, the error behind its msg, if there is one
	Paths    []string // the files that the module managed
	NotUTF8  bool     // a command printed other bytes, which the result lacks
	Command  string   // what command, shell, raw or script ran
}

// Run runs a module. A task that fails is an Outcome. The error is one that the Host returned, as it
// is, or a diag.Unsupported refusal without a position.
func Run(ctx context.Context, m *Module, call Call, host Host) (Outcome, error) {
	r := &run{ctx: ctx, call: call, host: host}
	result, err := r.module(m, call.Args)
	if cause, ok := errors.AsType[kit.HostError](err); ok {
		return Outcome{}, cause.Err
	} else if unsupported, ok := errors.AsType[*kit.Unsupported](err); ok {
		refusal := diag.Unsupportedf(event.Position{}, "%s", unsupported.What)
		if unsupported.Cure != "" {
			refusal = refusal.WithCure("%s", unsupported.Cure)
		}
		return Outcome{}, refusal
	} else if err != nil {
		result = kit.AsResult(err)
	}
	outcome := Outcome{Warnings: r.report.Warnings, Paths: r.report.Paths, Command: r.report.Command, NotUTF8: r.report.NotUTF8}
	outcome.Cause, _ = result[kit.CauseKey].(string)
	outcome.Declined = result[kit.DeclinedKey] == true
	delete(result, kit.CauseKey)
	delete(result, kit.DeclinedKey)
	var arguments *jinja.Dict
	if call.WithInvocation && m.Invocation != kit.NoInvocation {
		arguments = invocation(m, call.Args, result)
	}
	outcome.Result, err = registered(result, m.Order, arguments)
	if secrets := secretArguments(m, call.Args); err == nil && len(secrets) > 0 {
		outcome.Result, _ = withoutSecrets(outcome.Result, secrets).(*jinja.Dict)
		outcome.Cause, _ = withoutSecrets(outcome.Cause, secrets).(string)
	}
	if err == nil && call.Diff {
		outcome.Diffs = diffsOf(outcome.Result.Value("diff"))
	}
	return outcome, err
}

type run struct {
	ctx    context.Context
	call   Call
	host   Host
	report kit.Report
}

func (r *run) module(m *Module, given *jinja.Dict) (kit.Result, error) {
	switch {
	case r.call.Async > 0 && m.NoAsync:
		return nil, kit.Fail("This action (%s) does not support async.", m.Name)
	case r.call.Async > 0 && r.call.Check:
		return nil, kit.Fail("check mode and async cannot be used on same task.")
	case m.Program != nil:
		return r.local(m, given)
	}
	args, err := checkArguments(m, given)
	if err != nil {
		// Ansible judges arguments on the node, so an unreachable host is reported first.
		if _, unreachable := r.host.Send(r.ctx, encode(request{Module: "ping"}, nil)); unreachable != nil {
			return nil, kit.HostError{Err: unreachable}
		}
		return nil, err
	}
	if m.Control == nil {
		result, _, err := r.remote(m, args, nil)
		return result, err
	}
	return m.Control(&kit.Control{
		Args: args, Context: r.ctx, Host: r.host, Check: r.call.Check, Diff: r.call.Diff,
		Remote: func(args kit.Args, data []byte) (kit.Result, []byte, error) { return r.remote(m, args, data) },
		Ask: func() (kit.Result, error) {
			result, _, err := (&run{ctx: r.ctx, host: r.host}).remote(m, args, nil)
			return result, err
		},
		Delegate: func(name string, drop ...string) (kit.Result, bool, error) {
			other, rest := Find(name), given.Clone()
			if other == nil && Elsewhere(name) {
				return nil, true, kit.Lack("The module %q", name)
			} else if other == nil || other == m {
				return nil, false, nil
			}
			for _, option := range drop {
				rest.Delete(option)
			}
			result, err := r.module(other, rest)
			return result, true, err
		},
	})
}

func (r *run) remote(m *Module, args kit.Args, data []byte) (kit.Result, []byte, error) {
	req := request{Module: m.Name, Args: args, Check: r.call.Check, Diff: r.call.Diff, DiffLimit: r.call.DiffLimit, Env: r.call.Env, Dir: r.call.Dir}
	if r.call.Async > 0 {
		req.Limit, req.Job, req.Detach = r.call.Async, newJobID(), r.call.Poll == 0
	}
	message, err := r.host.Send(r.ctx, encode(req, data))
	if err != nil {
		return nil, nil, kit.HostError{Err: err}
	}
	var answer reply
	if data, err = decode(message, &answer); err != nil {
		return nil, nil, err
	}
	if answer.Unsupported != nil {
		return nil, nil, answer.Unsupported
	}
	r.report.Paths = append(r.report.Paths, answer.Paths...)
	r.report.Warnings = append(r.report.Warnings, answer.Warnings...)
	r.report.NotUTF8 = r.report.NotUTF8 || answer.NotUTF8
	if answer.Command != "" {
		r.report.Command = answer.Command
	}
	return answer.Result, data, nil
}
