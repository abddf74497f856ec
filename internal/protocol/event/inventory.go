package event

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"labctl/internal/base/message"
)

// Inventory is an inventory as a tool loaded it.
type Inventory struct {
	Sources []string        `json:"sources,omitempty"`
	Files   []InventoryFile `json:"files"`
	Hosts   []string        `json:"hosts,omitempty"`
	Groups  []Group         `json:"groups,omitempty"`
	// Merge is set under hash_behaviour = merge.
	Merge bool `json:"merge,omitempty"`
}

// Group is a group of an inventory.
type Group struct {
	Name     string   `json:"name"`
	Hosts    []string `json:"hosts,omitempty"` // its own, not its children's
	Children []string `json:"children,omitempty"`
	Depth    int      `json:"depth"`
	Priority int      `json:"priority"`
}

// InventoryFile is a file that loading an inventory came across.
type InventoryFile struct {
	Path   string `json:"path"`
	Read   bool   `json:"read"`
	Reason string `json:"reason"` // how it was read, or why it was skipped
	// Wording is Reason as data, if it can be translated.
	Wording *message.Message `json:"wording,omitempty"`
	// Broken is set for a source that did not parse; Line is where, if that is known.
	Broken bool `json:"broken,omitempty"`
	Line   int  `json:"line,omitempty"`
}

// Variable is every setting of a watched variable that a host could see, at a task or in the inventory.
type Variable struct {
	Name     string    `json:"name"`
	Host     string    `json:"host"`
	Task     string    `json:"task,omitempty"` // empty for the inventory alone
	At       Position  `json:"at,omitzero"`    // of the task
	Settings []Setting `json:"settings"`       // lowest to highest: the last one wins
	// Value is the winner's value after templating.
	Value json.RawMessage `json:"value,omitempty"`
	// Digest is set when Value is Concealed. It is the Digest of the real value, so that a check can compare it.
	Digest string `json:"digest,omitempty"`
}

// Concealed is the JSON that stands for a value which is vaulted, set under no_log, or made from either.
const Concealed = `"(secret)"`

// Conceal replaces the value by its digest.
func (v *Variable) Conceal() {
	if v.Value != nil {
		v.Digest, v.Value = Digest(v.Value), json.RawMessage(Concealed)
	}
}

// Digest is the same for any two spellings of one JSON value.
func Digest(value []byte) string {
	var decoded any
	if json.Unmarshal(value, &decoded) == nil {
		value, _ = json.Marshal(decoded) // what was decoded can be encoded
	}
	sum := sha256.Sum256(value)
	return hex.EncodeToString(sum[:])
}

// Setting is one place that sets a variable.
type Setting struct {
	Place string          `json:"place"`
	Scope string          `json:"scope,omitempty"` // the group, host or role
	At    Position        `json:"at,omitzero"`
	Value json.RawMessage `json:"value"` // as written
}
