package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/modules"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// controlNode is the node on which the engine runs in a lab.
const controlNode = "control"

// route says where a task's module runs, and as whom.
type route struct {
	target  string          // the host, or its delegate
	templar templar.Templar // with the target's variables

	local   bool
	address string
	account tool.Account
	retries int // how often a server's refusal of a login is tried again
}

// unreachable is the error of a host that cannot be reached.
type unreachable struct{ error }

func (u unreachable) Unwrap() error { return u.error }

// findRoute follows delegate_to, and gives the task the connection's variables.
func (a *attempt) findRoute() error {
	k := a.keywords()
	delegate, toDelegate := delegateOf(k), k.boolean("delegate_facts", false)
	if k.err != nil {
		if setters := a.task.Setters("delegate_to"); len(setters) > 0 {
			a.result.Delegate, _ = jinja.Text(setters[len(setters)-1].Own("delegate_to"))
		}
		return k.err
	}
	a.route = route{target: a.host.Name, templar: a.batch.templar(a.task, a.scope)}
	known := jinja.NewDict()
	if delegate != "" {
		scope, err := a.batch.scope(a.task, a.delegateHost(delegate))
		if err != nil {
			return err
		}
		a.route.target, a.route.templar.Vars, a.result.Delegate = delegate, scope, delegate
		known.Set("ansible_delegated_vars", jinja.DictOf(delegate, scope))
		if toDelegate {
			a.result.factsOwner = delegate
		}
	}
	// Errors in these come up again if the task connects.
	connection, _ := a.route.variable(k.text("connection", a.Config.Transport), "ansible_connection")
	address, _ := a.route.variable(a.route.target, "ansible_ssh_host", "ansible_host")
	if plugin.Short(connection) != "local" {
		a.result.DelegateAddress = address
	}
	known.Update(jinja.DictOf("ansible_connection", connection, "ansible_host", address, "ansible_ssh_host", address, "ansible_timeout", a.Config.Timeout))
	if user, _ := a.route.variable(k.text("remote_user", a.Config.RemoteUser), "ansible_ssh_user", "ansible_user"); user != "" {
		known.Update(jinja.DictOf("ansible_user", user, "ansible_ssh_user", user))
	}
	if port, _ := a.route.variable(k.text("port", ""), "ansible_ssh_port", "ansible_port"); port != "" {
		n, _ := toNumber(port)
		known.Update(jinja.DictOf("ansible_port", int(n), "ansible_ssh_port", int(n)))
	}
	a.use(a.scope.WithFallback(known))
	return nil
}

func delegateOf(k *keywords) string {
	switch v, at := k.find("delegate_to"); v.(type) {
	case nil:
	case *jinja.List, *jinja.Dict:
		k.fail("delegate_to", at, diag.Errorf(at, "It must name one host, but it is a %s.", jinja.TypeName(v)).
			WithCure("Pick one with [0], or loop over the hosts and delegate to item."))
	default:
		return jinja.Str(v)
	}
	return ""
}

// delegateHost finds a host by name or address. One that the inventory lacks has no variables of its own.
func (a *attempt) delegateHost(name string) *inventory.Host {
	if host := a.Inventory.Host(name); host != nil {
		return host
	}
	return &inventory.Host{Name: name}
}

// variable gives the first of some variables that the target has.
func (r route) variable(otherwise string, names ...string) (string, error) {
	for _, name := range names {
		if _, isSet := r.templar.Vars.Lookup(name); !isSet {
			continue // most are not, and this is quicker
		}
		if v, found, err := r.templar.Variable(name); err != nil {
			return otherwise, err
		} else if found && v != nil {
			return jinja.Str(v), nil
		}
	}
	return otherwise, nil
}

