package galaxycmd

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/mod/semver"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
)

// requirement is a role or collection to install.
type requirement struct {
	name       string // of a role's folder
	source     string // a name, a path or a URL
	version    string // of a collection, a range of versions
	git        bool
	dependency bool // another requirement brought it in
	at         event.Position
}

func field(d *jinja.Dict, key string) string {
	if d.Value(key) == nil {
		return ""
	}
	return jinja.Str(d.Value(key))
}

// roleRequirement reads "SOURCE[,VERSION[,NAME]]", or the same as a dictionary.
func roleRequirement(item jinja.Value, at event.Position) requirement {
	r := requirement{at: at}
	if d, isDict := item.(*jinja.Dict); isDict {
		r.name, r.version, r.git = cmp.Or(field(d, "name"), field(d, "role")), field(d, "version"), field(d, "scm") == "git"
		r.source = cmp.Or(field(d, "src"), r.name)
	} else {
		parts := append(strings.Split(jinja.Str(item), ","), "", "")
		r.source, r.version, r.name = strings.TrimSpace(parts[0]), strings.TrimSpace(parts[1]), strings.TrimSpace(parts[2])
	}
	if r.name == "" || r.name == r.source {
		r.name = r.source
		if strings.ContainsAny(r.source, ":@") {
			r.name = strings.TrimSuffix(strings.TrimSuffix(path.Base(r.source), ".git"), ".tar.gz")
		}
	}
	return r.withScheme()
}

// collectionRequirement reads "NAME[:RANGE]", a path or a URL, or the same as a dictionary.
func collectionRequirement(item jinja.Value, at event.Position) requirement {
	r := requirement{at: at, source: jinja.Str(item)}
	if d, isDict := item.(*jinja.Dict); isDict {
		r.source, r.version, r.git = cmp.Or(field(d, "name"), field(d, "source")), field(d, "version"), field(d, "type") == "git"
		if kind := field(d, "type"); kind != "" && kind != "galaxy" {
			r.source = cmp.Or(field(d, "source"), r.source)
		}
	} else if strings.HasPrefix(r.source, "git+") {
		r.source, r.version, _ = strings.Cut(r.source, ",")
	} else if cut := strings.IndexAny(r.source, ":=<>!"); cut > 0 && !strings.Contains(r.source, "/") {
		r.source, r.version = r.source[:cut], strings.TrimPrefix(r.source[cut:], ":")
	}
	return r.withScheme()
}

func (r requirement) withScheme() requirement {
	if source, isGit := strings.CutPrefix(r.source, "git+"); isGit {
		r.source, r.git = source, true
	}
	return r
}

// replaces reports whether what is installed already is to be overwritten.
func (c *command) replaces(r requirement) bool { return c.forceDeps || c.force && !r.dependency }

// wanted gives what the arguments, or the requirements file, name.
func (c *command) wanted(args []string) (roles, collections []requirement, err error) {
	switch {
	case len(args) > 0 && c.requirements != "":
		return nil, nil, errorf("Give names or -r, not both.")
	case c.requirements != "":
		return readRequirements(c.requirements)
	case len(args) == 0:
		return nil, nil, errorf("Nothing was named to install.").WithCure("Give a name, or -r requirements.yml.").WithExit(diag.ExitOptions)
	}
	for _, arg := range args {
		roles, collections = append(roles, roleRequirement(arg, event.Position{})), append(collections, collectionRequirement(arg, event.Position{}))
	}
	return roles, collections, nil
}

func readRequirements(file string) (roles, collections []requirement, err error) {
	document, err := yaml.LoadFile(file, yaml.Options{Data: true})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, errorf("The requirements file '%s' does not exist.", file)
	} else if err != nil {
		return nil, nil, err
	}
	const shape = "List roles under `roles:` and collections under `collections:`, each after a dash."
	top := event.Position{File: file, Line: 1}
	sections, isDict := document.(*jinja.Dict)
	if document == nil {
		return nil, nil, diag.Errorf(top, "No requirements found in file '%s'.", file).WithCure(shape)
	} else if !isDict {
		sections = jinja.DictOf("roles", document)
	}
	for key, value := range sections.All() {
		list, isList := value.(*jinja.List)
		if key != "roles" && key != "collections" || !isList && value != nil {
			return nil, nil, diag.Errorf(top, "%s is not a list of roles or of collections.", key).WithCure(shape)
		}
		for i := 0; isList && i < len(list.Items); i++ {
			read, into := roleRequirement, &roles
			if key == "collections" {
				read, into = collectionRequirement, &collections
			}
			r := read(list.Items[i], list.Pos(i))
			if d, _ := list.Items[i].(*jinja.Dict); d.Has("include") {
				return nil, nil, diag.Unsupportedf(r.at, "An include in a requirements file")
			} else if r.source == "" {
				return nil, nil, diag.Errorf(r.at, "This entry has no name.").WithCure("Write `- name: NAME`.")
			}
			*into = append(*into, r)
		}
	}
	return roles, collections, nil
}

func compareVersions(a, b string) int {
	return semver.Compare("v"+strings.TrimPrefix(a, "v"), "v"+strings.TrimPrefix(b, "v"))
}

// accepts reports whether a version is in the requirement's range, such as ">=1.0,<2".
func (r requirement) accepts(version string) bool {
	for bound := range strings.SplitSeq(r.version, ",") {
		bound = strings.TrimSpace(bound)
		limit := strings.TrimLeft(bound, "<>=! ")
		operator, order := strings.TrimSpace(strings.TrimSuffix(bound, limit)), compareVersions(version, limit)
		holds := map[string]bool{"": order == 0, "=": order == 0, "==": order == 0, "!=": order != 0, ">": order > 0, ">=": order >= 0, "<": order < 0, "<=": order <= 0}
		if limit != "" && limit != "*" && !holds[operator] {
			return false
		}
	}
	return true
}
