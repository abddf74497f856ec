package modules

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"labctl/internal/engine/ansible/modules/basic"
	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// JobProgram is the name by which the binary is started to run a task with poll: 0, which must outlive the playbook.
const JobProgram = "labctl-async-job"

func newJobID() string { return fmt.Sprintf("j%d.%d", 1e11+rand.Int64N(9e11), os.Getpid()) }

// performWithin runs an async task for which the playbook waits. It needs no process or file of its own.
func performWithin(task *kit.Task, req request) (kit.Result, error) {
	ctx, cancel := context.WithTimeout(task.Context, time.Duration(req.Limit)*time.Second)
	defer cancel()
	task.Context = ctx
	result, err := perform(task, req.Module)
	if err != nil {
		return nil, err
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		result = kit.Result{"failed": true, "msg": fmt.Sprintf("async task did not complete within the requested time - %ds", req.Limit)}
	}
	return basic.JobResult(req.Job, basic.JobFile(task, req.Job), true).With(result), nil
}

func startJob(task *kit.Task, req request) (kit.Result, error) {
	file := basic.JobFile(task, req.Job)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		return nil, err
	}
	self := "/proc/self/exe" // works even where the binary's own path is hidden
	if !python.Exists(self) {
		self, _ = os.Executable()
	}
	job := &exec.Cmd{Path: self, Args: []string{JobProgram, file}}
	kit.Detach(job)
	input, err := job.StdinPipe()
	if err == nil {
		err = job.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(file))
	}
	req.Detach = false
	_, err = input.Write(encode(req, task.Data))
	err = errors.Join(err, input.Close())
	go func() { _ = job.Wait() }()
	return kit.Result{"changed": true, "started": true, "finished": false, "ansible_job_id": req.Job, "results_file": file}, err
}

// RunJob is the process of such a task. Its argument is the file for the result.
func RunJob(args []string) int {
	message, err := io.ReadAll(os.Stdin)
	if err != nil || len(args) != 1 {
		return 1
	}
	var answer reply
	if _, err := decode(Work(context.Background(), message), &answer); err != nil {
		return 1
	}
	if answer.Unsupported != nil {
		answer.Result = kit.AsResult(answer.Unsupported)
	}
	if new(kit.Task).Replace(args[0], encode(answer.Result, nil)) != nil {
		return 1
	}
	return 0
}
