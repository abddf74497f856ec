package system

import (
	"cmp"
	"os"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Timezone sets the node's time zone, and whether its hardware clock keeps local time.
var Timezone = kit.Module{
	Name: "timezone", Collection: "community.general", Run: runTimezone,
	Options: []kit.Option{{Name: "name"}, {Name: "hwclock", Aliases: []string{"rtc"}, Choices: []string{"local", "UTC"}}},
}

const zoneFolder = "/usr/share/zoneinfo/"

func runTimezone(t *kit.Task) (kit.Result, error) {
	if err := t.NeedsOneOf("hwclock", "name"); err != nil {
		return nil, err
	}
	if zone, _ := kit.Stat(zoneFolder + t.Str("name")); t.Has("name") && zone.Kind != kit.Regular {
		return nil, kit.Fail("Error message:\ngiven timezone \"%s\" is not available", t.Str("name"))
	}
	link, _ := os.Readlink("/etc/localtime")
	_, zone, _ := strings.Cut(link, "zoneinfo/")
	adjustment, _ := os.ReadFile("/etc/adjtime")
	change, changed := kit.NewChange(), false
	var done []string
	for _, setting := range []struct {
		option, current string
		set             func(*kit.Task) (string, error)
	}{
		{"hwclock", kit.Choose(strings.Contains(string(adjustment), "LOCAL"), "local", "UTC"), setHardwareClock},
		{"name", cmp.Or(zone, "UTC"), setZone},
	} {
		if !t.Has(setting.option) {
			continue
		}
		change.Note(setting.option, setting.current, t.Str(setting.option))
		if setting.current == t.Str(setting.option) {
			continue
		}
		changed = true
		if !t.Check {
			did, err := setting.set(t)
			if err != nil {
				return nil, err
			}
			done = append(done, did)
		}
	}
	result := kit.Result{"changed": changed, "diff": change.Result()}
	if done != nil {
		result["msg"] = strings.Join(done, "\n")
	}
	return result, nil
}

func systemdRuns() bool { return python.Exists("/run/systemd/system") }

func timedatectl(t *kit.Task, verb, value string) (string, error) {
	command := t.Tool("timedatectl") + " " + verb + " " + value
	out, err := t.Run("timedatectl", verb, value)
	if err == nil && out.Code != 0 {
		err = out.Result().With(kit.Result{"cmd": command}).Fail("%s", strings.TrimSpace(out.Stderr))
	}
	return "executed `" + command + "`", err
}

func setHardwareClock(t *kit.Task) (string, error) {
	if !systemdRuns() {
		return "", kit.Lack("Setting the hardware clock of a node without systemd")
	}
	return timedatectl(t, "set-local-rtc", kit.Choose(t.Str("hwclock") == "local", "yes", "no"))
}

func setZone(t *kit.Task) (string, error) {
	t.Manage("/etc/localtime")
	if systemdRuns() {
		return timedatectl(t, "set-timezone", t.Str("name"))
	}
	if err := t.Must("ln", "-sfn", zoneFolder+t.Str("name"), "/etc/localtime"); err != nil {
		return "", err
	}
	did := "linked /etc/localtime to " + t.Str("name")
	if !python.Exists("/etc/timezone") {
		return did, nil
	}
	return did, t.Replace("/etc/timezone", []byte(t.Str("name")+"\n"))
}
