package explain

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"labctl/internal/base/term"
	"labctl/internal/protocol/event"
)

const widestValue = 48

// Printer shows what one run of a tool reported. All that it is given is untrusted text.
type Printer struct {
	Out  io.Writer
	Root string // paths below it are shown relative to it
}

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
	when := "in the inventory"
	if v.Task != "" {
		when = fmt.Sprintf("at the task %q (%s)", v.Task, p.position(v.At))
	}
	fmt.Fprintf(p.Out, "%s on %s, %s\n\n", colours.Bold(term.Line(v.Name)), colours.Bold(term.Line(v.Host)), when)
	if len(v.Settings) == 0 {
		p.unset(v, inv)
		return
	}
	last := len(v.Settings) - 1
	rows := [][]string{{"", "PLACE, LOWEST FIRST", "WHERE", "VALUE"}}
	for i, s := range v.Settings {
		verdict := "loses"
		if i == last {
			verdict = "wins"
		}
		rows = append(rows, []string{verdict, term.Line(Title(s)), p.position(s.At), term.Truncate(term.Line(string(s.Value)), widestValue)})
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
	if v.Value == nil {
		fmt.Fprintf(p.Out, "\nValue: none, since %s cannot be templated here.\n", term.Line(string(winner.Value)))
	} else {
		fmt.Fprintf(p.Out, "\nValue: %s\n", term.Line(string(v.Value)))
	}
	if last == 0 {
		fmt.Fprintln(p.Out, "Why:   Nothing else sets it.")
		return
	}
	loser := v.Settings[last-1]
	fmt.Fprintf(p.Out, "Why:   %s\n", term.Line(Rule(winner, loser, inv)))
	switch {
	case !isDict(winner) || !isDict(loser):
	case inv != nil && inv.Merge:
		fmt.Fprintln(p.Out, "       hash_behaviour is merge, so the keys of the dicts that lose stay unless a higher one sets them.")
	default:
		fmt.Fprintln(p.Out, "       A dict is replaced whole, not merged. To merge, give the parts different names and use combine.")
	}
}

func isDict(s event.Setting) bool { return strings.HasPrefix(string(s.Value), "{") }

func (p Printer) unset(v *event.Variable, inv *event.Inventory) {
	if v.Value != nil {
		fmt.Fprintf(p.Out, "Value: %s\nWhy:   Ansible sets it itself.\n", term.Line(string(v.Value)))
		return
	}
	fmt.Fprintln(p.Out, "Nothing sets it there.")
	if inv == nil {
		return
	}
	if skipped := slices.DeleteFunc(slices.Clone(inv.Files), func(f event.InventoryFile) bool { return f.Read }); len(skipped) > 0 {
		fmt.Fprint(p.Out, "These files were not read:\n\n")
		p.files(skipped)
	}
}

// inventory shows each file that was read or skipped, and why.
func (p Printer) inventory(inv *event.Inventory) {
	sources := make([]string, len(inv.Sources))
	for i, source := range inv.Sources {
		sources[i] = p.relative(path.Clean(source))
	}
	fmt.Fprintf(p.Out, "Inventory from %s: %s in %s\n", term.For(p.Out).Bold(strings.Join(sources, ", then ")), count(len(inv.Hosts), "host"), count(max(len(inv.Groups)-2, 0), "group"))
	if len(inv.Files) > 0 {
		fmt.Fprintln(p.Out)
		p.files(inv.Files)
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (p Printer) files(files []event.InventoryFile) {
	colours := term.For(p.Out)
	rows := make([][]string, len(files))
	for i, file := range files {
		verdict := "skipped"
		if file.Read {
			verdict = "read"
		} else if file.Broken {
			verdict = "failed"
		}
		rows[i] = []string{verdict, p.position(event.Position{File: file.Path, Line: file.Line}), term.Line(file.Reason)}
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
