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
