package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"labctl/internal/base/message"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/engine/ansible/pyre"
	"labctl/internal/engine/ansible/vault"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
)

const defaultSource = "/etc/ansible/hosts"

func isHostList(source string) bool {
	if !strings.Contains(source, ",") {
		return false
	}
	_, err := os.Stat(source)
	return err != nil
}

func (inv *Inventory) read(ctx context.Context) error {
	defer inv.changed()
	cfg, anyParsed := inv.options.Config, false
	for _, source := range inv.sources {
		parsed, err := inv.graph.readSource(ctx, source, nil)
		if err != nil {
			return err
		}
		anyParsed = anyParsed || parsed
	}
	if anyParsed { // if not, what a broken source added stays outside all
		inv.graph.settle()
	}
	if !anyParsed && cfg.UnparsedIsFailed {
		return errors.New("No inventory was parsed, and the setting unparsed_is_failed makes that an error.")
	}
	if !anyParsed && cfg.UnparsedWarning {
		inv.options.Report.Warnf("No inventory was parsed, only implicit localhost is available")
	}
	return nil
}

func (g *graph) note(path string, read bool, reason message.Message) {
	g.files = append(g.files, event.InventoryFile{Path: path, Read: read}.Because(reason))
}

// readSource reports whether anything was parsed. Its error ends the command. above is the folders being read.
func (g *graph) readSource(ctx context.Context, source string, above []fs.FileInfo) (parsed bool, err error) {
	info, problem := os.Stat(source)
	switch {
	case problem == nil && info.IsDir():
		parsed, err = g.readDirectory(ctx, source, info, above)
		if parsed || err != nil {
			return parsed, err
		}
	case problem != nil && isHostList(source) && g.enabled("host_list"):
		g.note(source, true, message.New("explain.host-list"))
		return true, g.readHostList(source)
	case errors.Is(problem, fs.ErrNotExist) && source == defaultSource:
		return false, nil
	case errors.Is(problem, fs.ErrNotExist):
		problem = diag.Errorf(event.Position{}, "There is no file or folder %s.", source).WithCure("To name a single host, end it with a comma: -i HOST,")
	case problem == nil:
		var format message.Message
		format, problem = g.readFile(ctx, source, info)
		if problem == nil {
			g.note(source, true, format)
			return true, nil
		}
	}
	if diag.IsUnsupported(problem) {
		return false, problem
	}
	if problem != nil {
		g.options.Report.Warn(problem)
		g.files = append(g.files, event.InventoryFile{Path: source, Reason: problem.Error(), Broken: true, Line: diag.From(problem).Pos.Line})
	}
	if g.options.Config.AnyUnparsedIsFailed {
		return false, fmt.Errorf("Completely failed to parse inventory source %s", source)
	}
	g.options.Report.Warnf("Unable to parse %s as an inventory source", source)
	return false, nil
}

func (g *graph) enabled(plugin string) bool {
	return slices.ContainsFunc(g.options.Config.InventoryPlugins, func(name string) bool {
		return strings.TrimPrefix(name, "ansible.builtin.") == plugin
	})
}

func (g *graph) readHostList(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		name, port, _ := hostpattern.ParseAddress(strings.TrimSpace(item), false)
		if name == "" || g.hosts[name] != nil {
			continue
		}
		host, err := g.addHost(name, port, list, event.Position{})
		if err != nil {
			return err
		}
		g.join(g.groups[Ungrouped], host)
	}
	return nil
}

func (g *graph) readDirectory(ctx context.Context, dir string, info fs.FileInfo, above []fs.FileInfo) (anyParsed bool, err error) {
	if slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		g.note(dir, false, message.New("explain.link-loop"))
		return false, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, fmt.Errorf("The inventory folder cannot be read: %w.", err)
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		if name == "group_vars" || name == "host_vars" {
			if len(above) > 0 {
				g.note(path, false, message.New("explain.nested-vars").With("Name", name))
			}
			continue
		}
		reason, err := g.whyIgnored(name)
		if err != nil {
			return false, err
		}
		if !reason.IsZero() {
			g.note(path, false, reason)
			continue
		}
		parsed, err := g.readSource(ctx, path, append(above, info))
		if err != nil {
			return false, err
		}
		anyParsed = anyParsed || parsed
	}
	return anyParsed, nil
}

