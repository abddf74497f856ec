// Package explain words what the Ansible engine reported about variables and inventories.
package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// Title names a setting's place in a sentence, with the group, host or role filled in.
func Title(s event.Setting) string {
	where, ok := place.Parse(s.Place)
	if !ok {
		return s.Place
	}
	title := where.Title()
	if named := strings.NewReplacer("GROUP", s.Scope, "HOST", s.Scope).Replace(title); s.Scope != "" && named != title {
		return named
	}
	if s.Scope != "" && slices.Contains([]place.Place{place.InventoryGroupVars, place.RoleDefaults, place.RoleVars, place.RoleParams}, where) {
		return title + " (" + s.Scope + ")"
	}
	return title
}

// Rule says why one setting beats another. inv may be nil.
func Rule(winner, loser event.Setting, inv *event.Inventory) string {
	high, _ := place.Parse(winner.Place)
	low, _ := place.Parse(loser.Place)
	if high != low {
		return ruleOfPlaces(high, low)
	}
	ofGroups := high >= place.InventoryGroupVars && high <= place.PlaybookGroupVarsGroup
	switch {
	case high != place.InventoryGroupVars && varsRoot(winner) != varsRoot(loser) && (ofGroups || high == place.InventoryHostVarsFile):
		return "Each source brings its own group_vars and host_vars, and those of the later source win."
	case ofGroups && winner.Scope != loser.Scope && inv != nil:
		return ruleOfGroups(groupNamed(inv, winner.Scope), groupNamed(inv, loser.Scope))
	case high == place.ExtraVars:
		return "Of several -e options the last one wins."
	case winner.At.File != loser.At.File:
		return "Both are in the same place, so the file that is read later wins, without a warning."
	}
	return "Both are in the same place, so the one that is set later wins."
}

func ruleOfPlaces(high, low place.Place) string {
	if high < low {
		return fmt.Sprintf("At this task Ansible applies %s after %s.", high.Title(), low.Title())
	}
	rule := fmt.Sprintf("Of Ansible's %d places, number %d (%s) beats number %d (%s).", len(place.Names()), high+1, high.Title(), low+1, low.Title())
	switch {
	case high == place.ExtraVars:
		return rule + " Nothing beats -e."
	case low == place.RoleDefaults:
		return rule + " A role's defaults are meant to lose to everything."
	case high == place.VarsFiles && low == place.PlayVars:
		return rule + " It does not matter which is written first."
	case low == place.InventoryGroupVars && high <= place.PlaybookGroupVarsGroup:
		return rule + " Any group_vars file, even all, beats group vars inside a source."
	}
	return rule
}

func ruleOfGroups(winner, loser event.Group) string {
	switch {
	case loser.Name == hostpattern.All:
		return "Every other group beats all."
	case winner.Depth != loser.Depth:
		return fmt.Sprintf("The deeper group wins, so a child beats its parent: %s is at depth %d, %s at depth %d.", winner.Name, winner.Depth, loser.Name, loser.Depth)
	case winner.Priority != loser.Priority:
		return fmt.Sprintf("The groups are equally deep, so the higher ansible_group_priority wins: %s has %d, %s has %d.", winner.Name, winner.Priority, loser.Name, loser.Priority)
	}
	return fmt.Sprintf("The groups are equal in depth and priority, so the name that sorts last wins: %s comes after %s.", winner.Name, loser.Name)
}

func groupNamed(inv *event.Inventory, name string) event.Group {
	if i := slices.IndexFunc(inv.Groups, func(g event.Group) bool { return g.Name == name }); i >= 0 {
		return inv.Groups[i]
	}
	return event.Group{Name: name} // made by group_by or add_host during the run
}

// varsRoot gives the folder that holds the group_vars or host_vars of a setting.
func varsRoot(s event.Setting) string {
	path := filepath.ToSlash(s.At.File)
	return path[:max(strings.LastIndex(path, "/group_vars/"), strings.LastIndex(path, "/host_vars/"), 0)]
}
