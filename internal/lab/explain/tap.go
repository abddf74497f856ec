package explain

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// Inside a node, only the runner hears an engine's events. These variables ask an engine for a copy.
const (
	copyTo    = "LABCTL_EXPLAIN_TO"
	alsoWatch = "LABCTL_EXPLAIN_VARIABLE"
)

type watching struct {
	tool.Lab
	names []string
}

func (w watching) Watched() []string { return w.names }

// Tapped gives the engine as it is, unless Listen started this process's command.
func Tapped(engine tool.Main) tool.Main {
	dir := os.Getenv(copyTo)
	if dir == "" {
		return engine
	}
	return func(ctx context.Context, call tool.Call) int {
		if name := os.Getenv(alsoWatch); name != "" && !slices.Contains(call.Lab.Watched(), name) {
			call.Lab = watching{call.Lab, append(slices.Clone(call.Lab.Watched()), name)}
		}
		run, emit := event.Run{Tool: call.Name, Args: call.Args}, call.Emit
		var mu sync.Mutex
		call.Emit = func(e event.Event) {
			emit(e)
			mu.Lock()
			defer mu.Unlock()
			run.Events = append(run.Events, e)
		}
		path := filepath.Join(dir, fmt.Sprintf("%020d-%d", time.Now().UnixNano(), os.Getpid()))
		run.Code = engine(ctx, call)
		data, err := json.Marshal(run)
		if err == nil {
			err = os.WriteFile(path, data, 0o600)
		}
		if err != nil {
			fmt.Fprintln(call.Stderr, "labctl explain:", err)
		}
		return run.Code
	}
}

// Listen runs a command in this node, and gives what the engines that it started reported, in order.
func Listen(ctx context.Context, variable string, argv []string, stdin io.Reader, stderr io.Writer) ([]event.Run, error) {
	dir, err := os.MkdirTemp("", "labctl-explain")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env = append(os.Environ(), copyTo+"="+dir, alsoWatch+"="+variable)
	command.Stdin, command.Stderr = stdin, stderr
	if err := command.Start(); err != nil {
		return nil, err
	}
	_ = command.Wait() // a run that failed is worth explaining too
	entries, err := os.ReadDir(dir)
	runs := make([]event.Run, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		var data []byte
		data, err = os.ReadFile(filepath.Join(dir, entries[i].Name()))
		if err == nil {
			err = json.Unmarshal(data, &runs[i])
		}
	}
	return runs, err
}
