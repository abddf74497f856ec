package executor

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/vars"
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
		k := keywords{frame: &playbook.Frame{Keywords: question, At: question.Pos}, templar: t}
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
		if question.Value("encrypt") != nil {
			if answer, err = encryptAnswer(answer, &k); err != nil {
				return playError(err)
			}
		}
		entry := jinja.Entry{Key: name, Value: answer, KeyPos: question.Pos, Secret: hidden && asked}
		if !unsafe {
			entry.Value = jinja.Trust(answer, question.Pos)
		}
		play.Prompted.SetEntry(entry)
	}
	return r.interrupted()
}

// encryptAnswer hashes an answer as the options of its question ask.
func encryptAnswer(answer string, question *keywords) (string, error) {
	t := question.templar
	t.Vars = jinja.DictOf("answer", answer, "scheme", question.value("encrypt"), "salt", question.value("salt"), "size", question.value("salt_size"))
	hash, err := t.Expression("answer | password_hash(scheme, salt, size)", question.frame.At)
	return jinja.Str(hash), cmp.Or(question.err, err)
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

func pause(a *attempt, args *jinja.Dict) (*jinja.Dict, error) {
	options := a.options(args)
	echo, prompt := options.boolean("echo", true), options.text("prompt", "")
	seconds := math.Trunc(options.number("seconds", 0)) + 60*math.Trunc(options.number("minutes", 0))
	if options.err != nil {
		return nil, options.err
	} else if args.Has("seconds") && args.Has("minutes") {
		return failure("parameters are mutually exclusive: minutes|seconds"), nil
	}
	start, answer := time.Now(), ""
	if args.Value("seconds") != nil || args.Value("minutes") != nil {
		seconds = max(seconds, 1)
		a.Callback.Print(callback.Plain, fmt.Sprintf("Pausing for %d seconds", int(seconds)))
		if prompt != "" {
			a.Callback.Print(callback.Plain, "(ctrl+C then 'C' = continue early, ctrl+C then 'A' = abort)")
		}
		a.sleep(a.ctx, seconds)
	} else {
		var asked bool
		question := fmt.Sprintf("[%s]\n%s:\n", a.task.WithRole(a.name), cmp.Or(prompt, "Press enter to continue, Ctrl+C to interrupt"))
		answer, asked = a.ask(question, !echo)
		if !asked {
			a.Report.Warnf("Not waiting for response to prompt as stdin is not interactive")
		}
	}
	const stamp = "2006-01-02 15:04:05.000000"
	waited := time.Since(start).Seconds()
	shown, unit := waited/60, "minutes"
	if args.Has("seconds") {
		shown, unit = waited, "seconds"
	}
	return jinja.DictOf(
		"changed", false, "rc", 0, "stderr", "", "stdout", "Paused for "+jinja.Str(math.Round(shown*100)/100)+" "+unit,
		"start", start.Format(stamp), "stop", time.Now().Format(stamp), "delta", int(waited), "echo", echo, "user_input", answer,
	), nil
}
