package system

import (
	"os"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// Cron manages a named job, or a variable, in a crontab.
var Cron = kit.Module{
	Name: "cron", Run: runCron, Exclusive: [][]string{{"insertafter", "insertbefore"}},
	Options: []kit.Option{
		{Name: "name", Required: true},
		{Name: "job", Aliases: []string{"value"}},
		{Name: "state", Default: "present", Choices: []string{"present", "absent"}},
		{Name: "user"},
		{Name: "cron_file", Type: kit.LoosePath},
		{Name: "minute", Default: "*"},
		{Name: "hour", Default: "*"},
		{Name: "day", Aliases: []string{"dom"}, Default: "*"},
		{Name: "month", Default: "*"},
		{Name: "weekday", Aliases: []string{"dow"}, Default: "*"},
		{Name: "special_time", Choices: []string{"reboot", "yearly", "annually", "monthly", "weekly", "daily", "hourly"}},
		{Name: "disabled", Type: kit.Bool},
		{Name: "env", Type: kit.Bool},
		{Name: "insertafter"},
		{Name: "insertbefore"},
		{Name: "backup", Type: kit.Bool},
	},
}

const cronMark = "#Ansible: "

type crontab struct {
	*kit.Task
	file   string // empty for a user's own table
	before string
	lines  []string
}

func (c *crontab) schedule() string {
	return strings.Join([]string{c.Str("minute"), c.Str("hour"), c.Str("day"), c.Str("month"), c.Str("weekday")}, " ")
}

func (c *crontab) command(last string) []string {
	self, _ := kit.UserByID(os.Getuid())
	return append(c.Argv([]string{"crontab"}).If(c.Has("user") && c.Str("user") != self.Name, "-u", c.Str("user")).Words, last)
}

func openCrontab(t *kit.Task) (*crontab, error) {
	c := &crontab{Task: t}
	present := t.Str("state") == "present"
	if _, err := t.Require("crontab"); err != nil {
		return nil, err
	}
	switch {
	case t.Str("cron_file") == "/etc/crontab":
		return nil, kit.Fail("Will not manage /etc/crontab via cron_file, see documentation.")
	case t.Has("special_time") && c.schedule() != "* * * * *":
		return nil, kit.Fail("You cannot combine special_time with any of the time or day/date parameters.")
	case present && t.Has("cron_file") && !t.Has("user"):
		return nil, kit.Fail("To use cron_file=... parameter you must specify user=... as well")
	case present && !t.Has("job"):
		return nil, kit.Fail("You must specify 'job' to install a new cron job or variable")
	case (t.Has("insertafter") || t.Has("insertbefore")) && !t.Bool("env") && present:
		return nil, kit.Fail("Insertafter and insertbefore parameters are valid only with env=yes")
	case t.Bool("env") && strings.Contains(t.Str("name"), " "):
		return nil, kit.Fail("Invalid name for environment variable")
	}
	if t.Has("cron_file") {
		c.file = kit.Within("/etc/cron.d", t.Str("cron_file"))
		t.Manage(c.file)
		content, _ := kit.ReadFile(c.file)
		c.before = string(content)
	} else if out, err := t.Run(c.command("-l")...); err != nil {
		return nil, err
	} else if out.Code > 1 {
		return nil, kit.Fail("Unable to read crontab: %s", out.Stderr)
	} else {
		c.before = out.Stdout
	}
	c.lines = kit.Lines(c.before)
	return c, nil
}

func runCron(t *kit.Task) (kit.Result, error) {
	c, err := openCrontab(t)
	if err != nil {
		return nil, err
	}
	if !t.Bool("env") {
		c.editJob()
	} else if err := c.editVariable(); err != nil {
		return nil, err
	}
	after := strings.TrimRight(strings.Join(c.lines, "\n"), "\r\n") + "\n"
	if len(c.lines) == 0 {
		after = ""
	}
	changed := !slices.Equal(c.lines, kit.Lines(c.before)) || c.before != "" && !strings.HasSuffix(c.before, "\n")
	result := kit.Result{"changed": changed}
	header := "crontab"
	if c.file != "" {
		header, result["cron_file"] = c.file, t.Str("cron_file")
	} else if t.Has("user") {
		header = `crontab for user "` + t.Str("user") + `"`
	}
	diff := kit.Result{"before": c.before, "after": after, "before_header": header, "after_header": header}
	if changed && t.Diff {
		result["diff"] = diff
	}
	if c.file != "" && changed && strings.TrimSpace(after) == "" {
		diff["after_header"], result["state"] = os.DevNull, "absent"
		if t.Check {
			return result, nil
		}
		return result, os.Remove(c.file)
	}
	jobs, variables := []string{}, []string{}
	for _, line := range c.lines {
		if name, ok := strings.CutPrefix(line, cronMark); ok {
			jobs = append(jobs, name)
		} else if name, _, ok := strings.Cut(line, "="); ok && name != "" && !strings.ContainsAny(name, " \t") {
			variables = append(variables, name)
		}
	}
	result["jobs"], result["envs"] = jobs, variables
	if !changed || t.Check {
		return result, nil
	}
	return result, c.save(after, result)
}

func (c *crontab) editJob() {
	var entry []string
	if c.Str("state") == "present" {
		line := c.schedule()
		if c.Has("special_time") {
			line = "@" + c.Str("special_time")
		}
		if c.file != "" {
			line += " " + c.Str("user")
		}
		line += " " + strings.Trim(c.Str("job"), "\r\n")
		if c.Bool("disabled") {
			line = "#" + line
		}
		entry = []string{cronMark + c.Str("name"), line}
	}
	if at := slices.Index(c.lines, cronMark+c.Str("name")); at >= 0 {
		c.lines = slices.Replace(c.lines, at, min(at+2, len(c.lines)), entry...)
	} else if entry == nil {
		return
	} else if at := slices.Index(c.lines, entry[1]); at < 0 {
		c.lines = append(c.lines, entry...)
	} else if at > 0 && strings.HasPrefix(c.lines[at-1], cronMark) {
		c.lines = append(c.lines, entry...)
	} else {
		// The same job, written by hand, is adopted.
		c.lines = slices.Insert(c.lines, at, entry[0])
	}
}

func (c *crontab) editVariable() error {
	sets := func(option string) func(string) bool {
		return func(line string) bool { return strings.HasPrefix(line, c.Str(option)+"=") }
	}
	line := c.Str("name") + `="` + c.Str("job") + `"`
	at := slices.IndexFunc(c.lines, sets("name"))
	switch {
	case c.Str("state") == "absent":
		c.lines = slices.DeleteFunc(c.lines, sets("name"))
		return nil
	case at >= 0:
		c.lines[at] = line
		return nil
	}
	at = 0
	for offset, option := range []string{"insertbefore", "insertafter"} {
		if !c.Has(option) {
			continue
		}
		at = slices.IndexFunc(c.lines, sets(option))
		if at < 0 {
			return kit.Fail("Variable named '%s' not found.", c.Str(option))
		}
		at += offset
	}
	c.lines = slices.Insert(c.lines, at, line)
	return nil
}

func (c *crontab) save(text string, result kit.Result) error {
	if c.Bool("backup") {
		backup, err := os.CreateTemp("", "crontab")
		if err != nil {
			return err
		}
		defer backup.Close()
		if _, err := backup.WriteString(c.before); err != nil {
			return err
		}
		result["backup_file"] = backup.Name()
	}
	if c.file != "" {
		return c.Replace(python.RealPath(c.file), []byte(text))
	}
	out, err := c.RunTool(kit.Process{Argv: c.command("-"), Stdin: text})
	if err == nil && out.Code != 0 {
		return kit.Fail("Failed to install new cronfile: %s", out.Stderr)
	}
	return err
}
