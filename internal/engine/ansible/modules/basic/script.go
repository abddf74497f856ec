package basic

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Raw runs a command line and returns its output untouched.
var Raw = kit.Module{
	Name: "raw", FreeForm: true, Check: kit.CheckNone, NoAsync: true, Open: true,
	Invocation: kit.NoInvocation,
	Order:      []string{"rc stdout stdout_lines stderr stderr_lines changed"},
	Options:    []kit.Option{{Name: "executable"}},
	Run: func(t *kit.Task) (kit.Result, error) {
		t.Command, t.Env = t.Str(kit.RawParams), nil
		return runPlainly(t, kit.Process{Argv: []string{cmp.Or(t.Str("executable"), "/bin/sh"), "-c", t.Command}})
	},
}

// Script runs a script of the control node on the node.
var Script = kit.Module{
	Name: "script", FreeForm: true, Check: kit.CheckPartial, NoAsync: true, Control: sendScript, Run: runScript,
	Invocation: kit.NoInvocation,
	Order:      []string{"rc stdout stdout_lines stderr stderr_lines changed"},
	Exclusive:  [][]string{{kit.RawParams, "cmd"}},
	Options: []kit.Option{
		{Name: "cmd"},
		{Name: "chdir", Type: kit.LoosePath},
		{Name: "creates", Type: kit.Path},
		{Name: "removes", Type: kit.Path},
		{Name: "executable"},
		{Name: "decrypt", Type: kit.Bool, Default: "true"},
	},
}

func sendScript(c *kit.Control) (kit.Result, error) {
	words, err := python.Split(commandLine(c.Args))
	if err != nil {
		return nil, kit.Fail("The command cannot be split into words: %v", err)
	} else if len(words) == 0 {
		return nil, kit.Fail("one of the following is required: _raw_params, cmd")
	}
	source, err := c.Source("files", words[0])
	if err != nil {
		return nil, err
	}
	content, err := c.Read(source)
	if err != nil {
		return nil, err
	}
	result, _, err := c.Remote(c.Args, content)
	return result, err
}

func runScript(t *kit.Task) (kit.Result, error) {
	t.Command = strings.TrimSpace(commandLine(t.Args))
	creates, removes, dir := t.Str("creates"), t.Str("removes"), t.Str("chdir")
	switch {
	case creates != "" && python.Exists(creates):
		return kit.Declined(creates + " exists, matching creates option"), nil
	case removes != "" && !python.Exists(removes):
		return kit.Declined(removes + " does not exist, matching removes option"), nil
	case dir != "" && !filepath.IsAbs(dir):
		return nil, kit.Fail("chdir %s must be an absolute path for a Unix-aware remote node", dir)
	case t.Check && creates+removes == "":
		return kit.Result{"skipped": true, "msg": "Check mode is not supported for this task."}, nil
	case t.Check:
		return kit.Result{"changed": true}, nil
	}
	words, _ := python.Split(t.Command)
	path, remove, err := kit.Scratch(filepath.Base(words[0]), t.Data)
	if err != nil {
		return nil, err
	}
	defer remove()
	if err := os.Chmod(path, 0o700); err != nil {
		return nil, err
	}
	// The rest of the line is the shell's to read.
	line := python.Join(append([]string{path}, words[1:]...)...)
	if rest, plain := strings.CutPrefix(t.Command, words[0]); plain {
		line = python.Join(path) + rest
	}
	line = t.Str("executable") + " " + line
	// The environment is the script's alone: the shell that reads its arguments does not have it.
	for name, value := range t.Env {
		line = name + "=" + python.Join(value) + " " + line
	}
	t.Env = nil
	if dir != "" {
		line = "cd " + python.Join(dir) + " && " + line
	}
	return runPlainly(t, kit.Process{Argv: []string{"/bin/sh", "-c", line}})
}

func runPlainly(t *kit.Task, p kit.Process) (kit.Result, error) {
	out, err := t.Start(p)
	if err != nil {
		return nil, kit.CouldNotRun(p.Argv, err)
	}
	result := out.Result().With(kit.Result{"changed": true})
	if out.Code != 0 {
		return nil, result.Fail("non-zero return code")
	}
	return result, nil
}
