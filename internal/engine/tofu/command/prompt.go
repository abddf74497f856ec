package command

import (
	"errors"
	"os"
	"strings"

	xterm "golang.org/x/term"

	"labctl/internal/engine/tofu/render"
)

// readLine returns a line of standard input, unless an interrupt comes first.
func (s *session) readLine() (string, error) { return s.await(s.nextLine) }

func (s *session) nextLine() (string, error) {
	line, err := s.stdin.ReadString('\n')
	if line != "" {
		err = nil
	}
	return strings.TrimRight(line, " \t\r\n"), err
}

func (s *session) await(next func() (string, error)) (string, error) {
	type result struct {
		line string
		err  error
	}
	read := make(chan result, 1)
	go func() {
		line, err := next()
		read <- result{line, err}
	}()
	select {
	case r := <-read:
		return r.line, r.err
	case <-s.ctx.Done():
		return "", errors.New("interrupted")
	}
}

// askSecret is ask for an answer that a terminal must not show.
func (s *session) askSecret(question string, description ...string) (string, error) {
	terminal, ok := s.call.Stdin.(*os.File)
	if !ok || !xterm.IsTerminal(int(terminal.Fd())) {
		return s.ask(question, description...)
	}
	// An interrupt leaves ReadPassword waiting, so the terminal is restored here.
	if before, err := xterm.GetState(int(terminal.Fd())); err == nil {
		defer func() { _ = xterm.Restore(int(terminal.Fd()), before) }()
	}
	return s.prompt(question, description, func() (string, error) {
		secret, err := xterm.ReadPassword(int(terminal.Fd()))
		s.printf("\n")
		return string(secret), err
	})
}

// ask shows a question and returns the answer.
func (s *session) ask(question string, description ...string) (string, error) {
	return s.prompt(question, description, s.nextLine)
}

func (s *session) prompt(question string, description []string, read func() (string, error)) (string, error) {
	s.printf("%s\n", s.style.Paint(render.Bold, question))
	for _, line := range description {
		if !strings.HasPrefix(line, "» ") {
			line = "  " + line
		}
		s.printf("%s\n", line)
	}
	if len(description) > 0 {
		s.printf("\n")
	}
	s.printf("  %s ", s.style.Paint(render.Bold, "Enter a value:"))
	answer, err := s.await(read)
	if err == nil {
		s.printf("\n")
	}
	return answer, err
}
