package basic

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

const commandInvocation = "expand_argument_vars stdin_add_newline strip_empty_ends _raw_params"

var commandOrder = []string{
	"changed stdout stderr rc cmd start end delta msg skipped",
	"changed stdout stderr rc cmd start end delta failed msg",
	"rc stdout stderr cmd failed msg",
}

var commandOptions = []kit.Option{
	{Name: "cmd"},
	{Name: "argv", Type: kit.List},
	{Name: "chdir", Type: kit.Path},
	{Name: "executable"},
	{Name: "creates", Type: kit.LoosePath},
	{Name: "removes", Type: kit.LoosePath},
	{Name: "stdin"},
	{Name: "stdin_add_newline", Type: kit.Bool, Default: "true"},
	{Name: "strip_empty_ends", Type: kit.Bool, Default: "true"},
	{Name: "expand_argument_vars", Type: kit.Bool, Default: "true"},
}

// Command runs a program without a shell.
var Command = kit.Module{
	Name: "command", FreeForm: true, Check: kit.CheckPartial, Options: commandOptions,
	Invocation: "_uses_shell=false " + commandInvocation,
	Order:      commandOrder,
	Exclusive:  [][]string{{kit.RawParams, "cmd", "argv"}},
	Run: func(t *kit.Task) (kit.Result, error) {
		if t.Str("executable") != "" {
			t.Warn("The command module ignores 'executable'. Use the shell module to choose a shell.")
		}
		words := t.List("argv")
		t.Command = python.Join(words...)
		if len(words) == 0 {
			var err error
			t.Command = commandLine(t.Args)
			if words, err = python.Split(t.Command); err != nil {
				return nil, kit.Fail("The command cannot be split into words: %v", err)
			}
		}
		argv := make([]string, len(words))
		for i, word := range words {
			argv[i] = word
			if t.Bool("expand_argument_vars") {
				argv[i] = t.Expand(word)
			}
		}
		return execute(t, words, argv)
	},
}

// Shell runs a command line through a shell.
var Shell = kit.Module{
	Name: "shell", FreeForm: true, Check: kit.CheckPartial, Options: commandOptions,
	Invocation: "_uses_shell=true " + commandInvocation,
	Order:      commandOrder,
	Exclusive:  [][]string{{kit.RawParams, "cmd", "argv"}},
	Run: func(t *kit.Task) (kit.Result, error) {
		t.Command = cmp.Or(commandLine(t.Args), python.Join(t.List("argv")...))
		return execute(t, t.Command, []string{cmp.Or(t.Str("executable"), "/bin/sh"), "-c", t.Command})
	},
}

func commandLine(args kit.Args) string { return cmp.Or(args.Str(kit.RawParams), args.Str("cmd")) }

// execute runs argv unless creates, removes or check mode say not to. The result's cmd is shown.
func execute(t *kit.Task, shown any, argv []string) (kit.Result, error) {
	result := kit.Result{
		"changed": false, "stdout": "", "stderr": "", "rc": nil, "cmd": nil, "start": nil, "end": nil, "delta": nil, "msg": "",
	}
	if len(argv) == 0 || strings.TrimSpace(t.Command) == "" {
		return nil, result.With(kit.Result{"rc": 256}).Fail("no command given")
	}
	result["cmd"] = shown
	dir := t.Str("chdir")
	if dir != "" {
		if _, err := os.Stat(dir + "/"); err != nil {
			return nil, result.Because(err).Fail("Unable to change directory before execution.")
		}
	}
	if path, state := alreadyDone(t, cmp.Or(dir, t.Dir)); path != "" {
		verb := "Did"
		if t.Check {
			verb = "Would"
		}
		return result.With(kit.Result{
			"rc": 0, "msg": fmt.Sprintf("%s not run command since '%s' %s", verb, path, state),
			"stdout": fmt.Sprintf("skipped, since %s %s", path, state),
		}), nil
	}
	if t.Check {
		result.With(kit.Result{"rc": 0, "msg": "Command would have run if not in check mode"})
		if t.Has("creates") || t.Has("removes") {
			return result.With(kit.Result{"changed": true}), nil
		}
		return result.With(kit.Result{"skipped": true}), nil
	}

	stdin := t.Str("stdin")
	if stdin != "" && t.Bool("stdin_add_newline") {
		stdin += "\n"
	}
	start := time.Now()
	out, err := t.Start(kit.Process{Argv: argv, Dir: dir, Stdin: stdin})
	if err != nil {
		return nil, kit.CouldNotRun(argv, err)
	}
	t.NotUTF8 = !utf8.ValidString(out.Stdout) || !utf8.ValidString(out.Stderr)
	if t.Bool("strip_empty_ends") {
		out.Stdout, out.Stderr = strings.TrimRight(out.Stdout, "\r\n"), strings.TrimRight(out.Stderr, "\r\n")
	}
	result.With(out.Result()).With(timing(start, time.Now()))["changed"] = true
	if out.Code != 0 {
		return nil, result.Fail("non-zero return code")
	}
	return result, nil
}

// alreadyDone returns the path, and its state, that make running the command needless.
func alreadyDone(t *kit.Task, dir string) (path, state string) {
	if path := t.Str("creates"); path != "" && len(python.Glob(dir, path)) > 0 {
		return path, "exists"
	}
	if path := t.Str("removes"); path != "" && len(python.Glob(dir, path)) == 0 {
		return path, "does not exist"
	}
	return "", ""
}

func timing(start, end time.Time) kit.Result {
	const layout = "2006-01-02 15:04:05.000000"
	took := end.Sub(start)
	return kit.Result{
		"start": start.Format(layout), "end": end.Format(layout),
		"delta": fmt.Sprintf("%d:%s", int(took.Hours()), time.Time{}.Add(took).Format("04:05.000000")),
	}
}
