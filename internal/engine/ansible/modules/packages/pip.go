package packages

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Pip manages Python packages, for the system or in a virtual environment.
var Pip = kit.Module{
	Name: "pip", Packages: true, Run: runPip,
	Order:     []string{"changed cmd name version state requirements virtualenv stdout stderr"},
	Exclusive: [][]string{{"name", "requirements"}, {"executable", "virtualenv"}},
	Options: []kit.Option{
		{Name: "name", Type: kit.List},
		{Name: "version"},
		{Name: "requirements"},
		{Name: "state", Default: "present", Choices: []string{"absent", "forcereinstall", "latest", "present"}},
		{Name: "virtualenv", Type: kit.LoosePath},
		{Name: "virtualenv_command", Type: kit.LoosePath, Default: "virtualenv"},
		{Name: "virtualenv_python"},
		{Name: "virtualenv_site_packages", Type: kit.Bool},
		{Name: "executable", Type: kit.LoosePath},
		{Name: "extra_args"},
		{Name: "editable", Type: kit.Bool},
		{Name: "chdir", Type: kit.Path},
		{Name: "umask"},
		{Name: "break_system_packages", Type: kit.Bool},
	},
}

type pip struct {
	*kit.Task
	environment string // the virtual one, if any
	program     string
	output      kit.Output // of every command that changes something
}

func runPip(t *kit.Task) (kit.Result, error) {
	if err := t.NeedsOneOf("name", "requirements"); err != nil {
		return nil, err
	} else if t.Str("state") == "latest" && t.Has("version") {
		return nil, kit.Fail("version is incompatible with state=latest")
	} else if _, err := strconv.ParseUint(cmp.Or(t.Str("umask"), "0"), 8, 12); err != nil {
		return nil, kit.Fail("umask must be an octal integer")
	}
	p := &pip{Task: t, environment: t.Str("virtualenv")}
	if p.environment != "" {
		p.environment = t.Locate(kit.Within(t.Str("chdir"), p.environment))
	}
	create := p.environment != "" && !python.Exists(p.environment+"/bin/activate")
	if create && t.Check {
		return kit.Result{"changed": true}, nil
	} else if create {
		if err := p.createEnvironment(); err != nil {
			return nil, err
		}
	}
	wanted, err := requirementsOf(t)
	err = cmp.Or(p.findProgram(), err)
	if err != nil {
		return nil, err
	}
	switch {
	case wanted == nil && t.Str("requirements") == "":
		t.Warn("No valid name or requirements file found.")
		return kit.Result{"changed": create}, nil
	case t.Check:
		return p.predict(wanted)
	}
	result, err := p.apply(wanted)
	return kit.Result{}.With(result).With(kit.Result{"changed": create || result.Changed()}), err
}

func (p *pip) start(argv []string, env ...string) (kit.Output, error) {
	if p.Has("umask") { // the process's own is shared with other tasks
		argv = append([]string{"/bin/sh", "-c", `umask "$0" && exec "$@"`, p.Str("umask")}, argv...)
	}
	if p.environment != "" {
		path, _ := p.Getenv("PATH")
		env = append(env, "PATH="+p.environment+"/bin:"+path)
	}
	if p.Bool("break_system_packages") {
		env = append(env, "PIP_BREAK_SYSTEM_PACKAGES=1")
	}
	return p.RunTool(kit.Process{Argv: argv, Dir: cmp.Or(p.Str("chdir"), os.TempDir()), Env: env})
}

// change runs a command whose output is the task's, and whose failure is too.
func (p *pip) change(argv []string) error {
	out, err := p.start(argv)
	p.output.Stdout, p.output.Stderr = p.output.Stdout+out.Stdout, p.output.Stderr+out.Stderr
	if err != nil || out.Code == 0 {
		return err
	}
	text := ""
	if p.output.Stdout != "" {
		text = "stdout: " + p.output.Stdout
	}
	if p.output.Stderr != "" {
		text += "\n:stderr: " + p.output.Stderr
	}
	return kit.Result{"cmd": argv}.Fail("%s", text)
}

