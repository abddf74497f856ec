package executor

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"labctl/internal/ansible/callback"
	"labctl/internal/ansible/diag"
	"labctl/internal/ansible/playbook"
	"labctl/internal/ansible/vars"
	"labctl/internal/jinja"
)

// prompt asks the questions of vars_prompt that -e has not answered.
func (r *Runner) prompt(play *vars.Play) error {
	play.Prompted = jinja.NewDict()
	for _, question := range play.Prompts {
		name := jinja.Str(question.Value("name"))
		if slices.ContainsFunc(r.vars.Extra, func(layer vars.Layer) bool { return layer.Vars.Has(name) }) {
			continue
		}
		t, err := r.hostless(play, play.Frame)
		if err != nil {
			return err
		}
		k := keywords{frame: &playbook.Frame{Keywords: question, At: diag.Pos(question.Pos)}, templar: t}
		text, fallback := k.text("prompt", name), k.value("default")
		hidden, confirm, unsafe := k.boolean("private", true), k.boolean("confirm", false), k.boolean("unsafe", false)
		if k.err != nil {
			return playError(k.err)
		}
		if fallback != nil {
			text += fmt.Sprintf(" [%s]", jinja.Str(fallback))
		}
		answer, asked := r.ask(text+": ", hidden)
		for asked && confirm {
			if again, _ := r.ask("confirm "+text+": ", hidden); again == answer {
				break
			}
			r.Callback.Print(callback.Plain, "The two answers differ.")
			answer, asked = r.ask(text+": ", hidden)
		}
		if !asked {
			r.Report.Warnf("Not prompting as we are not in interactive mode")
		}
		if answer == "" && (fallback != nil || !asked) {
			answer = jinja.Str(fallback)
		}
		entry := jinja.Entry{Key: name, Value: answer, KeyPos: question.Pos}
		if !unsafe {
			entry.Value = jinja.Trust(answer, question.Pos)
		}
		play.Prompted.SetEntry(entry)
	}
	return r.interrupted()
}

// ask reads a line from the terminal. It returns false if there is none, or the run is interrupted.
func (r *Runner) ask(question string, hidden bool) (string, bool) {
	input, ok := r.Call.Stdin.(*os.File)
	if !ok || !term.IsTerminal(int(input.Fd())) || r.ctx.Err() != nil {
		return "", false
	}
	fd := int(input.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", false
	}
	fmt.Fprint(r.Call.Stdout, question)
	answer := make(chan string, 1)
	go func() {
		if hidden {
			line, _ := term.ReadPassword(fd)
			answer <- string(line)
			return
		}
		line, _ := bufio.NewReader(input).ReadString('\n')
		answer <- strings.TrimRight(line, "\r\n")
	}()
	select {
	case line := <-answer:
		if hidden {
			fmt.Fprintln(r.Call.Stdout)
		}
		return line, true
	case <-r.ctx.Done():
		_ = term.Restore(fd, state) // or the echo would stay off
		return "", false
	}
}
