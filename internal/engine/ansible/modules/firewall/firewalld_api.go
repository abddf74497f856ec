package firewall

import (
	"encoding/json"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// The running firewalld is reached over D-Bus with busctl, as firewall-cmd takes a hundred times longer to start.
const (
	busName = "org.fedoraproject.FirewallD1"
	busPath = "/org/fedoraproject/FirewallD1"
)

// refusal is an error that firewalld gave, such as "INVALID_ZONE: x".
type refusal string

func (r refusal) Error() string { return string(r) }

// call calls a method, such as "zone.addService", and decodes what it returns into reply, unless that is nil.
// The arguments start with their D-Bus signature.
func call(t *kit.Task, reply any, object, method string, arguments ...string) error {
	full := busName + "." + method
	dot := strings.LastIndex(full, ".")
	argv := []string{"busctl", "--json=short", "--auto-start=no", "--timeout=300", "call", "--", busName, object, full[:dot], full[dot+1:]}
	out, err := t.Run(append(argv, arguments...)...)
	if err != nil {
		return err
	} else if out.Code != 0 {
		return refusal(busName + ".Exception: " + strings.TrimPrefix(strings.TrimSpace(out.Stderr), "Call failed: "))
	} else if reply == nil {
		return nil
	}
	return json.Unmarshal([]byte(out.Stdout), &struct{ Data []any }{[]any{reply}})
}

func isRunning(t *kit.Task) bool {
	out, err := t.Run("busctl", "call", "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus", "NameHasOwner", "s", busName)
	return err == nil && strings.Contains(out.Stdout, "true")
}

func texts(values ...string) []string {
	return append([]string{strings.Repeat("s", len(values))}, values...)
}

// A configuration is one zone of the running firewall or of the saved one.
type configuration interface {
	has(setting) (bool, error)
	set(s setting, on bool) error
}

// running is a zone of the firewall that is in force.
type running struct {
	*kit.Task
	zone string
}

func (r running) has(s setting) (has bool, err error) {
	if s.option == "forward" {
		return forwards(r.Task, busPath, "zone.getZoneSettings2", texts(r.zone)...)
	}
	err = call(r.Task, &has, busPath, "zone.query"+s.method, texts(append([]string{r.zone}, s.values...)...)...)
	if err != nil && (strings.Contains(err.Error(), "INVALID_SERVICE") || strings.Contains(err.Error(), "INVALID_ICMPTYPE")) {
		return false, nil // adding it fails, and removing it is no change
	}
	return has, err
}

func (r running) set(s setting, on bool) error {
	method, arguments := "zone.remove"+s.method, texts(append([]string{r.zone}, s.values...)...)
	switch {
	case s.option == "forward":
		return call(r.Task, nil, busPath, "zone.setZoneSettings2", "sa{sv}", r.zone, "1", "forward", "b", kit.Choose(on, "true", "false"))
	case on && s.option == "interface":
		method = "zone.changeZoneOfInterface"
	case on:
		method = "zone.add" + s.method
		if s.expires {
			arguments[0] += "i"
			arguments = append(arguments, r.Str("timeout"))
		}
	}
	return call(r.Task, nil, busPath, method, arguments...)
}

// forwards reads the one setting that has no methods of its own.
func forwards(t *kit.Task, object, method string, arguments ...string) (bool, error) {
	var settings struct{ Forward struct{ Data bool } }
	err := call(t, &settings, object, method, arguments...)
	return settings.Forward.Data, err
}

// saved is a zone of the permanent configuration, while firewalld runs.
type saved struct {
	*kit.Task
	zone string
}

func (c saved) config(reply any, method string, arguments ...string) error {
	return call(c.Task, reply, busPath+"/config", "config."+method, arguments...)
}

func (c saved) object() (path string, err error) {
	err = c.config(&path, "getZoneByName", texts(c.zone)...)
	return path, err
}

func (c saved) call(reply any, method string, arguments ...string) error {
	object, err := c.object()
	if err != nil {
		return err
	}
	return call(c.Task, reply, object, "config.zone."+method, arguments...)
}

func (c saved) has(s setting) (has bool, err error) {
	switch s.option {
	case "zone":
		var names []string
		err = c.config(&names, "getZoneNames")
		return slices.Contains(names, c.zone), err
	case "port": // a query would also find a port within a range, and Ansible does not
		var ports [][]string
		err = c.call(&ports, "getPorts")
		return slices.ContainsFunc(ports, func(port []string) bool { return slices.Equal(port, s.values) }), err
	case "target":
		var target string
		err = c.call(&target, "getTarget")
		return target == s.values[0], err
	case "forward":
		object, err := c.object()
		if err != nil {
			return false, err
		}
		return forwards(c.Task, object, "config.zone.getSettings2")
	}
	err = c.call(&has, "query"+s.method, texts(s.values...)...)
	return has, err
}

func (c saved) set(s setting, on bool) error {
	switch {
	case s.option == "zone" && on:
		return c.config(nil, "addZone2", "sa{sv}", c.zone, "0")
	case s.option == "zone":
		return c.call(nil, "remove")
	case s.option == "target":
		return c.call(nil, "setTarget", "s", kit.Choose(on, s.values[0], "default"))
	case s.option == "forward":
		return c.call(nil, "update2", "a{sv}", "1", "forward", "b", kit.Choose(on, "true", "false"))
	case s.option == "interface" && on:
		var former string
		err := c.config(&former, "getZoneOfInterface", texts(s.values...)...)
		if err == nil && former != "" {
			err = saved{c.Task, former}.set(s, false)
		}
		if err != nil {
			return err
		}
	}
	err := c.call(nil, kit.Choose(on, "add", "remove")+s.method, texts(s.values...)...)
	if err != nil && strings.Contains(err.Error(), "ALREADY_ENABLED") {
		return nil
	}
	return err
}

// offline is a zone of the permanent configuration, while firewalld is stopped.
type offline struct {
	*kit.Task
	zone string
}

// run returns what firewall-offline-cmd printed. It exits with 1 when its answer is no.
func (c offline) run(words ...string) (string, error) {
	out, err := c.Run(append([]string{"firewall-offline-cmd"}, words...)...)
	answer := strings.TrimSpace(out.Stdout)
	if err == nil && out.Code != 0 && answer != "no" {
		err = refusal(strings.TrimPrefix(strings.TrimSpace(out.Stdout+out.Stderr), "Error: "))
	}
	return answer, err
}

func (c offline) has(s setting) (bool, error) {
	switch s.option {
	case "zone":
		zones, err := c.run("--get-zones")
		return slices.Contains(strings.Fields(zones), c.zone), err
	case "target":
		target, err := c.run("--zone="+c.zone, "--get-target")
		return strings.Trim(target, "%") == strings.Trim(s.values[0], "%"), err
	}
	answer, err := c.run("--zone="+c.zone, "--query-"+s.flag())
	return answer == "yes", err
}

func (c offline) set(s setting, on bool) error {
	words := []string{"--zone=" + c.zone, kit.Choose(on, "--add-", "--remove-") + s.flag()}
	switch {
	case s.option == "zone":
		words = []string{kit.Choose(on, "--new-zone=", "--delete-zone=") + c.zone}
	case s.option == "target":
		words[1] = "--set-target=" + kit.Choose(on, s.values[0], "default")
	case s.option == "interface" && on:
		words[1] = "--change-" + s.flag()
	case s.option == "service" && !on: // --remove-service is an older command's, and takes no zone
		words[1] = "--remove-service-from-zone=" + s.values[0]
	}
	_, err := c.run(words...)
	return err
}
