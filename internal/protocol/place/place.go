// Package place names the 22 places in which Ansible lets a variable be set.
package place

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

// table gives each place the name that labs and events use, which never changes, and a title for people.
var table = [...]struct{ name, title string }{
	CommandLine:             {"command-line", "a command-line option"},
	RoleDefaults:            {"role-defaults", "role defaults"},
	InventoryGroupVars:      {"inline-group-vars", "group vars inside the inventory source"},
	InventoryGroupVarsAll:   {"group-vars-all", "group_vars/all beside the inventory"},
	PlaybookGroupVarsAll:    {"playbook-group-vars-all", "group_vars/all beside the playbook"},
	InventoryGroupVarsGroup: {"group-vars", "group_vars/GROUP beside the inventory"},
	PlaybookGroupVarsGroup:  {"playbook-group-vars", "group_vars/GROUP beside the playbook"},
	InventoryHostVars:       {"inline-host-vars", "host vars inside the inventory source"},
	InventoryHostVarsFile:   {"host-vars", "host_vars/HOST beside the inventory"},
	PlaybookHostVarsFile:    {"playbook-host-vars", "host_vars/HOST beside the playbook"},
	Facts:                   {"facts", "host facts"},
	PlayVars:                {"play-vars", "play vars"},
	VarsPrompt:              {"vars-prompt", "vars_prompt"},
	VarsFiles:               {"vars-files", "vars_files"},
	RoleVars:                {"role-vars", "role vars"},
	BlockVars:               {"block-vars", "block vars"},
	TaskVars:                {"task-vars", "task vars"},
	IncludeVars:             {"include-vars", "include_vars"},
	SetFact:                 {"set-fact", "set_fact or register"},
	RoleParams:              {"role-params", "a role parameter"},
	IncludeParams:           {"include-params", "an include parameter"},
	ExtraVars:               {"extra-vars", "extra vars (-e)"},
}

// String gives the name that labs and events use, such as "role-defaults".
func (p Place) String() string { return table[p].name }

// Title names the place in a sentence.
func (p Place) Title() string { return table[p].title }

// Parse finds the place that String names.
func Parse(name string) (Place, bool) {
	for p, row := range table {
		if row.name == name {
			return Place(p), true
		}
	}
	return 0, false
}

// Names lists every place, lowest to highest.
func Names() []string {
	names := make([]string, len(table))
	for p, row := range table {
		names[p] = row.name
	}
	return names
}
