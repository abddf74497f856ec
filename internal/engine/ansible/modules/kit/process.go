package kit

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Process is a program to run on the node.
type Process struct {
	Argv  []string
	Dir   string
	Stdin string
	Env   []string // added to the task's
}

// Output is what a program left behind. A negative code is the signal that ended it.
type Output struct {
	Code           int
	Stdout, Stderr string
}

// Result gives the output under the names that Ansible uses.
func (o Output) Result() Result { return Result{"rc": o.Code, "stdout": o.Stdout, "stderr": o.Stderr} }

const (
	// outputLimit keeps a command that never stops printing from taking all memory.
	outputLimit = 64 << 20
	// lingering is how long to go on reading from children that outlive the program, such as daemons.
	lingering = time.Second
)

var errTooMuchOutput = errors.New("the command printed more than 64 MiB; send its output to a file instead")

type limitedBuffer struct {
	text bytes.Buffer
	full bool
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	b.full = b.text.Len()+len(p) > outputLimit
	if b.full {
		return 0, errTooMuchOutput
	}
	return b.text.Write(p)
}

// Start runs a program to its end. It is an error only if it could not run; when the task's context
// ends, the program and its children are killed.
func (t *Task) Start(p Process) (Output, error) {
	program, err := t.locate(p.Argv[0])
	if err != nil {
		return Output{}, err
	}
	for attempt := 0; ; attempt++ {
		var stdout, stderr limitedBuffer
		cmd := exec.CommandContext(t.Context, program)
		cmd.Args, cmd.Dir, cmd.Env = p.Argv, cmp.Or(p.Dir, t.Dir), append(t.Environ(), p.Env...)
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, lingering
		if p.Stdin != "" {
			cmd.Stdin = strings.NewReader(p.Stdin)
		}
		killAsGroup(cmd)
		err := cmd.Run()
		switch {
		case errors.Is(err, syscall.ETXTBSY) && attempt < 20:
			// A fork for another host can briefly hold open a script that was just written.
			time.Sleep(10 * time.Millisecond)
			continue
		case t.Context.Err() != nil:
			return Output{}, t.Context.Err()
		case cmd.ProcessState == nil:
			return Output{}, err
		case stdout.full || stderr.full:
			return Output{}, errTooMuchOutput
		}
		return Output{exitCode(cmd.ProcessState), stdout.text.String(), stderr.text.String()}, nil
	}
}

// Run runs one of the node's own tools, in the C locale so that its output can be read.
func (t *Task) Run(argv ...string) (Output, error) { return t.RunTool(Process{Argv: argv}) }

// Must is Run for a tool whose failure is the task's.
func (t *Task) Must(argv ...string) error {
	out, err := t.Run(argv...)
	if err == nil && out.Code != 0 {
		return out.Result().Fail("%s failed: %s", argv[0], strings.TrimSpace(out.Stderr))
	}
	return err
}

// RunTool is Run with a folder, input or environment.
func (t *Task) RunTool(p Process) (Output, error) {
	program, err := t.Require(p.Argv[0])
	if err != nil {
		return Output{}, err
	}
	p.Argv = append([]string{program}, p.Argv[1:]...)
	p.Env = append([]string{"LC_ALL=C.UTF-8", "LANGUAGE=C"}, p.Env...)
	return t.Start(p)
}

// Tool finds a program on the task's PATH or in the folders of system programs, and is "" if there is none.
func (t *Task) Tool(name string) string {
	if strings.Contains(name, "/") {
		if isProgram(name) {
			return name
		}
		return ""
	}
	return search(name, append(t.searchPath(), "/sbin", "/usr/sbin", "/usr/local/sbin"))
}

// Require is Tool for a program without which the task fails.
func (t *Task) Require(name string) (string, error) {
	if path := t.Tool(name); path != "" {
		return path, nil
	}
	return "", Fail("Failed to find required executable %q in paths: %s", name, strings.Join(t.searchPath(), ":"))
}

func (t *Task) locate(name string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	if path := search(name, t.searchPath()); path != "" {
		return path, nil
	}
	return "", &fs.PathError{Op: "exec", Path: name, Err: syscall.ENOENT}
}

func (t *Task) searchPath() []string {
	path, ok := t.Getenv("PATH")
	if !ok {
		path = "/bin:/usr/bin"
	}
	return filepath.SplitList(path)
}

func search(name string, folders []string) string {
	for _, folder := range folders {
		if path, err := filepath.Abs(filepath.Join(folder, name)); err == nil && isProgram(path) {
			return path
		}
	}
	return ""
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// Sleep waits, and returns an error if the task's context ends first.
func (t *Task) Sleep(d time.Duration) error { return Sleep(t.Context, d) }
