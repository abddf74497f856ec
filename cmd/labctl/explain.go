package main

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/lab/explain"
	"labctl/internal/learn/shell"
	"labctl/internal/learn/workspace"
	"labctl/internal/node/launcher"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
	"labctl/labs"
	"labctl/runner"
)

// explanation is one call of labctl explain.
type explanation struct {
	question       explain.Question
	lab, dir, step string
	lang           string
	sources        []string
	command        []string // asked instead of the lab's steps
	nodes          *runner.Options
}

func explainCommand() *cobra.Command {
	e := &explanation{}
	cmd := &cobra.Command{
		Use:   "explain [VARIABLE [HOST]] [-- COMMAND...]",
		Short: "Show why a variable has its value, or which inventory files were read",
		Long: "With a variable, explain shows every place that sets it, the winner and the rule that decided.\n" +
			"With none, it shows each file of the inventory that was read or skipped, and why.\n\n" +
			"It replays the lab's steps on fresh nodes, and looks at them, or at COMMAND if you give one.\n" +
			"Typed inside a node it runs COMMAND right there. In `labctl shell` it explains the last Ansible command\n" +
			"that you typed. With neither that nor a lab, COMMAND is ansible-inventory --list.",
		Example: "  labctl explain -i inventory\n  labctl explain app_port web1 --step ports\n" +
			"  labctl explain app_port web1 --task 'Write the config' -- ansible-playbook site.yml",
		RunE: e.run,
	}
	cmd.Flags().StringVar(&e.question.Task, "task", "", "look at the task with this `name` (default the last at which it is set)")
	cmd.Flags().StringVar(&e.step, "step", "", "replay up to the step with this `id`, and look at that one")
	cmd.Flags().StringArrayVarP(&e.sources, "inventory", "i", nil, "look at this inventory `source`; may be repeated")
	cmd.Flags().StringVar(&e.lab, "lab", "", "the `lab` that the folder belongs to (default the one that was started in it)")
	cmd.Flags().StringVar(&e.dir, "dir", ".", "the `folder` with your files")
	_ = cmd.RegisterFlagCompletionFunc("lab", completeLab)
	e.nodes = nodeFlags(cmd)
	return cmd
}

func (e *explanation) run(cmd *cobra.Command, args []string) error {
	e.lang = localised(cmd).Lang
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, e.command = args[:dash], args[dash:]
	}
	if err := arguments(0, 2)(cmd, args); err != nil {
		return err
	}
	args = append(slices.Clone(args), "", "")
	e.question.Variable, e.question.Host = args[0], args[1]
	switch {
	case len(e.command) > 0 && len(e.sources) > 0:
		return message.New("explain.sources-and-command")
	case e.question.Task != "" && e.question.Variable == "":
		return message.New("explain.task-alone")
	case e.nodes.Engine != "" && e.nodes.Engine != runner.Engines()[0]:
		return message.New("explain.real-engine")
	}
	ask := e.replay
	if _, err := os.Stat(launcher.Socket); err == nil {
		ask = e.listen
	}
	runs, err := ask(cmd)
	if err != nil {
		return err
	}
	if err := (explain.Printer{Out: cmd.OutOrStdout(), Root: wire.Workspace, Lang: e.lang}).Answer(e.question, runs); err != nil {
		return &exitError{exitFailed, err}
	}
	return nil
}

// argv gives the command to ask: the caller's own, or else one that lists the inventory.
func (e *explanation) argv() []string {
	if len(e.command) > 0 {
		return e.command
	}
	argv := []string{"ansible-inventory", "--list"}
	for _, source := range e.sources {
		argv = append(argv, "-i", source)
	}
	return argv
}

