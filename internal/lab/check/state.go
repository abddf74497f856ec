package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

type state struct {
	Common
	Path      string   `toml:"path" doc:"The state file, or s3://BUCKET/KEY in the practice cloud. The default is terraform.tfstate. It must be one that tofu wrote in this replay."`
	Addresses []string `toml:"addresses" doc:"It records exactly these addresses; [] means none."`
	Has       Strings  `toml:"has" doc:"It records these addresses, and perhaps others."`
	Lacks     Strings  `toml:"lacks" doc:"It records none of these."`
	Outputs   []string `toml:"outputs" doc:"It records exactly these outputs."`
	Imported  []string `toml:"imported" doc:"Exactly these were bound by an import in this step, by block or by command."`
	Since     string   `toml:"since" doc:"An earlier step, with whose state serial, lineage and changed compare. A .backup is compared with the state itself."`
	Serial    string   `toml:"serial" enum:"same,higher" doc:"Its serial, against that state's."`
	Lineage   string   `toml:"lineage" enum:"same,new" doc:"Its lineage, against that state's."`
	Changed   *bool    `toml:"changed" doc:"Whether its bytes must differ from that state's, or must not."`
}

func (s *state) Validate(lab Outline) {
	s.Path = cmp.Or(s.Path, "terraform.tfstate")
	if InBucket(s.Path) {
		lab.needCloud(&s.Common, "path")
	}
	switch compares := s.Serial != "" || s.Lineage != "" || s.Changed != nil; {
	case compares && s.Since == "":
		s.At.Errorf("serial, lineage and changed need since, the step to compare with.")
	case !compares && s.Since != "":
		s.At.Key("since").Errorf("since needs serial, lineage or changed beside it.")
	case compares:
		lab.EarlierStep(s.At.Key("since"), s.Since)
	}
}

func (s *state) Summary() message.Message {
	return message.New("check-title.state").With("Path", s.Path)
}

// genuineStates finds, by their sums, the states that the engine wrote from nothing or from another of its own.
// So a file written by hand does not become genuine by passing through tofu.
func genuineStates(history []event.Run) map[string]*event.TofuState {
	own := map[string]*event.TofuState{}
	for _, run := range history {
		tainted := false
		for _, e := range tofuEvents(run) {
			switch file := e.State; {
			case file == nil:
			case !file.Written:
				tainted = tainted || own[file.SHA256] == nil && len(file.Addresses)+len(file.Outputs)+int(file.Serial) > 0
			case !tainted && own[file.SHA256] == nil:
				own[file.SHA256] = file
			}
		}
	}
	return own
}

// stateAt returns what the engine recorded in the file now at a path, or else a failure.
func stateAt(ctx context.Context, scene *Scene, path string) (*event.TofuState, Verdict, error) {
	data, found, err := scene.readState(ctx, path)
	if err != nil || !found {
		return nil, failure(ReasonMissing, message.New("check-tofu.no-state").With("Path", path)), err
	}
	if recorded := genuineStates(scene.Nodes.History())[fmt.Sprintf("%x", sha256.Sum256(data))]; recorded != nil {
		return recorded, Verdict{}, nil
	}
	return nil, failure(ReasonEditedState, message.New("check-tofu.edited-state").With("Path", path)), nil
}

func (s *state) Observe(ctx context.Context, scene *Scene, at Moment) (err error) {
	if at.After && at.Step == s.Since {
		scene.Memory[s], _, err = stateAt(ctx, scene, strings.TrimSuffix(s.Path, ".backup"))
	}
	return err
}

func (s *state) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	now, fault, err := stateAt(ctx, scene, s.Path)
	if err != nil || now == nil {
		return fault, err
	}
	before, _ := scene.Memory[s].(*event.TofuState)
	for _, sentence := range append(s.contentFaults(now, scene.Step), s.historyFault(now, before)) {
		if !sentence.IsZero() {
			return fail(ReasonWrongState, sentence.WithMessage("Subject", place(wire.Control, s.Path)).With("Step", s.Since))
		}
	}
	return pass()
}

// contentFaults gives sentences about a Subject. Those that find nothing wrong are empty.
func (s *state) contentFaults(now *event.TofuState, step *event.Transcript) []message.Message {
	if missing := without(s.Has, now.Addresses); len(missing) > 0 && s.Secret {
		return []message.Message{setFault(message.New("check-tofu.record"), now.Addresses, s.Has, true)}
	} else if len(missing) > 0 {
		return []message.Message{message.New("check-tofu.state-lacks").With("Address", missing[0]).WithMessage("Got", listed(now.Addresses))}
	}
	for _, address := range s.Lacks {
		if slices.Contains(now.Addresses, address) {
			return []message.Message{message.New("check-tofu.state-has").With("Address", address)}
		}
	}
	var imported []string
	for _, op := range operationsOf("import", step.Runs...) {
		imported = append(imported, op.Address)
	}
	return []message.Message{
		setFault(message.New("check-tofu.record"), now.Addresses, s.Addresses, s.Secret),
		setFault(message.New("check-tofu.record-outputs"), now.Outputs, s.Outputs, s.Secret),
		setFault(message.New("check-tofu.imported"), imported, s.Imported, s.Secret),
	}
}

// historyFault gives a sentence about a Subject and an earlier Step, or is empty.
func (s *state) historyFault(now, before *event.TofuState) message.Message {
	switch {
	case s.Since == "":
	case before == nil:
		return message.New("check-tofu.no-earlier-state")
	case s.Lineage == "same" && now.Lineage != before.Lineage:
		return message.New("check-tofu.new-lineage")
	case s.Lineage == "new" && now.Lineage == before.Lineage:
		return message.New("check-tofu.same-lineage")
	case s.Serial == "same" && now.Serial != before.Serial, s.Serial == "higher" && now.Serial <= before.Serial:
		sentence := either(s.Serial == "same", message.New("check-tofu.other-serial"), message.New("check-tofu.low-serial"))
		return sentence.With("Before", fmt.Sprint(before.Serial)).With("Got", fmt.Sprint(now.Serial))
	case s.Changed != nil && *s.Changed && now.SHA256 == before.SHA256:
		return message.New("check-tofu.same-state")
	case s.Changed != nil && !*s.Changed && now.SHA256 != before.SHA256:
		return message.New("check-tofu.other-state")
	}
	return message.Message{}
}
