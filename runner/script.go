package runner

import (
	"context"
	"slices"
	"strings"

	"labctl/internal/node/tools"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

// bashScript is a text for bash, and how to run it.
type bashScript struct {
	text, name   string // bash's messages give the name
	wire.Command        // less Argv and Words
}

// run gives the script to bash, unless each of its lines plainly starts an engine. Then it sends the lines one by
// one, so that the agent can start each with neither bash nor a launcher. As in bash, the last gives the status.
func (s bashScript) run(ctx context.Context, node *remote.Node, streams remote.Streams) (exit wire.Exit, err error) {
	send := func(text string, words []string) (wire.Exit, error) {
		s.Argv, s.Words = []string{"bash", "-c", text, s.name}, words
		return node.Exec(ctx, s.Command, streams)
	}
	lines := engineLines(s.text)
	if lines == nil {
		return send(s.text, nil)
	}
	for _, words := range lines {
		if exit, err = send(strings.Join(words, " "), words); err != nil {
			break
		}
	}
	return exit, err
}

// engineLines returns the words of each command of a script, if each starts an engine and no character means
// anything to bash. For any other script it returns nil.
func engineLines(text string) (lines [][]string) {
	engines := tools.Engines()
	for line := range strings.Lines(text) {
		line = strings.Trim(line, " \t\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if strings.ContainsFunc(line, isSpecial) {
			return nil
		}
		words := strings.Fields(line)
		if !slices.Contains(engines, words[0]) {
			return nil
		}
		lines = append(lines, words)
	}
	return lines
}

func isSpecial(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-+=.,:/@", r)
}
