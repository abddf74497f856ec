package labs

import (
	"io/fs"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"labctl/internal/base/glob"
	"labctl/internal/base/suggest"
	"labctl/internal/lab/answers"
	"labctl/internal/lab/check"
	"labctl/internal/lab/decode"
	"labctl/internal/protocol/wire"
)

// validate fills in defaults, and reports what the types of the keys do not rule out.
func (l *Lab) validate() {
	if l.at.Key("format").Present() && l.Format != Format {
		l.at.Key("format").Errorf("write format = %d.", Format)
	}
	if title, isText := l.at.Table()["title"].(string); isText && strings.TrimSpace(title) == "" {
		l.at.Key("title").Errorf("the title is empty: give the lab a name for people.")
	}
	if l.Ansible != "" && !regexp.MustCompile(`^2\.\d+(\.\d+)?$`).MatchString(l.Ansible) {
		l.at.Key("ansible").Errorf(`ansible = %q is no version of ansible-core: write one such as "2.17".`, l.Ansible)
	}
	for i, pattern := range l.Generated {
		if !glob.Valid(pattern) {
			l.at.Key("generated").Index(i).Errorf("bad glob %q: close its brackets, or escape them with a backslash.", pattern)
		}
	}
	for _, floor := range []struct {
		key, least string
		low        bool
	}{
		{"memory", "32MB", l.Limits.Memory < 32<<20}, {"disk", "1MB", l.Limits.Disk < 1<<20},
		{"processes", "32", l.Limits.Processes < 32}, {"files", "1", l.Limits.Files < 1},
	} {
		if floor.low {
			l.at.Key("limits").Key(floor.key).Errorf("%s must be at least %s, or nothing can run.", floor.key, floor.least)
		}
	}
	if l.HiddenPoints < 0 {
		l.at.Key("hidden_points").Errorf("points cannot be negative.")
	}
	l.validateNodes()
	l.validatePackages()
	l.validateCloud()
	l.validateFixed()

	outline := check.Outline{Cloud: l.Cloud != "", Network: l.Network, Nodes: l.NodeNames()}
	asked := map[string]bool{}
	for i := range l.Steps {
		l.validateStep(l.at.Key("steps").Index(i), &l.Steps[i], outline, asked)
		outline.Earlier = append(outline.Earlier, l.Steps[i].ID)
	}
	l.validateRequirements()
	if l.at.Key("steps").Present() && (l.HiddenPoints == 0 || len(l.Steps) == 0) && !slices.ContainsFunc(l.Steps, func(s Step) bool { return len(s.Checks) > 0 }) {
		l.at.Key("steps").Errorf("the lab has nothing to grade: give a step a [[steps.checks]] table.")
	}
	for _, name := range slices.Sorted(maps.Keys(l.Mistakes)) {
		if id := l.Mistakes[name]; !slices.Contains(outline.Earlier, id) {
			l.at.Key("mistakes").Key(name).Errorf("unknown step %q: name the step that this mistake must fail.%s", id, suggest.Hint(id, outline.Earlier))
		}
	}
}

// madeOf reports whether a name starts with a letter and holds only letters, digits and the given others.
func madeOf(name, others string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789"+others) == ""
}

func (l *Lab) validateNodes() {
	taken := map[string]string{"localhost": wire.Control}
	for _, name := range l.NodeNames() {
		taken[name] = name
	}
	for _, name := range l.NodeNames() {
		at, node := l.at.Key("nodes").Key(name), l.Nodes[name]
		if !madeOf(name, "-") || len(name) > 63 || name == "localhost" {
			at.Errorf("%q cannot name a node: use a host name of lower-case letters, digits and hyphens, and put others in aliases.", name)
		}
		for i, alias := range node.Aliases {
			_, notAddress := netip.ParseAddr(alias)
			if owner, used := taken[alias]; used {
				at.Key("aliases").Index(i).Errorf("%q already names the node %s.", alias, owner)
			} else if notAddress != nil && !madeOf("a"+strings.ToLower(alias), "-._") || alias == "" {
				at.Key("aliases").Index(i).Errorf("the alias %q is neither a host name nor an address.", alias)
			}
			taken[alias] = name
		}
		for i, user := range node.Users {
			if name == wire.Control {
				at.Key("users").Errorf("control has one user, %s: leave users out.", wire.Learner)
			} else if !madeOf(user, "-_") || len(user) > 32 {
				at.Key("users").Index(i).Errorf("%q cannot name a user: use lower-case letters, digits, - and _.", user)
			}
		}
		for i := range node.Files {
			if folder := &node.Files[i]; cleanPath(at.Key("files"), folder) {
				if info, err := fs.Stat(l.FS, *folder); err != nil || !info.IsDir() {
					at.Key("files").Errorf("the lab has no folder %q.", *folder)
				}
			}
		}
	}
}

// cleanPath tidies a relative path, and reports one that leads out of its folder.
func cleanPath(at decode.At, name *string) bool {
	if *name == "" {
		return false
	}
	cleaned := path.Clean(*name)
	if !fs.ValidPath(cleaned) || cleaned == "." || strings.Contains(cleaned, `\`) {
		at.Errorf(`%q must be a path within the folder, with forward slashes, such as "steps/first".`, *name)
		return false
	}
	*name = cleaned
	return true
}

func (l *Lab) validateStep(at decode.At, step *Step, outline check.Outline, asked map[string]bool) {
	switch {
	case slices.Contains(outline.Earlier, step.ID) && step.ID != "":
		at.Key("id").Errorf("an earlier step has the id %q: give each its own.", step.ID)
	case at.Key("id").Present() && !answers.ValidID(step.ID):
		at.Key("id").Errorf("the id %q may hold only lower-case letters, digits and hyphens.", step.ID)
	}
	if step.Run != "" && step.Script != "" {
		at.Key("script").Errorf("a step has run or script, not both: split it in two.")
	}
	if step.Timeout == 0 {
		step.Timeout = defaultTimeout
	}
	cleanPath(at.Key("script"), &step.Script)
	cleanPath(at.Key("files"), &step.Files)
	for i, id := range step.Needs {
		outline.EarlierStep(at.Key("needs").Index(i), id)
	}
	for i := range step.Before {
		if step.Before[i].Node == "" {
			step.Before[i].Node = wire.Control
		}
		outline.Node(at.Key("before").Index(i).Key("node"), step.Before[i].Node)
	}
	outline.HasCommand = step.Run != "" || step.Script != ""
	for _, c := range step.Checks {
		if c.Spec == nil {
			continue
		}
		common := c.Base()
		outline.Node(common.At.Key("node"), common.Node)
		if common.Points < 0 {
			common.At.Key("points").Errorf("points cannot be negative.")
		}
		c.Validate(outline)
		if question, asks := check.QuestionOf(c.Spec); asks && question.ID != "" {
			if asked[question.ID] {
				common.At.Key("id").Errorf("an earlier question has the id %q: give each its own.", question.ID)
			}
			asked[question.ID] = true
		}
	}
}