func (p *pip) createEnvironment() error {
	argv, err := python.Split(p.Str("virtualenv_command"))
	if err != nil || len(argv) == 0 {
		return kit.Fail("virtualenv_command is no command: %s", p.Str("virtualenv_command"))
	}
	argv[0], err = p.Require(argv[0])
	if err != nil {
		return err
	}
	if p.Has("virtualenv_python") && (strings.HasSuffix(argv[0], "/pyvenv") || slices.Contains(argv, "venv") || slices.Contains(argv, "-mvenv")) {
		return kit.Fail("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	}
	return p.change(p.Argv(argv).Switch("virtualenv_site_packages", "--system-site-packages").Prefixed("virtualenv_python", "-p").If(true, p.environment).Words)
}

func (p *pip) findProgram() error {
	candidates := []string{"pip3", "pip"}
	if p.Has("executable") {
		candidates = []string{p.Str("executable")}
	} else if p.environment != "" {
		candidates = []string{p.environment + "/bin/pip3", p.environment + "/bin/pip"}
	}
	for _, name := range candidates {
		p.program = p.Tool(name)
		if p.program != "" {
			return nil
		}
	}
	return kit.Fail("Unable to find any of %s to use.  pip needs to be installed.", strings.Join(candidates, ", "))
}

// A requirement is a project with the versions that will do, or a path or URL, which has only text.
type requirement struct{ text, project, versions string }

const versionOperators = "<>=!~"

func requirementsOf(t *kit.Task) (wanted []requirement, err error) {
	// A list that was written as text has been split at every comma, even within "a[x,y]>=1,<2".
	var names []string
	for _, piece := range strings.Split(strings.Join(t.List("name"), ","), ",") {
		piece = strings.TrimSpace(piece)
		last := len(names) - 1
		if last >= 0 && (strings.IndexAny(piece, versionOperators) == 0 || strings.Count(names[last], "[") > strings.Count(names[last], "]")) {
			names[last] += "," + piece
		} else if piece != "" {
			names = append(names, piece)
		}
	}
	if version := strings.TrimSpace(t.Str("version")); version != "" && len(names) > 0 {
		if len(names) > 1 {
			return nil, kit.Fail("'version' argument is ambiguous with more than one name. Write each as NAME==VERSION.")
		} else if strings.ContainsAny(names[0], versionOperators) {
			return nil, kit.Fail("The 'version' argument conflicts with the version in the name. Give only one of them.")
		} else if strings.IndexAny(version, versionOperators) != 0 {
			version = "==" + version
		}
		names[0] += version
	}
	for _, name := range names {
		wanted = append(wanted, parseRequirement(name))
	}
	return wanted, nil
}

func parseRequirement(text string) requirement {
	if strings.ContainsAny(text, "/;@") {
		return requirement{text: text}
	}
	end := strings.IndexAny(text+"=", versionOperators)
	versions := strings.Split(strings.ReplaceAll(text[end:], " ", ""), ",")
	slices.Sort(versions)
	name := strings.TrimSpace(text[:end])
	project, _, _ := strings.Cut(name, "[")
	return requirement{name + strings.Join(versions, ","), canonicalProject(project), strings.Join(versions, ",")}
}

func canonicalProject(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

func (r requirement) isRepository() bool {
	return python.MatchAny([]string{"git+*", "hg+*", "svn+*", "bzr+*"}, r.text)
}

func (p *pip) list() (kit.Output, error) {
	return p.start([]string{p.program, "list", "--format=freeze"})
}

// predict expects a change wherever only pip's index could tell.
func (p *pip) predict(wanted []requirement) (kit.Result, error) {
	if p.Str("extra_args") != "" || p.Bool("editable") || p.Has("requirements") || p.Str("state") == "latest" {
		return kit.Result{"changed": true}, nil
	}
	listed, err := p.list()
	installed := map[string]bool{}
	for _, line := range kit.Lines(listed.Stdout) {
		installed[parseRequirement(line).project] = true
	}
	changed := slices.ContainsFunc(wanted, func(r requirement) bool {
		has := r.project != "" && installed[r.project] && (r.versions == "" || p.satisfies(r))
		return p.Str("state") == "present" && !has || p.Str("state") == "absent" && has
	})
	return kit.Result{"changed": changed, "cmd": p.program + " list --format=freeze", "stdout": listed.Stdout, "stderr": listed.Stderr}, err
}

// satisfies leaves the comparing of versions to pip.
func (p *pip) satisfies(r requirement) bool {
	out, _ := p.start([]string{p.program, "install", "--dry-run", "--no-index", "--no-deps", r.text}, "PIP_BREAK_SYSTEM_PACKAGES=1")
	return strings.Contains(out.Stdout, "Requirement already satisfied")
}

func (p *pip) apply(wanted []requirement) (kit.Result, error) {
	extra, err := python.Split(p.Str("extra_args"))
	if err != nil {
		return nil, kit.Fail("extra_args cannot be split into arguments: %s", err)
	}
	verb := map[string]string{"present": "install", "latest": "install -U", "forcereinstall": "install -U --force-reinstall", "absent": "uninstall -y"}
	argv := p.Argv(slices.Concat([]string{p.program}, strings.Fields(verb[p.Str("state")]), extra))
	for _, r := range wanted {
		argv.If(p.Bool("editable") && !slices.Contains(extra, "-e"), "-e").If(true, r.text)
	}
	argv.Value("requirements", "-r")
	// pip installs from a repository anew each time, so there only the list of what is installed shows a change.
	compare := p.Str("state") != "absent" && (p.Has("requirements") || slices.ContainsFunc(wanted, requirement.isRepository))
	var before, after kit.Output
	if compare {
		before, _ = p.list()
	}
	if err := p.change(argv.Words); err != nil {
		return nil, err
	}
	changed := strings.Contains(p.output.Stdout, "Successfully installed") || strings.Contains(p.output.Stdout, "Successfully uninstalled")
	if compare && changed {
		after, _ = p.list()
		changed = before.Stdout != after.Stdout
	}
	return kit.Result{
		"changed": changed, "cmd": argv.Words, "name": p.List("name"), "version": kit.Optional(p.Str("version")), "state": p.Str("state"),
		"requirements": kit.Optional(p.Str("requirements")), "virtualenv": kit.Optional(p.environment),
		"stdout": p.output.Stdout, "stderr": p.output.Stderr,
	}, nil
}
