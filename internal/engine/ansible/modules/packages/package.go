// Package packages holds the modules that install software with the node's package manager.
package packages

import (
	"strings"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules/facts"
	"labctl/internal/engine/ansible/modules/kit"
)

// Package hands its task to the module of the node's package manager.
var Package = kit.Module{
	Name: "package", Open: true, Packages: true, Control: choosePackageManager,
	Options: []kit.Option{{Name: "use", Default: "auto"}},
	Run:     func(*kit.Task) (kit.Result, error) { return kit.Result{"manager": facts.PackageManager()}, nil },
}

func choosePackageManager(c *kit.Control) (kit.Result, error) {
	manager := c.Str("use")
	if chosen, ok := c.Host.Variable("ansible_package_use"); ok && manager == "auto" {
		manager = jinja.Str(chosen)
	}
	if manager == "auto" {
		found, err := c.Ask()
		if err != nil || found.Failed() {
			return found, err
		}
		manager, _ = found["manager"].(string)
	}
	result, known, err := c.Delegate(manager, "use")
	if !known {
		return nil, kit.Fail(`Could not find a matching action for the "%s" package manager.`, manager)
	}
	return result, err
}

// Facts lists the installed packages.
var Facts = kit.Module{
	Name: "package_facts", Packages: true, Run: runFacts,
	Options: []kit.Option{
		{Name: "manager", Type: kit.List, Default: "auto"},
		{Name: "strategy", Default: "first", Choices: []string{"first", "all"}},
	},
}

func runFacts(t *kit.Task) (kit.Result, error) {
	installed, usable := map[string][]kit.Result{}, false
	for _, manager := range t.List("manager") {
		if manager == "auto" {
			manager = facts.PackageManager()
		}
		var argv, keys []string
		switch strings.ToLower(manager) {
		case "apt":
			argv = []string{"dpkg-query", "-W", "-f", `${db:Status-Status}\t${Package}\t${Version}\t${Architecture}\t${Section}\tapt\n`}
			keys = []string{"name", "version", "arch", "category", "source"}
		case "rpm", "dnf", "dnf5", "yum", "zypper":
			argv = []string{"rpm", "-qa", "--qf", `installed\t%{NAME}\t%{VERSION}\t%{RELEASE}\t%{ARCH}\trpm\n`}
			keys = []string{"name", "version", "release", "arch", "source"}
		default:
			return nil, kit.Lack("The package manager %q", manager)
		}
		out, err := t.Run(argv...)
		if err != nil || out.Code != 0 {
			continue
		}
		for _, line := range kit.Lines(out.Stdout) {
			if fields := strings.Split(line, "\t"); len(fields) == len(keys)+1 && fields[0] == "installed" {
				entry := kit.Result{}
				for i, key := range keys {
					entry[key] = fields[i+1]
				}
				installed[fields[1]] = append(installed[fields[1]], entry)
			}
		}
		usable = true
		if t.Str("strategy") == "first" {
			break
		}
	}
	if !usable {
		return nil, kit.Fail("Could not detect a supported package manager from the following list: %s", strings.Join(t.List("manager"), ", "))
	}
	return kit.Result{"ansible_facts": kit.Result{"packages": installed}}, nil
}
