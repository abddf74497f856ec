package modules

import (
	"context"
	"errors"
	"runtime"

	"labctl/internal/engine/ansible/modules/kit"
)

// Work runs the node half of a module. It is a tool.Worker, and is safe for concurrent use.
func Work(ctx context.Context, message []byte) []byte {
	var req request
	data, err := decode(message, &req)
	if err != nil {
		return encode(reply{Result: kit.AsResult(err)}, nil)
	}
	task := &kit.Task{Args: req.Args, Context: ctx, Check: req.Check, Diff: req.Diff, DiffLimit: req.DiffLimit, Env: req.Env, Dir: req.Dir, Data: data}
	var result kit.Result
	switch {
	case req.Detach:
		result, err = startJob(task, req)
	case req.Limit > 0:
		result, err = performWithin(task, req)
	default:
		result, err = perform(task, req.Module)
	}
	answer := reply{Result: result, Report: task.Report}
	if unsupported, ok := errors.AsType[*kit.Unsupported](err); ok {
		answer.Unsupported = unsupported
	} else if err != nil {
		answer.Result = kit.AsResult(err)
	}
	return encode(answer, task.Reply)
}

// perform runs a module. Its only errors are refusals: a failure is a result.
func perform(task *kit.Task, name string) (kit.Result, error) {
	m := Find(name)
	if name == localProgram.Name {
		m = &localProgram
	}
	switch {
	case m == nil || m.Run == nil:
		return nil, kit.Lack("The module %q on a node with another build of labctl", name)
	case !kit.CanManage:
		return nil, kit.Lack("Running the module %q on %s", name, runtime.GOOS)
	case m.Packages && kit.IsReadOnly("/usr"):
		return nil, &kit.Unsupported{
			What: "Managing packages on a node whose /usr is read-only, as on a sandbox node with no image,",
			Cure: `A lab that manages packages gives that node packages, offers or image = "default" in its lab.toml.`,
		}
	case task.Check && m.Check == kit.CheckNone:
		return kit.Result{"skipped": true, "msg": "remote module (" + m.Name + ") does not support check mode"}, nil
	}
	for _, option := range m.OwnOptions() {
		switch arg, given := task.Args[option.Name]; {
		case given && option.Type == kit.HomePath && !task.Bool("remote_src"):
			task.Args[option.Name] = kit.Arg{Text: task.Locate(task.Expand(kit.NameHome(arg.Text)))}
		case given && (option.Type == kit.Path || option.Type == kit.HomePath):
			task.Args[option.Name] = kit.Arg{Text: task.Locate(task.Expand(arg.Text))}
		case given && option.Type == kit.LoosePath:
			task.Args[option.Name] = kit.Arg{Text: task.Expand(arg.Text)}
		}
	}
	result, err := m.Run(task)
	if _, refused := errors.AsType[*kit.Unsupported](err); refused {
		return nil, err
	} else if err != nil {
		result = kit.AsResult(err)
	}
	task.Shown(result.DescribePath())
	return result, nil
}
