// Package explain words what the Ansible engine reported about variables and inventories.
package explain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// Title names a setting's place in a sentence, with the group, host or role filled in.
func Title(s event.Setting) message.Message {
	where, ok := place.Parse(s.Place)
	if !ok {
		return message.Verbatim(s.Place)
	}
	if s.Scope != "" && slices.Contains([]place.Place{place.InventoryGroupVars, place.RoleDefaults, place.RoleVars, place.RoleParams}, where) {
		return message.New("explain.scoped").WithMessage("Place", placeTitle(where, "")).With("Scope", s.Scope)
	}
	return placeTitle(where, s.Scope)
}

// placeTitle names a place. scope is its group or host, if that is known.
func placeTitle(where place.Place, scope string) message.Message {
	besideInventory, besidePlaybook := message.New("explain.beside-inventory"), message.New("explain.beside-playbook")
	group, host := "group_vars/"+cmp.Or(scope, "GROUP"), "host_vars/"+cmp.Or(scope, "HOST")
	return [...]message.Message{
		place.CommandLine:             message.New("explain.command-line"),
		place.RoleDefaults:            message.New("explain.role-defaults"),
		place.InventoryGroupVars:      message.New("explain.inline-group-vars"),
		place.InventoryGroupVarsAll:   besideInventory.With("Path", "group_vars/all"),
		place.PlaybookGroupVarsAll:    besidePlaybook.With("Path", "group_vars/all"),
		place.InventoryGroupVarsGroup: besideInventory.With("Path", group),
		place.PlaybookGroupVarsGroup:  besidePlaybook.With("Path", group),
		place.InventoryHostVars:       message.New("explain.inline-host-vars"),
		place.InventoryHostVarsFile:   besideInventory.With("Path", host),
		place.PlaybookHostVarsFile:    besidePlaybook.With("Path", host),
		place.Facts:                   message.New("explain.facts"),
		place.PlayVars:                message.New("explain.play-vars"),
		place.VarsPrompt:              message.Verbatim("vars_prompt"),
		place.VarsFiles:               message.Verbatim("vars_files"),
		place.RoleVars:                message.New("explain.role-vars"),
		place.BlockVars:               message.New("explain.block-vars"),
		place.TaskVars:                message.New("explain.task-vars"),
		place.IncludeVars:             message.Verbatim("include_vars"),
		place.SetFact:                 message.Or(message.Names("set_fact", "register")...),
		place.RoleParams:              message.New("explain.role-params"),
		place.IncludeParams:           message.New("explain.include-params"),
		place.ExtraVars:               message.New("explain.extra-vars"),
	}[where]
}

// Rule says why one setting beats another. inv may be nil.
func Rule(winner, loser event.Setting, inv *event.Inventory) message.Message {
	high, _ := place.Parse(winner.Place)
	low, _ := place.Parse(loser.Place)
	if high != low {
		return ruleOfPlaces(high, low)
	}
	ofGroups := high >= place.InventoryGroupVars && high <= place.PlaybookGroupVarsGroup
	switch {
	case high != place.InventoryGroupVars && varsRoot(winner) != varsRoot(loser) && (ofGroups || high == place.InventoryHostVarsFile):
		return message.New("explain.rule-later-source")
	case ofGroups && winner.Scope != loser.Scope && inv != nil:
		return ruleOfGroups(groupNamed(inv, winner.Scope), groupNamed(inv, loser.Scope))
	case high == place.ExtraVars:
		return message.New("explain.rule-last-extra")
	case winner.At.File != loser.At.File:
		return message.New("explain.rule-later-file")
	}
	return message.New("explain.rule-later")
}

func ruleOfPlaces(high, low place.Place) message.Message {
	between := func(sentence message.Message) message.Message {
		return sentence.WithMessage("Winner", placeTitle(high, "")).WithMessage("Loser", placeTitle(low, ""))
	}
	if high < low {
		return between(message.New("explain.rule-applied-later"))
	}
	rule := between(message.New("explain.rule-rank")).
		WithInt("Places", len(place.Names())).WithInt("WinnerRank", int(high)+1).WithInt("LoserRank", int(low)+1)
	switch {
	case high == place.ExtraVars:
		return message.Sentences(rule, message.New("explain.rule-extra"))
	case low == place.RoleDefaults:
		return message.Sentences(rule, message.New("explain.rule-defaults"))
	case high == place.VarsFiles && low == place.PlayVars:
		return message.Sentences(rule, message.New("explain.rule-vars-files"))
	case low == place.InventoryGroupVars && high <= place.PlaybookGroupVarsGroup:
		return message.Sentences(rule, message.New("explain.rule-group-vars"))
	}
	return rule
}

func ruleOfGroups(winner, loser event.Group) message.Message {
	var rule message.Message
	switch {
	case loser.Name == hostpattern.All:
		return message.New("explain.rule-all")
	case winner.Depth != loser.Depth:
		rule = message.New("explain.rule-depth").WithInt("WinnerDepth", winner.Depth).WithInt("LoserDepth", loser.Depth)
	case winner.Priority != loser.Priority:
		rule = message.New("explain.rule-priority").WithInt("WinnerPriority", winner.Priority).WithInt("LoserPriority", loser.Priority)
	default:
		rule = message.New("explain.rule-name")
	}
	return rule.With("Winner", winner.Name).With("Loser", loser.Name)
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
