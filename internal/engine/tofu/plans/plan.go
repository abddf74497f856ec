// Package plans holds a plan, and the file that saves one.
package plans

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/states"
)

// Mode is what a plan aims at.
type Mode string

// The modes.
const (
	Normal      Mode = "normal"
	Destroy     Mode = "destroy"
	RefreshOnly Mode = "refresh-only"
)

// Action is what happens to an object or an output.
type Action string

// The actions.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Read    Action = "read"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Forget  Action = "forget"
)

// Reason explains an action, in the words of the JSON plan.
type Reason string

// The reasons.
const (
	Tainted           Reason = "replace_because_tainted"
	CannotUpdate      Reason = "replace_because_cannot_update"
	Requested         Reason = "replace_by_request"
	Triggered         Reason = "replace_by_triggers"
	NoResourceConfig  Reason = "delete_because_no_resource_config"
	NoModule          Reason = "delete_because_no_module"
	NoMoveTarget      Reason = "delete_because_no_move_target"
	WrongRepetition   Reason = "delete_because_wrong_repetition"
	CountIndex        Reason = "delete_because_count_index"
	EachKey           Reason = "delete_because_each_key"
	Disabled          Reason = "delete_because_enabled_false"
	ConfigUnknown     Reason = "read_because_config_unknown"
	DependencyPending Reason = "read_because_dependency_pending"
	CheckNested       Reason = "read_because_check_nested"
)

// Options are the choices that the command line makes for a plan.
type Options struct {
	Mode        Mode
	SkipRefresh bool
	Targets     []addrs.Target
	Excludes    []addrs.Target
	Replace     []addrs.Instance
	GenerateTo  string `json:"-"` // the file of -generate-config-out
}

// Partial reports whether the plan leaves out part of the configuration.
func (o Options) Partial() bool { return len(o.Targets)+len(o.Excludes) > 0 }

// Plan is all that an apply needs, apart from the configuration.
type Plan struct {
	Options
	Time    time.Time
	Errored bool
	// KnownOutputsOnly is set where an output that becomes unknown is no change: in Terraform's refresh-only plans.
	KnownOutputsOnly bool
	Variables        map[string]Value // as given, before conversion
	// Prior is the state after moves, imports and the refresh, with the serial and lineage of the stored one.
	Prior     *states.State
	Drift     []*Change
	Changes   []*Change // in the order of listings
	Outputs   []*OutputChange
	Relevant  []Attribute // what the changes are derived from
	Checks    []states.Check
	Files     map[string]string `json:",omitempty"` // Terraform's digests of the files that functions have read
	Generated []string          `json:"-"`          // the blocks for Options.GenerateTo, also after an error
	// ModuleOutputs has each output of a called module that the plan knew, by address. A plan file does not keep them.
	ModuleOutputs map[string]cty.Value `json:"-"`
}

// Change is the action on one object.
type Change struct {
	Addr          addrs.Instance
	MovedFrom     *addrs.Instance `json:",omitempty"`
	Deposed       string          `json:",omitempty"`
	Action        Action
	Reason        Reason `json:",omitempty"`
	CreateFirst   bool   `json:",omitempty"` // create_before_destroy applies
	Forces        Paths  `json:",omitempty"` // the parts whose change forces replacement
	Generated     string `json:",omitempty"` // the resource block that -generate-config-out wrote
	ImportID      string `json:",omitempty"`
	Before, After Value
}

// Visible reports whether the change does anything, if only to the state.
func (c *Change) Visible() bool { return c.Action != NoOp || c.MovedFrom != nil || c.ImportID != "" }

// OutputChange is the action on one root output. A sensitive value is marked as a whole.
type OutputChange struct {
	Name          string
	Action        Action
	Before, After Value
}

// Attribute is a part of an instance: all of it if Path is empty.
type Attribute struct {
	Addr addrs.Instance
	Path []string
}

// ChangesOutputs reports whether any output changes.
func (p *Plan) ChangesOutputs() bool {
	return slices.ContainsFunc(p.Outputs, func(c *OutputChange) bool {
		return c.Action != NoOp && (!p.KnownOutputsOnly || c.After.IsWhollyKnown())
	})
}

// ReportedDrift returns the drift that the real tools tell of: none in a destroy plan.
func (p *Plan) ReportedDrift() []*Change {
	if p.Mode == Destroy {
		return nil
	}
	return p.Drift
}

// Empty reports whether there is nothing to approve.
func (p *Plan) Empty() bool {
	return !slices.ContainsFunc(p.Changes, (*Change).Visible) && !p.ChangesOutputs() && (p.Mode != RefreshOnly || len(p.Drift) == 0)
}

// Revealed returns a copy in which nothing is sensitive.
func (p *Plan) Revealed() *Plan {
	bare := func(v Value) Value { return Value{marks.Strip(v.Value)} }
	all := func(changes []*Change) (copies []*Change) {
		for _, change := range changes {
			c := *change
			c.Before, c.After = bare(c.Before), bare(c.After)
			copies = append(copies, &c)
		}
		return copies
	}
	revealed := *p
	revealed.Changes, revealed.Drift, revealed.Outputs = all(p.Changes), all(p.Drift), nil
	for _, c := range p.Outputs {
		revealed.Outputs = append(revealed.Outputs, &OutputChange{c.Name, c.Action, bare(c.Before), bare(c.After)})
	}
	return &revealed
}

// Tally counts objects by what happens to them.
type Tally struct{ Import, Add, Change, Destroy, Forget int }

// Count adds one action.
func (t *Tally) Count(action Action) {
	switch action {
	case Create:
		t.Add++
	case Update:
		t.Change++
	case Replace:
		t.Add++
		t.Destroy++
	case Delete:
		t.Destroy++
	case Forget:
		t.Forget++
	}
}

// Tally counts what the plan would do.
func (p *Plan) Tally() (tally Tally) {
	for _, change := range p.Changes {
		tally.Count(change.Action)
		if change.ImportID != "" {
			tally.Import++
		}
	}
	return tally
}
