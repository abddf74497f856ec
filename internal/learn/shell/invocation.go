package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/base/term"
	"labctl/internal/learn/lesson"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// invocation is one run of labctl in a shell.
type invocation struct {
	*stage
	lesson.Page
	step     *labs.Step      // the stage's, in the language of the moment
	ctx      context.Context // ends with the command, as at Ctrl-C
	call     wire.ShellCall
	terminal *attached
	conn     *wire.Conn
	replies  chan []byte
}

// errNotPassed gives the exit status of a failed grade, which has been shown.
var errNotPassed = errors.New("the step did not pass")

// Command implements runner.Attendant.
func (s *stage) Command(conn *wire.Conn, call wire.ShellCall) (wire.Exit, error) {
	s.live.mu.Lock()
	terminal := s.live.terminals[call.Terminal]
	s.live.mu.Unlock()
	if terminal == nil {
		return wire.Exit{}, errors.New("its terminal has been closed")
	}
	if len(call.Dir) > longestPath {
		return wire.Exit{}, errors.New("the current folder's name is too long")
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	v := &invocation{stage: s, ctx: ctx, call: call, terminal: terminal, conn: conn, replies: make(chan []byte, 1)}
	v.Page = lesson.Page{Out: conn.Writer(wire.Stdout), Colour: term.Palette(call.Columns > 0 && !terminal.Plain), Columns: min(max(call.Columns, 0), 1000), Folder: s.live.folder()}
	v.step = s.stepIn(v.Folder)
	go func() {
		defer cancel()
		for {
			_, reply, err := conn.Receive()
			if err != nil {
				return
			}
			select {
			case v.replies <- reply:
			default:
			}
		}
	}()
	switch err := v.dispatch(call.Args); {
	case errors.Is(err, errNotPassed):
		return wire.Exit{Code: 1}, nil
	case err != nil:
		return wire.Exit{}, errors.New(term.Safe(v.Text(message.Of(err))))
	}
	return wire.Exit{}, nil
}

func (v *invocation) dispatch(args []string) error {
	if len(args) == 0 || slices.Contains(args, "--help") || args[0] == "-h" {
		return v.help(nil)
	}
	if strings.HasPrefix(args[0], "__") {
		return v.hook(args[0], strings.Join(args[1:], " "))
	}
	var known []string
	for _, c := range commands() {
		known = append(known, c.name)
		if c.name == args[0] {
			return c.run(v, args[1:])
		}
	}
	if slices.Contains(strings.Fields("demo list doctor start shell serve pack prepare grade report new lint test export"), args[0]) {
		return message.New("shell.only-outside").With("Command", args[0])
	}
	return message.Sentences(message.New("shell.no-such-command").With("Command", args[0]), suggest.Worded(args[0], known), message.New("shell.help-lists"))
}

// hook serves the calls of shell.bash.
func (v *invocation) hook(name, argument string) error {
	switch name {
	case "__begin":
		// Between the commands of a pasted block there is no prompt, so each ends the one before.
		status, argument, _ := strings.Cut(argument, " ")
		code, _ := strconv.Atoi(status)
		if err := v.endLine(code); err != nil {
			return err
		}
		// The history numbers its entries.
		text := strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(argument), "0123456789*"))
		if len(text) > longestLine {
			text = ""
		}
		return v.mirror.begin(v.ctx, v.terminal.id, text, v.call.Dir)
	case "__end":
		code, _ := strconv.Atoi(argument)
		return v.finishLine(code)
	case "__history":
		for _, text := range readJournals(v.Folder).History {
			fmt.Fprint(v.Out, text, "\x00")
		}
	case lastRunHook:
		return v.lastRun(argument)
	case "__nodes":
		v.Line("%s", strings.Join(v.Folder.Lab.NodeNames()[1:], " "))
	case "__questions":
		for _, question := range v.questions() {
			v.Line("%s", question.ID)
		}
	}
	return nil
}

func (v *invocation) endLine(code int) error {
	t, err := v.mirror.end(v.ctx, v.terminal.id, code, v.call.Dir)
	if t != nil {
		v.journal.add(*t)
		v.noteCommand()
	}
	return err
}

// finishLine ends a command line: it fetches the edits, asks about deletions, and tells what was saved.
func (v *invocation) finishLine(code int) error {
	err := v.endLine(code)
	if err == nil {
		err = v.askRemovals()
	}
	remarks := v.Page
	remarks.Out = v.conn.Writer(wire.Stderr)
	for _, notice := range v.mirror.takeNotices() {
		remarks.Note(notice)
	}
	return err
}

func (v *invocation) askRemovals() error {
	removals, ask := v.mirror.removals(), v.asker()
	if len(removals) == 0 || ask == nil {
		return nil
	}
	for i, r := range removals {
		if i == mostNotices {
			v.Tell(message.New("shell.and-more"), nil)
			break
		}
		v.Tell(r.message(), v.Colour.Yellow)
	}
	reply, err := ask(v.Text(message.New("shell.do-the-same")) + " ")
	agreed := err == nil && isYes(reply)
	// Ctrl-C is a no, and must not leave the question to be asked at every prompt.
	if err := v.mirror.resolveRemovals(v.stage.ctx, removals, agreed); err != nil {
		return err
	}
	if agreed {
		v.journal.removedFromFolder(removals)
	} else {
		v.Note(message.Sentences(message.New("shell.folder-unchanged"), message.New("shell.restart-aligns")))
	}
	return nil
}

// asker is nil if no one is waiting to answer: what has been typed ahead is meant for the shell.
func (v *invocation) asker() Ask {
	if !v.call.Attended {
		return nil
	}
	return func(question string) (string, error) {
		fmt.Fprint(v.Out, v.Colour.Bold(question))
		line, err := v.read(wire.ReadLine)
		if err == nil && len(line) == 0 {
			v.Line("")
			return "", ErrUnanswered
		}
		return strings.TrimSpace(string(line[:min(len(line), longestLine)])), err
	}
}

func (v *invocation) read(what string) ([]byte, error) {
	if err := v.conn.Send(wire.Stdin, []byte(what)); err != nil {
		return nil, err
	}
	select {
	case reply := <-v.replies:
		return reply, nil
	case <-v.ctx.Done():
		return nil, context.Cause(v.ctx)
	}
}

// moveTo ends this shell, and takes what was typed ahead to the next.
func (v *invocation) moveTo(next *stage) {
	v.terminal.keys.hold()
	typed, _ := v.read(wire.ReadAhead)
	v.terminal.keys.giveBack(typed)
	v.live.move(next)
	// Returning sooner would let the old shell run the rest of its line, on nodes whose edits are no longer fetched.
	v.terminal.awaitLeaving(v.stage)
}
