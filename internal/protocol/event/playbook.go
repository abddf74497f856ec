package event

// Outcome is how a task ended on a host, in the word that Ansible's recap uses.
type Outcome string

// The outcomes of a task.
const (
	OK          Outcome = "ok"
	Changed     Outcome = "changed"
	Skipped     Outcome = "skipped"
	Failed      Outcome = "failed"
	Unreachable Outcome = "unreachable"
)

// Task is the outcome of one task or handler on one host. A loop is one Task.
type Task struct {
	Play    string   `json:"play"`
	Name    string   `json:"name"` // as its banner shows it, less the role
	Role    string   `json:"role,omitempty"`
	Module  string   `json:"module"` // the short name, such as "copy"
	Handler bool     `json:"handler,omitempty"`
	At      Position `json:"at,omitzero"`

	Host string `json:"host"` // the inventory name
	// Node is the node that the host's name or ansible_host leads to; empty if there is none.
	Node string `json:"node,omitempty"`
	// RanOn is the node on which the module acted. It is empty for debug, set_fact and others that
	// touch no node, and "control" for a local connection.
	RanOn string `json:"ran_on,omitempty"`

	Outcome Outcome `json:"outcome"`
	// ModuleChanged is what the module itself reported, before changed_when.
	ModuleChanged bool `json:"module_changed,omitempty"`
	// Overridden is set when the task has a changed_when.
	Overridden bool `json:"overridden,omitempty"`
	Ignored    bool `json:"ignored,omitempty"` // failed under ignore_errors, or was rescued
	CheckMode  bool `json:"check_mode,omitempty"`

	Message string   `json:"message,omitempty"` // why it failed or was skipped, or what debug printed
	Paths   []string `json:"paths,omitempty"`   // the files that the module managed
	Command string   `json:"command,omitempty"` // for command, shell, raw and script

	// Fault is set if the task failed on a template or an expression. Its place is that of the fault, which may be in another file.
	Fault *Problem `json:"fault,omitempty"`
	// BadSyntax says that the Fault is one of syntax, which no run could get past.
	BadSyntax bool `json:"bad_syntax,omitempty"`
}

// Recap ends a playbook run. It is sent even when no play matched a host.
type Recap struct {
	Hosts     []HostRecap `json:"hosts"`
	CheckMode bool        `json:"check_mode,omitempty"`
	DiffMode  bool        `json:"diff_mode,omitempty"`
	// Unmatched holds each play's host pattern that matched nothing, as its Message.
	Unmatched []Problem `json:"unmatched,omitempty"`
}

// HostRecap is one line of a recap.
type HostRecap struct {
	Host        string `json:"host"`
	Node        string `json:"node,omitempty"` // as in Task
	OK          int    `json:"ok"`
	Changed     int    `json:"changed"`
	Unreachable int    `json:"unreachable"`
	Failed      int    `json:"failed"`
	Skipped     int    `json:"skipped"`
	Rescued     int    `json:"rescued"`
	Ignored     int    `json:"ignored"`
}
