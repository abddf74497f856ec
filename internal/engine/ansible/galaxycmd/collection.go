package galaxycmd

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/yaml"
)

// collection is a folder with a MANIFEST.json, or with the galaxy.yml that one is built from.
type collection struct {
	dir   string
	info  *jinja.Dict
	built bool
}

func readCollection(dir string) (collection, bool) {
	info, built := readDict(filepath.Join(dir, manifestName)).Value("collection_info").(*jinja.Dict)
	if !built {
		info = readDict(filepath.Join(dir, "galaxy.yml"))
	}
	found := collection{dir, info, built}
	_, _, named := splitCollection(found.name())
	return found, named
}

func (c collection) name() string    { return field(c.info, "namespace") + "." + field(c.info, "name") }
func (c collection) version() string { return cmp.Or(field(c.info, "version"), "*") }

// builtIn lists the collections from which the engine has something. They count as installed.
func builtIn() (names []string) {
	for _, m := range modules.Table {
		names = append(names, m.Collection)
	}
	for _, filter := range templar.FilterNames() {
		full := plugin.Full(filter)
		names = append(names, full[:strings.LastIndex(full, ".")])
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" || name == "ansible.builtin" })
}

// collectionRoots are the folders that hold a folder for each namespace.
func (c *command) collectionRoots() (roots []string) {
	for _, path := range slices.Concat(c.paths, c.config.CollectionsPath) {
		if root := plugin.CollectionRoot(path); !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

func (c *command) installCollections(args []string) error {
	_, collections, err := c.wanted(args)
	if err == nil && len(collections) == 0 {
		c.say("Skipping install, no requirements found")
	}
	return cmp.Or(err, c.installAll(collections))
}

func (c *command) installAll(wanted []requirement) error {
	if len(wanted) == 0 {
		return nil
	}
	c.say("Starting galaxy collection install process")
	installed := map[string]bool{}
	for i := 0; i < len(wanted); i++ {
		dependencies, err := c.installCollection(wanted[i], installed)
		if err != nil {
			return err
		}
		for name, versions := range dependencies.All() {
			if !c.noDeps && !installed[jinja.Str(name)] {
				wanted = append(wanted, requirement{source: jinja.Str(name), version: jinja.Str(versions), dependency: true})
			}
		}
	}
	if len(installed) == 0 {
		c.say("Nothing to do. All requested collections are already installed. If you want to reinstall them, consider using `--force`.")
	}
	return nil
}

// present reports whether a version that will do is installed. With -p, only that folder counts.
func (c *command) present(r requirement) bool {
	roots := c.collectionRoots()
	if len(c.paths) > 0 {
		roots = roots[:1]
	}
	return slices.ContainsFunc(roots, func(root string) bool {
		found, ok := readCollection(filepath.Join(root, strings.Replace(r.source, ".", "/", 1)))
		return ok && r.accepts(found.version())
	})
}

// installCollection adds what it installs to installed, and returns what that depends on.
func (c *command) installCollection(r requirement, installed map[string]bool) (*jinja.Dict, error) {
	if _, _, byName := splitCollection(r.source); byName && !python.Exists(r.source) {
		_, _, notSupplied := supplied("collections", r)
		if diag.IsUnsupported(notSupplied) && slices.Contains(builtIn(), r.source) || !c.replaces(r) && !c.upgrade && c.present(r) {
			return nil, nil
		}
	}
	root := c.collectionRoots()[0]
	staged, err := stage(root)
	if err != nil {
		return nil, err
	}
	defer staged.discard()
	if _, err := c.fetch("collections", r, staged.files); err != nil {
		return nil, err
	}
	found, ok := readCollection(staged.files)
	if !ok {
		return nil, diag.Errorf(r.at, "%s is not a collection.", r.source).WithCure("A collection has a galaxy.yml, or a MANIFEST.json, with its namespace and name.")
	}
	if installed[found.name()] || !c.replaces(r) && c.present(requirement{source: found.name(), version: found.version()}) {
		return nil, nil
	}
	if len(installed) == 0 {
		c.say("Process install dependency map\nStarting collection install process")
	}
	dir, title := filepath.Join(root, field(found.info, "namespace"), field(found.info, "name")), found.name()+":"+found.version()
	c.say("Installing '%s' to '%s'", title, dir)
	if !found.built {
		if err := found.build(); err != nil {
			return nil, err
		}
		c.say("Created collection for %s at %s", title, dir)
	}
	if err := staged.moveTo(staged.files, dir); err != nil {
		return nil, err
	}
	c.say("%s was installed successfully", title)
	installed[found.name()] = true
	dependencies, _ := found.info.Value("dependencies").(*jinja.Dict)
	return dependencies, nil
}

// builtInPlace stands for a folder in a listing.
const builtInPlace = "(built into labctl's engine)"

func (c *command) listCollections(args []string) error {
	versions := map[string]map[string]string{}
	add := func(place, name, version string) {
		if len(args) > 0 && args[0] != name {
			return
		}
		if versions[place] == nil {
			versions[place] = map[string]string{}
		}
		versions[place][name] = version
	}
	for _, root := range c.collectionRoots() {
		namespaces, _ := os.ReadDir(root)
		for _, namespace := range namespaces {
			names, _ := os.ReadDir(filepath.Join(root, namespace.Name()))
			for _, name := range names {
				found, _ := readCollection(filepath.Join(root, namespace.Name(), name.Name()))
				add(root, namespace.Name()+"."+name.Name(), found.version())
			}
		}
	}
	if c.format != "human" {
		return c.dumpVersions(versions)
	}
	for _, name := range builtIn() {
		if len(args) > 0 || len(versions) == 0 || versions[builtInPlace] != nil {
			add(builtInPlace, name, "*")
		}
	}
	for _, place := range slices.Sorted(maps.Keys(versions)) {
		names := slices.Sorted(maps.Keys(versions[place]))
		left, right := len("Collection"), len("Version")
		for _, name := range names {
			left, right = max(left, len(name)), max(right, len(versions[place][name]))
		}
		c.say("\n# %s\n%-*s %-*s\n%s %s", place, left, "Collection", right, "Version", strings.Repeat("-", left), strings.Repeat("-", right))
		for _, name := range names {
			c.say("%-*s %-*s", left, name, right, versions[place][name])
		}
	}
	return nil
}

func (c *command) dumpVersions(versions map[string]map[string]string) error {
	all := jinja.NewDict()
	for place, named := range versions {
		listed := jinja.NewDict()
		for name, version := range named {
			listed.Set(name, jinja.DictOf("version", version))
		}
		all.Set(place, listed)
	}
	if c.format == "json" {
		c.say("%s", jinja.ToJSON(all, jinja.JSONOptions{SortKeys: true}))
	} else {
		c.say("%s", yaml.Dump(all, yaml.DumpOptions{}))
	}
	return nil
}
