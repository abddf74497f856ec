package explain

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/base/term"
	"labctl/internal/protocol/event"
)

const widestValue = 48

// Printer shows what one run of a tool reported. All that it is given is untrusted text.
type Printer struct {
	Out  io.Writer
	Root string // paths below it are shown relative to it
	Lang string
}

// say words a message on one line, with no control character left in it.
func (p Printer) say(m message.Message) string { return term.Line(m.In(p.Lang)) }

func (p Printer) relative(file string) string {
	return term.Line(strings.TrimPrefix(file, strings.TrimSuffix(p.Root, "/")+"/"))
}

func (p Printer) position(at event.Position) string {
	if at.File == "" {
		return "-"
	}
	return p.relative(at.String())
}

// table pads each column but the last, and colours whole rows.
func (p Printer) table(rows [][]string, paint func(row int, text string) string) {
	var table term.Table
	for _, row := range rows {
		table.Measure(row...)
	}
	for n, row := range rows {
		fmt.Fprintln(p.Out, paint(n, term.Gap+table.Row(row...)))
	}
}

// variable shows every setting, lowest to highest, the winner and the rule that decided. inv may be nil.
func (p Printer) variable(v *event.Variable, inv *event.Inventory) {
	colours := term.For(p.Out)
	heading := message.New("explain.in-inventory")
	if v.Task != "" {
		heading = message.New("explain.at-task").With("Task", strconv.Quote(v.Task)).With("Where", p.position(v.At))
	}
	fmt.Fprintf(p.Out, "%s\n\n", heading.With("Variable", colours.Bold(term.Line(v.Name))).With("Host", colours.Bold(term.Line(v.Host))).In(p.Lang))
	if len(v.Settings) == 0 {
		p.unset(v, inv)
		return
	}
	last := len(v.Settings) - 1
	rows := [][]string{{"", p.say(message.New("explain.column-place")), p.say(message.New("explain.column-where")), p.say(message.New("explain.column-value"))}}
	for i, s := range v.Settings {
		verdict := message.New("explain.loses")
		if i == last {
			verdict = message.New("explain.wins")
		}
		rows = append(rows, []string{p.say(verdict), p.say(Title(s)), p.position(s.At), term.Truncate(term.Line(string(s.Value)), widestValue)})
	}
	p.table(rows, func(row int, text string) string {
		switch row {
		case 0:
			return colours.Dim(text)
		case last + 1:
			return colours.Green(text)
		}
		return text
	})
	winner := v.Settings[last]
	value := message.New("explain.value").With("Value", string(v.Value))
	if v.Value == nil {
		value = message.New("explain.no-value").With("Value", string(winner.Value))
	}
	fmt.Fprintf(p.Out, "\n%s\n", p.say(value))
	if last == 0 {
		p.why(message.New("explain.only-setting"))
		return
	}
	loser := v.Settings[last-1]
	p.why(Rule(winner, loser, inv))
	switch {
	case !isDict(winner) || !isDict(loser):
	case inv != nil && inv.Merge:
		fmt.Fprintln(p.Out, p.say(message.New("explain.dict-merged")))
	default:
		fmt.Fprintln(p.Out, p.say(message.New("explain.dict-replaced")))
	}
}

func (p Printer) why(reason message.Message) {
	fmt.Fprintln(p.Out, p.say(message.New("explain.why").WithMessage("Reason", reason)))
}

func isDict(s event.Setting) bool { return strings.HasPrefix(string(s.Value), "{") }

func (p Printer) unset(v *event.Variable, inv *event.Inventory) {
	if v.Value != nil {
		fmt.Fprintln(p.Out, p.say(message.New("explain.value").With("Value", string(v.Value))))
		p.why(message.New("explain.magic"))
		return
	}
	fmt.Fprintln(p.Out, p.say(message.New("explain.unset")))
	if inv == nil {
		return
	}
	if skipped := slices.DeleteFunc(slices.Clone(inv.Files), func(f event.InventoryFile) bool { return f.Read }); len(skipped) > 0 {
		fmt.Fprintf(p.Out, "%s\n\n", p.say(message.New("explain.unread")))
		p.files(skipped)
	}
}

// inventory shows each file that was read or skipped, and why.
func (p Printer) inventory(inv *event.Inventory) {
	var sources message.Message
	for i, source := range inv.Sources {
		name := message.Verbatim(p.relative(path.Clean(source)))
		if i > 0 {
			name = message.New("explain.then").WithMessage("First", sources).WithMessage("Next", name)
		}
		sources = name
	}
	hosts, groups := message.New("explain.hosts").Count(len(inv.Hosts)), message.New("explain.groups").Count(max(len(inv.Groups)-2, 0))
	heading := message.New("explain.inventory").With("Sources", term.For(p.Out).Bold(sources.In(p.Lang)))
	fmt.Fprintln(p.Out, heading.WithMessage("Hosts", hosts).WithMessage("Groups", groups).In(p.Lang))
	if len(inv.Files) > 0 {
		fmt.Fprintln(p.Out)
		p.files(inv.Files)
	}
}

func (p Printer) files(files []event.InventoryFile) {
	colours := term.For(p.Out)
	rows := make([][]string, len(files))
	for i, file := range files {
		verdict := message.New("explain.skipped")
		if file.Read {
			verdict = message.New("explain.read")
		} else if file.Broken {
			verdict = message.New("explain.failed")
		}
		rows[i] = []string{p.say(verdict), p.position(event.Position{File: file.Path, Line: file.Line}), p.say(file.Worded())}
	}
	p.table(rows, func(row int, text string) string {
		if files[row].Broken {
			return colours.Red(text)
		} else if !files[row].Read {
			return colours.Yellow(text)
		}
		return text
	})
}