// listen asks inside the node in which it was typed.
func (e *explanation) listen(cmd *cobra.Command) ([]explain.Run, error) {
	if e.step != "" || e.lab != "" || e.dir != "." {
		return nil, message.New("explain.inside-node")
	}
	last, err := shell.AskLastRun(cmd.Context(), e.question.Variable, len(e.command)+len(e.sources) == 0)
	if err != nil {
		return nil, err
	}
	e.lang = cmp.Or(langOf(cmd), last.Lang, e.lang)
	cmd.Annotations = map[string]string{folderLang: e.lang}
	if len(last.Runs) > 0 {
		return reported(&event.Transcript{Runs: last.Runs}, "")
	}
	runs, err := explain.Listen(cmd.Context(), e.question.Variable, e.argv(), cmd.InOrStdin(), cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	return reported(&event.Transcript{Runs: runs}, "")
}

// replay asks on fresh nodes, since the learner's files are parsed and run nowhere else.
func (e *explanation) replay(cmd *cobra.Command) ([]explain.Run, error) {
	ctx := cmd.Context()
	lab, err := e.labToReplay(cmd)
	if err != nil {
		return nil, err
	}
	files, err := lab.ReadSubmission(os.DirFS(e.dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.dir, err)
	}
	if err := e.nodes.Validate(); err != nil {
		return nil, err
	}
	g, err := grader.New(ctx, withoutChecks(lab), *e.nodes)
	if err != nil {
		return nil, couldNotGrade(err)
	}
	defer g.Close()
	replay, err := g.Begin(ctx, grader.Submission{Files: files}, strings.Fields(e.question.Variable)...)
	if err != nil {
		return nil, couldNotGrade(err)
	}
	defer replay.Close()
	for _, note := range replay.Files().NoteMessages {
		notify(cmd, message.New("explain.note").WithMessage("Note", note).In(e.lang))
	}
	ownCommand := len(lab.Steps) == 0 || len(e.command)+len(e.sources) > 0
	var runs []explain.Run
	for step := range replay.Steps(ctx) {
		if err := replay.Err(); err != nil {
			return nil, couldNotGrade(err)
		}
		transcript := replay.Transcript(step.ID)
		for _, run := range transcript.Runs {
			runs = append(runs, explain.Run{Run: run, Step: step.ID})
		}
		if step.ID != e.step {
			continue
		}
		if !ownCommand {
			return reported(transcript, step.ID)
		}
		break
	}
	if !ownCommand {
		return runs, nil
	}
	transcript, err := replay.Session().Probe(ctx, wire.Control, quoted(e.argv()))
	if err != nil {
		return nil, couldNotGrade(err)
	}
	fmt.Fprint(cmd.ErrOrStderr(), term.Transcript(transcript.Stderr))
	return reported(transcript, "")
}

// withoutChecks is a lab whose steps only run: none is judged, so none is blocked.
func withoutChecks(lab *labs.Lab) *labs.Lab {
	bare := *lab
	bare.Steps = slices.Clone(lab.Steps)
	for i := range bare.Steps {
		bare.Steps[i].Checks, bare.Steps[i].Needs = nil, nil
	}
	return &bare
}

// findLab gives the lab that --lab names, or else that of the started folder, to whose top it moves e.dir.
func (e *explanation) findLab(cmd *cobra.Command) (*labs.Lab, error) {
	if e.lab != "" {
		return labs.Find(e.lab, labs.Options{})
	}
	folder, err := workspace.Open(e.dir, langOf(cmd))
	if errors.Is(err, workspace.ErrNotStarted) && e.step == "" {
		return bareLab()
	} else if err != nil {
		return nil, err
	}
	e.dir, e.lang = folder.Dir, folder.Lab.Lang()
	return folder.Lab, nil
}

//go:embed bare
var bare embed.FS

// bareLab has only a control node and no steps, to run commands on a folder that is no lab.
func bareLab() (*labs.Lab, error) {
	folder, _ := fs.Sub(bare, "bare")
	lab, err := labs.Load(folder, "this folder", labs.Options{})
	if err == nil {
		lab.Steps = nil
	}
	return lab, err
}

// labToReplay finds the lab, and makes sure that it has the step that --step names.
func (e *explanation) labToReplay(cmd *cobra.Command) (*labs.Lab, error) {
	lab, err := e.findLab(cmd)
	if err == nil && e.step != "" {
		_, err = workspace.StepOf(lab, e.step)
	}
	return lab, err
}

// reported gives the runs of the one command that was asked about, unless it was cut short.
func reported(transcript *event.Transcript, step string) ([]explain.Run, error) {
	if refused := transcript.Unsupported(); refused != nil {
		return nil, couldNotGrade(refused.Worded())
	}
	if transcript.Stopped != "" {
		return nil, &exitError{exitFailed, transcript.StopWording}
	}
	var runs []explain.Run
	for _, run := range transcript.Runs {
		runs = append(runs, explain.Run{Run: run, Step: step})
	}
	return runs, nil
}

// quoted gives the shell command that has exactly these words.
func quoted(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = shell.Quote(word)
	}
	return strings.Join(words, " ")
}
