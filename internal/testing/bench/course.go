//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"labctl/internal/author/scaffold"
	"labctl/labs"
	"labctl/runner"
)

// course grades a class in every built-in lab that needs no image: as one course, and then lab by lab.
func (b *bench) course() error {
	size, err := strconv.Atoi(cmp.Or(os.Getenv("LABCTL_BENCH_LEARNERS"), "200"))
	if err != nil || size < 2 {
		return errors.New("LABCTL_BENCH_LEARNERS must be a number from 2")
	}
	builtin, err := labs.Builtin(labs.Options{})
	if err != nil {
		return err
	}
	var names, learners []string
	text := "format = 1\ntitle = \"A term\"\n"
	for _, lab := range builtin {
		if !runner.NeedsImages(lab) {
			names, text = append(names, lab.Name), text+fmt.Sprintf("[[labs]]\nlab = %q\n", lab.Name)
		}
	}
	course := filepath.Join(b.dir, "term")
	if err := scaffold.Write(course, labs.Files{labs.CourseFileName: {Data: []byte(text)}}); err != nil {
		return err
	}
	for i := range size {
		learners = append(learners, filepath.Join(b.dir, "learners", fmt.Sprintf("learner%03d", i)))
		for _, name := range names {
			if err := solve(name, learners[i]); err != nil {
				return err
			}
		}
	}
	for _, part := range [][]string{learners[:max(size/10, 1)], learners} {
		var whole timing
		if err := b.gradeSolutions(&whole, course, part, len(part)*len(names)); err != nil {
			return err
		}
		row(fmt.Sprintf("A course of %d labs and %d learners", len(names), len(part)), &whole, nil)
	}
	var oneByOne timing
	for _, name := range names {
		if err := b.gradeSolutions(&oneByOne, name, learners, size); err != nil {
			return err
		}
	}
	row("The same labs, one by one", &oneByOne, nil)
	return nil
}

// solve puts a lab's solution in a learner's folder, with a file of their own so that no two share a replay.
func solve(name, folder string) error {
	learner := filepath.Base(folder)
	lab, err := labs.Find(name, labs.Options{Learner: learner})
	if err != nil {
		return err
	}
	files, err := lab.Solution()
	if err != nil {
		return err
	}
	files["AUTHOR"] = labs.File{Data: []byte(learner)}
	return scaffold.Write(filepath.Join(folder, name), files)
}

// gradeSolutions adds one labctl grade to the work. It must give so many results, all passed.
func (b *bench) gradeSolutions(t *timing, labOrCourse string, learners []string, results int) error {
	var output bytes.Buffer
	grading := exec.Command(b.labctl, append([]string{"grade", "--runtime", "sandbox", "--format", "json", labOrCourse}, learners...)...)
	grading.Stdout, grading.Stderr = &output, os.Stderr
	if err := t.addOwn(grading); err != nil {
		return fmt.Errorf("every solution should pass %s: %w", labOrCourse, err)
	}
	if got := bytes.Count(output.Bytes(), []byte("\n")); got != results {
		return fmt.Errorf("%s gave %d results, not %d", labOrCourse, got, results)
	}
	return nil
}
