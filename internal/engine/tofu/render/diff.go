package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"labctl/internal/engine/tofu/plans"
)

// differ writes the difference between two data.
type differ struct {
	Style
	depth   int
	bare    bool // no column for the symbols, as when showing a state
	showAll bool // unchanged parts too
	noArrow bool // no "-> null" after what is deleted
	forces  bool // this value forces replacement
}

func actionOf(before, after *datum) plans.Action {
	switch {
	case same(before, after, true):
		return plans.NoOp
	case before == nil:
		return plans.Create
	case after == nil:
		return plans.Delete
	}
	return plans.Update
}

func (s Style) symbol(action plans.Action) string {
	switch action {
	case plans.Create:
		return "  " + s.Paint(Green, "+")
	case plans.Delete:
		return "  " + s.Paint(Red, "-")
	case plans.Update:
		return "  " + s.Paint(Yellow, "~")
	case plans.Read:
		return " " + s.Paint(Cyan, "<=")
	case plans.Forget:
		return s.Pick("  ", " ") + s.Paint(Red, ".")
	}
	return "   "
}

// margin returns the start of a line at the differ's depth.
func (d differ) margin(action plans.Action) string {
	if d.bare {
		return strings.Repeat("    ", d.depth)
	}
	return strings.Repeat("    ", d.depth) + d.symbol(action) + " "
}

func (d differ) inner() differ {
	d.depth++
	d.forces, d.noArrow = false, true
	return d
}

func (d differ) arrow() string { return " " + d.Paint(Yellow, "->") + " " }

func (d differ) toNull(action plans.Action) string {
	if action != plans.Delete || d.noArrow {
		return ""
	}
	return " " + d.Paint(Grey, "-> null")
}

func (d differ) forcing() string {
	if !d.forces {
		return ""
	}
	return " " + d.Paint(Red, "# forces replacement")
}

func (d differ) hiddenLine(count int, noun string) string {
	if count == 0 {
		return ""
	}
	if count > 1 {
		noun += "s"
	}
	return d.margin(plans.NoOp) + d.Paint(Grey, fmt.Sprintf("# (%d unchanged %s hidden)", count, noun)) + "\n"
}

// value returns what follows "name = ".
func (d differ) value(before, after *datum) string {
	action := actionOf(before, after)
	present := after
	if present.void() && before != nil {
		present = before
	}
	if present != nil && present.untyped && !present.is(unknown) && !before.hidden() && !after.hidden() {
		d.forces = false
	}
	switch {
	case present != nil && present.writeOnly:
		return "(write-only attribute)" + d.toNull(action)
	case before.hidden() || after.hidden():
		return "(sensitive value)" + d.toNull(action) + d.forcing()
	case after.is(unknown) && before.void():
		return "(known after apply)" + d.forcing()
	case after.is(unknown):
		old := d
		old.noArrow, old.forces = true, d.forces && !d.Terraform
		return old.value(before, nil) + d.arrow() + "(known after apply)" + d.forcing()
	case !before.void() && !after.void() && before.shape != after.shape,
		action == plans.Update && present.shape >= sequence && (before.void() || after.void()):
		return d.retyped(before, after)
	case present.shape == sequence:
		return d.sequence(before, after)
	case present.shape == object:
		return d.object(before, after)
	case present.shape == text:
		return d.text(before, after)
	case action == plans.Update:
		return d.scalar(before) + d.arrow() + d.scalar(after) + d.forcing()
	}
	return d.scalar(present) + d.toNull(action) + d.forcing()
}

func (d differ) retyped(before, after *datum) string {
	d.noArrow = true
	return d.value(before, nil) + d.arrow() + d.value(nil, after)
}

func (d differ) scalar(value *datum) string {
	switch {
	case value.void():
		return d.Paint(Grey, "null")
	case value.shape == text:
		return strconv.Quote(value.literal)
	}
	return value.literal
}

func linesOf(value *datum) (lines []*datum) {
	if !value.void() {
		for line := range strings.SplitSeq(strings.TrimSpace(value.literal), "\n") {
			lines = append(lines, &datum{shape: text, literal: line})
		}
	}
	return lines
}

func (d differ) text(before, after *datum) string {
	action := actionOf(before, after)
	multiline := func(value *datum) bool { return value != nil && strings.Contains(value.literal, "\n") }
	switch old, next := before.document(), after.document(); {
	case action == plans.Update && (old == nil) != (next == nil):
		return d.retyped(before, after)
	case old != nil || next != nil:
		return d.json(old, next, action)
	case multiline(before) || multiline(after):
	case action == plans.Update:
		return d.scalar(before) + d.arrow() + d.scalar(after) + d.forcing()
	case after == nil:
		return d.scalar(before) + d.toNull(action) + d.forcing()
	default:
		return d.scalar(after) + d.forcing()
	}
	var out strings.Builder
	out.WriteString("<<-EOT" + d.forcing() + "\n")
	for _, line := range align(linesOf(before), linesOf(after)) {
		symbol, shown := plans.NoOp, line.after
		if action == plans.Update {
			symbol = actionOf(line.before, line.after)
		}
		if shown == nil {
			shown = line.before
		}
		out.WriteString(d.inner().margin(symbol) + shown.literal + "\n")
	}
	return out.String() + d.margin(plans.NoOp) + "EOT" + d.toNull(action)
}

