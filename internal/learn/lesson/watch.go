package lesson

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"labctl/grader"
	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/learn/console"
	"labctl/internal/learn/workspace"
	"labctl/labs"
)

const (
	pollEvery = 20 * time.Millisecond // short enough to feel instant

	clearScreen = "\x1b[H\x1b[2J\x1b[3J"
	clearLine   = "\r\x1b[K"
)

// Replay grades the folder. On a terminal it says meanwhile which step is running.
func (p Page) Replay(ctx context.Context, checker *workspace.Checker) grader.Result {
	return p.replay(ctx, checker, func(grader.StepResult) {})
}

func (p Page) replay(ctx context.Context, checker *workspace.Checker, each func(grader.StepResult)) grader.Result {
	screen := p.Out
	if raw, isRaw := screen.(term.Raw); isRaw {
		screen = raw.Writer
	}
	if !term.IsTerminal(screen) {
		return checker.Check(ctx, each)
	}
	steps, done := p.Folder.Lab.Steps, 0
	replaying := message.New("lesson.replaying").WithInt("Total", len(steps))
	announce := func() {
		if done < len(steps) {
			fmt.Fprint(screen, clearLine, p.Colour.Dim(term.Truncate(p.Text(replaying.WithInt("Number", done+1).With("Step", steps[done].ID)), p.width())))
		}
	}
	announce()
	defer fmt.Fprint(screen, clearLine)
	return checker.Check(ctx, func(step grader.StepResult) {
		each(step)
		done++
		announce()
	})
}

type watcher struct {
	Page
	detail Detail
	result grader.Result
	screen bool // it is drawn afresh each time
}

// Watch grades the folder at every save, until the context ends or the learner quits. It returns the
// status of the last grade, or "" if there was none.
func Watch(ctx context.Context, checker *workspace.Checker, page Page, detail Detail, in io.Reader) (grader.Status, error) {
	w := &watcher{Page: page, detail: detail, screen: term.IsTerminal(page.Out)}
	if console.Attended() {
		raw, err := console.Open()
		if err != nil {
			return "", err
		}
		defer raw.Close()
		in, w.Out = raw, term.Raw{Writer: page.Out}
	}
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	keys := readKeys(in, quit, w.screen)
	defer w.Line("")
	changes := w.Folder.Watch(ctx, pollEvery)
	graded := <-changes
	for stale := true; ; {
		if stale {
			stale = !w.grade(ctx, checker, func() bool {
				before := graded
				select {
				case graded = <-changes:
				default:
				}
				return graded != before
			})
		}
		if ctx.Err() != nil {
			return w.result.Status, nil
		}
		if stale {
			continue
		}
		select {
		case now := <-changes:
			stale, graded = now != graded, now
		case key := <-keys:
			switch key {
			case 'q':
				return w.result.Status, nil
			case 'r':
				stale = true
			case 'v':
				w.detail.Verbose = !w.detail.Verbose
				w.draw(w.result, false)
			case 'h':
				w.draw(w.result, true)
			}
		}
	}
}

// grade replays the folder and draws the result, unless the folder changes meanwhile. The step that the
// learner is on is drawn as soon as it is graded: the later ones only add to the score.
func (w *watcher) grade(ctx context.Context, checker *workspace.Checker, changed func() bool) bool {
	current, abandon := context.WithCancel(ctx)
	defer abandon()
	sofar, done := w.result, 0
	sofar.Steps, sofar.Status, sofar.Message = slices.Clone(sofar.Steps), grader.Failed, ""
	early := w.screen && len(sofar.Steps) > 0 && w.detail == Detail{}
	result := w.replay(current, checker, func(step grader.StepResult) {
		if changed() {
			abandon()
		}
		if !early || current.Err() != nil {
			return
		}
		old, _ := sofar.Steps[done].Points()
		score, _ := step.Points()
		sofar.Steps[done], sofar.Score = step, sofar.Score+score-old
		done++
		early = step.Status == grader.Passed
		if step.Status == grader.Failed && done < len(sofar.Steps) {
			w.draw(sofar, false)
		}
	})
	if current.Err() != nil {
		return false
	}
	w.result = result
	w.draw(result, false)
	return true
}

// readKeys passes keys on in order. Ctrl-C, Ctrl-D and, from a person, q do not wait for a slow replay.
func readKeys(in io.Reader, quit func(), atOnce bool) <-chan byte {
	keys := make(chan byte, 16)
	go func() {
		for key := make([]byte, 1); ; {
			if _, err := io.ReadFull(in, key); err != nil {
				return
			}
			if key[0] == 3 || key[0] == 4 || key[0] == 'q' && atOnce {
				quit()
				return
			}
			select {
			case keys <- key[0]:
			default:
			}
		}
	}()
	return keys
}

func (w *watcher) step(result grader.Result) *labs.Step {
	if i := Unfinished(result); w.detail.Step == nil && i >= 0 {
		return &w.Folder.Lab.Steps[i]
	}
	return w.detail.Step
}

// draw writes the screen in one piece, so that it does not flicker.
func (w *watcher) draw(result grader.Result, nextHint bool) {
	var drawn bytes.Buffer
	page := w.Page
	page.Out = &drawn
	if w.screen {
		drawn.WriteString(clearScreen)
		page.Columns = int(console.Size().Cols)
	}
	if w.screen || !nextHint {
		page.Grade(result, w.detail)
	}
	if step := w.step(result); step != nil && !nextHint {
		page.Hints(step)
	} else if step != nil {
		if err := page.NextHint(step, "h"); err != nil {
			page.Tell(message.Of(err), page.Colour.Red)
		}
	}
	page.Note(message.New("lesson.graded-at").With("Time", time.Now().Format(time.TimeOnly)))
	page.Line("%s", page.Colour.Bold(page.Text(message.New("lesson.keys"))))
	_, _ = w.Out.Write(drawn.Bytes())
}
