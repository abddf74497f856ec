package playbook

import (
	"os"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/protocol/event"
)

// addPlugins notes the modules and plugins beside a playbook or in a role. Most are refused only where they
// are used, but Ansible runs vars plugins and some callbacks without being asked.
func (l *Loader) addPlugins(dir string, at event.Position) error {
	l.Plugins.AddProject(dir)
	for _, path := range l.Plugins.Files("callback") {
		l.Report.Warnf("Skipping callback plugin '%s', unable to load", path)
	}
	for _, path := range l.Plugins.Files("vars") {
		if text, _ := os.ReadFile(path); !strings.Contains(string(text), "REQUIRES_ENABLED = True") {
			return diag.Unsupportedf(at, "Loading a vars plugin, such as %s,", path)
		}
	}
	return nil
}
