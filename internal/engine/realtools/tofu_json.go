package realtools

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"labctl/internal/protocol/event"
)

// blockOf drops an address's instance keys.
func blockOf(address string) string {
	return regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`).ReplaceAllString(address, "")
}

func readAndSum(path string) ([]byte, string) {
	data, err := os.ReadFile(path)
	if err != nil || len(data) == 0 {
		return nil, ""
	}
	return data, fmt.Sprintf("%x", sha256.Sum256(data))
}

// stateFile is a state as events describe it, and the dependencies that it records. SHA256 is empty if there is none.
type stateFile struct {
	event.TofuState
	edges map[string][]string
}

func (t tofuRun) emitState(file stateFile) {
	if file.SHA256 != "" {
		t.Emit(event.Event{Tofu: &event.Tofu{State: &file.TofuState}})
	}
}

// statePath is where the state is kept: by -state, the workspace, and the local backend that init recorded.
func (t tofuRun) statePath() string {
	var prepared struct {
		Backend struct {
			Type   string
			Config struct {
				Path         string
				WorkspaceDir string `json:"workspace_dir"`
			}
		}
	}
	recorded, _ := os.ReadFile(filepath.Join(t.line.DataDir(), "terraform.tfstate"))
	if json.Unmarshal(recorded, &prepared) != nil || prepared.Backend.Type != "local" {
		prepared.Backend.Config.Path, prepared.Backend.Config.WorkspaceDir = "", ""
	}
	name := cmp.Or(prepared.Backend.Config.Path, "terraform.tfstate")
	selected, _ := os.ReadFile(filepath.Join(t.line.DataDir(), "environment"))
	if workspace := cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default"); workspace != "default" {
		name = filepath.Join(cmp.Or(prepared.Backend.Config.WorkspaceDir, "terraform.tfstate.d"), workspace, "terraform.tfstate")
	}
	return t.line.path(cmp.Or(t.line.Value("state"), name))
}

func (t tofuRun) readState(suffix string) stateFile {
	file := stateFile{edges: map[string][]string{}}
	file.Path = t.statePath() + suffix
	var data []byte
	data, file.SHA256 = readAndSum(file.Path)
	var stored struct {
		Serial    uint64
		Lineage   string
		Outputs   map[string]json.RawMessage
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				Key          json.RawMessage `json:"index_key"`
				Dependencies []string
			}
		}
	}
	_ = json.Unmarshal(data, &stored) // the tool itself reports a damaged state
	file.Serial, file.Lineage, file.Outputs = stored.Serial, stored.Lineage, slices.Sorted(maps.Keys(stored.Outputs))
	for _, resource := range stored.Resources {
		address := resource.Type + "." + resource.Name
		if resource.Mode == "data" {
			address = "data." + address
		}
		address = strings.TrimPrefix(resource.Module+"."+address, ".")
		for _, instance := range resource.Instances {
			file.Addresses = append(file.Addresses, strings.TrimSuffix(fmt.Sprintf("%s[%s]", address, instance.Key), "[]"))
			file.edges[blockOf(address)] = instance.Dependencies
		}
	}
	return file
}

// change is one entry of `show -json`.
type change struct {
	Actions       []string
	Before, After json.RawMessage
	Unknown       json.RawMessage `json:"after_unknown"`
	Importing     json.RawMessage
}

type resourceChange struct {
	Address  string
	Previous string `json:"previous_address"`
	Reason   string `json:"action_reason"`
	Change   change
}

func readPlanJSON(encoded []byte, plan *event.TofuPlan) error {
	var shown struct {
		Drift   []resourceChange  `json:"resource_drift"`
		Changes []resourceChange  `json:"resource_changes"`
		Outputs map[string]change `json:"output_changes"`
	}
	if err := json.Unmarshal(encoded, &shown); err != nil {
		return err
	}
	for _, c := range shown.Drift {
		plan.Drift = append(plan.Drift, c.event())
	}
	for _, c := range shown.Changes {
		plan.Changes = append(plan.Changes, c.event())
	}
	for _, name := range slices.Sorted(maps.Keys(shown.Outputs)) {
		if action := shown.Outputs[name].action(); action != "no-op" {
			plan.Outputs = append(plan.Outputs, event.TofuChange{Address: name, Action: action})
		}
	}
	return nil
}

func (c change) action() string {
	if len(c.Actions) != 1 {
		return "replace"
	}
	return c.Actions[0]
}

func (c resourceChange) event() event.TofuChange {
	converted := event.TofuChange{
		Address: c.Address, Block: blockOf(c.Address), Action: c.Change.action(), Reason: c.Reason, MovedFrom: c.Previous,
		Imported: c.Change.Importing != nil, CreateFirst: slices.Equal(c.Change.Actions, []string{"create", "delete"}),
	}
	var before, after, unknown map[string]json.RawMessage
	for raw, attributes := range map[*json.RawMessage]*map[string]json.RawMessage{&c.Change.Before: &before, &c.Change.After: &after, &c.Change.Unknown: &unknown} {
		_ = json.Unmarshal(*raw, attributes) // null where there is no object
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		// The values are left out: the JSON holds sensitive ones in clear.
		if string(unknown[name]) == "true" || after != nil && string(before[name]) != string(after[name]) {
			converted.Attributes = append(converted.Attributes, event.TofuAttribute{Name: name, Before: "(old value)", After: "(new value)"})
		}
	}
	return converted
}
