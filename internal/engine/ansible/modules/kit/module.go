// Package kit is what modules are written with: their description, their arguments and results, and
// the means to act on a node without touching the state of the process that hosts them.
package kit

import "slices"

// Module describes one Ansible module and holds its code.
type Module struct {
	Name       string
	Collection string   // empty for ansible.builtin
	Aliases    []string // other short names
	Options    []Option
	// Shared are further options, which it has in common with its kin.
	Shared []Option
	// Attributes adds the options that all modules which write a file share: mode, owner, group and so on.
	Attributes bool
	// Exclusive lists the sets of options of which at most one may be given.
	Exclusive [][]string
	// FreeForm modules take a command line, which arrives as the argument named by RawParams.
	FreeForm bool
	// Open modules hand unknown options on to another module, which judges them.
	Open  bool
	Check CheckSupport
	// NoAsync is set for the modules that Ansible refuses to run in the background.
	NoAsync bool
	// Packages is set for the modules that need a node with programs of its own, which the sandbox only borrows.
	Packages bool
	// Order gives the keys of each form that a result takes, in Ansible's order, which shows when a result is
	// put into text. An entry that starts with "KEY:" is for the dictionaries under that key.
	Order []string
	// Invocation lists, in Ansible's order, the arguments that a loop's result shows after those that were given.
	// NAME=YAML has a default that Options lacks, and NAME=? the value in the result. Other options follow.
	Invocation string

	// Program is the file of a module that the project supplies, which has no options, Control or Run.
	Program []byte

	// Control runs on the control node. When it is nil, the arguments go straight to Run.
	Control func(*Control) (Result, error)
	// Run runs on the managed node.
	Run func(*Task) (Result, error)
}

// NoInvocation is the Invocation of a module whose result never shows its arguments.
const NoInvocation = "-"

// RawParams is the name of a free-form module's command line among its arguments.
const RawParams = "_raw_params"

// CheckSupport says what a module does in check mode.
type CheckSupport int

// The degrees of support for check mode.
const (
	CheckFull    CheckSupport = iota // predicts its change
	CheckPartial                     // predicts it for some arguments, and is skipped for others
	CheckNone                        // is skipped
)

// Type is what an option's value is converted to.
type Type int

// The types of options.
const (
	Str Type = iota
	Bool
	Int
	Float
	Path      // text in which the node expands ~ and $NAME, and which it locates
	LoosePath // a Path that is not located, as it is relative to something else
	HomePath  // a Path whose ~ is the account's home whatever $HOME is, unless the task has remote_src
	List      // of strings; text is split at commas
	Dict      // of strings
	Dicts     // a list of Dict
	Mode      // a permission: a number becomes its octal digits
	Text      // text as it is, a list or dictionary as JSON
)

// Option describes one argument of a module.
type Option struct {
	Name     string
	Type     Type
	Aliases  []string
	Required bool
	Default  string // as a user would write it; empty means none
	Choices  []string
	// Lacking marks an option that Ansible has and we refuse, unless it is given its default.
	Lacking bool
}

var attributeOptions = []Option{
	{Name: "mode", Type: Mode},
	{Name: "owner"},
	{Name: "group"},
	{Name: "seuser"},
	{Name: "serole"},
	{Name: "selevel"},
	{Name: "setype"},
	{Name: "attributes", Aliases: []string{"attr"}},
	{Name: "unsafe_writes", Type: Bool},
}

// OwnOptions returns the module's options, less those that Attributes adds.
func (m *Module) OwnOptions() []Option { return slices.Concat(m.Options, m.Shared) }

// AllOptions returns every option of the module.
func (m *Module) AllOptions() []Option {
	if !m.Attributes {
		return m.OwnOptions()
	}
	return slices.Concat(m.Options, m.Shared, attributeOptions)
}

// FullName returns the name with its collection, such as "ansible.builtin.copy".
func (m *Module) FullName() string {
	if m.Collection == "" {
		return "ansible.builtin." + m.Name
	}
	return m.Collection + "." + m.Name
}