// whyIgnored says why a directory inventory passes over a name, or gives no reason.
func (g *graph) whyIgnored(name string) (reason message.Message, err error) {
	cfg := g.options.Config
	if strings.HasPrefix(name, ".") {
		return message.New("explain.dot-file"), nil
	}
	if name == "vars_plugins" {
		return reason, diag.Unsupportedf(event.Position{}, "A vars_plugins folder")
	}
	for _, ending := range cfg.IgnoreExtensions {
		if !strings.HasSuffix(name, ending) {
			continue
		}
		reason = message.New("explain.ignored-ending")
		if ending == ".ini" && cfg.Version.Has(version.SkipsINIInDirectory) {
			reason = message.New("explain.ignored-ini")
		}
		return reason.With("Ending", ending), nil
	}
	for _, pattern := range cfg.IgnorePatterns {
		found, err := pyre.Found(pattern, name)
		if err != nil {
			return reason, fmt.Errorf("The setting inventory_ignore_patterns holds a faulty regular expression, %q: %w.", pattern, err)
		}
		if found {
			return message.New("explain.ignored-pattern").With("Pattern", pattern), nil
		}
	}
	return reason, nil
}

// readFile tries each enabled format that the file's name and mode allow, in turn, and names the one that fitted.
// What a format added before it failed stays, as in Ansible. The error is that of the format most likely meant.
func (g *graph) readFile(ctx context.Context, path string, info fs.FileInfo) (format message.Message, problem error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return message.Message{}, fmt.Errorf("The inventory source cannot be read: %w.", err)
	}
	ext, isScript := filepath.Ext(path), bytes.HasPrefix(data, []byte("#!"))
	executable := info.Mode()&0o111 != 0
	meant := false
	for _, plugin := range g.options.Config.InventoryPlugins {
		var likely bool
		switch plugin = strings.TrimPrefix(plugin, "ansible.builtin."); {
		case plugin == "script" && executable:
			format, likely, err = message.New("explain.script"), isScript, g.readScript(ctx, path)
		case plugin == "yaml" && (ext == "" || slices.Contains(g.options.Config.YAMLExtensions, ext)):
			format, likely, err = message.Verbatim("YAML"), ext != "" || !looksLikeINI(data), g.loadYAML(path, data)
		case plugin == "ini" && ext != ".toml":
			format, likely, err = message.Verbatim("INI"), true, g.loadINI(path, data)
		case plugin == "toml" && ext == ".toml":
			format, likely, err = message.Verbatim("TOML"), true, g.readTOML(path, string(data))
		case plugin == "advanced_host_list":
			return message.Message{}, diag.Unsupportedf(event.Position{}, "The inventory plugin %q", plugin)
		default:
			continue
		}
		if err == nil || diag.IsUnsupported(err) {
			return format, err
		}
		if !meant {
			problem, meant = err, likely
		}
	}
	if firstLine, _, _ := bytes.Cut(data, []byte("\n")); isScript && bytes.HasSuffix(firstLine, []byte("\r")) {
		return message.Message{}, diag.Errorf(event.Position{File: path}, "The inventory script has Windows line endings (CRLF), so it cannot be run.").WithCure("Save it with LF line endings.")
	}
	if isScript && !executable {
		return message.Message{}, diag.Errorf(event.Position{File: path}, "This looks like an inventory script, but it is not executable.").WithCure("Run: chmod +x %s", path)
	}
	if problem == nil {
		problem = diag.Errorf(event.Position{File: path}, "No enabled inventory plugin reads such a file.").WithCure("See the setting enable_plugins.")
	}
	return message.Message{}, problem
}

func looksLikeINI(data []byte) bool {
	for line := range bytes.Lines(data) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			return !bytes.HasPrefix(line, []byte("---")) && !bytes.HasSuffix(line, []byte(":")) && line[0] != '{'
		}
	}
	return true
}

func (g *graph) loadYAML(path string, data []byte) error {
	document, err := yaml.Load(data, path, g.options.YAML)
	if err != nil {
		return err
	}
	return g.readYAML(path, document)
}

func (g *graph) loadINI(path string, data []byte) (err error) {
	text := string(data)
	if vault.IsEncrypted(data) {
		if g.options.YAML.Decrypt == nil {
			return diag.Errorf(event.Position{File: path}, "The file is encrypted, and no vault password was given.")
		}
		if text, err = g.options.YAML.Decrypt(text); err != nil {
			return diag.At(event.Position{File: path}, err)
		}
		g.vaulted = true
		defer func() { g.vaulted = false }()
	}
	return g.readINI(path, text)
}
