package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/protocol/event"
	"labctl/internal/protocol/wire"
)

type state struct {
	Common
	Path      string   `toml:"path" doc:"The state file. The default is terraform.tfstate. It must be one that tofu wrote in this replay."`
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
	switch compares := s.Serial != "" || s.Lineage != "" || s.Changed != nil; {
	case compares && s.Since == "":
		s.At.Errorf("serial, lineage and changed need since, the step to compare with.")
	case !compares && s.Since != "":
		s.At.Key("since").Errorf("since needs serial, lineage or changed beside it.")
	case compares:
		lab.EarlierStep(s.At.Key("since"), s.Since)
	}
}

func (s *state) Describe() string { return s.Path + " records what it should" }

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

// stateAt returns what the engine recorded in the file now at a path, or else finishes "The file ...".
func stateAt(ctx context.Context, scene *Scene, path string) (*event.TofuState, string, error) {
	found, err := scene.read(ctx, wire.Control, path)
	if err != nil || found.Kind != wire.Regular {
		return nil, "does not exist: tofu writes it when it applies", err
	}
	if recorded := genuineStates(scene.Nodes.History())[fmt.Sprintf("%x", sha256.Sum256(found.Data))]; recorded != nil {
		return recorded, "", nil
	}
	return nil, "is not as tofu wrote it, or comes from a state that was not. A state that is written or edited by hand earns nothing", nil
}

func (s *state) Observe(ctx context.Context, scene *Scene, at Moment) (err error) {
	if at.After && at.Step == s.Since {
		scene.Memory[s], _, err = stateAt(ctx, scene, strings.TrimSuffix(s.Path, ".backup"))
	}
	return err
}

func (s *state) Judge(ctx context.Context, scene *Scene) (Verdict, error) {
	now, fault, err := stateAt(ctx, scene, s.Path)
	if err != nil {
		return Verdict{}, err
	}
	if now != nil {
		before, _ := scene.Memory[s].(*event.TofuState)
		fault = cmp.Or(s.contentFault(now, scene.Step), s.historyFault(now, before))
	}
	if fault != "" {
		return fail("%s %s.", s.Path, fault)
	}
	return pass()
}

func (s *state) contentFault(now *event.TofuState, step *event.Transcript) string {
	for _, address := range s.Has {
		if !slices.Contains(now.Addresses, address) {
			return fmt.Sprintf("should record %s, but records %s", address, listed(now.Addresses))
		}
	}
	for _, address := range s.Lacks {
		if slices.Contains(now.Addresses, address) {
			return "should not record " + address
		}
	}
	var imported []string
	for _, op := range operationsOf("import", step.Runs...) {
		imported = append(imported, op.Address)
	}
	return cmp.Or(setFault("record", now.Addresses, s.Addresses, s.Secret), setFault("record as outputs", now.Outputs, s.Outputs, s.Secret),
		setFault("have gained by import", imported, s.Imported, s.Secret))
}

func (s *state) historyFault(now, before *event.TofuState) string {
	then := "the state after the step " + s.Since
	switch {
	case s.Since == "":
	case before == nil:
		return "is to be compared with " + then + ", but tofu had written none"
	case s.Lineage == "same" && now.Lineage != before.Lineage:
		return "has another lineage than " + then + ": it was begun anew, as when the file is deleted"
	case s.Lineage == "new" && now.Lineage == before.Lineage:
		return "should have a new lineage, but continues " + then
	case s.Serial == "same" && now.Serial != before.Serial, s.Serial == "higher" && now.Serial <= before.Serial:
		return fmt.Sprintf("should have %s %s, which had %d, but has %d", map[string]string{"same": "the same serial as", "higher": "a higher serial than"}[s.Serial], then, before.Serial, now.Serial)
	case s.Changed != nil && *s.Changed && now.SHA256 == before.SHA256:
		return "should differ from " + then + ", but is the same"
	case s.Changed != nil && !*s.Changed && now.SHA256 != before.SHA256:
		return "should be the same as " + then + ", but differs"
	}
	return ""
}
