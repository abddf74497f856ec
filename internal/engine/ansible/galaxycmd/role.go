package galaxycmd

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
)

const installInfo = "meta/.galaxy_install_info"

func (c *command) rolesPath() []string { return slices.Concat(c.paths, c.config.RolesPath) }

// readDict gives nothing for a file that is missing, or is no dictionary.
func readDict(path string) *jinja.Dict {
	document, _ := yaml.LoadFile(path, yaml.Options{Data: true})
	d, _ := document.(*jinja.Dict)
	return d
}

// metaFile is what makes a folder a role, or "" if it has none.
func metaFile(dir string) string {
	for _, name := range []string{"meta/main.yml", "meta/main.yaml"} {
		if path := filepath.Join(dir, name); python.Exists(path) {
			return path
		}
	}
	return ""
}

func roleVersion(dir string) string {
	return field(readDict(filepath.Join(dir, installInfo)), "version")
}

func titled(name, version string) string {
	if version == "" {
		return name
	}
	return name + " (" + version + ")"
}

func (c *command) installRoles(args []string) error {
	roles, collections, err := c.wanted(args)
	if err != nil {
		return err
	}
	if c.requirements == "" {
		collections = nil
	} else if len(collections) > 0 && (c.typed || len(c.paths) > 0) {
		if !c.typed {
			c.report.Warnf("The collections in %s are ignored, because -p is given. Run: ansible-galaxy collection install -r %[1]s", c.requirements)
		}
		collections = nil
	}
	if len(roles)+len(collections) == 0 {
		c.say("Skipping install, no requirements found")
	}
	if len(roles) > 0 {
		c.say("Starting galaxy role install process")
	}
	for i := 0; i < len(roles); i++ {
		dependencies, err := c.installRole(roles[i])
		if err != nil && (!c.goOn || diag.IsUnsupported(err)) {
			return err
		} else if err != nil {
			c.report.Warn(err)
		}
		for _, d := range dependencies {
			if !slices.ContainsFunc(roles, func(r requirement) bool { return r.name == d.name }) {
				c.say("- adding dependency: %s", titled(d.name, d.version))
				roles = append(roles, d)
			}
		}
	}
	return c.installAll(collections)
}

// installRole returns the roles that the new one depends on.
func (c *command) installRole(r requirement) ([]requirement, error) {
	if !filepath.IsLocal(r.name) || filepath.Clean(r.name) == "." {
		return nil, diag.Errorf(r.at, "%s cannot be the name of a role's folder.", r.name).WithCure("Give it a name, as in: %s,,my_role", r.source)
	}
	parent := c.rolesPath()[0]
	dir := filepath.Join(parent, r.name)
	switch had := roleVersion(dir); {
	case !python.Exists(dir):
	case c.replaces(r):
		c.say("- changing role %s from %s to %s", r.name, had, cmp.Or(r.version, "unspecified"))
	case !python.Exists(filepath.Join(dir, installInfo)):
		return nil, diag.Errorf(r.at, "The role %s appears to already exist, in %s.", r.name, parent).WithCure("--force replaces it.")
	case r.version == "" || r.version == had:
		c.say("- %s is already installed, skipping.", titled(r.name, had))
		return nil, nil
	default:
		c.report.Warnf("- %s (%s) is already installed - use --force to change version to %s", r.name, had, r.version)
		return nil, nil
	}
	staged, err := stage(parent)
	if err != nil {
		return nil, err
	}
	defer staged.discard()
	version, err := c.fetch("roles", r, staged.files)
	if err != nil {
		return nil, err
	}
	top := staged.files
	if inner, _ := os.ReadDir(top); metaFile(top) == "" && len(inner) == 1 {
		top = filepath.Join(top, inner[0].Name())
	}
	if metaFile(top) == "" {
		return nil, diag.Errorf(r.at, "%s does not appear to have a meta/main.yml file.", r.source).WithCure("A role that is to be installed needs one.")
	}
	c.say("- extracting %s to %s", r.name, dir)
	info := yaml.Dump(jinja.DictOf("install_date", time.Now().UTC().Format(time.ANSIC), "version", version), yaml.DumpOptions{})
	if err := os.WriteFile(filepath.Join(top, installInfo), []byte(info), 0o666); err != nil {
		return nil, err
	}
	if err := staged.moveTo(top, dir); err != nil {
		return nil, err
	}
	c.say("- %s was installed successfully", titled(r.name, version))
	return c.roleDependencies(dir), nil
}

func (c *command) roleDependencies(dir string) (found []requirement) {
	items, _ := jinja.Items(readDict(metaFile(dir)).Value("dependencies"))
	for _, item := range items {
		// A plain name is a role of the project's own, which Galaxy would not know.
		if r := roleRequirement(item, event.Position{}); !c.noDeps && strings.ContainsAny(r.source, "./") {
			r.dependency = true
			found = append(found, r)
		}
	}
	return found
}

func (c *command) listRoles(args []string) error {
	usable, found := false, false
	for _, parent := range c.rolesPath() {
		entries, err := os.ReadDir(parent)
		if err != nil {
			c.report.Warnf("- the configured path %s does not exist.", parent)
			continue
		}
		usable = true
		if len(args) == 0 || python.Exists(filepath.Join(parent, args[0])) {
			c.say("# %s", parent)
		}
		for _, entry := range entries {
			if dir := filepath.Join(parent, entry.Name()); metaFile(dir) != "" && (len(args) == 0 || args[0] == entry.Name()) {
				c.say("- %s, %s", entry.Name(), cmp.Or(roleVersion(dir), "(unknown version)"))
				found = true
			}
		}
		if found && len(args) > 0 {
			return nil
		}
	}
	if len(args) > 0 {
		c.report.Warnf("- the role %s was not found", args[0])
	}
	if !usable {
		return errorf("- None of the provided paths were usable.").WithCure("Name the folder of roles with -p.").WithExit(diag.ExitOptions)
	}
	return nil
}

func (c *command) removeRoles(names []string) error {
	if len(names) == 0 {
		return errorf("Name the role to remove.").WithExit(diag.ExitOptions)
	}
	for _, name := range names {
		i := slices.IndexFunc(c.rolesPath(), func(parent string) bool { return metaFile(filepath.Join(parent, name)) != "" })
		if i < 0 || !filepath.IsLocal(name) {
			c.say("- %s is not installed, skipping.", name)
			continue
		}
		if err := os.RemoveAll(filepath.Join(c.rolesPath()[i], name)); err != nil {
			return err
		}
		c.say("- successfully removed %s", name)
	}
	return nil
}
