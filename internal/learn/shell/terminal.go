package shell

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/base/term"
	"labctl/internal/lab/check"
	"labctl/internal/learn/lesson"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// Terminal is a learner's screen and keyboard.
type Terminal struct {
	Node   string // empty means control
	In     io.Reader
	Out    io.Writer
	Err    io.Writer // with pipes, for errors, prompts and the echo of commands
	Size   wire.Size // zero means that In and Out are pipes: the shell then has no terminal, and asks nothing
	Resize <-chan wire.Size
	Term   string // the value of TERM
	Quiet  bool   // the guide is shown elsewhere
	Plain  bool   // no colour
	// Edit opens a file of this machine in the learner's editor, and returns once they have closed it.
	// Nothing is written to Out meanwhile. It may be nil.
	Edit func(path string) error
}

// attached is a Terminal while it is open.
type attached struct {
	Terminal
	id   string
	keys *keyboard

	mu   sync.Mutex
	on   *stage
	left chan struct{} // closed once its shell on that stage has ended
}

// rcDir holds what a shell adds to the control node. No replay has it.
const rcDir = "/run/labctl/shell"

//go:embed shell.bash
var rc string

// installShellFiles gives the control node the shell's start-up file, and editors: the node's own where it has them.
func (s *stage) installShellFiles(ctx context.Context) error {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	text := fmt.Sprintf("__commands=(%s)\n__steps=(%s)\n%s", strings.Join(names, " "), strings.Join(s.live.folder().Lab.StepIDs(), " "), rc)
	return s.control.Put(ctx, wire.Upload{Dir: "/run/labctl", Owner: wire.Learner, Files: []wire.File{
		{Path: "shell/bin", Kind: wire.Directory, Mode: 0o755},
		{Path: "shell/rc", Kind: wire.Regular, Mode: 0o644, Data: []byte(text)},
		{Path: "shell/bin/edit", Kind: wire.Regular, Mode: 0o755, Data: []byte("#!/bin/sh\nexec labctl edit \"$@\"\n")},
	}})
}

// Attach runs a shell on a terminal until it exits, and returns its status. When the nodes are replaced,
// the terminal gets a new shell on the new ones. A read of In may still be pending when it returns.
func (l *Live) Attach(ctx context.Context, terminal Terminal) (int, error) {
	terminal.Node = cmp.Or(terminal.Node, wire.Control)
	if session := l.current().replay.Session(); session.Node(terminal.Node) == nil {
		return 0, message.Sentences(NoSuchNode(terminal.Node), suggest.Worded(terminal.Node, session.Names()))
	}
	if terminal.Err == nil {
		terminal.Err = terminal.Out
	}
	t := &attached{Terminal: terminal, keys: newKeyboard(terminal.In)}
	defer t.keys.close()
	l.mu.Lock()
	l.opened++
	t.id = strconv.Itoa(l.opened)
	l.terminals[t.id] = t
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.terminals, t.id)
	}()
	for first := true; ; first = false {
		s := l.current()
		exit, err := t.run(ctx, s, first)
		if ctx.Err() != nil || l.current() == s {
			return exit.Code, err
		}
	}
}

// NoSuchNode says that the lab has no node of a name.
func NoSuchNode(name string) message.Message {
	return message.New("shell.no-such-node").With("Node", name)
}

func (t *attached) piped() bool { return t.size() == wire.Size{} }

func (t *attached) size() wire.Size {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.Size
}

