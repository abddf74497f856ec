// Package plugin is the seam between the engine and the providers and state backends that are built in.
//
// Its calls follow the real tools' plugin protocol. Values cross it without marks, and have the type that
// their schema implies. The engine evaluates, orders, stores and prints; a provider knows its objects.
package plugin

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/protocol/tool"
)

// Provider is what can be asked of a provider before it is configured. Making one must cost nothing.
type Provider interface {
	// Version is the release that it stands in for.
	Version() string
	// Available returns a Lacking problem if the provider cannot be used in this command.
	Available(call tool.Call) Problems
	// Config is the schema of the provider block.
	Config() *Block
	// Names lists the types that Schema has.
	Names(mode addrs.Mode) []string
	// Schema returns a type's schema, or nil. Real says whether the real provider has the type.
	// It is called often, so what it loads should be kept.
	Schema(mode addrs.Mode, name string) (schema *Schema, real bool)
	// Validate checks a block that fits its schema and has its required arguments. Any part may be unknown.
	Validate(mode addrs.Mode, name string, config cty.Value) Problems
	// Configure is called once for each provider block that a plan or an apply uses, and with an
	// empty block where there is none. During a plan, parts of config may be unknown.
	Configure(ctx context.Context, call tool.Call, config cty.Value) (Client, Problems)
}

// Client is a configured provider. The engine makes one call at a time.
type Client interface {
	// Plan returns the object that Apply will make of the change, and the attributes whose change needs a new object.
	// The engine drops those that do not change. If any is left it asks again, with a null Prior.
	// It also asks again just before Apply, when Config is wholly known.
	Plan(ctx context.Context, change Change) (planned cty.Value, replace []cty.Path, problems Problems)
	// Apply creates (Prior is null), updates or deletes (Planned is null), and returns the object as it is now.
	// What is still unknown is stored as null. After an error a null result means that nothing has changed;
	// any other is stored, and a new object is then tainted.
	Apply(ctx context.Context, change Change) (cty.Value, Problems)
	// Read returns the object as it really is, or null if it is gone.
	Read(ctx context.Context, typeName string, prior cty.Value) (cty.Value, Problems)
	// Import returns enough of an object for Read, which follows.
	Import(ctx context.Context, typeName, id string) (cty.Value, Problems)
	// ReadData returns a data source with its results, or opens an ephemeral resource. Config is wholly known.
	ReadData(ctx context.Context, mode addrs.Mode, typeName string, config cty.Value) (cty.Value, Problems)
}

// Change is one object on its way from Prior to Planned.
type Change struct {
	Type  string
	Prior cty.Value // null for a new object
	// Config is the block as written, after ignore_changes: an absent argument is null and an absent
	// list or set of blocks is empty. It is null for a deletion.
	Config cty.Value
	// Planned is, for Plan, Config with the Prior value (or null) of each computed attribute that Config leaves out.
	// For Apply it is what Plan returned.
	Planned cty.Value
}

// Problem is an error or a warning of a provider's or a backend's.
type Problem struct {
	Summary string   // the real one's headline
	Detail  string   // may be empty
	Path    cty.Path // the argument or nested block that it is about; empty means the whole block
	Warning bool
	// Lacking marks something that the real one has and ours does not. A lab then reports "could not grade".
	Lacking bool
}

// Problems is nil if all is well.
type Problems []Problem

// Fail returns one error.
func Fail(summary, format string, args ...any) Problems {
	return Problems{{Summary: summary, Detail: fmt.Sprintf(format, args...)}}
}

// Unsupported refuses a feature by name, such as "the argument ipv4_ipam_pool_id of aws_vpc".
func Unsupported(feature, cure string) Problems {
	d := diag.Unsupported(nil, feature, cure)[0]
	return Problems{{Summary: d.Summary, Detail: d.Detail, Lacking: true}}
}

// At places the problems at a path.
func (ps Problems) At(path cty.Path) Problems {
	for i := range ps {
		ps[i].Path = path
	}
	return ps
}

// About places the problems at a top-level argument or nested block.
func (ps Problems) About(name string) Problems { return ps.At(cty.GetAttrPath(name)) }

// Failed reports whether there is an error among the problems.
func (ps Problems) Failed() bool {
	return slices.ContainsFunc(ps, func(p Problem) bool { return !p.Warning })
}

// Diagnostics returns the problems as diagnostics, each at the place that a function finds for its path.
func (ps Problems) Diagnostics(locate func(cty.Path) *hcl.Range) (diags hcl.Diagnostics) {
	for _, p := range ps {
		d := diag.Error(locate(p.Path), p.Summary, "%s", p.Detail)
		switch {
		case p.Warning:
			d = diag.AsWarnings(d)
		case p.Lacking:
			d = diag.As(diag.Lacking, d)
		}
		diags = append(diags, d...)
	}
	return diags
}
