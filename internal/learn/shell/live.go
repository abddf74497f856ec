// Package shell keeps a lab's nodes running for a learner to type on, and their folder in step with
// the control node's /workspace. docs/learning.md says what the learner sees.
//
// All that comes from a node is untrusted, the commands that its shell reports included.
package shell

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/learn/lesson"
	"labctl/internal/learn/workspace"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
	"labctl/labs"
)

// pollEvery bounds what a killed labctl can lose of an editor's saves. Commands are followed at once.
const pollEvery = 200 * time.Millisecond

// Options say where a Live starts.
type Options struct {
	Step  string           // empty means the first unfinished one
	Moved func(*labs.Step) // if set, it is told of each later change of nodes
	// Changed, if set, is told when what Observed returns may have changed. It must not block.
	Changed func()
}

// Live is a lab's nodes as they stand before one step. It is safe for concurrent use.
type Live struct {
	checker    atomic.Pointer[workspace.Checker] // in the language of the moment
	moved      func(*labs.Step)
	changed    func()
	life       context.Context // outlasts the caller's, so that the last edits are fetched after a signal
	end        context.CancelFunc
	background sync.WaitGroup
	moving     sync.Mutex // one change of nodes at a time

	mu        sync.Mutex
	stage     *stage
	terminals map[string]*attached
	opened    int
}

// stage is one set of nodes. Moving to a step replaces it.
type stage struct {
	live    *Live
	step    *labs.Step // nil after the last
	replay  *grader.Replay
	control *remote.Node
	mirror  *mirror
	journal *journal
	earlier grader.Result // of the steps that were replayed
	wrong   sync.Map      // the answers that failed at the last grade, by question
	ctx     context.Context
	cancel  context.CancelFunc

	observations observations
}

// Open replays the steps before one, and keeps the nodes. Close it before the Checker.
func Open(ctx context.Context, checker *workspace.Checker, options Options) (*Live, error) {
	l := &Live{moved: options.Moved, changed: options.Changed, terminals: map[string]*attached{}}
	l.checker.Store(checker)
	if l.changed == nil {
		l.changed = func() {}
	}
	if runtime := checker.Grader.Blank(grader.Submission{}).Runtime; runtime == "chroot" {
		return nil, message.New("shell.not-on-chroot")
	}
	step, err := Current(ctx, checker, options.Step)
	if err != nil {
		return nil, err
	}
	l.life, l.end = context.WithCancel(context.WithoutCancel(ctx))
	if l.stage, err = l.stageBefore(ctx, step); err != nil {
		l.end()
		return nil, err
	}
	l.background.Go(l.poll)
	return l, nil
}

// Translate goes on in the language of another Checker of the same folder.
func (l *Live) Translate(checker *workspace.Checker) { l.checker.Store(checker) }

func (l *Live) currentChecker() *workspace.Checker { return l.checker.Load() }
func (l *Live) folder() *workspace.Folder          { return l.currentChecker().Folder }

// stepIn is the stage's step in a folder's language.
func (s *stage) stepIn(folder *workspace.Folder) *labs.Step {
	if s.step == nil {
		return nil
	}
	return folder.Lab.Step(s.step.ID)
}

// Current is the step with an id or, given none, the first unfinished one. It is nil once all pass.
func Current(ctx context.Context, checker *workspace.Checker, id string) (*labs.Step, error) {
	folder := checker.Folder
	if id != "" {
		return folder.Step(id)
	}
	if step, known := folder.Unfinished(); known {
		return step, nil
	}
	result := checker.Check(ctx, nil)
	if i := lesson.Unfinished(result); i >= 0 {
		return &folder.Lab.Steps[i], context.Cause(ctx)
	}
	return nil, nil
}

func (l *Live) stageBefore(ctx context.Context, step *labs.Step) (*stage, error) {
	submission, err := l.folder().Submission()
	if err != nil {
		return nil, err
	}
	replay, err := l.replay(ctx, submission, l.folder().Index(step))
	if err != nil {
		return nil, err
	}
	return l.enter(ctx, replay)
}

// replay takes the first steps of a submission on fresh nodes.
func (l *Live) replay(ctx context.Context, submission grader.Submission, steps int, watch ...string) (*grader.Replay, error) {
	replay, err := l.currentChecker().Grader.Begin(ctx, submission, watch...)
	if err != nil {
		return nil, err
	}
	for range steps {
		replay.Advance(ctx)
	}
	if ctx.Err() != nil {
		l.currentChecker().Discard(ctx, replay)
		return nil, context.Cause(ctx)
	}
	return replay, nil
}

