package cmdline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/version"
)

// Options is what several commands take. Those that stand for a setting, such as -f or -b,
// have no field here: Start lays them over the Config.
type Options struct {
	Sources   []string // -i
	Limit     string
	Extra     []string // each -e, as given
	Check     bool
	ListHosts bool

	vaultIDs      []string
	passwordFiles []string
	askVault      bool
	verbosity     int
	connects      bool // the command runs tasks
	FlushCache    bool
	overrides     []func(*config.Config)
}

// AddBase adds -v and --version.
func (o *Options) AddBase(p *Parser) {
	p.Func("-v --verbose", "", "say more; may be repeated", func(string) error { o.verbosity++; return nil })
	p.Func("--version", "", "show the version and the configuration file", func(string) error { return printVersion(p) })
}

// AddVault adds the options that give vault passwords.
func (o *Options) AddVault(p *Parser) {
	p.Strings(&o.vaultIDs, "--vault-id", "[LABEL@]SOURCE", "a vault password: a file, a program or prompt")
	p.Strings(&o.passwordFiles, "--vault-password-file --vault-pass-file", "FILE", "read the vault password from a file")
	p.Bool(&o.askVault, "-J --ask-vault-password --ask-vault-pass", "ask for the vault password")
}

// AddInventory adds AddBase's and AddVault's options, -i, -l, -e and --flush-cache.
func (o *Options) AddInventory(p *Parser) {
	o.AddBase(p)
	p.Strings(&o.Sources, "-i --inventory --inventory-file", "SOURCE", "a file, a folder, a script or a list such as web1,web2; may be repeated")
	p.String(&o.Limit, "-l --limit", "PATTERN", "keep only the hosts that also match this")
	p.Strings(&o.Extra, "-e --extra-vars", "VARS", "set variables: key=value, YAML, JSON or @FILE")
	p.Bool(&o.FlushCache, "--flush-cache", "forget the cached facts of every host")
	o.AddVault(p)
}

// AddPlaybookDir adds --playbook-dir, which sets Config.PlaybookDir.
func (o *Options) AddPlaybookDir(p *Parser) {
	o.override(p, "--playbook-dir", "DIR", "read group_vars and host_vars as if a playbook were here",
		func(c *config.Config, dir string) { c.PlaybookDir = config.ExpandPath(dir, "") })
}

// AddRun adds the options of the commands that run tasks.
func (o *Options) AddRun(p *Parser) {
	p.Bool(&o.Check, "-C --check", "change nothing; report what would change")
	p.Bool(&o.ListHosts, "--list-hosts", "list the hosts that match, and run nothing")
	o.override(p, "-D --diff", "", "show how files change", func(c *config.Config, _ string) { c.DiffAlways = true })
	o.override(p, "-c --connection", "TYPE", "how to connect: ssh or local", func(c *config.Config, v string) { c.Transport = v })
	o.override(p, "-u --user", "USER", "log in as this user", func(c *config.Config, v string) { c.RemoteUser = v })
	o.override(p, "-b --become", "", "run tasks as another user, root by default", func(c *config.Config, _ string) { c.Become = true })
	o.override(p, "--become-user", "USER", "the user to become", func(c *config.Config, v string) { c.BecomeUser, c.Sudo.User, c.Su.User = v, v, v })
	o.override(p, "--become-method", "METHOD", "how to become that user", func(c *config.Config, v string) { c.BecomeMethod = v })
	p.Func("-f --forks", "N", "work on this many hosts at once", func(value string) error {
		n, err := p.number("-f --forks", value)
		if err == nil && n < 1 {
			return p.Errorf("The number of forks must be at least 1.")
		}
		o.overrides = append(o.overrides, func(c *config.Config) { c.Forks = n })
		return err
	})
	p.Func("-T --timeout", "SECONDS", "", func(value string) error {
		n, err := p.number("-T --timeout", value)
		o.overrides = append(o.overrides, func(c *config.Config) { c.Timeout, c.Access.SSHTimeout = n, n })
		return err
	})

	o.addAccess(p)
	o.override(p, "-M --module-path", "DIR", "look here for modules as well", func(c *config.Config, dirs string) {
		for _, dir := range filepath.SplitList(dirs) {
			c.ModulePath = slices.Insert(c.ModulePath, 0, config.ExpandPath(dir, ""))
		}
	})
}

func (o *Options) override(p *Parser, names, placeholder, help string, set func(*config.Config, string)) {
	p.Func(names, placeholder, help, func(value string) error {
		o.overrides = append(o.overrides, func(c *config.Config) { set(c, value) })
		return nil
	})
}

func printVersion(p *Parser) error {
	v, err := version.FromEnv()
	if err != nil {
		return diag.From(err).WithExit(diag.ExitOptions)
	}
	file := config.Find(diag.NewReporter(p.call.Stderr, nil))
	if file == "" {
		file = "None"
	}
	program, _ := os.Executable()
	fmt.Fprintf(p.call.Stdout, "%s [core %s]\n  config file = %s\n  executable location = %s\n  engine = labctl's built-in engine, not ansible-core itself\n",
		p.call.Name, v, file, program)
	return ErrDone
}
