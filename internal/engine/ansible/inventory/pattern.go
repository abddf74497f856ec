package inventory

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/pyre"
)

// ErrNoTargets says that an inventory has hosts, but the pattern and --limit leave none of them.
var ErrNoTargets = errors.New("Specified inventory, host pattern and/or --limit leaves us with no hosts to target.")

var (
	colonTerm = lazyRegexp(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	subscript = lazyRegexp(`^(.+)\[(?:(-?[0-9]+)|([0-9]+)[:-]([0-9]*))\]$`)
)

// SplitPattern gives the terms of patterns. Commas part them; in a pattern with no comma, colons do.
func SplitPattern(patterns ...string) []string {
	var terms []string
	for _, pattern := range patterns {
		parts := strings.Split(pattern, ",")
		if _, _, isAddress := parseAddress(pattern, true); len(parts) == 1 && !isAddress {
			parts = colonTerm().FindAllString(pattern, -1)
		}
		for _, part := range parts {
			if part = strings.TrimSpace(part); part != "" {
				terms = append(terms, part)
			}
		}
	}
	return terms
}

// SetLimit narrows Match to the hosts of a --limit pattern, in which @FILE stands for the lines of a file.
func (inv *Inventory) SetLimit(pattern string) error {
	var limit []string
	for _, term := range SplitPattern(pattern) {
		file, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			limit = append(limit, term)
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("Unable to read the limit file: %w.", err)
		}
		for line := range strings.SplitSeq(string(data), "\n") {
			limit = append(limit, strings.TrimSpace(line))
		}
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.limit = limit
	return nil
}

// Match gives the hosts that the patterns select together and --limit allows, in Ansible's order.
func (inv *Inventory) Match(patterns ...string) ([]*Host, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	hosts, err := inv.evaluate(SplitPattern(patterns...))
	if err != nil || len(inv.limit) == 0 {
		return hosts, err
	}
	allowed, err := inv.evaluate(inv.limit)
	return keep(hosts, allowed, true), err
}

// MatchAll is Match without --limit.
func (inv *Inventory) MatchAll(patterns ...string) ([]*Host, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.evaluate(SplitPattern(patterns...))
}

// Targets is Match with the checks that a command makes before it runs anything: it warns of an empty
// inventory, and otherwise gives ErrNoTargets if nothing matches. ansible-playbook asks it for "all".
func (inv *Inventory) Targets(pattern string) ([]*Host, error) {
	empty := len(inv.Hosts()) == 0
	if empty && inv.options.Config.LocalhostWarning && !IsLocalhost(pattern) {
		inv.options.Report.Warnf("provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'")
	}
	hosts, err := inv.Match(pattern)
	if err == nil && len(hosts) == 0 && !empty {
		return nil, ErrNoTargets
	}
	return hosts, err
}

// keep keeps the hosts that are among others, or those that are not.
func keep(hosts, others []*Host, among bool) []*Host {
	set := make(map[*Host]bool, len(others))
	for _, h := range others {
		set[h] = true
	}
	return slices.DeleteFunc(hosts, func(h *Host) bool { return set[h] != among })
}

// evaluate unites the plain terms, or starts from all if there are none, and then applies those with & and !.
func (inv *Inventory) evaluate(terms []string) ([]*Host, error) {
	var plain, narrowing []string
	for _, term := range terms {
		if term != "" && (term[0] == '&' || term[0] == '!') {
			narrowing = append(narrowing, term)
		} else if term != "" {
			plain = append(plain, term)
		}
	}
	if len(plain) == 0 && len(terms) > 0 {
		plain = []string{All}
	}
	var hosts []*Host
	for _, term := range plain {
		if host := inv.graph.hosts[term]; host != nil {
			hosts = append(hosts, host)
			continue
		}
		found, err := inv.term(term)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, found...)
	}
	hosts = unique(hosts)
	for _, term := range narrowing {
		found, err := inv.term(term[1:])
		if err != nil {
			return nil, err
		}
		hosts = keep(hosts, found, term[0] == '&')
	}
	return hosts, nil
}

