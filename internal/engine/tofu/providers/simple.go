package providers

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

// typeName is the key of a Type.
type typeName struct {
	mode addrs.Mode
	name string
}

// typeTable holds a provider's types. A nil entry is one that only the real provider has.
type typeTable map[typeName]*Type

// simple is a provider that needs no settings and is a table of Types. Configured, it is its own client.
type simple struct {
	version string
	config  plugin.Block
	types   func() typeTable
	call    tool.Call
}

func newSimple(version string, build func() typeTable) *simple {
	return &simple{version: version, types: sync.OnceValue(func() typeTable {
		table := build()
		for _, t := range table {
			if t != nil {
				t.schema = &plugin.Schema{Version: t.Version, Block: blockOf(t.Attributes)}
				t.schema.Blocks, t.schema.Deprecated = t.Blocks, t.Deprecated
			}
		}
		return table
	})}
}

func (p *simple) Version() string                     { return p.version }
func (p *simple) Available(tool.Call) plugin.Problems { return nil }
func (p *simple) Config() *plugin.Block               { return &p.config }

func (p *simple) Names(mode addrs.Mode) (names []string) {
	for key, t := range p.types() {
		if t != nil && key.mode == mode {
			names = append(names, key.name)
		}
	}
	slices.Sort(names)
	return names
}

func (p *simple) Schema(mode addrs.Mode, name string) (*plugin.Schema, bool) {
	t, real := p.types()[typeName{mode, name}]
	if t == nil {
		return nil, real
	}
	return t.schema, true
}

func (p *simple) Validate(mode addrs.Mode, name string, config cty.Value) plugin.Problems {
	if validate := p.types()[typeName{mode, name}].Validate; validate != nil {
		return validate(config.AsValueMap())
	}
	return nil
}

func (p *simple) Configure(_ context.Context, call tool.Call, _ cty.Value) (plugin.Client, plugin.Problems) {
	client := *p
	client.call = call
	return &client, nil
}

func (p *simple) managed(name string) *Type { return p.types()[typeName{addrs.Managed, name}] }

func (p *simple) Plan(_ context.Context, change plugin.Change) (cty.Value, []cty.Path, plugin.Problems) {
	var prior Object
	if !change.Prior.IsNull() {
		prior = change.Prior.AsValueMap()
	}
	planned, replace := p.managed(change.Type).propose(prior, change.Config.AsValueMap())
	return planned.Value(), replace, nil
}

func (p *simple) Apply(ctx context.Context, change plugin.Change) (cty.Value, plugin.Problems) {
	t := p.managed(change.Type)
	if t.Delay != nil && change.Prior.IsNull() != change.Planned.IsNull() {
		subject := change.Planned
		if subject.IsNull() {
			subject = change.Prior
		}
		select {
		case <-time.After(t.Delay(subject.AsValueMap(), change.Planned.IsNull())):
		case <-ctx.Done():
			return change.Prior, plugin.Fail("Wait interrupted", "The run was stopped during the wait.")
		}
	}
	if change.Planned.IsNull() {
		if t.Delete != nil {
			t.Delete(change.Prior.AsValueMap())
		}
		return change.Planned, nil
	}
	object := Object(change.Planned.AsValueMap())
	if change.Prior.IsNull() {
		if problems := t.Create(object); problems != nil {
			return change.Prior, problems
		}
	} else if t.Update != nil {
		t.Update(object)
	}
	return object.Value(), nil
}

func (p *simple) Read(_ context.Context, name string, prior cty.Value) (cty.Value, plugin.Problems) {
	refresh := p.managed(name).Refresh
	if refresh == nil {
		return prior, nil
	}
	object := Object(prior.AsValueMap())
	exists, problems := refresh(object)
	if !exists {
		return cty.NullVal(prior.Type()), problems
	}
	return object.Value(), problems
}

func (p *simple) Import(_ context.Context, name, id string) (cty.Value, plugin.Problems) {
	t := p.managed(name)
	if t.Import == nil {
		return cty.NilVal, plugin.Fail("Resource Import Not Implemented", "The provider cannot import a %s. Only an apply can make one.", name)
	}
	object := Object(t.schema.Empty())
	problems := t.Import(id, object)
	return object.Value(), problems
}

func (p *simple) ReadData(ctx context.Context, mode addrs.Mode, name string, config cty.Value) (cty.Value, plugin.Problems) {
	object := Object(config.AsValueMap())
	problems := p.types()[typeName{mode, name}].Read(ctx, p.call, object)
	return object.Value(), problems
}
