package command

// command is one row of the table. If run is nil, only the real tool has the command, and it is refused by name.
type command struct {
	name, operands, summary string
	run                     func(*session) int
	lacks                   string // flags that only the real tool has

	// The rest is where the real tools treat a command unlike the others.

	lockNote         string // its name in the note of a lock; by default its own, with a dash
	unlockedHeadline string // for a provider that the lock file lacks
	installs         bool   // it looks for providers, and not for them in the lock file
	validates        bool   // it reports all errors at once, and takes any locked version of a provider
	rootOnly         bool   // it reads no module but the root
	anyStateFile     bool   // -state holds with a remote backend too
	editsAddresses   bool   // to it, a provider that is not installed is a failure to load the state
}

func commands() []command {
	return []command{
		{name: "init", summary: "Prepare a folder: modules, backend and providers", run: (*session).init,
			lacks: "plugin-dir json", lockNote: "migration state", installs: true},
		{name: "validate", summary: "Check the configuration, without variables or state", run: (*session).validate,
			lacks: "query", validates: true},
		{name: "plan", summary: "Show what an apply would do", run: (*session).plan,
			lacks: "invoke deprecation", lockNote: "OperationTypePlan"},
		{name: "apply", operands: "[PLAN]", summary: "Make the real objects match the configuration, or carry out a saved plan", run: (*session).apply,
			lacks: "invoke deprecation", lockNote: "OperationTypeApply"},
		{name: "destroy", summary: "Destroy the objects in the state", run: (*session).destroy,
			lacks: "deprecation", lockNote: "OperationTypeApply"},
		{name: "refresh", summary: "Update the state to match the real objects, without asking", run: (*session).refresh,
			lockNote: "OperationTypeRefresh"},
		{name: "test", summary: "Run the test files, and destroy what they make", run: (*session).test,
			lacks: "junit-xml cloud-run"},
		{name: "show", operands: "[FILE]", summary: "Print the state or a saved plan", run: (*session).show,
			lacks: "config module", unlockedHeadline: "Failed to load plugin schemas"},
		{name: "output", operands: "[NAME]", summary: "Print the outputs in the state", run: (*session).output,
			rootOnly: true},
		{name: "console", summary: "Evaluate expressions", run: (*session).console},
		{name: "fmt", operands: "[PATH...]", summary: "Rewrite files in the standard layout", run: (*session).format},
		{name: "graph", summary: "Print the dependency graph in DOT", run: (*session).graph,
			lacks: "plan draw-cycles verbose module-depth"},
		{name: "import", operands: "ADDRESS ID", summary: "Bind an existing object to an address", run: (*session).importObject,
			lacks: "config", lockNote: "OperationTypeInvalid"},
		{name: "taint", operands: "ADDRESS", summary: "Mark an instance for replacement", run: func(s *session) int { return s.taint(true) }},
		{name: "untaint", operands: "ADDRESS", summary: "Take that mark away", run: func(s *session) int { return s.taint(false) }},
		{name: "state list", operands: "[ADDRESS...]", summary: "List the instances in the state", run: (*session).stateList,
			rootOnly: true, anyStateFile: true},
		{name: "state show", operands: "ADDRESS", summary: "Print one instance", run: (*session).stateShow,
			lacks: "json", anyStateFile: true},
		{name: "state mv", operands: "FROM TO", summary: "Change addresses in the state", run: (*session).stateMove,
			lacks: "backup-out", anyStateFile: true, editsAddresses: true},
		{name: "state rm", operands: "ADDRESS...", summary: "Forget instances, and leave their objects", run: (*session).stateRemove,
			anyStateFile: true, editsAddresses: true},
		{name: "state pull", summary: "Print the state file", run: (*session).statePull},
		{name: "state push", operands: "FILE", summary: "Replace the state with a file", run: (*session).statePush},
		{name: "state replace-provider", operands: "FROM TO", summary: "Change the provider that objects are recorded with", run: (*session).stateReplaceProvider,
			anyStateFile: true},
		{name: "workspace list", summary: "List the workspaces", run: (*session).workspaceList},
		{name: "workspace show", summary: "Print the selected workspace", run: (*session).workspaceShow},
		{name: "workspace new", operands: "NAME", summary: "Make a workspace and select it", run: (*session).workspaceNew},
		{name: "workspace select", operands: "NAME", summary: "Select a workspace", run: (*session).workspaceSelect},
		{name: "workspace delete", operands: "NAME", summary: "Delete a workspace", run: (*session).workspaceDelete},
		{name: "get", summary: "Install the modules", run: (*session).get,
			lacks: "json"},
		{name: "modules", summary: "List the modules that are called (Terraform only)", run: (*session).modules},
		{name: "providers", summary: "List the providers that the configuration and the state need", run: (*session).providers},
		{name: "providers schema", summary: "Print the types of those providers, with -json", run: (*session).providersSchema},
		{name: "force-unlock", operands: "ID", summary: "Remove a lock that was left behind in a remote backend", run: (*session).forceUnlock},
		{name: "version", summary: "Print the version", run: (*session).version},
		{name: "env"}, {name: "login"}, {name: "logout"}, {name: "metadata"}, {name: "query"}, {name: "stacks"},
		{name: "providers lock"}, {name: "providers mirror"}, {name: "state identities"},
	}
}
