package modules

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// A module in library/ may be any program. It gets its arguments in a file, and prints its result as JSON.

// localProgram is the node half of all such modules.
var localProgram = Module{Name: "local program", Run: runProgram}

// The marks by which a program asks for JSON instead of key=value words: in the file, or in place of the mark.
const (
	wantsJSON  = "WANT_JSON"
	inlineJSON = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"
)

// NeedsAnsible reports whether a module uses Ansible's own Python or PowerShell libraries.
func NeedsAnsible(program []byte) bool {
	for _, mark := range []string{"ansible.module_utils", "from ansible import module_utils", "ansible_collections.", "INCLUDE_ANSIBLE_MODULE_COMMON", "#!powershell"} {
		if bytes.Contains(program, []byte(mark)) {
			return true
		}
	}
	return false
}

// Local describes a module of the project.
func Local(name string, program []byte) *Module {
	return &Module{Name: name, Program: program, Invocation: kit.NoInvocation}
}

func (r *run) local(m *Module, given *jinja.Dict) (kit.Result, error) {
	program, args := m.Program, given.Sorted()
	args.Update(r.call.Internal)
	isBinary := bytes.IndexByte(program[:min(len(program), 1024)], 0) >= 0
	text := jinja.ToJSON(args, jinja.JSONOptions{})
	switch {
	case isBinary:
	case !bytes.HasPrefix(program, []byte("#!")):
		return nil, kit.Fail("module (%s) is missing interpreter line", m.Name)
	case bytes.Contains(program, []byte(inlineJSON)):
		program = bytes.ReplaceAll(program, []byte(inlineJSON), []byte(text))
	case !bytes.Contains(program, []byte(wantsJSON)):
		text = ""
		for name, value := range args.All() {
			text += jinja.Str(name) + "=" + python.Join(jinja.Str(value)) + " "
		}
	}
	result, _, err := r.remote(&localProgram, kit.Args{}.With("name", m.Name).With("arguments", text), program)
	return result, err
}

func runProgram(t *kit.Task) (kit.Result, error) {
	program, removeProgram, err := kit.Scratch(t.Str("name"), t.Data)
	if err != nil {
		return nil, err
	}
	defer removeProgram()
	arguments, removeArguments, err := kit.Scratch("args", []byte(t.Str("arguments")))
	if err != nil {
		return nil, err
	}
	defer removeArguments()
	if err := kit.Chmod(program, 0o700); err != nil {
		return nil, err
	}
	argv := []string{program, arguments}
	if rest, isScript := bytes.CutPrefix(t.Data, []byte("#!")); isScript {
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		argv = append(strings.Fields(string(line)), argv...)
	}
	out, err := t.Start(kit.Process{Argv: argv})
	if (errors.Is(err, fs.ErrNotExist) || out.Code == 127) && strings.Contains(strings.Join(argv[:len(argv)-2], " "), "python") {
		return nil, kit.Lack("Running the Python module %q on a node without its interpreter", t.Str("name"))
	} else if err != nil {
		return nil, kit.CouldNotRun(argv, err)
	}
	return programResult(t, out)
}

// programResult finds the JSON object in a program's output. The exit status does not count, but a key rc does.
func programResult(t *kit.Task, out kit.Output) (kit.Result, error) {
	text := out.Stdout
	for text != "" && !strings.HasPrefix(strings.TrimSpace(text), "{") {
		_, text, _ = strings.Cut(text, "\n")
	}
	var result kit.Result
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&result); err != nil {
		reason := err.Error()
		if text == "" {
			reason = "No start of json char found"
		}
		return nil, kit.Result{"rc": out.Code, "module_stdout": out.Stdout, "module_stderr": out.Stderr}.
			Fail("Module result deserialization failed: %s", reason)
	}
	if junk := strings.TrimSpace(text[decoder.InputOffset():]); junk != "" {
		t.Warn("Module invocation had junk after the JSON data: %s", junk)
	}
	warnings, _ := result["warnings"].([]any)
	for _, warning := range warnings {
		t.Warn("%v", warning)
	}
	delete(result, "warnings")
	for _, verdict := range []string{"changed", "failed", "skipped"} {
		if word, isText := result[verdict].(string); isText {
			result[verdict] = word != "" // as in Python, even "false" is true
		} else if number, isNumber := result[verdict].(json.Number); isNumber {
			result[verdict] = number != "0"
		}
	}
	if code, ok := result["rc"].(json.Number); ok && code != "0" && result["failed"] == nil {
		result["failed"] = true
	}
	dropInternal(result)
	return result, nil
}

// dropInternal removes the keys that Ansible keeps for itself, at any depth.
func dropInternal(object map[string]any) {
	for key, value := range object {
		if strings.HasPrefix(key, "_ansible_") {
			delete(object, key)
		} else if inner, ok := value.(map[string]any); ok {
			dropInternal(inner)
		}
	}
}
