// Package place names the 22 places in which Ansible lets a variable be set.
package place

import "slices"

// Place is where a variable is set. A greater Place beats a lesser one.
type Place int

// The places, lowest to highest.
const (
	CommandLine             Place = iota // -u and the like
	RoleDefaults                         // defaults/main.yml
	InventoryGroupVars                   // [web:vars], or vars: in a YAML source or a script
	InventoryGroupVarsAll                // group_vars/all beside the inventory
	PlaybookGroupVarsAll                 // group_vars/all beside the playbook
	InventoryGroupVarsGroup              // group_vars/GROUP beside the inventory
	PlaybookGroupVarsGroup               // group_vars/GROUP beside the playbook
	InventoryHostVars                    // on the host in the source, or by add_host
	InventoryHostVarsFile                // host_vars/HOST beside the inventory
	PlaybookHostVarsFile                 // host_vars/HOST beside the playbook
	Facts
	PlayVars
	VarsPrompt
	VarsFiles
	RoleVars
	BlockVars
	TaskVars
	IncludeVars
	SetFact // and register
	RoleParams
	IncludeParams
	ExtraVars
)

// table gives each place the name that labs and events use, which never changes.
var table = [...]string{
	CommandLine:             "command-line",
	RoleDefaults:            "role-defaults",
	InventoryGroupVars:      "inline-group-vars",
	InventoryGroupVarsAll:   "group-vars-all",
	PlaybookGroupVarsAll:    "playbook-group-vars-all",
	InventoryGroupVarsGroup: "group-vars",
	PlaybookGroupVarsGroup:  "playbook-group-vars",
	InventoryHostVars:       "inline-host-vars",
	InventoryHostVarsFile:   "host-vars",
	PlaybookHostVarsFile:    "playbook-host-vars",
	Facts:                   "facts",
	PlayVars:                "play-vars",
	VarsPrompt:              "vars-prompt",
	VarsFiles:               "vars-files",
	RoleVars:                "role-vars",
	BlockVars:               "block-vars",
	TaskVars:                "task-vars",
	IncludeVars:             "include-vars",
	SetFact:                 "set-fact",
	RoleParams:              "role-params",
	IncludeParams:           "include-params",
	ExtraVars:               "extra-vars",
}

// String gives the name that labs and events use, such as "role-defaults".
func (p Place) String() string { return table[p] }

// Parse finds the place that String names.
func Parse(name string) (Place, bool) {
	for p, row := range table {
		if row == name {
			return Place(p), true
		}
	}
	return 0, false
}

// Names lists every place, lowest to highest.
func Names() []string { return slices.Clone(table[:]) }