// enter prepares a replay's nodes for its next step, so that a shell can be opened on them.
func (l *Live) enter(ctx context.Context, replay *grader.Replay) (*stage, error) {
	s := &stage{live: l, step: replay.Next(), replay: replay, earlier: replay.Result(), control: replay.Session().Node(wire.Control)}
	var err error
	if s.step != nil {
		err = replay.Session().Enter(ctx, s.step, replay.Files().Files)
	}
	if err == nil {
		s.mirror, err = newMirror(ctx, s.control, layoutOf(l.folder(), s.earlier, s.step), replay.Files())
	}
	if err == nil {
		err = s.installShellFiles(ctx)
	}
	if err != nil {
		l.currentChecker().Discard(ctx, replay)
		return nil, message.New("shell.cannot-set-up").WithMessage("Cause", message.Of(err))
	}
	s.journal = newJournal(l.folder(), s.step)
	s.ctx, s.cancel = context.WithCancel(l.life)
	replay.Session().Attend(s)
	l.currentChecker().Warm(ctx)
	return s, nil
}

// EngineRuns implements runner.Attendant.
func (s *stage) EngineRuns() func() { return s.mirror.engineRuns() }

func (l *Live) current() *stage {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stage
}

// Step is the step before which the nodes stand, or nil if they stand after the last.
func (l *Live) Step() *labs.Step { return l.current().step }

// Sync carries edits both ways now. It also happens by itself, several times a second.
func (l *Live) Sync(ctx context.Context) error { return l.current().mirror.sync(ctx, true) }

// poll carries edits over between commands. The node cannot report its own, so it is asked at every tick.
func (l *Live) poll() {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	changes := l.folder().Watch(l.life, pollEvery)
	for l.life.Err() == nil {
		folderChanged := false
		select {
		case <-ticker.C:
		case _, folderChanged = <-changes:
		}
		s := l.current()
		_ = s.mirror.sync(s.ctx, folderChanged) // a lost node ends its terminals, which say so
		if folderChanged {
			l.changed()
		}
	}
}

// Goto replaces the nodes with fresh ones as they stand before a step. Open terminals carry on there.
func (l *Live) Goto(ctx context.Context, id string) error {
	_ = l.Sync(ctx) // fresh nodes are also the cure for lost ones
	step, err := Current(ctx, l.currentChecker(), id)
	if err != nil {
		return err
	}
	next, err := l.stageBefore(ctx, step)
	if err == nil {
		l.move(next)
	}
	return err
}

func (l *Live) move(next *stage) {
	l.moving.Lock()
	defer l.moving.Unlock()
	old := l.current()
	if l.life.Err() != nil {
		l.currentChecker().Discard(l.life, next.replay)
		return
	}
	old.lastSync()
	next.mirror.tell(old.partingNotices()...)
	if old.journal.waiting() && (next.step == nil || next.step.ID != old.step.ID) {
		next.mirror.tell(message.New("shell.commands-kept").With("Step", old.step.ID))
	}
	l.mu.Lock()
	l.stage = next
	terminals := make([]*attached, 0, len(l.terminals))
	for _, t := range l.terminals {
		t.keys.hold() // or the old shell would take keys along as it ends
		terminals = append(terminals, t)
	}
	l.mu.Unlock()
	old.cancel()
	l.background.Go(func() {
		for _, t := range terminals {
			t.awaitLeaving(old)
		}
		l.currentChecker().Discard(l.life, old.replay)
	})
	if l.moved != nil {
		l.moved(next.step)
	}
	l.changed()
}

// lastSync fetches what was edited last. It does not wait for ever on a node that has stopped answering.
func (s *stage) lastSync() {
	ctx, cancel := context.WithTimeout(s.live.life, 20*time.Second)
	defer cancel()
	if err := s.mirror.sync(ctx, true); err != nil && !errors.Is(err, context.Canceled) {
		s.mirror.tell(message.New("shell.last-edits-lost").WithMessage("Cause", message.Of(err)))
	}
	for _, cut := range s.mirror.takeRunning(ctx) {
		s.journal.add(cut)
	}
}

// partingNotices is what the learner has yet to be told when the nodes end.
func (s *stage) partingNotices() []message.Message {
	notices := s.mirror.takeNotices()
	for _, removal := range s.mirror.removals() {
		notices = append(notices, message.Sentences(removal.message(), message.New("shell.folder-unchanged")))
	}
	return notices
}

// Close fetches the last edits and ends the nodes. It returns what the learner has not yet been told.
func (l *Live) Close() (notices []message.Message) {
	l.moving.Lock()
	s := l.current()
	closed := l.life.Err() != nil
	if !closed {
		s.lastSync()
		l.end()
	}
	l.moving.Unlock()
	if closed {
		return nil
	}
	l.background.Wait()
	l.currentChecker().Discard(l.life, s.replay)
	notices = s.partingNotices()
	for _, step := range WaitingSteps(l.folder()) {
		notices = append(notices, NotSavedYet(step))
	}
	return notices
}
