package basic

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"labctl/internal/engine/ansible/modules/kit"
)

// AsyncStatus looks at a task that was started with poll: 0.
var AsyncStatus = kit.Module{
	Name: "async_status", NoAsync: true,
	Options: []kit.Option{
		{Name: "jid", Required: true},
		{Name: "mode", Default: "status", Choices: []string{"cleanup", "status"}},
	},
	Run: func(t *kit.Task) (kit.Result, error) {
		id := t.Str("jid")
		file := JobFile(t, id)
		content, err := os.ReadFile(file)
		switch {
		case err != nil:
			return nil, JobResult(id, file, true).Fail("could not find job")
		case t.Str("mode") == "cleanup":
			return JobResult(id, file, false).With(kit.Result{"started": false, "erased": file}), os.Remove(file)
		case len(content) == 0:
			return JobResult(id, file, false), nil
		}
		result := JobResult(id, file, true)
		decoder := json.NewDecoder(bytes.NewReader(content))
		decoder.UseNumber()
		return result, decoder.Decode(&result)
	},
}

// JobFile is where a background task's result is kept. It is empty while the task runs.
func JobFile(t *kit.Task, id string) string {
	dir, set := t.Getenv("ANSIBLE_ASYNC_DIR")
	if !set {
		dir = "~/.ansible_async"
	}
	return filepath.Join(t.ExpandHome(dir), filepath.Base(id))
}

// JobResult is what every report on a background task has.
func JobResult(id, file string, finished bool) kit.Result {
	return kit.Result{"ansible_job_id": id, "results_file": file, "started": true, "finished": finished, "stdout": "", "stderr": ""}
}