// term gives the hosts of one term. The caller must not change them.
func (inv *Inventory) term(term string) ([]*Host, error) {
	if hosts, ok := inv.matches[term]; ok {
		return hosts, nil
	}
	if term == "" {
		return nil, diag.Errorf(diag.Pos{}, "A ! or & in the host pattern has no name after it.").WithCure("Write it with no space: web:!staging")
	}
	name := term
	var bounds []string
	if term[0] != '~' && strings.HasSuffix(term, "]") {
		if bounds = subscript().FindStringSubmatch(term); bounds != nil {
			name = bounds[1]
		}
	}
	hosts, err := inv.graph.named(name)
	if err == nil && bounds != nil && len(hosts) > 0 {
		hosts, err = pick(hosts, bounds)
	}
	if err == nil {
		inv.matches[term] = hosts
	}
	return hosts, err
}

// pick applies a match of subscript: [i], [i:j] with j included, or [i:].
func pick(hosts []*Host, bounds []string) ([]*Host, error) {
	first, _ := strconv.Atoi(bounds[2] + bounds[3])
	last, _ := strconv.Atoi(bounds[4])
	if bounds[3] != "" && bounds[4] == "" {
		last = len(hosts)
	}
	if last > 0 {
		end := min(last, len(hosts)-1) + 1
		return hosts[min(first, end):end], nil
	}
	if first < 0 {
		first += len(hosts)
	}
	if first < 0 || first >= len(hosts) {
		return nil, fmt.Errorf("No hosts matched the subscripted pattern '%s': %s has only %d, counted from 0.", bounds[0], bounds[1], len(hosts))
	}
	return hosts[first : first+1], nil
}

// named gives the hosts of the groups that a name, glob or ~regexp fits, and then the hosts that it fits.
func (g *graph) named(pattern string) ([]*Host, error) {
	fits, err := matcher(pattern)
	if err != nil {
		return nil, fmt.Errorf("Invalid host list pattern: %s: %w.", pattern, err)
	}
	var hosts []*Host
	isGroup := false
	for _, each := range g.groupOrder {
		if ok, err := fits(each.name); err != nil {
			return nil, err
		} else if ok {
			hosts, isGroup = append(hosts, each.members()...), true
		}
	}
	if !isGroup || pattern[0] == '~' || strings.ContainsAny(pattern, ".?*[") {
		for _, host := range g.hostOrder {
			if ok, err := fits(host.Name); err != nil {
				return nil, err
			} else if ok {
				hosts = append(hosts, host)
			}
		}
	}
	if len(hosts) == 0 && IsLocalhost(pattern) {
		return []*Host{g.find(pattern)}, nil
	}
	if len(hosts) > 0 || isGroup {
		return hosts, nil
	}
	return nil, g.mismatch(pattern)
}

func (g *graph) mismatch(pattern string) error {
	known := Names(g.hostOrder)
	for _, each := range g.groupOrder {
		known = append(known, each.name)
	}
	message := "Could not match supplied host pattern, ignoring: " + pattern
	if hint := suggest.Hint(pattern, known); hint != "" {
		message += "\n" + strings.TrimSpace(hint)
	}
	switch g.options.Config.PatternMismatch {
	case "error":
		return &diag.Error{Message: message, Cause: ErrNoTargets}
	case "warning":
		g.options.Report.Warnf("%s", message)
	}
	return nil
}

func matcher(pattern string) (func(name string) (bool, error), error) {
	if expression, ok := strings.CutPrefix(pattern, "~"); ok {
		re, err := pyre.Compile(expression, 0)
		return func(name string) (bool, error) {
			match, err := re.Match(name)
			return match != nil, err
		}, err
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return func(name string) (bool, error) { return name == pattern, nil }, nil
	}
	re, err := regexp.Compile(globToRegexp(pattern))
	if err != nil { // a range that runs backwards fits nothing
		return func(string) (bool, error) { return false, nil }, nil
	}
	return func(name string) (bool, error) { return re.MatchString(name), nil }, nil
}

// globToRegexp translates a shell glob, in which * crosses anything and a lone [ is itself.
func globToRegexp(glob string) string {
	var b strings.Builder
	for i := 0; i < len(glob); i++ {
		switch glob[i] {
		case '*':
			b.WriteString(".*")
		case '?':
			b.WriteString(".")
		case '[':
			set, negated := strings.CutPrefix(glob[i+1:], "!")
			end := strings.IndexByte(set[min(1, len(set)):], ']') + 1
			if end == 0 {
				b.WriteString(`\[`)
				continue
			}
			b.WriteByte('[')
			if negated {
				b.WriteByte('^')
				i++
			}
			b.WriteString(regexp.QuoteMeta(set[:end]) + "]")
			i += end + 1
		default:
			b.WriteString(regexp.QuoteMeta(glob[i : i+1]))
		}
	}
	return `(?s)^` + b.String() + `$`
}
