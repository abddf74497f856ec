//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
)

// kind is one sort of submission, and the step that it must fail, with a text that it must be told.
type kind struct {
	layer, script string
	fails, told   string
}

// kindOf makes 6 in 10 submissions right, 4 in 100 runaway, and the rest wrong. One in 1,000 waits for
// the time limit, and so holds a job for 30 seconds.
func kindOf(i int) kind {
	runaway := func(script, told string) kind { return kind{script: script, fails: "dry-run", told: told} }
	switch {
	case i == 500:
		return runaway("sleep 3600", "time limit")
	case i%25 == 7:
		return []kind{
			runaway("yes", "output limit"), runaway("tail /dev/zero", "memory limit"),
			runaway("while :; do sleep 3600 & done", "processes"), runaway("cat /dev/zero > big", "disk limit"),
		}[i/25%4]
	case i%10 < 6:
		return kind{}
	}
	return []kind{
		{layer: "shell-mkdir", fails: "second-run"}, {layer: "hidden-rewrite", fails: "second-run"}, {layer: "changing-template", fails: "second-run"},
		{layer: "no-hosts", fails: "second-run"}, {layer: "create-only", fails: "repair"}, {layer: "fake-recap", fails: "dry-run"},
	}[i/10%6]
}

// verdict is as much of a result as must be the same on every run.
type verdict struct {
	Submission, Status string
	Score              int
	Steps              []struct {
		ID, Status, Message string
		Checks              []struct{ Status, Message string }
	}
}

func (b *bench) class() error {
	var folders []string
	for i := range 1000 {
		k, layers := kindOf(i), []string{example + "/starter", example + "/solution"}
		if k.layer != "" {
			layers = append(layers, example+"/mistakes/"+k.layer)
		}
		dir, err := b.folder(fmt.Sprintf("class/%04d", i), layers...)
		if err == nil && k.script != "" {
			err = os.WriteFile(dir+"/steps/dry-run.sh", []byte(k.script), 0o644)
		}
		if err == nil { // hand-ins that are the same would share a replay
			err = os.WriteFile(dir+"/AUTHOR", []byte(dir), 0o644)
		}
		if err != nil {
			return err
		}
		folders = append(folders, dir)
	}
	var first map[string]verdict
	for _, size := range []int{100, 1000, 1000} {
		took, verdicts, err := b.gradeClass(folders[:size])
		if err != nil {
			return err
		}
		title := fmt.Sprintf("A class of %d different hand-ins, all graded rightly, nothing left behind", size)
		if len(first) == size {
			if !reflect.DeepEqual(first, verdicts) {
				return errors.New("the second run graded the class differently")
			}
			title = "The same class again, with equal results"
		}
		first = verdicts
		row(title, took, nil)
	}
	return nil
}

func (b *bench) gradeClass(folders []string) (*timing, map[string]verdict, error) {
	var results bytes.Buffer
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	grading := exec.Command(b.labctl, append([]string{"grade", "--runtime", "sandbox", "--format", "json", example}, folders...)...)
	grading.Stdout, grading.Stderr = &results, os.Stderr
	took := &timing{}
	if err := took.addOwn(grading); grading.ProcessState.ExitCode() != 1 { // some fail
		return nil, nil, errors.Join(errors.New("grade should exit with 1"), err)
	}

	verdicts := map[string]verdict{}
	for line := range bytes.Lines(results.Bytes()) {
		var v verdict
		if err := json.Unmarshal(line, &v); err != nil {
			return nil, nil, err
		}
		verdicts[filepath.Base(v.Submission)] = v
	}
	for i, folder := range folders {
		k, v := kindOf(i), verdicts[filepath.Base(folder)]
		right := k.fails == "" && v.Status == "passed" && v.Score == 11
		for _, step := range v.Steps {
			right = right || step.ID == k.fails && step.Status == "failed" && v.Status == "failed" && strings.Contains(step.Message, k.told)
		}
		if !right {
			return nil, nil, fmt.Errorf("submission %d, %+v, was graded %+v", i, k, v)
		}
	}
	if after, _ := os.ReadFile("/proc/self/mountinfo"); !bytes.Equal(mounts, after) {
		return nil, nil, errors.New("the host's mounts changed")
	}
	return took, verdicts, b.noNodeLeft()
}

// noNodeLeft looks for a process of the benchmark's labctl. Every node has one, and ends with it.
func (b *bench) noNodeLeft() error {
	ours, err := os.Stat(b.labctl)
	programs, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, program := range programs {
		if info, err := os.Stat(program); err == nil && os.SameFile(info, ours) {
			return fmt.Errorf("%s outlived labctl", filepath.Dir(program))
		}
	}
	return err
}
