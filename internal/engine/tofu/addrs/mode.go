package addrs

// Mode is the kind of block that declares a resource.
type Mode int

// The modes: a resource block, a data block, an ephemeral block.
const (
	Managed Mode = iota
	Data
	Ephemeral
)

// String returns the word that states and JSON documents use.
func (m Mode) String() string { return [...]string{"managed", "data", "ephemeral"}[m] }

// Keyword returns the type of the block.
func (m Mode) Keyword() string { return [...]string{"resource", "data", "ephemeral"}[m] }

// ModeOf returns the mode that a block type, or the first word of an address, stands for. It is false for any other word.
func ModeOf(keyword string) (Mode, bool) {
	for _, mode := range []Mode{Managed, Data, Ephemeral} {
		if mode.Keyword() == keyword {
			return mode, true
		}
	}
	return Managed, false
}
