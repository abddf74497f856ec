package check

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/lab/decode"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

type file struct {
	Common
	Path    string  `toml:"path,required" doc:"The path to look at. Something must be there, unless kind is absent."`
	Kind    string  `toml:"kind" enum:"file,directory,link,absent" doc:"What must be there. Without kind, a link is followed."`
	Content *string `toml:"content" doc:"The whole content, byte for byte."`
	TextRules
	Target  string `toml:"target" doc:"What the link must point to, as written."`
	Mode    *Mode  `toml:"mode" doc:"The permissions, as an octal string such as \"0644\"."`
	Owner   string `toml:"owner" doc:"The owner's name."`
	Group   string `toml:"group" doc:"The group's name."`
	Since   string `toml:"since" doc:"An earlier step, with whose end changed compares. The default is just before this step's command."`
	Changed *bool  `toml:"changed" doc:"Whether its content, mode, owner or modification time must differ since then, or must not."`
}

// Mode is a file's permissions.
type Mode uint32

// Fill takes only a string: 755 as a TOML number is not the octal that was meant.
func (m *Mode) Fill(at decode.At, raw any) {
	text, isText := raw.(string)
	if !isText {
		at.Errorf(`mode must be a string of octal digits, not the number %v: write it in quotes, as in mode = "0755".`, raw)
	} else if bits, err := strconv.ParseUint(text, 8, 12); err != nil {
		at.Errorf(`mode %q is not octal: write it as in mode = "0755".`, text)
	} else {
		*m = Mode(bits)
	}
}

func (f *file) Validate(lab Outline) {
	f.validatePath("path", f.Path)
	if f.Since != "" {
		lab.EarlierStep(f.At.Key("since"), f.Since)
		if f.Changed == nil {
			f.At.Key("since").Errorf("since needs changed = true or changed = false beside it.")
		}
	}
	if f.readsText() && f.Kind != "" && f.Kind != string(wire.Regular) {
		f.At.Key("kind").Errorf("only a file has content to check, and kind is %q.", f.Kind)
	}
	if f.Kind == string(wire.Absent) && (f.Mode != nil || f.Owner != "" || f.Group != "") {
		f.At.Key("kind").Errorf("what is absent has no mode, owner or group.")
	}
	if f.Target != "" && f.Kind != string(wire.Link) {
		f.At.Key("target").Errorf(`target needs kind = "link" beside it.`)
	}
}

func (f *file) readsText() bool { return f.Content != nil || f.any() }

func (f *file) Describe() string {
	switch {
	case f.Kind == string(wire.Absent):
		return place(f.Node, f.Path) + " is absent"
	case f.Changed != nil && !*f.Changed:
		return place(f.Node, f.Path) + " is untouched"
	}
	return place(f.Node, f.Path) + " is as described"
}

func (f *file) look(ctx context.Context, scene *Scene) (wire.File, error) {
	lookup := wire.Lookup{Path: resolve(f.Path), Follow: f.Kind == ""}
	if f.readsText() || f.Changed != nil {
		lookup.Read = maxRead
	}
	return remote.Ask(ctx, scene.Nodes.Node(f.Node), wire.Stat, lookup)
}

// fingerprint is a file less its content, of which only the sum is kept.
type fingerprint struct {
	wire.File
	sum [sha256.Size]byte
}

func fingerprintOf(found wire.File) fingerprint {
	sum := sha256.Sum256(append(found.Data, found.Target...))
	found.Data = nil
	return fingerprint{found, sum}
}

func (f *file) Observe(ctx context.Context, scene *Scene, at Moment) error {
	if f.Changed == nil || !at.begins(f.Since) {
		return nil
	}
	found, err := f.look(ctx, scene)
	scene.Memory[f] = fingerprintOf(found)
	return err
}

func (f *file) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	found, err := f.look(ctx, scene)
	if err != nil {
		return Verdict{}, err
	}
	faults := f.faults(found)
	if before, observed := scene.Memory[f].(fingerprint); observed && len(faults) == 0 {
		now, when := fingerprintOf(found), period(f.Since)
		switch how := describeChange(wire.Change{Before: before.File, After: now.File, Content: before.sum != now.sum}); {
		case how == "" && *f.Changed:
			faults = append(faults, "should have changed "+when+", but is as it was")
		case how != "" && !*f.Changed:
			faults = append(faults, fmt.Sprintf("should not have changed %s, but %s", when, how))
		}
	}
	if len(faults) == 0 {
		return pass()
	}
	var at event.Position
	if task := lastTaskFor(scene.Step, f.Node, f.Path); task != nil {
		at = task.At
	}
	return failAt(at, "%s %s.", place(f.Node, f.Path), strings.Join(faults, ", and "))
}

func (f *file) faults(found wire.File) []string {
	wanted := wire.FileKind(f.Kind)
	if wanted == "" && f.readsText() {
		wanted = wire.Regular
	}
	switch {
	case wanted == wire.Absent && found.Kind != wire.Absent:
		return []string{"should be absent, but there is a " + string(found.Kind)}
	case wanted == wire.Absent:
		return nil
	case found.Kind == wire.Absent:
		return []string{"does not exist"}
	case wanted != "" && found.Kind != wanted:
		return []string{fmt.Sprintf("should be a %s, but is a %s", wanted, found.Kind)}
	case found.Cut && f.readsText():
		return []string{fmt.Sprintf("is too large to check (%d MB)", found.Size>>20)}
	}
	seen := findings{secret: f.Secret}
	if f.Mode != nil {
		seen.compare("mode", fmt.Sprintf("%04o", found.Mode), fmt.Sprintf("%04o", *f.Mode))
	}
	seen.compare("owner", found.Owner, f.Owner)
	seen.compare("group", found.Group, f.Group)
	seen.compare("the target", found.Target, f.Target)
	if f.Content != nil {
		seen.faults = append(seen.faults, difference(string(found.Data), *f.Content, f.Secret))
	}
	return slices.DeleteFunc(append(seen.faults, f.fault(string(found.Data), f.Secret)), func(fault string) bool { return fault == "" })
}

// describeChange finishes the sentence "It ...", or is empty if nothing that counts differs.
func describeChange(change wire.Change) string {
	was, is := change.Before, change.After
	switch {
	case was.Kind == wire.Absent && is.Kind != wire.Absent:
		return "was created"
	case was.Kind != wire.Absent && is.Kind == wire.Absent:
		return "was removed"
	case was.Kind != is.Kind:
		return fmt.Sprintf("went from a %s to a %s", was.Kind, is.Kind)
	case change.Content:
		return "got different content"
	case was.Mode != is.Mode:
		return fmt.Sprintf("went from mode %04o to %04o", was.Mode, is.Mode)
	case was.UID != is.UID || was.GID != is.GID:
		return fmt.Sprintf("went from owner %s:%s to %s:%s", was.Owner, was.Group, is.Owner, is.Group)
	case was.Modified != is.Modified && is.Kind != wire.Directory:
		return "was written again (same content, new modification time)"
	}
	return ""
}
