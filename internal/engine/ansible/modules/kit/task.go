package kit

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/python"
)

// Task is one run of a module on a node.
type Task struct {
	Args
	Context     context.Context
	Check, Diff bool
	DiffLimit   int               // bytes; 0 is none
	Env         map[string]string // the task's environment keyword
	// Dir is where relative paths lie and programs start. Empty means the folder of the process.
	Dir  string
	Data []byte // the file that came with the request

	Report
	Reply []byte // a file to send back
}

// Report is what a module tells the engine beside its result.
type Report struct {
	Paths    []string `json:"paths,omitempty"`
	Command  string   `json:"command,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// NotUTF8 is set if the result holds other bytes, which are replaced on its way.
	NotUTF8 bool `json:"not_utf8,omitempty"`
}

// Manage notes that the task is about a file.
func (t *Task) Manage(path string) {
	if absolute, err := filepath.Abs(path); err == nil && !slices.Contains(t.Paths, absolute) {
		t.Paths = append(t.Paths, absolute)
	}
}

// anchor joins Dir to a relative path in a way that Shown can undo.
const anchor = "/./"

// Locate makes a relative path lead to the task's folder, since the process cannot go there.
func (t *Task) Locate(path string) string {
	if t.Dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return t.Dir + anchor + path
}

// Shown turns located paths in a result, or a part of one, back into what the user wrote.
func (t *Task) Shown(value any) any {
	switch value := value.(type) {
	case string:
		if t.Dir != "" {
			return strings.ReplaceAll(value, t.Dir+anchor, "")
		}
	case Result:
		for key, item := range value {
			if key != "stdout" && key != "stderr" {
				value[key] = t.Shown(item)
			}
		}
	case []Result:
		for _, item := range value {
			t.Shown(item)
		}
	case []string:
		for i, item := range value {
			value[i], _ = t.Shown(item).(string)
		}
	}
	return value
}

// Warn adds a warning for the user.
func (t *Task) Warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

// Getenv reads the task's environment, which lies over that of the process.
func (t *Task) Getenv(name string) (string, bool) {
	if value, ok := t.Env[name]; ok {
		return value, true
	}
	return os.LookupEnv(name)
}

// Environ returns the whole environment of the task. A later entry beats an earlier one.
func (t *Task) Environ() []string {
	env := os.Environ()
	for name, value := range t.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// Expand replaces $NAME, ${NAME} and a leading ~ or ~user. What is not set stays as written.
func (t *Task) Expand(text string) string { return python.Expand(text, t.Getenv) }

// ExpandHome replaces a leading ~ or ~user.
func (t *Task) ExpandHome(path string) string { return python.ExpandUser(path, t.Getenv) }

// NameHome turns a leading ~ into ~user, for the user of the process.
func NameHome(path string) string {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	user, _ := UserByID(os.Getuid())
	return "~" + user.Name + path[1:]
}
