package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/grader/report"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/labs"
	"labctl/runner"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "demo [LAB]",
		Short:             "Watch a lab's solution being graded, and a mistake being caught",
		Long:              "Demo replays a lab's solution on fresh nodes, then its first mistake. LAB defaults to the first that runs here with nothing to fetch.",
		Example:           "  labctl demo\n  labctl demo state-drift --runtime docker",
		Args:              arguments(0, 1),
		ValidArgsFunction: completeLab,
	}
	options := nodeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		lab, othersNeed, err := demoLab(cmd.Context(), args, localised(cmd), *options)
		if err != nil {
			return err
		}
		solution, err := lab.Solution()
		if err != nil {
			return err
		}
		g, err := newGrader(cmd, lab, *options)
		if err != nil {
			return err
		}
		defer g.Close()
		show := demo{cmd.OutOrStdout(), term.For(cmd.OutOrStdout()), spokenLang(cmd)}
		fmt.Fprintf(show.out, "%s\n%s\n", show.colour.Bold(term.Line(lab.Title)), term.Safe(lab.Summary))
		solved := g.Grade(cmd.Context(), grader.Submission{Name: "solution", Files: solution})
		show.heading(message.New("command.demo-solution").With("Nodes", strings.Join(lab.NodeNames(), ", ")).With("Runtime", solved.Runtime))
		for _, step := range solved.Steps {
			show.step(step)
		}
		show.grade(solved)
		if solved.Status != grader.Passed || len(lab.Mistakes) == 0 {
			return exitFor(solved.Status)
		}

		name := lab.MistakeNames()[0]
		mistake, err := lab.Mistake(name)
		if err != nil {
			return err
		}
		show.heading(message.New("command.demo-mistake").With("Name", name))
		show.changes(solution, mistake)
		caught := g.Grade(cmd.Context(), grader.Submission{Name: "mistakes/" + name, Files: mistake})
		step := caught.Steps[slices.Index(lab.StepIDs(), lab.Mistakes[name])]
		show.step(step)
		show.grade(caught)
		switch step.Status {
		case grader.Failed:
			start := show.colour.Cyan("labctl start " + term.Line(append(args, lab.Name)[0]) + " my-lab")
			fmt.Fprintf(show.out, "\n%s\n", message.New("command.demo-your-turn").With("Command", start).In(show.lang))
			if !othersNeed.IsZero() {
				fmt.Fprintf(show.out, "\n%s\n", term.Safe(othersNeed.In(show.lang)))
			}
			return nil
		case grader.Error:
			return exitFor(grader.Error)
		}
		return &exitError{exitFailed, fmt.Errorf("the mistake %s should have failed the step %s", name, step.ID)}
	}
	return cmd
}

// demoLab returns the lab that was named, or else the first that can run here with nothing to fetch.
// If others cannot, it says what they need.
func demoLab(ctx context.Context, args []string, language labs.Options, nodes runner.Options) (*labs.Lab, message.Message, error) {
	var othersNeed message.Message
	if len(args) > 0 {
		lab, err := labs.Find(args[0], language)
		return lab, othersNeed, err
	}
	all, err := labs.Builtin(language)
	if err != nil {
		return nil, othersNeed, err
	}
	all = slices.DeleteFunc(all, runner.NeedsImages)
	// Docker would have to pull its image, so it comes last.
	if nodes.Runtime == "" || nodes.Runtime == runner.Auto {
		nodes.Runtime = "sandbox"
	}
	for _, lab := range all {
		err := runner.Check(ctx, lab, nodes)
		if err == nil {
			return lab, othersNeed, nil
		}
		if othersNeed.IsZero() {
			othersNeed = message.New("command.demo-others-need").With("Lab", lab.Name).WithMessage("Cause", runner.Cause(err))
		}
	}
	return all[0], message.Message{}, nil
}

type demo struct {
	out    io.Writer
	colour term.Palette
	lang   string
}

func (d demo) heading(text message.Message) {
	fmt.Fprintf(d.out, "\n%s\n", d.colour.Bold("━━ "+term.Line(text.In(d.lang))+" ━━"))
}

func (d demo) grade(result grader.Result) {
	fmt.Fprintln(d.out)
	_ = report.Terminal(d.out, result, report.Options{})
}

// step shows a step's commands and the end of their output, which is where the tools sum up.
func (d demo) step(step grader.StepResult) {
	const tail = 12
	if step.Command == "" {
		return
	}
	fmt.Fprintf(d.out, "\n%s %s\n", d.colour.Bold(step.ID), term.Line(step.Title))
	for line := range strings.Lines(term.Safe(step.Command)) {
		if line = strings.TrimRight(line, "\n"); line != "" && line[0] != '#' {
			fmt.Fprintln(d.out, " ", d.colour.Cyan("$ "+line))
		}
	}
	lines := slices.DeleteFunc(strings.Split(term.Transcript(step.Output), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) > tail {
		fmt.Fprintln(d.out, " ", d.colour.Dim(message.New("command.demo-lines").Count(len(lines)-tail).In(d.lang)))
		lines = lines[len(lines)-tail:]
	}
	for _, line := range lines {
		fmt.Fprintln(d.out, " ", strings.TrimRight(line, " "))
	}
}

// changes shows how a mistake differs from the solution.
func (d demo) changes(solution, mistake labs.Files) {
	for _, path := range solution.Overlay(mistake).Paths() {
		_, hunks := d.colour.Diff(udiff.Unified(path, path, string(solution[path].Data), string(mistake[path].Data)), false)
		if len(hunks) > 0 {
			fmt.Fprintf(d.out, "\n%s\n  %s\n", d.colour.Bold(term.Line(path)), strings.Join(hunks, "\n  "))
		}
	}
}
