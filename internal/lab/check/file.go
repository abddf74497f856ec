package check

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/lab/decode"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

type file struct {
	Common
	Path    string  `toml:"path,required" doc:"The path to look at. Something must be there, unless kind is absent."`
	Kind    string  `toml:"kind" enum:"file,directory,link,absent" doc:"What must be there. Without kind, a link is followed."`
	Content *string `toml:"content" doc:"The whole content, byte for byte."`
	Lines   Strings `toml:"lines" doc:"All the lines, in order. Unlike content, the last newline may be missing, as it is after content: TEXT in a task."`
	TextRules
	Target  string `toml:"target" doc:"Where the link must lead. Any spelling that leads there is right, relative or not."`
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

func (f *file) readsText() bool { return f.Content != nil || f.Lines != nil || f.any() }

func (f *file) Summary() message.Message {
	title := message.New("check-title.file")
	switch {
	case f.Kind == string(wire.Absent):
		title = message.New("check-title.file-absent")
	case f.Changed != nil && !*f.Changed:
		title = message.New("check-title.file-untouched")
	}
	return title.WithMessage("Path", place(f.Node, f.Path))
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
	rightTarget := f.Target == "" || f.Target == found.Target
	if !rightTarget && found.Kind == wire.Link {
		rightTarget, err = scene.leadsTo(ctx, f.Node, resolve(f.Path), f.Target)
		if err != nil {
			return Verdict{}, err
		}
	}
	return f.judgeFound(scene, found, rightTarget).orPass()
}

func (f *file) judgeFound(scene *Scene, found wire.File, rightTarget bool) Verdict {
	faults := &findings{subject: place(f.Node, f.Path), secret: f.Secret}
	findKindFaults(faults, found, wire.FileKind(f.Kind), f.readsText())
	if !faults.verdict.failed() && found.Kind != wire.Absent {
		f.findAttributeFaults(faults, found, rightTarget)
	}
	if before, observed := scene.Memory[f].(fingerprint); observed && !faults.verdict.failed() {
		now := fingerprintOf(found)
		how := describeChange(f.Path, wire.Change{Before: before.File, After: now.File, Content: before.sum != now.sum})
		switch {
		case how.IsZero() && *f.Changed:
			faults.add(ReasonUnchanged, message.New("check-text.unchanged").WithMessage("When", period(f.Since)))
		case !how.IsZero() && !*f.Changed:
			faults.add(ReasonChanged, message.New("check-text.changed").WithMessage("When", period(f.Since)))
			faults.verdict = faults.verdict.adding(how)
		}
	}
	if task := lastTaskFor(scene.Step, f.Node, f.Path); task != nil && faults.verdict.failed() {
		return faults.verdict.at(task.At)
	}
	return faults.verdict
}

// findKindFaults notes what makes a further look at a path pointless. An empty wanted is any kind.
func findKindFaults(faults *findings, found wire.File, wanted wire.FileKind, readsText bool) {
	if wanted == "" && readsText {
		wanted = wire.Regular
	}
	switch {
	case wanted == wire.Absent && found.Kind != wire.Absent:
		faults.add(ReasonNotAbsent, message.New("check-text.not-absent").WithMessage("Kind", kindName(found.Kind)))
	case wanted == wire.Absent:
	case found.Kind == wire.Absent:
		faults.add(ReasonMissing, message.New("check-text.missing"))
	case wanted != "" && found.Kind != wanted:
		faults.add(ReasonWrongKind, message.New("check-text.wrong-kind").WithMessage("Wanted", kindName(wanted)).WithMessage("Got", kindName(found.Kind)))
	case found.Cut && readsText:
		faults.add(ReasonTooLarge, message.New("check-text.too-large").WithInt("Megabytes", maxRead>>20))
	}
}

func (f *file) findAttributeFaults(faults *findings, found wire.File, rightTarget bool) {
	if f.Mode != nil {
		faults.compare(ReasonWrongMode, message.New("check-text.mode"), octal(found.Mode), octal(uint32(*f.Mode)))
		if digits := strconv.Itoa(int(found.Mode)); isDecimalSlip(found.Mode, uint32(*f.Mode)) {
			faults.verdict = faults.verdict.adding(message.New("cure.decimal-mode").With("Digits", digits))
		}
	}
	faults.compare(ReasonWrongOwner, message.New("check-text.owner"), found.Owner, f.Owner)
	faults.compare(ReasonWrongOwner, message.New("check-text.group"), found.Group, f.Group)
	if !rightTarget {
		faults.compare(ReasonWrongTarget, message.New("check-text.target"), found.Target, f.Target)
	}
	faults.include(judgeWhole(faults.subject, string(found.Data), f.Content, f.Secret))
	if f.Lines != nil {
		wanted := strings.Join(f.Lines, "\n") + "\n"
		if got := string(found.Data); got+"\n" != wanted {
			faults.include(judgeWhole(faults.subject, got, &wanted, f.Secret))
		}
	}
	faults.include(f.judge(faults.subject, string(found.Data), f.Secret))
}

// isDecimalSlip reports whether a wrong mode is what a usual one becomes when it is read as a decimal number.
func isDecimalSlip(got, wanted uint32) bool {
	meant, err := strconv.ParseUint(strconv.Itoa(int(got)), 8, 32)
	return err == nil && got != wanted && (uint32(meant) == wanted || slices.Contains([]uint32{600, 640, 644, 660, 664, 700, 750, 755, 770, 775, 777}, got))
}

func octal(mode uint32) string { return fmt.Sprintf("%04o", mode) }

func kindName(kind wire.FileKind) message.Message {
	switch kind {
	case wire.Regular:
		return message.New("check-text.kind-file")
	case wire.Directory:
		return message.New("check-text.kind-directory")
	case wire.Link:
		return message.New("check-text.kind-link")
	}
	return message.New("check-text.kind-special")
}

// describeChange says what became of a path, or is empty if nothing that counts differs.
func describeChange(name string, change wire.Change) message.Message {
	var how message.Message
	switch was, is := change.Before, change.After; {
	case was.Kind == wire.Absent && is.Kind != wire.Absent:
		how = message.New("check-text.created")
	case was.Kind != wire.Absent && is.Kind == wire.Absent:
		how = message.New("check-text.removed")
	case was.Kind != is.Kind:
		how = message.New("check-text.new-kind").WithMessage("Before", kindName(was.Kind)).WithMessage("After", kindName(is.Kind))
	case change.Content:
		how = message.New("check-text.new-content")
	case was.Mode != is.Mode:
		how = message.New("check-text.new-mode").With("Before", octal(was.Mode)).With("After", octal(is.Mode))
	case was.UID != is.UID || was.GID != is.GID:
		how = message.New("check-text.new-owner").With("Before", was.Owner+":"+was.Group).With("After", is.Owner+":"+is.Group)
	case was.Modified != is.Modified && is.Kind != wire.Directory:
		how = message.New("check-text.rewritten")
	default:
		return how
	}
	return how.With("Path", name)
}