// connect settles the connection and the account. A variable beats a keyword, which beats a setting.
func (a *attempt) connect() error {
	k, r, cfg := a.keywords(), &a.route, a.Config
	var unreadable error
	get := func(keyword, setting string, variables ...string) string {
		v, err := r.variable(k.text(keyword, setting), variables...)
		unreadable = cmp.Or(unreadable, k.err, err)
		return v
	}
	connection := plugin.Short(get("connection", cfg.Transport, "ansible_connection"))
	if path := a.Plugins.Find("connection", connection); path != "" {
		return diag.Unsupportedf(event.Position{}, "Loading a connection plugin, such as %s,", path)
	}
	r.local = connection == "local"
	r.address = get("", r.target, "ansible_ssh_host", "ansible_host")
	r.account.User = get("remote_user", cfg.RemoteUser, "ansible_ssh_user", "ansible_user")

	var as escalation
	var methodErr, accessErr, flagsErr error
	if become, _ := jinja.Boolean(get("", jinja.Str(k.boolean("become", cfg.Become)), "ansible_become")); become {
		as, methodErr = a.readEscalation(get)
		r.account.Become = as.user
	}
	r.account.Server, accessErr = a.serverAccess(get)
	if as.user != "" && !a.isOwnAccount(as.user) {
		var flags []string
		flags, flagsErr = as.serverFlags(r.account.Server != nil)
		if server := r.account.Server; server != nil {
			server.BecomeMethod, server.BecomePassword, server.BecomeFlags, server.BecomeSameUser = as.method, as.password, flags, cfg.BecomeSameUser
		}
	}
	connectionErr := checkPlugin("connection", connection, "local ssh smart paramiko paramiko_ssh",
		"winrm psrp docker podman chroot lxc lxd kubectl network_cli netconf httpapi")
	return cmp.Or(unreadable, methodErr, a.checkSSHVariables(), connectionErr, accessErr, flagsErr)
}

func checkPlugin(kind, name, supported, lacking string) error {
	switch known := strings.Fields(supported); {
	case slices.Contains(known, name):
		return nil
	case slices.Contains(strings.Fields(lacking), name) || strings.Count(name, ".") == 2:
		return diag.Unsupportedf(event.Position{}, "The %s %q", kind, name)
	default:
		return diag.Errorf(event.Position{}, "The %s '%s' was not found.", kind, name).WithCure("%s", suggest.Hint(name, known))
	}
}

// node finds the node that the route leads to.
func (a *attempt) node() (string, error) {
	lab, address := a.Call.Lab, a.route.address
	switch {
	case a.route.local:
		return controlNode, nil
	case lab == nil:
		return "", unreachable{diag.Errorf(event.Position{}, "Failed to connect to the host via ssh: labctl's built-in engine reaches %s only inside a lab.", address).
			WithCure("Run this in a lab (labctl shell), or act on this machine with -c local.")}
	}
	if node, ok := lab.Node(address); ok {
		return node.Name, nil
	}
	return "", unreachable{diag.Errorf(event.Position{}, "Failed to connect to the host via ssh: Could not resolve hostname %s: no node of this lab has that name or address.", address).
		WithCure("Check the host's name and its ansible_host in the inventory.")}
}

// send hands a request to the worker at the end of the route. It runs without the lock.
func (a *attempt) send(ctx context.Context, request []byte) ([]byte, error) {
	node, err := a.node()
	if err != nil {
		return nil, err
	}
	a.result.ranOn = node
	account := a.route.account
	account.Node = node
	if a.route.local {
		account.User = ""
		if account.Become == "" || isCurrentUser(account.Become) {
			return modules.Work(ctx, request), nil
		} else if a.Call.Lab == nil {
			return workAs(ctx, account.Become, request)
		}
	}
	reply, err := a.workWithRetries(ctx, account, request)
	switch {
	case err != nil && account.Server != nil:
		return nil, a.serverFailure(err)
	case errors.Is(err, tool.ErrBecome):
		return nil, diag.Errorf(event.Position{}, "Could not become %s on %s: %w.", account.Become, a.route.target, err).
			WithCure("Only a node's login user may use become, and become_user must exist there.")
	case errors.Is(err, tool.ErrLogin):
		a.result.ranOn = ""
		return nil, unreachable{diag.Errorf(event.Position{}, "Failed to connect to the host via ssh: %s@%s: Permission denied (publickey).", account.User, a.route.address).
			WithCure("Check ansible_user or remote_user: the node has no such login.")}
	case err != nil:
		return nil, unreachable{diag.Errorf(event.Position{}, "The connection to %s broke: %w.", a.route.address, err)}
	}
	return reply, nil
}

// ownNode gives the node that the job's host leads to, whatever the task is delegated to.
func (j *job) ownNode() string {
	if j.Call.Lab == nil {
		return ""
	}
	own := route{templar: j.templar(j.task, j.scope)}
	if j.host.Implicit {
		return controlNode
	}
	address, _ := own.variable(j.host.Name, "ansible_ssh_host", "ansible_host")
	node, _ := j.Call.Lab.Node(address)
	return node.Name
}
