package inventory

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/hostpattern"
)

// ErrNoTargets says that an inventory has hosts, but the pattern and --limit leave none of them.
var ErrNoTargets = errors.New("Specified inventory, host pattern and/or --limit leaves us with no hosts to target.")

// SetLimit narrows Match to the hosts of a --limit pattern, in which @FILE stands for the lines of a file.
func (inv *Inventory) SetLimit(pattern string) error {
	var limit []string
	for _, term := range hostpattern.Split(pattern) {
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
	names, err := inv.selectNames(hostpattern.Split(patterns...))
	if err != nil || len(inv.limit) == 0 {
		return inv.graph.findAll(names), err
	}
	allowed, err := inv.selectNames(inv.limit)
	return inv.graph.findAll(hostpattern.Keep(names, allowed, true)), err
}

// MatchAll is Match without --limit.
func (inv *Inventory) MatchAll(patterns ...string) ([]*Host, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	names, err := inv.selectNames(hostpattern.Split(patterns...))
	return inv.graph.findAll(names), err
}

// Targets is Match with the checks that a command makes before it runs anything: it warns of an empty
// inventory, and otherwise gives ErrNoTargets if nothing matches. ansible-playbook asks it for "all".
func (inv *Inventory) Targets(pattern string) ([]*Host, error) {
	empty := len(inv.Hosts()) == 0
	if empty && inv.options.Config.LocalhostWarning && !hostpattern.IsLocalhost(pattern) {
		inv.options.Report.Warnf("provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'")
	}
	hosts, err := inv.Match(pattern)
	if err == nil && len(hosts) == 0 && !empty {
		return nil, ErrNoTargets
	}
	return hosts, err
}

func (inv *Inventory) selectNames(terms []string) ([]string, error) {
	names, err := inv.matcher.Select(terms)
	if errors.Is(err, hostpattern.ErrBareOperator) {
		return nil, diag.From(err).WithCure("Write it with no space: web:!staging")
	}
	return names, err
}

func (g *graph) findAll(names []string) (hosts []*Host) {
	for _, name := range names {
		hosts = append(hosts, g.find(name))
	}
	return hosts
}

// The methods below make a graph a hostpattern.Inventory.

func (g *graph) HasHost(name string) bool      { return g.hosts[name] != nil }
func (g *graph) HostNames() []string           { return Names(g.hostOrder) }
func (g *graph) Members(group string) []string { return Names(g.groups[group].members()) }
func (g *graph) Localhost(name string) string  { return g.find(name).Name }

func (g *graph) GroupNames() []string {
	names := make([]string, len(g.groupOrder))
	for i, each := range g.groupOrder {
		names[i] = each.name
	}
	return names
}

func (g *graph) Unmatched(pattern string) error {
	known := append(g.HostNames(), g.GroupNames()...)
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