// json shows a change inside a string that holds JSON.
func (d differ) json(before, after *datum, action plans.Action) string {
	inner, symbol, remark, forcing := d.inner(), plans.NoOp, "", d.forcing()
	if action == plans.Update {
		symbol = plans.Update
		if same(before, after, true) {
			symbol, inner.showAll, remark, forcing = plans.NoOp, true, " # whitespace changes", ""
			if d.forces {
				remark += " force replacement"
			}
		}
	}
	body := inner.value(before, after)
	if !strings.Contains(body, "\n") {
		return "jsonencode(" + body + ")" + remark + forcing + d.toNull(action)
	}
	return "jsonencode(" + remark + "\n" + inner.margin(symbol) + body + forcing + "\n" + d.margin(plans.NoOp) + ")" + d.toNull(action)
}

func (d differ) pairs(before, after *datum) []pair {
	var old, next []*datum
	if before != nil {
		old = before.elements
	}
	if after != nil {
		next = after.elements
	}
	if cmp.Or(before, after).set {
		return alignSets(old, next)
	}
	// Terraform compares sequences of one length place by place, unless they are merely in another order.
	missing := func(element *datum) bool {
		return !slices.ContainsFunc(next, func(other *datum) bool { return same(element, other, false) })
	}
	if !d.Terraform || len(old) != len(next) || !slices.ContainsFunc(old, missing) {
		return align(old, next)
	}
	pairs := make([]pair, len(old))
	for i := range pairs {
		pairs[i] = pair{old[i], next[i]}
	}
	return pairs
}

// sequence shows the elements that change, in a list each with a neighbour on either side.
func (d differ) sequence(before, after *datum) string {
	action, pairs := actionOf(before, after), d.pairs(before, after)
	if len(pairs) == 0 {
		return "[]" + d.toNull(action) + d.forcing()
	}
	changes := func(i int) bool {
		return i >= 0 && i < len(pairs) && actionOf(pairs[i].before, pairs[i].after) != plans.NoOp
	}
	var out strings.Builder
	out.WriteString("[" + d.forcing() + "\n")
	inner, hidden, set := d.inner(), 0, cmp.Or(before, after).set
	for i, p := range pairs {
		if !d.showAll && !changes(i) && (set || !changes(i-1) && !changes(i+1)) {
			hidden++
			continue
		}
		inner.showAll = d.showAll || !changes(i)
		if !set { // a set counts all its hidden elements at the end
			out.WriteString(inner.hiddenLine(hidden, "element"))
			hidden = 0
		}
		out.WriteString(inner.warning(p.before, p.after) + inner.margin(actionOf(p.before, p.after)) + inner.value(p.before, p.after) + ",\n")
	}
	return out.String() + inner.hiddenLine(hidden, "element") + d.margin(plans.NoOp) + "]" + d.toNull(action)
}

// entry is one line of an object, a map or a resource.
type entry struct {
	label string
	pair
	forces bool
}

func (d differ) object(before, after *datum) string {
	action, typedMap := actionOf(before, after), false
	var old, next map[string]*datum
	if before != nil {
		old, typedMap = before.entries, before.typedMap
	}
	if after != nil {
		next, typedMap = after.entries, after.typedMap
	}
	keys := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(next)))))
	if len(keys) == 0 {
		return "{}" + d.toNull(action) + d.forcing()
	}
	entries := make([]entry, len(keys))
	for i, key := range keys {
		entries[i] = entry{label: key, pair: withoutBlanks(old[key], next[key])}
		if typedMap || !hclsyntax.ValidIdentifier(key) {
			entries[i].label = strconv.Quote(key)
		}
	}
	inner, noun := d.inner(), "attribute"
	if typedMap {
		inner.noArrow, noun = action == plans.Delete, "element"
	}
	return "{" + d.forcing() + "\n" + inner.entries(entries, noun) + d.margin(plans.NoOp) + "}" + d.toNull(action)
}

// withoutBlanks takes a blank for an absent attribute. One that is nothing else on either side still counts, as an unchanged null.
func withoutBlanks(before, after *datum) pair {
	if before != nil && before.blank {
		before = nil
	}
	if after != nil && after.blank {
		after = nil
	}
	if before == nil && after == nil {
		return pair{&datum{}, &datum{}}
	}
	return pair{before, after}
}

// entries writes aligned lines. Unchanged ones are only counted, apart from those that identify an object.
func (d differ) entries(entries []entry, noun string) string {
	var out strings.Builder
	width, hidden := 0, 0
	for _, e := range entries {
		width = max(width, len(e.label))
	}
	for _, e := range entries {
		line, action := d, actionOf(e.before, e.after)
		line.forces, line.showAll = e.forces, d.showAll || e.label == "id" || e.label == "name" || e.label == "tags"
		if action == plans.NoOp && !line.showAll {
			hidden++
			continue
		}
		fmt.Fprintf(&out, "%s%s%-*s = %s\n", d.warning(e.before, e.after), d.margin(action), width, e.label, line.value(e.before, e.after))
	}
	return out.String() + d.hiddenLine(hidden, noun)
}

// warning says when a value becomes sensitive, or stops being so.
func (d differ) warning(before, after *datum) string {
	if before == nil || after == nil || before.sensitive == after.sensitive {
		return ""
	}
	first, second := "no longer be marked as sensitive", "after applying this change."
	if after.sensitive {
		first, second = "be marked as sensitive and will not", "display in UI output after applying this change."
	}
	if same(before, after, false) {
		second += " The value is unchanged."
	}
	margin := strings.Repeat("    ", d.depth) + "  # "
	return margin + d.Paint(Yellow, "Warning:") + " this attribute value will " + first + "\n" + margin + second + "\n"
}
