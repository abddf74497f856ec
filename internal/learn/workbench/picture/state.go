package picture

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"labctl/internal/base/plaintext"
	"labctl/internal/lab/check"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/remote"
	"labctl/internal/protocol/wire"
)

const (
	stateName     = "terraform.tfstate"
	mostResources = 30
	mostRead      = 1 << 20
)

// State sets the configuration, the state file and the real objects side by side.
type State struct {
	File      string      `json:"file"`
	Exists    bool        `json:"exists"`
	Serial    uint64      `json:"serial"`
	Planned   bool        `json:"planned"` // the configuration could be read, so what has no Block is not in it
	Resources []*Resource `json:"resources"`
}

// Resource is one instance, as each of the three has it.
type Resource struct {
	Address string         `json:"address"`
	Block   string         `json:"block,omitempty"` // its source text
	At      event.Position `json:"at"`
	// Action is what a plan that trusts the state would do: how the configuration differs from the state.
	Action   string      `json:"action,omitempty"`
	Recorded []Attribute `json:"recorded,omitempty"`
	Object   *Object     `json:"object,omitempty"` // nil for what exists only in the state

	attributes, unmasked map[string]json.RawMessage
	typeName, filename   string
}

// Attribute is one of the state's.
type Attribute struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	Differs bool   `json:"differs,omitempty"` // between the state and the cloud
}

// Object is the file, or the object in the cloud, that a resource manages.
type Object struct {
	Path    string `json:"path"` // in the cloud, its id
	Exists  bool   `json:"exists"`
	Content string `json:"content"`
	SHA1    string `json:"sha1,omitempty"`
	Matches bool   `json:"matches"` // the state's id is this file's SHA-1, or no attribute differs
	// Attributes are those of an object in the cloud, in the order of the recorded ones.
	Attributes []Attribute `json:"attributes,omitempty"`
}

type stateFile struct {
	Serial    uint64
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Key        json.RawMessage `json:"index_key"`
			Attributes map[string]json.RawMessage
			Sensitive  [][]struct{ Value json.RawMessage } `json:"sensitive_attributes"`
		}
	}
}

const sensitive = "(sensitive value)"

// reader reads files of the control node, each once.
type reader func(name string) wire.File

func readerOf(ctx context.Context, nodes Nodes) reader {
	seen := map[string]wire.File{}
	return func(name string) wire.File {
		if _, known := seen[name]; !known {
			seen[name], _ = remote.Ask(ctx, nodes.Node(wire.Control), wire.Stat, wire.Lookup{Path: name, Follow: true, Read: mostRead})
		}
		return seen[name]
	}
}

func (h *tofuHistory) state(ctx context.Context, nodes Nodes) *State {
	read := readerOf(ctx, nodes)
	state := &State{File: relative(h.statePath)}
	if plan := h.plan(ctx, nodes); plan != nil {
		state.addPlan(plan, read)
		if len(plan.Edges) > 0 {
			h.latest.Edges = plan.Edges // the configuration may have changed since the last run
		}
	}
	var file stateFile
	cloud := check.CloudOf(nodes)
	var data []byte
	if cloud != nil && check.InBucket(h.statePath) {
		data, _, _ = cloud.File(ctx, h.statePath) // without it, the picture shows no state
	} else {
		data = read(h.statePath).Data
	}
	state.Exists = json.Unmarshal(data, &file) == nil
	if state.Exists {
		state.addFile(file)
	}
	if len(state.Resources) == 0 {
		return nil
	}
	state.Resources = state.Resources[:min(len(state.Resources), mostResources)]
	for _, resource := range state.Resources {
		resource.look(h.dir, read)
		resource.lookInCloud(ctx, cloud)
	}
	// What can drift comes first.
	slices.SortStableFunc(state.Resources, func(a, b *Resource) int { return cmp.Compare(min(len(b.filename), 1), min(len(a.filename), 1)) })
	return state
}

// plan has the engine compare configuration and state. With no lock and no refresh it writes nothing.
func (h *tofuHistory) plan(ctx context.Context, nodes Nodes) *event.TofuPlan {
	dir := "'" + strings.ReplaceAll(h.dir, "'", `'\''`) + "'"
	seen, err := nodes.Probe(ctx, wire.Control, "cd "+dir+" && exec "+wire.ToolDir+"/tofu plan -refresh=false -lock=false -input=false >/dev/null")
	if err != nil || len(seen.Runs) == 0 {
		return nil
	}
	for _, e := range seen.Runs[0].Events {
		if e.Tofu != nil && e.Tofu.Plan != nil && !e.Tofu.Plan.Failed {
			return e.Tofu.Plan
		}
	}
	return nil
}

