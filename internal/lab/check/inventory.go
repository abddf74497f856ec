package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/lab/explain"
	"labctl/internal/protocol/event"
)

type inventory struct {
	Common
	Pattern  string    `toml:"pattern" doc:"With hosts: a host pattern, such as a group's name. The default is all."`
	Hosts    *[]string `toml:"hosts" doc:"Exactly the hosts that the pattern must choose, in any order."`
	Group    string    `toml:"group" doc:"A group that must exist."`
	Children *[]string `toml:"children" doc:"With group: exactly its child groups, in any order."`
	Read     Strings   `toml:"read" doc:"Files that must have been read."`
	Skipped  Strings   `toml:"skipped" doc:"Files that Ansible must have come across and not used."`
}

func (c *inventory) Validate(lab Outline) {
	lab.Command(&c.Common)
	switch {
	case c.Pattern != "" && c.Hosts == nil:
		c.At.Key("pattern").Errorf("pattern goes with hosts: list what it must choose.")
	case c.Children != nil && c.Group == "":
		c.At.Key("children").Errorf("children goes with group: name their parent.")
	case c.Hosts == nil && c.Group == "" && len(c.Read)+len(c.Skipped) == 0:
		c.At.Errorf("an inventory check needs one of hosts, group, read or skipped.")
	}
	if c.Pattern == "" {
		c.Pattern = hostpattern.All
	}
	if _, err := c.chosen(&event.Inventory{}); err != nil {
		c.At.Key("pattern").Errorf("%v", err)
	}
}

func (*inventory) NeedsBuiltin() bool { return true }

func (c *inventory) Describe() string {
	switch {
	case c.Secret:
		return "the inventory is as this step asks"
	case c.Hosts != nil:
		return fmt.Sprintf("in the inventory, %s has the right hosts", c.Pattern)
	case c.Group != "":
		return fmt.Sprintf("in the inventory, the group %s is as it should be", c.Group)
	}
	return "the inventory is read from the right files"
}

func (c *inventory) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	for _, run := range slices.Backward(scene.Step.Runs) {
		inv := explain.LastInventory(run)
		if inv == nil {
			continue
		}
		fault := c.hostsFault(inv)
		if fault == "" {
			fault = c.groupFault(inv)
		}
		if fault == "" {
			return c.judgeFiles(inv)
		}
		var at event.Position
		if i := slices.IndexFunc(inv.Files, func(f event.InventoryFile) bool { return f.Broken }); i >= 0 {
			at = event.Position{File: inv.Files[i].Path, Line: inv.Files[i].Line}
		}
		return failAt(at, "%s%s", fault, unread(inv))
	}
	return fail("The step loaded no inventory. Run ansible-inventory, ansible or ansible-playbook in it.")
}

func (c *inventory) chosen(seen *event.Inventory) ([]string, error) {
	return hostpattern.InEvent(seen, c.Pattern)
}

func (c *inventory) hostsFault(inv *event.Inventory) string {
	if c.Hosts == nil {
		return ""
	}
	got, err := c.chosen(inv)
	if err != nil {
		return err.Error()
	}
	subject := "In the inventory, " + c.Pattern + " has"
	if c.Secret {
		subject = "The part of the inventory that this step is about has"
	}
	return c.setFault(subject, "hosts", got, *c.Hosts)
}

func (c *inventory) groupFault(inv *event.Inventory) string {
	if c.Group == "" {
		return ""
	}
	var names []string
	for _, group := range inv.Groups {
		names = append(names, group.Name)
		if group.Name != c.Group {
			continue
		}
		if c.Children == nil {
			return ""
		}
		return c.setFault("The group "+c.Group+" has", "child groups", group.Children, *c.Children)
	}
	if c.Secret {
		return "The inventory lacks a group that this step asks for."
	}
	if near := suggest.Closest(c.Group, names); near != "" {
		return fmt.Sprintf("The inventory has no group %s, though it has %s.", c.Group, near)
	}
	return fmt.Sprintf("The inventory has no group %s.", c.Group)
}

// setFault is empty if two lists hold the same names.
func (c *inventory) setFault(subject, noun string, got, want []string) string {
	without := func(all, others []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(others, name) })
	}
	missing, extra := without(want, got), without(got, want)
	if len(missing)+len(extra) == 0 {
		return ""
	}
	fault := subject + " no " + noun + "."
	if len(got) > 0 {
		fault = fmt.Sprintf("%s the %s %s.", subject, noun, names(got))
	}
	if c.Secret {
		return fault + " That is not what this step asks for."
	}
	if len(missing) > 0 {
		fault += " Missing: " + names(missing) + "."
	}
	if len(extra) > 0 {
		fault += " Not wanted: " + names(extra) + "."
	}
	return fault
}

func names(all []string) string {
	const most = 8
	if len(all) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(all[:most], ", "), len(all)-most)
	}
	return strings.Join(all, ", ")
}

func (c *inventory) judgeFiles(inv *event.Inventory) (Verdict, error) {
	for _, name := range slices.Concat(c.Read, c.Skipped) {
		i := slices.IndexFunc(inv.Files, func(f event.InventoryFile) bool { return f.Path == resolve(name) })
		switch wanted := slices.Contains(c.Read, name); {
		case i >= 0 && inv.Files[i].Read == wanted:
		case c.Secret:
			return fail("The inventory is not read from the files that this step asks for.%s", unread(inv))
		case i < 0:
			return fail("Ansible did not come across %s. Look at where the file is, and at what -i names.", name)
		case wanted:
			return failAt(event.Position{File: inv.Files[i].Path, Line: inv.Files[i].Line}, "%s should be read, but was not.%s", name, unread(inv))
		default:
			return fail("%s should be passed over, but was read.", name)
		}
	}
	return pass()
}

// unread points at files that went unused. It quotes a syntax error, but leaves the rule by which a
// file is skipped for the learner to find.
func unread(inv *event.Inventory) string {
	if inv == nil {
		return ""
	}
	var skipped []string
	for _, file := range inv.Files {
		if file.Broken {
			return fmt.Sprintf(" %s could not be used: %s", inWorkspace(event.Position{File: file.Path, Line: file.Line}.String()), file.Reason)
		}
		if !file.Read {
			skipped = append(skipped, inWorkspace(file.Path))
		}
	}
	if len(skipped) == 0 {
		return ""
	}
	return fmt.Sprintf(" Ansible passed over %s; `labctl explain` says why.", names(skipped))
}
