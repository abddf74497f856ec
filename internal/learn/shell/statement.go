package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"labctl/internal/protocol/tofuargs"
)

// kind is what a statement is to a script. Of the kinds in a pipeline, the later in this list counts.
type kind int

const (
	plain       kind = iota
	moving           // cd
	tool             // Ansible, OpenTofu, aws or ssh: what it writes is an output
	editingTool      // one of those that is run in order to change the learner's files
	interactive      // for a person at a terminal: no script can use it
	editor
)

// statement is one pipeline or compound command of a command line.
type statement struct {
	text   string
	kind   kind
	words  []string // all that could name a file
	writes []string // those that it writes or removes
	// approved is the text with -auto-approve, if it asks for a "yes"; else empty.
	approved   string
	appends    bool // it has a >>
	runsScript bool // it runs a file, or a shell
	paged      bool // the text has cat in place of a pager
}

// parse splits a command line at ; and && and newlines. What it cannot read is one plain statement.
func parse(text string) []statement {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return []statement{{text: text}}
	}
	var all []statement
	var add func(*syntax.Stmt)
	add = func(node *syntax.Stmt) {
		if both, ok := node.Cmd.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt && !node.Background {
			add(both.X)
			add(both.Y)
			return
		}
		all = append(all, statementOf(node))
	}
	for _, node := range file.Stmts {
		add(node)
	}
	return all
}

func format(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SpaceRedirects(true)).Print(&text, node)
	return strings.TrimSuffix(text.String(), "\n")
}

func statementOf(node *syntax.Stmt) statement {
	s := statement{text: format(node)}
	fed := map[syntax.Command]bool{} // has an input of its own
	piped := map[syntax.Command]bool{}
	asked := false
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
				fed[node.Y.Cmd], piped[node.Y.Cmd] = true, true
			}
		case *syntax.Stmt:
			for _, redirect := range node.Redirs {
				word := literal(redirect.Word)
				switch redirect.Op {
				case syntax.RdrOut, syntax.AppOut, syntax.ClbOut, syntax.RdrAll, syntax.AppAll:
					s.writes = append(s.writes, word)
					s.appends = s.appends || redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
				case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
					fed[node.Cmd], s.words = true, append(s.words, word)
				default:
				}
			}
		case *syntax.CallExpr:
			// A pager at the end of a pipeline passes its input on when there is no terminal.
			if args := literals(node.Args); len(args) > 0 && (!piped[node] || !isPager(args[0])) {
				s.take(args, fed[node])
				asked = !fed[node] && approve(node, args) || asked
			} else if len(args) > 0 {
				node.Args = []*syntax.Word{wordOf("cat")}
				s.paged = true
			}
		}
		return true
	})
	if asked {
		s.approved = format(node)
	}
	if s.paged {
		s.text = format(node)
	}
	return s
}

func isPager(program string) bool { return program == "less" || program == "more" }

// take notes one simple command of the statement.
func (s *statement) take(args []string, fed bool) {
	for len(args) > 1 && (args[0] == "sudo" || args[0] == "env" || args[0] == "command" || strings.Contains(args[0], "=")) {
		args = args[1:]
	}
	program, given := path.Base(args[0]), operands(args[1:])
	first := append(slices.Clone(given), "")[0]
	s.words = append(append(s.words, args[0]), given...)
	s.runsScript = s.runsScript || strings.Contains(args[0], "/") || slices.Contains([]string{"bash", "sh", "source", ".", "make"}, program)
	k := plain
	switch program {
	case "vi", "vim", "nano", "edit", "$EDITOR":
		k, s.writes = editor, append(s.writes, given...)
	case "labctl":
		k = interactive
		if first == "edit" {
			k, s.writes = editor, append(s.writes, given[1:]...)
		}
	case "less", "more", "man", "clear", "history", "exit", "logout", "fg", "bg", "jobs":
		k = interactive
	case "cd":
		k = moving
	case "ssh":
		k = tool
		if !fed && len(given) == 1 {
			k = interactive
		}
	case "tofu", "terraform":
		k = tool
		if first == "fmt" {
			k = editingTool
		} else if first == "console" && !fed {
			k = interactive
		}
	case "ansible-vault":
		k = tool
		switch first {
		case "edit", "create":
			k = editor
		case "encrypt", "decrypt", "rekey", "encrypt_string":
			k = editingTool
		}
		if k != tool && first != "encrypt_string" {
			s.writes = append(s.writes, vaultFiles(args)...)
		}
	case "ansible-config", "ansible-galaxy":
		k = tool
		if slices.Contains(given, "init") {
			k = editingTool
		}
	case "ansible", "ansible-playbook", "ansible-inventory", "aws":
		k = tool
		if program == "ansible-inventory" {
			s.writes = append(s.writes, valuesOf("--output", args)...)
		}
	case "rm", "mv", "tee", "touch", "truncate", "unlink":
		s.writes = append(s.writes, given...)
	case "cp", "install", "ln":
		s.writes = append(s.writes, given[max(len(given)-1, 0):]...)
	case "sed":
		if slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "--in-place") || strings.HasPrefix(arg, "-") && strings.HasPrefix(strings.TrimLeft(arg, "-Enrsz"), "i")
		}) {
			s.writes = append(s.writes, given...)
		}
	default:
		if slices.ContainsFunc(commands(), func(c command) bool { return c.name == args[0] }) {
			k = interactive
		}
	}
	s.kind = max(s.kind, k)
}

func valuesOf(option string, args []string) []string {
	var values []string
	for i, arg := range args {
		if value, joined := strings.CutPrefix(arg, option+"="); joined {
			values = append(values, value)
		} else if arg == option && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}

// vaultFiles lists the files that ansible-vault is to work on, and not those that hold passwords.
func vaultFiles(args []string) []string {
	var files []string
	for i := 2; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			files = append(files, args[i])
		} else if !strings.Contains(args[i], "=") && (strings.HasSuffix(args[i], "-file") || strings.HasSuffix(args[i], "-id")) {
			i++
		}
	}
	return files
}

// approve adds -auto-approve to a command that would ask for a "yes", which a step has no way to give.
func approve(call *syntax.CallExpr, args []string) bool {
	line := tofuargs.Parse(args[1:])
	if program := path.Base(args[0]); program != "tofu" && program != "terraform" || !line.AsksApproval() {
		return false
	}
	verb := line.At + 1
	flag := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "-auto-approve", ValuePos: call.Args[verb].End(), ValueEnd: call.Args[verb].End()}}}
	call.Args = slices.Insert(call.Args, verb+1, flag)
	return true
}

func wordOf(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+") })
}

func literals(words []*syntax.Word) []string {
	var all []string
	for _, word := range words {
		all = append(all, literal(word))
	}
	return all
}

// literal is a word less its quotes. Expansions stay as they are written.
func literal(word *syntax.Word) string {
	return strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(format(word))
}

// Quote writes a word so that bash reads it as it is.
func Quote(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return "''" // it has a NUL, which no path has
	}
	return quoted
}