func (t *attached) run(ctx context.Context, s *stage, first bool) (wire.Exit, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	left := make(chan struct{})
	defer close(left)
	t.mu.Lock()
	t.on, t.left = s, left
	t.mu.Unlock()

	size, sizes := t.size(), make(chan wire.Size)
	go t.followSize(ctx, sizes)
	command := wire.Command{Terminal: &size, Env: []string{"TERM=" + cmp.Or(t.Term, "xterm-256color"), `PS1=\u@\h:\w\$ `}}
	page := lesson.Page{Out: term.Raw{Writer: t.Out}, Colour: term.Palette(!t.Plain), Columns: int(size.Cols), Folder: s.live.folder()}
	if t.piped() {
		command.Terminal, command.Alone, command.Env, page.Out = nil, true, []string{"TERM=dumb"}, t.Err
	}
	if t.Node == wire.Control {
		s.welcome(page, first, t.Quiet)
		command.Argv = []string{"bash", "--rcfile", rcDir + "/rc", "-i"}
		if t.piped() {
			// Its complaints about the missing terminal go nowhere: the start-up file puts standard error back.
			command.Argv = []string{"bash", "-c", "exec bash --rcfile " + rcDir + "/rc -i 3>&2 2>/dev/null"}
		}
		command.Dir = wire.Workspace
		command.Env = append(command.Env, wire.ShellVariable+"="+t.id, "LABCTL_STEP="+s.label())
		if t.Plain {
			command.Env = append(command.Env, "NO_COLOR=1")
		}
		defer func() {
			if cut, _ := s.mirror.end(s.ctx, t.id, interrupted, wire.Workspace); cut != nil {
				s.journal.add(*cut)
			}
		}()
	} else if !first {
		page.Line("")
		page.Note(message.New("shell.new-shell"))
	}
	return s.replay.Session().Node(t.Node).Exec(ctx, command, remote.Streams{Stdin: t.keys.reader(), Stdout: t.Out, Stderr: t.Err, Resize: sizes})
}

func (t *attached) followSize(ctx context.Context, sizes chan<- wire.Size) {
	for {
		select {
		case size, open := <-t.Resize:
			if !open {
				return
			}
			t.mu.Lock()
			t.Size = size
			t.mu.Unlock()
			select {
			case sizes <- size:
			case <-ctx.Done():
			}
		case <-ctx.Done():
			return
		}
	}
}

// awaitLeaving returns once the terminal has shown all that its shell on a stage printed.
func (t *attached) awaitLeaving(s *stage) {
	t.mu.Lock()
	on, left := t.on, t.left
	t.mu.Unlock()
	if on == s {
		<-left
	}
}

// label names the step in the prompt.
func (s *stage) label() string {
	if s.step == nil {
		return "end"
	}
	return fmt.Sprintf("%d/%d %s", s.live.folder().Index(s.step)+1, len(s.live.folder().Lab.Steps), s.step.ID)
}

// welcome shows a new shell its step, and says what to do there.
func (s *stage) welcome(page lesson.Page, first, quiet bool) {
	if s.step == nil {
		if !quiet && s.earlier.Score == s.earlier.MaxScore {
			page.Closing()
		}
		page.Score(s.earlier)
		page.Note(message.New("shell.after-last"))
		return
	}
	if !quiet {
		if first && len(s.earlier.Steps) == 0 {
			page.Intro()
		}
		page.Guide(s.stepIn(page.Folder))
	}
	page.Line("")
	if i := lesson.Unfinished(s.earlier); i >= 0 {
		page.Tell(message.New("shell.earlier-fails").With("Step", s.earlier.Steps[i].ID), page.Colour.Yellow)
	}
	sheet := s.live.folder().Answers()
	if slices.ContainsFunc(s.step.Questions(), func(q check.Question) bool { return q.Kind == check.Prediction && len(sheet[q.ID].Items) == 0 }) {
		page.Note(message.New("shell.predict-first"))
	}
	if s.step.Files != "" {
		page.Note(message.New("shell.edits-kept-in").With("Dir", s.step.Files))
	}
	switch {
	case s.journal.waiting():
		page.Note(message.New("shell.commands-waiting").With("Script", s.step.Script))
	case s.step.Script != "":
		page.Note(message.New("shell.try-then-save").With("Script", s.step.Script))
	case s.step.Run != "":
		page.Note(message.New("shell.graded-on").With("Command", strings.TrimSpace(s.step.Run)))
	default:
		page.Note(message.New("shell.when-ready"))
	}
	if first {
		page.Note(message.New("shell.also"))
	}
}
