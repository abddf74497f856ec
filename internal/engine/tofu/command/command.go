// Package command is the command line of tofu and terraform.
package command

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/workdir"
	"labctl/internal/protocol/tofuargs"
	"labctl/internal/protocol/tool"
)

// Main runs one command.
func Main(ctx context.Context, call tool.Call) int {
	s := newSession(ctx, call)
	defer s.startLog()()
	return s.watch(s.dispatch)
}

func (s *session) dispatch() int {
	line := tofuargs.Parse(s.call.Args)
	args := s.call.Args[line.At:]
	for _, option := range line.Global {
		switch option.Name {
		case "chdir":
			if !strings.Contains(option.Text, "=") {
				return s.complain("Invalid -chdir option. Write -chdir=FOLDER, with the equals sign.")
			}
			if err := os.Chdir(option.Value); err != nil {
				return s.complain("Error handling -chdir option: %v. Write -chdir=FOLDER.", err)
			}
		case "v", "version":
			args = slices.Concat([]string{"version"}, args)
		case "h", "help":
			if len(args) == 0 {
				return s.usage("", 0)
			}
			args = slices.Concat(args, []string{"-help"})
		case "json":
			if len(args) > 0 && args[0] == "version" { // as in -version -json
				args = slices.Concat(args, []string{option.Text})
				continue
			}
			fallthrough
		default:
			return s.complain("Invalid flag %s before the command. Only -chdir goes there; put other flags after it.", option.Text)
		}
	}
	if len(args) == 0 {
		return s.usage("", 127)
	}
	table := commands()
	for words := min(2, len(args)); words > 0; words-- {
		name := strings.Join(args[:words], " ")
		if alias := map[string]string{"state ls": "state list", "state move": "state mv", "state remove": "state rm"}[name]; alias != "" && !s.style.Terraform {
			name = alias
		}
		if i := slices.IndexFunc(table, func(c command) bool { return c.name == name }); i >= 0 {
			return s.start(table[i], args[words:])
		}
	}
	if args[0] == "state" || args[0] == "workspace" {
		if len(args) > 1 && !strings.HasPrefix(args[1], "-") {
			s.complain("%s %s has no command named %q.", s.call.Name, args[0], args[1])
		}
		return s.usage(args[0]+" ", 1)
	}
	var names []string
	for _, c := range table {
		names = append(names, strings.Fields(c.name)[0])
	}
	return s.complain("%s has no command named %q.%s\n\nTo see them all, run:\n  %s -help", s.style.Product, args[0], suggest.Hint(args[0], names), s.call.Name)
}

func (s *session) start(c command, args []string) int {
	s.command = c
	args, err := withEnvironmentArgs(c.name, args)
	if err != nil {
		return s.complain("Error parsing extra CLI args from %v\nClose each quote in it, and put quotes around any parenthesis.", err)
	}
	s.args = slices.DeleteFunc(args, func(arg string) bool {
		plain := arg == "-no-color" || arg == "--no-color"
		s.style.Colour = s.style.Colour && !plain
		return plain
	})
	s.workspace = workdir.Workspace()
	s.loader.Workspace = s.workspace
	if c.run == nil {
		return s.fail(diag.Unsupported(nil, "the command "+c.name, ""))
	}
	return c.run(s)
}

func (s *session) usage(prefix string, status int) int {
	s.printf("Usage: %s [-chdir=FOLDER] %sCOMMAND [FLAGS]\n\n", s.call.Name, prefix)
	for _, c := range commands() {
		if name, ok := strings.CutPrefix(c.name, prefix); ok && c.run != nil {
			s.printf("  %-22s %s\n", name, c.summary)
		}
	}
	s.printf("\nThis is labctl's built-in engine. For a command's flags, add -help.\n")
	return status
}

func (s *session) version() int {
	asJSON := s.flags.Bool("json", false, "print JSON")
	if !s.parse(0, 0) {
		return s.status
	}
	platform, selections := runtime.GOOS+"_"+runtime.GOARCH, s.selections()
	if *asJSON {
		return s.printJSON(struct {
			Version    string            `json:"terraform_version"`
			Platform   string            `json:"platform"`
			Selections map[string]string `json:"provider_selections"`
		}{s.style.Version, platform, selections}, true)
	}
	var lines []string
	for address, version := range selections {
		lines = append(lines, fmt.Sprintf("+ provider %s v%s\n", address, version))
	}
	slices.Sort(lines)
	s.printf("%s v%s\non %s\n%s", s.style.Product, s.style.Version, platform, strings.Join(lines, ""))
	s.note("This is labctl's built-in engine, which behaves as that version does.")
	return 0
}
