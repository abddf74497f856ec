package packages

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
	"labctl/internal/engine/ansible/python"
)

// yumSettings are the options that become keys of the repository's section.
var yumSettings = []kit.Option{
	{Name: "async", Type: kit.Bool},
	{Name: "bandwidth"},
	{Name: "baseurl", Type: kit.List},
	{Name: "cost"},
	{Name: "countme", Type: kit.Bool},
	{Name: "deltarpm_metadata_percentage"},
	{Name: "deltarpm_percentage"},
	{Name: "enabled", Type: kit.Bool},
	{Name: "enablegroups", Type: kit.Bool},
	{Name: "exclude", Type: kit.List, Aliases: []string{"excludepkgs"}},
	{Name: "failovermethod", Choices: []string{"roundrobin", "priority"}},
	{Name: "gpgcakey"},
	{Name: "gpgcheck", Type: kit.Bool},
	{Name: "gpgkey", Type: kit.List},
	{Name: "http_caching", Choices: []string{"all", "packages", "none"}},
	{Name: "include"},
	{Name: "includepkgs", Type: kit.List},
	{Name: "ip_resolve", Choices: []string{"4", "6", "IPv4", "IPv6", "whatever"}},
	{Name: "keepalive", Type: kit.Bool},
	{Name: "metadata_expire"},
	{Name: "metadata_expire_filter", Choices: []string{"never", "read-only:past", "read-only:present", "read-only:future"}},
	{Name: "metalink"},
	{Name: "mirrorlist"},
	{Name: "mirrorlist_expire"},
	{Name: "module_hotfixes", Type: kit.Bool},
	{Name: "password"},
	{Name: "priority"},
	{Name: "protect", Type: kit.Bool},
	{Name: "proxy"},
	{Name: "proxy_password"},
	{Name: "proxy_username"},
	{Name: "repo_gpgcheck", Type: kit.Bool},
	{Name: "retries"},
	{Name: "s3_enabled", Type: kit.Bool},
	{Name: "skip_if_unavailable", Type: kit.Bool},
	{Name: "ssl_check_cert_permissions", Type: kit.Bool},
	{Name: "sslcacert", Aliases: []string{"ca_cert"}},
	{Name: "sslclientcert", Aliases: []string{"client_cert"}},
	{Name: "sslclientkey", Aliases: []string{"client_key"}},
	{Name: "sslverify", Type: kit.Bool, Aliases: []string{"validate_certs"}},
	{Name: "throttle"},
	{Name: "timeout"},
	{Name: "ui_repoid_vars"},
	{Name: "username"},
}

// YumRepository keeps one section of a .repo file.
var YumRepository = kit.Module{
	Name: "yum_repository", Attributes: true, Run: runYumRepository, Order: []string{"changed repo state diff"},
	Shared: yumSettings,
	Options: []kit.Option{
		{Name: "name", Required: true},
		{Name: "description"},
		{Name: "state", Default: "present", Choices: []string{"absent", "present"}},
		{Name: "file"},
		{Name: "reposdir", Type: kit.Path, Default: "/etc/yum.repos.d"},
	},
}

func runYumRepository(t *kit.Task) (kit.Result, error) {
	name, present := t.Str("name"), t.Str("state") == "present"
	switch {
	case present && t.NeedsOneOf("baseurl", "mirrorlist", "metalink") != nil:
		return nil, kit.Fail("state is present but any of the following are missing: baseurl, mirrorlist, metalink")
	case present && !t.Has("description"):
		return nil, kit.Fail("state is present but all of the following are missing: description")
	case !python.IsDir(t.Str("reposdir")):
		return nil, kit.Fail("Repo directory '%s' does not exist.", t.Str("reposdir"))
	}
	path := kit.Within(t.Str("reposdir"), cmp.Or(t.Str("file"), name)+".repo")
	t.Manage(path)
	sections, err := readRepositories(path)
	if err != nil {
		return nil, err
	}
	before := sortedText(sections)
	sections = slices.DeleteFunc(sections, func(s *python.Section) bool { return s.Name == name })
	if present {
		sections = append(sections, repositorySection(t))
	}
	after := sortedText(sections)
	changed := before != after
	if changed && len(sections) == 0 {
		_, err = t.Remove(path)
	} else if changed && !t.Check {
		err = t.Replace(path, []byte(repositoryText(sections, "\n\t")))
	}
	if err == nil && python.Exists(path) {
		var differed bool
		differed, err = t.SetAttributes(path, t.Args, kit.Change{})
		changed = changed || differed
	}
	diff := kit.Result{"before": before, "after": after, "before_header": path, "after_header": path}
	return kit.Result{"changed": changed, "repo": name, "state": t.Str("state"), "diff": diff}, err
}

func readRepositories(path string) ([]*python.Section, error) {
	content, err := kit.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := python.ParseINI(string(content), python.INIDialect{})
	if err != nil {
		return nil, kit.Fail("%s cannot be read as a repository file: %s", path, err)
	}
	if shared, _ := file.Options("DEFAULT"); len(shared) > 0 {
		return append([]*python.Section{{Name: "DEFAULT", Options: shared}}, file.Sections...), nil
	}
	return file.Sections, nil
}

func byKey(a, b python.Option) int { return strings.Compare(a.Key, b.Key) }

func repositorySection(t *kit.Task) *python.Section {
	options := []python.Option{{Key: "name", Value: t.Str("description")}}
	for _, setting := range yumSettings {
		value := t.Str(setting.Name)
		switch {
		case !t.Has(setting.Name):
			continue
		case setting.Type == kit.Bool:
			value = kit.Choose(t.Bool(setting.Name), "1", "0")
		case setting.Name == "baseurl" || setting.Name == "gpgkey":
			value = strings.Join(t.List(setting.Name), "\n")
		case setting.Type == kit.List:
			value = strings.Join(t.List(setting.Name), " ")
		}
		options = append(options, python.Option{Key: setting.Name, Value: value})
	}
	slices.SortFunc(options, byKey)
	return &python.Section{Name: t.Str("name"), Options: options}
}

// repositoryText writes sections, with newline between the lines of a value.
func repositoryText(sections []*python.Section, newline string) string {
	var text strings.Builder
	for _, section := range sections {
		text.WriteString("[" + section.Name + "]\n")
		for _, option := range section.Options {
			text.WriteString(option.Key + " = " + strings.ReplaceAll(option.Value, "\n", newline) + "\n")
		}
		text.WriteString("\n")
	}
	return text.String()
}

// sortedText is the form in which files are compared, so that their order is no change.
func sortedText(sections []*python.Section) string {
	var sorted []*python.Section
	for _, section := range sections {
		sorted = append(sorted, &python.Section{Name: section.Name, Options: slices.SortedFunc(slices.Values(section.Options), byKey)})
	}
	slices.SortFunc(sorted, func(a, b *python.Section) int { return strings.Compare(a.Name, b.Name) })
	return repositoryText(sorted, "\n")
}
