package templar

import "labctl/internal/engine/ansible/jinja"

// Deprecation is a use that still works, but that a later version of Ansible will not allow.
type Deprecation struct {
	Message string // in Ansible's words, since a registered result holds it
	Removal string // the version, such as "2.24"
	Instead string // what to write; may be empty
}

// deprecate tells of a use that goes with ansible-core 2.23, as all those in the template language do.
func (t Templar) deprecate(message string) {
	if deprecate := t.env().Deprecate; deprecate != nil {
		deprecate(Deprecation{Message: message, Removal: "2.23"})
	}
}

func (l library) Deprecated(message string) { l.deprecate(message) }

func (l library) Used(scope jinja.Scope, name string) {
	for l.Env != nil && l.Env.Use != nil {
		file, inFile := scope.(fileScope)
		if !inFile {
			l.Env.Use(scope, name)
			return
		} else if file.Vars.Has(name) {
			return
		}
		scope = file.Scope
	}
}

func (l library) Extensions() jinja.Extensions { return l.env().Extensions }
