package check

import (
	"context"
	"slices"

	"labctl/internal/base/message"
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

func (c *inventory) Summary() message.Message {
	switch {
	case c.Secret:
		return message.New("check-title.inventory-secret")
	case c.Hosts != nil:
		return message.New("check-title.inventory-hosts").With("Pattern", c.Pattern)
	case c.Group != "":
		return message.New("check-title.inventory-group").With("Group", c.Group)
	}
	return message.New("check-title.inventory-files")
}

func (c *inventory) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	for _, run := range slices.Backward(scene.Step.Runs) {
		inv := explain.LastInventory(run)
		if inv == nil {
			continue
		}
		fault := c.hostsFault(inv)
		if fault.IsZero() {
			fault = c.groupFault(inv)
		}
		if fault.IsZero() {
			return c.judgeFiles(inv)
		}
		var at event.Position
		if i := slices.IndexFunc(inv.Files, func(f event.InventoryFile) bool { return f.Broken }); i >= 0 {
			at = event.Position{File: inv.Files[i].Path, Line: inv.Files[i].Line}
		}
		return failure(ReasonWrongInventory, fault, unread(inv)).at(at), nil
	}
	return fail(ReasonToolNotRun, message.New("check-inventory.none"))
}

func (c *inventory) chosen(seen *event.Inventory) ([]string, error) {
	return hostpattern.InEvent(seen, c.Pattern)
}

func (c *inventory) hostsFault(inv *event.Inventory) message.Message {
	if c.Hosts == nil {
		return message.Message{}
	}
	got, err := c.chosen(inv)
	switch {
	case err != nil:
		return message.Of(err)
	case c.Secret:
		return c.setFault(got, *c.Hosts, either(len(got) == 0, message.New("check-inventory.part-empty"), message.New("check-inventory.part-hosts")))
	}
	return c.setFault(got, *c.Hosts, either(len(got) == 0, message.New("check-inventory.no-hosts"), message.New("check-inventory.hosts")).With("Pattern", c.Pattern))
}

func (c *inventory) groupFault(inv *event.Inventory) message.Message {
	var groups []string
	for _, group := range inv.Groups {
		groups = append(groups, group.Name)
	}
	switch i, near := slices.Index(groups, c.Group), suggest.Closest(c.Group, groups); {
	case c.Group == "" || i >= 0 && c.Children == nil:
		return message.Message{}
	case i >= 0:
		got := inv.Groups[i].Children
		return c.setFault(got, *c.Children, either(len(got) == 0, message.New("check-inventory.no-children"), message.New("check-inventory.children")).With("Group", c.Group))
	case c.Secret:
		return message.New("check-inventory.no-group-secret")
	case near != "":
		return message.New("check-inventory.near-group").With("Group", c.Group).With("Near", near)
	}
	return message.New("check-inventory.no-group").With("Group", c.Group)
}

// setFault is empty if two lists hold the same names. seen is the sentence that tells the Names that were found.
func (c *inventory) setFault(got, want []string, seen message.Message) message.Message {
	missing, extra := without(want, got), without(got, want)
	if len(missing)+len(extra) == 0 {
		return message.Message{}
	}
	sentences := []message.Message{seen.WithMessage("Names", names(got))}
	if c.Secret {
		return message.Sentences(sentences[0], message.New("check-inventory.not-as-asked"))
	}
	if len(missing) > 0 {
		sentences = append(sentences, message.New("check-inventory.missing").WithMessage("Names", names(missing)))
	}
	if len(extra) > 0 {
		sentences = append(sentences, message.New("check-inventory.extra").WithMessage("Names", names(extra)))
	}
	return message.Sentences(sentences...)
}

func (c *inventory) judgeFiles(inv *event.Inventory) (Verdict, error) {
	for _, name := range slices.Concat(c.Read, c.Skipped) {
		i := slices.IndexFunc(inv.Files, func(f event.InventoryFile) bool { return f.Path == resolve(name) })
		switch wanted := slices.Contains(c.Read, name); {
		case i >= 0 && inv.Files[i].Read == wanted:
		case c.Secret:
			return fail(ReasonWrongInventory, message.New("check-inventory.files-secret"), unread(inv))
		case i < 0:
			return fail(ReasonWrongInventory, message.New("check-inventory.file-unseen").With("File", name))
		case wanted:
			return failure(ReasonWrongInventory, message.New("check-inventory.file-unread").With("File", name), unread(inv)).
				at(event.Position{File: inv.Files[i].Path, Line: inv.Files[i].Line}), nil
		default:
			return fail(ReasonWrongInventory, message.New("check-inventory.file-read").With("File", name))
		}
	}
	return pass()
}

// unread points at files that went unused. It quotes a syntax error, but leaves the rule by which a
// file is skipped for the learner to find.
func unread(inv *event.Inventory) message.Message {
	if inv == nil {
		return message.Message{}
	}
	var skipped []string
	for _, file := range inv.Files {
		if file.Broken {
			where := inWorkspace(event.Position{File: file.Path, Line: file.Line}.String())
			return message.New("check-inventory.broken").With("File", where).WithMessage("Why", file.Worded())
		}
		if !file.Read {
			skipped = append(skipped, inWorkspace(file.Path))
		}
	}
	if len(skipped) == 0 {
		return message.Message{}
	}
	return message.New("check-inventory.skipped").WithMessage("Files", names(skipped))
}
