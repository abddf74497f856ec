package templar

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"labctl/internal/base/message"
	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/filters"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/protocol/event"
)

// library gives templates Ansible's plugins and global names.
type library struct{ Templar }

func (l library) Plugin(kind jinja.PluginKind, name string) (jinja.Func, error) {
	table := filters.Filters()
	if kind == jinja.Test {
		table = filters.Tests()
	}
	return resolveBeside(l.env().Plugins, table, kind, name)
}

// resolveBeside is resolve for a project that may have Python plugins of its own.
func resolveBeside[T any](local *plugin.Local, table map[string]T, kind jinja.PluginKind, name string) (T, error) {
	found, err := resolve(table, kind, name)
	path := local.Find(fmt.Sprint(kind), name)
	if path == "" && err != nil {
		path = cmp.Or(local.InCollection(fmt.Sprint(kind), name), local.Mentioning(fmt.Sprint(kind), name))
	}
	if path != "" {
		return found, jinja.Refuse("The %s '%s' of %s", kind, name, path)
	}
	return found, err
}

func (l library) Global(name string) (jinja.Value, bool) {
	var f jinja.Func
	switch name {
	case "omit":
		return jinja.Omit, true
	case "lookup", "query", "q":
		f = l.lookupFunction(name != "lookup")
	case "now":
		f = jinja.Func{Params: "utc? fmt?", Run: now}
	case "undef":
		f = jinja.Func{Params: "hint?", Run: func(c *jinja.Call) (jinja.Value, error) {
			return jinja.Missing("%s", c.String("hint", "Mandatory variable has not been overridden")), nil
		}}
	default:
		return nil, false
	}
	return &jinja.Callable{Name: name, Func: f}, true
}

func now(c *jinja.Call) (jinja.Value, error) {
	t := time.Now()
	if c.Bool("utc", false) {
		t = t.UTC()
	}
	if format := c.String("fmt", ""); format != "" {
		return wallClock(t).Strftime(format), nil
	}
	return wallClock(t), nil
}

// FilterNames lists the supported filters, sorted.
func FilterNames() []string { return slices.Sorted(maps.Keys(filters.Filters())) }

// TestNames lists the supported tests, sorted.
func TestNames() []string { return slices.Sorted(maps.Keys(filters.Tests())) }

// LookupNames lists the supported lookups, sorted.
func LookupNames() []string { return slices.Sorted(maps.Keys(lookups())) }

// lacking names what Ansible, or a collection that comes with it, offers under a short name and we do not.
func lacking(kind jinja.PluginKind) []string {
	switch kind {
	case jinja.Filter:
		return strings.Fields(`urlize reduce_on_network cidr_merge hwaddr macaddr slaac ip4_hex
			random_mac parse_cli parse_cli_textfsm parse_xml vlan_parser comp_type5 hash_salt type5_pw k8s_config_resource_name`)
	case jinja.Lookup:
		return strings.Fields(`url dig dnstxt passwordstore keyring redis etcd etcd3 consul_kv credstash
			hashi_vault hiera lastpass onepassword onepassword_raw shelvefile chef_databag cyberarkpassword mongodb k8s
			aws_ssm aws_secret aws_account_attribute aws_service_ip_ranges`)
	}
	return nil
}

// resolve finds a plugin by its short or full name. It tells one that we lack from a misspelt one.
func resolve[T any](table map[string]T, kind jinja.PluginKind, name string) (T, error) {
	short := plugin.Short(name)
	found, ok := table[short]
	if ok {
		return found, nil
	}
	namespace, _, _ := strings.Cut(short, ".")
	collections := strings.Fields("ansible community amazon azure google kubernetes containers cisco arista junipernetworks awx vmware")
	if slices.Contains(lacking(kind), short) || strings.Count(short, ".") == 2 && slices.Contains(collections, namespace) && !strings.HasPrefix(short, "ansible.buil") {
		return found, jinja.Refuse("The %s '%s'", kind, name)
	}
	cure := suggest.Worded(short[strings.LastIndex(short, ".")+1:], slices.Collect(maps.Keys(table)))
	switch {
	case kind == jinja.Lookup:
		return found, jinja.NewError(jinja.Failed, fmt.Sprintf("The lookup plugin '%s' was not found.", name), "").Advise(cure)
	case kind == jinja.Filter && filters.Filters()["ansible.utils."+short].Run != nil:
		cure = message.New("cure.full-name").With("Name", "ansible.utils."+short)
	case kind == jinja.Filter && filters.Filters()["community.general."+short].Run != nil:
		cure = message.New("cure.full-name").With("Name", "community.general."+short)
	case kind == jinja.Filter && filters.Tests()[short].Run != nil:
		cure = message.New("cure.is-test").With("Name", short)
	case kind == jinja.Test && filters.Filters()[short].Run != nil:
		cure = message.New("cure.is-filter").With("Name", short)
	}
	return found, jinja.NewError(jinja.BadSyntax, fmt.Sprintf("Syntax error in template: No %s named '%s'.", kind, name), "").Advise(cure)
}

// CheckLookup returns an error if a lookup, as with_NAME names it, is unknown or unsupported.
func CheckLookup(name string, at event.Position) error {
	_, err := resolve(lookups(), jinja.Lookup, name)
	return jinja.At(at, err)
}

var everyExtension = jinja.Extensions{LoopControls: true, Do: true}

// Scan returns the refusal of the first unsupported filter, test or lookup that a template in v names.
// Other mistakes are left for the run, since Ansible reports them only there.
func Scan(v jinja.Value) (err error) {
	switch v := v.(type) {
	case jinja.Trusted:
		if t, _ := jinja.ParseInline(v, everyExtension); t != nil {
			for _, use := range t.Uses {
				err = cmp.Or(err, refusal(use, v.Pos))
			}
		}
	case *jinja.Dict:
		for _, value := range v.All() {
			err = cmp.Or(err, Scan(value))
		}
	case *jinja.List:
		for _, item := range v.Items {
			err = cmp.Or(err, Scan(item))
		}
	}
	return err
}

// ScanFile is Scan for a template file. It passes over what only one branch of the template uses.
func ScanFile(path string) error {
	source, err := Templar{}.readTemplate(path)
	if err != nil {
		return nil
	}
	t, err := jinja.Parse(source.Text, jinja.Syntax{Extensions: everyExtension})
	if err != nil {
		return nil
	}
	for _, use := range t.Uses {
		if err := refusal(use, event.Position{File: path, Line: use.Line}); err != nil && !use.Deferred {
			return err
		}
	}
	return nil
}

func refusal(use jinja.Use, at event.Position) error {
	var err error
	if use.Kind == jinja.Lookup {
		err = CheckLookup(use.Name, at)
	} else {
		_, err = library{}.Plugin(use.Kind, use.Name)
	}
	if !jinja.IsKind(err, jinja.Unsupported) {
		return nil
	}
	return jinja.At(at, err)
}
