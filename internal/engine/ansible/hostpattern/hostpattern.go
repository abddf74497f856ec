// Package hostpattern selects hosts by Ansible's patterns, such as web:&prod:!web3.
// It knows only names, so that a lab's checks can use it without the rest of the engine.
package hostpattern

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/pyre"
	"labctl/internal/engine/ansible/python"
)

// All is the group that holds every host.
const All = "all"

// ErrBareOperator is a ! or & by itself.
var ErrBareOperator = errors.New("A ! or & in the host pattern has no name after it.")

var (
	colonTerm = lazyRegexp(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	subscript = lazyRegexp(`^(.+)\[(?:(-?[0-9]+)|([0-9]+)[:-]([0-9]*))\]$`)
)

// Inventory is what patterns are matched against. Names come in the order in which they were first written.
type Inventory interface {
	HasHost(name string) bool
	HostNames() []string
	GroupNames() []string
	// Members gives a group's own hosts and then its descendants'.
	Members(group string) []string
	// Localhost names the host that a name of the control node stands for.
	Localhost(name string) string
	// Unmatched hears of a name that fits nothing. An error ends the match.
	Unmatched(name string) error
}

// Matcher remembers the hosts of each term, so make a new one when the inventory changes.
type Matcher struct {
	inventory Inventory
	known     map[string][]string
}

// New returns a matcher for an inventory.
func New(inventory Inventory) *Matcher { return &Matcher{inventory, map[string][]string{}} }

// Split gives the terms of patterns. Commas separate them; in a pattern with no comma, colons do.
func Split(patterns ...string) []string {
	var terms []string
	for _, pattern := range patterns {
		parts := strings.Split(pattern, ",")
		if _, _, isAddress := ParseAddress(pattern, true); len(parts) == 1 && !isAddress {
			parts = colonTerm().FindAllString(pattern, -1)
		}
		for _, part := range parts {
			if term := strings.TrimSpace(part); term != "" {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// Select unites the plain terms, or starts from all if there are none, and then applies those with & and !.
func (m *Matcher) Select(terms []string) ([]string, error) {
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
	var hosts []string
	for _, term := range plain {
		if m.inventory.HasHost(term) {
			hosts = append(hosts, term)
			continue
		}
		found, err := m.term(term)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, found...)
	}
	hosts = Unique(hosts)
	for _, term := range narrowing {
		found, err := m.term(term[1:])
		if err != nil {
			return nil, err
		}
		hosts = Keep(hosts, found, term[0] == '&')
	}
	return hosts, nil
}

// Keep keeps the hosts that are among others, or those that are not.
func Keep(hosts, others []string, among bool) []string {
	set := make(map[string]bool, len(others))
	for _, name := range others {
		set[name] = true
	}
	return slices.DeleteFunc(hosts, func(name string) bool { return set[name] != among })
}

// Unique drops each host that came before.
func Unique[Host comparable](hosts []Host) []Host {
	seen := make(map[Host]bool, len(hosts))
	return slices.DeleteFunc(hosts, func(host Host) bool {
		again := seen[host]
		seen[host] = true
		return again
	})
}

// term gives the hosts of one term. The caller must not change them.
func (m *Matcher) term(term string) ([]string, error) {
	if hosts, ok := m.known[term]; ok {
		return hosts, nil
	}
	if term == "" {
		return nil, ErrBareOperator
	}
	name := term
	var bounds []string
	if term[0] != '~' && strings.HasSuffix(term, "]") {
		bounds = subscript().FindStringSubmatch(term)
	}
	if bounds != nil {
		name = bounds[1]
	}
	hosts, err := m.named(name)
	if err == nil && bounds != nil && len(hosts) > 0 {
		hosts, err = pick(hosts, bounds)
	}
	if err == nil {
		m.known[term] = hosts
	}
	return hosts, err
}

// pick applies a match of subscript: [i], [i:j] with j included, or [i:].
func pick(hosts, bounds []string) ([]string, error) {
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
func (m *Matcher) named(pattern string) ([]string, error) {
	groups, err := fitting(pattern, m.inventory.GroupNames())
	if err != nil {
		return nil, err
	}
	var hosts []string
	for _, group := range groups {
		hosts = append(hosts, m.inventory.Members(group)...)
	}
	if len(groups) == 0 || pattern[0] == '~' || strings.ContainsAny(pattern, ".?*[") {
		more, err := fitting(pattern, m.inventory.HostNames())
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, more...)
	}
	if len(hosts) == 0 && IsLocalhost(pattern) {
		return []string{m.inventory.Localhost(pattern)}, nil
	}
	if len(hosts) > 0 || len(groups) > 0 {
		return hosts, nil
	}
	return nil, m.inventory.Unmatched(pattern)
}

func fitting(pattern string, names []string) (found []string, err error) {
	expression, isRegexp := strings.CutPrefix(pattern, "~")
	if !isRegexp {
		isGlob := python.HasWildcard(pattern)
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return isGlob && !python.Match(pattern, name) || !isGlob && name != pattern
		}), nil
	}
	re, err := pyre.Compile(expression, 0)
	if err != nil {
		return nil, fmt.Errorf("Invalid host list pattern: %s: %w.", pattern, err)
	}
	for _, name := range names {
		match, err := re.Match(name)
		if err != nil {
			return nil, err
		}
		if match != nil {
			found = append(found, name)
		}
	}
	return found, nil
}
