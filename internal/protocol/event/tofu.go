package event

// Tofu is one thing that the OpenTofu engine did. Exactly one field is set.
//
// An apply reports, in this order: the state read, the plan made (unless a saved one is applied), its
// operations and state writes as they happen, and the plan again as applied.
type Tofu struct {
	Plan      *TofuPlan      `json:"plan,omitempty"`
	Operation *TofuOperation `json:"operation,omitempty"`
	State     *TofuState     `json:"state,omitempty"`
}

// TofuStage says what a command did with a plan.
type TofuStage string

// The stages of a plan.
const (
	TofuPlanned TofuStage = "planned" // worked out by plan, apply, destroy or refresh
	TofuShown   TofuStage = "shown"   // read from its file by show
	TofuApplied TofuStage = "applied" // carried out, wholly unless Failed
)

// TofuPlan is a plan that was made, shown or applied.
type TofuPlan struct {
	Stage     TofuStage `json:"stage"`
	Mode      string    `json:"mode"`      // normal, destroy or refresh-only
	Refreshed bool      `json:"refreshed"` // false with -refresh=false
	Targets   []string  `json:"targets,omitempty"`
	Excludes  []string  `json:"excludes,omitempty"`
	Replace   []string  `json:"replace,omitempty"`
	Failed    bool      `json:"failed,omitempty"` // an error cut this stage short

	// File is the absolute path of the plan file that was written, shown or applied, and SHA256 is of its bytes.
	File   string `json:"file,omitempty"`
	SHA256 string `json:"sha256,omitempty"`

	// Empty is what the tool calls "No changes": -detailed-exitcode would give 0.
	Empty bool `json:"empty"`
	// Drift is all that the refresh found, whether or not the printed plan mentions it.
	Drift []TofuChange `json:"drift,omitempty"`
	// Changes has every planned instance, also those whose action is no-op.
	Changes []TofuChange `json:"changes,omitempty"`
	// Outputs has the root outputs that change. Their Address is the bare name.
	Outputs []TofuChange `json:"outputs,omitempty"`
	// Edges maps each resource block of the configuration (an address without keys) to the blocks that it
	// refers to or depends on, through any locals, variables and outputs but through no other resource.
	Edges map[string][]string `json:"edges,omitempty"`
}

// TofuChange is what a plan does to one resource instance or output.
type TofuChange struct {
	Address string `json:"address"`
	Block   string `json:"block,omitempty"` // the address without keys, as in Edges
	// Action is no-op, create, read, update, replace, delete or forget.
	Action      string          `json:"action"`
	CreateFirst bool            `json:"create_first,omitempty"` // a replacement under create_before_destroy
	Reason      string          `json:"reason,omitempty"`       // as action_reason in show -json
	MovedFrom   string          `json:"moved_from,omitempty"`
	Imported    bool            `json:"imported,omitempty"`
	Attributes  []TofuAttribute `json:"attributes,omitempty"` // those that differ
	At          Position        `json:"at,omitzero"`          // the block, unless it is gone
}

// TofuAttribute is one attribute that would change. The values are for display: JSON,
// "(known after apply)" or "(sensitive value)", cut short when long.
type TofuAttribute struct {
	Name              string   `json:"name"`
	Before            string   `json:"before"`
	After             string   `json:"after"`
	ForcesReplacement bool     `json:"forces_replacement,omitempty"`
	At                Position `json:"at,omitzero"` // the argument, if the configuration sets it
}

// TofuOperation is one finished act on an object. A replacement is a delete and a create.
type TofuOperation struct {
	Action  string `json:"action"` // create, update, delete, import or forget
	Address string `json:"address"`
	Block   string `json:"block"`
	ID      string `json:"id,omitempty"`
	Deposed bool   `json:"deposed,omitempty"` // the old object of a create_before_destroy replacement
	Failed  bool   `json:"failed,omitempty"`
}

// TofuState is a state file that was read or written. A file whose SHA256 no write reported is not the engine's.
type TofuState struct {
	Written   bool     `json:"written,omitempty"`
	Backup    bool     `json:"backup,omitempty"` // a copy of the previous bytes
	Path      string   `json:"path"`             // absolute
	SHA256    string   `json:"sha256"`
	Serial    uint64   `json:"serial"`
	Lineage   string   `json:"lineage"`
	Addresses []string `json:"addresses,omitempty"`
	Outputs   []string `json:"outputs,omitempty"`
}