func (s *State) resource(address string) *Resource {
	i := slices.IndexFunc(s.Resources, func(r *Resource) bool { return r.Address == address })
	if i < 0 {
		i, s.Resources = len(s.Resources), append(s.Resources, &Resource{Address: address})
	}
	return s.Resources[i]
}

func (s *State) addPlan(plan *event.TofuPlan, read reader) {
	s.Planned = true
	for _, change := range plan.Changes[:min(len(plan.Changes), mostResources)] {
		if change.Action == "read" {
			continue
		}
		resource := s.resource(change.Address)
		resource.Action, resource.At = change.Action, placeOf(change.At)
		if change.At.Line > 0 {
			resource.Block = blockAt(plaintext.Decode(read(change.At.File).Data), change.At.Line)
		}
		for _, attribute := range change.Attributes {
			if attribute.Name == "filename" {
				_ = json.Unmarshal([]byte(attribute.After), &resource.filename)
			}
		}
	}
}

// blockAt cuts a block from its file by indentation: a learner's HCL is parsed only inside a node.
func blockAt(text string, line int) string {
	const mostLines = 14
	lines := strings.Split(text, "\n")
	if line > len(lines) {
		return ""
	}
	lines = lines[line-1:]
	indent := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	end := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, indent+"}") })
	switch {
	case strings.HasSuffix(strings.TrimSpace(lines[0]), "}") || end < 0:
		lines = lines[:1]
	case end >= mostLines:
		lines = append(lines[:mostLines-2:mostLines-2], indent+"  …", lines[end])
	default:
		lines = lines[:end+1]
	}
	for i := range lines {
		lines[i] = brief(lines[i])
	}
	return strings.Join(lines, "\n")
}

func (s *State) addFile(file stateFile) {
	s.Serial = file.Serial
	for _, block := range file.Resources {
		for _, instance := range block.Instances {
			if block.Mode != "managed" || instance.Attributes == nil || len(s.Resources) > 2*mostResources {
				continue
			}
			address := strings.TrimPrefix(block.Module+"."+block.Type+"."+block.Name, ".")
			if instance.Key != nil {
				address += "[" + string(instance.Key) + "]"
			}
			resource := s.resource(address)
			resource.typeName, resource.attributes, resource.unmasked = block.Type, instance.Attributes, maps.Clone(instance.Attributes)
			_ = json.Unmarshal(instance.Attributes["filename"], &resource.filename)
			for _, steps := range instance.Sensitive {
				var name string
				if len(steps) > 0 && json.Unmarshal(steps[0].Value, &name) == nil && string(instance.Attributes[name]) != "null" {
					instance.Attributes[name] = json.RawMessage(sensitive)
				}
			}
			resource.record()
		}
	}
}

// record picks the attributes worth showing: the id, and those that the block sets.
func (r *Resource) record() {
	set := map[string]bool{"content": true, "filename": true, "result": true}
	for line := range strings.Lines(r.Block) {
		name, _, _ := strings.Cut(line, "=")
		set[strings.TrimSpace(name)] = true
	}
	r.Recorded = []Attribute{{Name: "id", Value: compact(r.attributes["id"])}}
	for _, name := range slices.Sorted(maps.Keys(r.attributes)) {
		if value := compact(r.attributes[name]); set[name] && name != "id" && value != "null" {
			r.Recorded = append(r.Recorded, Attribute{Name: name, Value: value})
		}
	}
}

func compact(value json.RawMessage) string {
	// The state wraps a value of any type together with its type.
	var wrapped map[string]json.RawMessage
	if json.Unmarshal(value, &wrapped) == nil && len(wrapped) == 2 && wrapped["type"] != nil && wrapped["value"] != nil {
		value = wrapped["value"]
	}
	var text bytes.Buffer
	if json.Compact(&text, value) != nil {
		return brief(string(value))
	}
	return brief(text.String())
}

// look reads the file that the resource manages, if it manages one.
func (r *Resource) look(dir string, read reader) {
	if r.filename == "" {
		return
	}
	name := path.Clean(r.filename)
	if !path.IsAbs(name) {
		name = path.Join(dir, name)
	}
	file := read(name)
	r.Object = &Object{Path: relative(name), Exists: file.Kind == wire.Regular, Content: brief(string(file.Data))}
	if string(r.attributes["content"]) == sensitive || string(r.attributes["sensitive_content"]) == sensitive {
		r.Object.Content = sensitive
	}
	if r.Object.Exists && !file.Cut {
		r.Object.SHA1 = fmt.Sprintf("%x", sha1.Sum(file.Data))
		r.Object.Matches = string(r.attributes["id"]) == `"`+r.Object.SHA1+`"`
	}
}
