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

// command is one row of the table. If run is nil, only the real tool has the command, and it is refused by name.
type command struct {
	name, operands, summary string
	run                     func(*session) int
	lacks                   string // flags that only the real tool has
}

func commands() []command {
	return []command{
		{"init", "", "Prepare a folder: modules, backend and providers", (*session).init, "plugin-dir json"},
		{"validate", "", "Check the configuration, without variables or state", (*session).validate, "query"},
		{"plan", "", "Show what an apply would do", (*session).plan, "invoke deprecation"},
		{"apply", "[PLAN]", "Make the real objects match the configuration, or carry out a saved plan", (*session).apply, "invoke deprecation"},
		{"destroy", "", "Destroy the objects in the state", (*session).destroy, "deprecation"},
		{"refresh", "", "Update the state to match the real objects, without asking", (*session).refresh, ""},
		{"test", "", "Run the test files, and destroy what they make", (*session).test, "junit-xml cloud-run"},
		{"show", "[FILE]", "Print the state or a saved plan", (*session).show, "config module"},
		{"output", "[NAME]", "Print the outputs in the state", (*session).output, ""},
		{"console", "", "Evaluate expressions", (*session).console, ""},
		{"fmt", "[PATH...]", "Rewrite files in the standard layout", (*session).format, ""},
		{"graph", "", "Print the dependency graph in DOT", (*session).graph, "plan draw-cycles verbose module-depth"},
		{"import", "ADDRESS ID", "Bind an existing object to an address", (*session).importObject, "config"},
		{"taint", "ADDRESS", "Mark an instance for replacement", func(s *session) int { return s.taint(true) }, ""},
		{"untaint", "ADDRESS", "Take that mark away", func(s *session) int { return s.taint(false) }, ""},
		{"state list", "[ADDRESS...]", "List the instances in the state", (*session).stateList, ""},
		{"state show", "ADDRESS", "Print one instance", (*session).stateShow, "json"},
		{"state mv", "FROM TO", "Change addresses in the state", (*session).stateMove, "backup-out"},
		{"state rm", "ADDRESS...", "Forget instances, and leave their objects", (*session).stateRemove, ""},
		{"state pull", "", "Print the state file", (*session).statePull, ""},
		{"state push", "FILE", "Replace the state with a file", (*session).statePush, ""},
		{"state replace-provider", "FROM TO", "Change the provider that objects are recorded with", (*session).stateReplaceProvider, ""},
		{"workspace list", "", "List the workspaces", (*session).workspaceList, ""},
		{"workspace show", "", "Print the selected workspace", (*session).workspaceShow, ""},
		{"workspace new", "NAME", "Make a workspace and select it", (*session).workspaceNew, ""},
		{"workspace select", "NAME", "Select a workspace", (*session).workspaceSelect, ""},
		{"workspace delete", "NAME", "Delete a workspace", (*session).workspaceDelete, ""},
		{"get", "", "Install the modules", (*session).get, "json"},
		{"modules", "", "List the modules that are called (Terraform only)", (*session).modules, ""},
		{"providers", "", "List the providers that the configuration and the state need", (*session).providers, ""},
		{"providers schema", "", "Print the types of those providers, with -json", (*session).providersSchema, ""},
		{"force-unlock", "ID", "Remove a lock that was left behind in a remote backend", (*session).forceUnlock, ""},
		{"version", "", "Print the version", (*session).version, ""},
		{name: "env"}, {name: "login"}, {name: "logout"}, {name: "metadata"}, {name: "query"}, {name: "stacks"},
		{name: "providers lock"}, {name: "providers mirror"}, {name: "state identities"},
	}
}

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
	s.args = slices.Concat(splitWords(os.Getenv("TF_CLI_ARGS_"+strings.NewReplacer(" ", "_", "-", "_").Replace(c.name))), splitWords(os.Getenv("TF_CLI_ARGS")), args)
	s.args = slices.DeleteFunc(s.args, func(arg string) bool {
		plain := arg == "-no-color" || arg == "--no-color"
		s.style.Colour = s.style.Colour && !plain
		return plain
	})
	s.loader.Workspace = workdir.Workspace()
	if c.run == nil {
		return s.fail(diag.Unsupported(nil, "the command "+c.name, ""))
	}
	return c.run(s)
}

// splitWords splits at spaces outside quotes, as a shell would.
func splitWords(text string) (words []string) {
	var word []rune
	quote, escaped, started := rune(0), false, false
	for _, r := range text + " " {
		switch {
		case escaped:
			word, escaped = append(word, r), false
		case r == '\\' && quote != '\'':
			escaped, started = true, true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, started = r, true
		case quote != 0 || !strings.ContainsRune(" \t\n", r):
			word, started = append(word, r), true
		case started:
			words, word, started = append(words, string(word)), nil, false
		}
	}
	return words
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
