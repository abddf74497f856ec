// Package config reads Ansible's settings from ansible.cfg and the environment.
package config

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"labctl/internal/base/suggest"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/keyvalue"
	"labctl/internal/engine/ansible/python"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
)

// Config is the settings that the engine acts on. The table in settings.go gives each one's
// name, key, environment variable and default. Paths are absolute.
type Config struct {
	File    string // the ansible.cfg that was read; empty if there was none
	Version version.Version
	Home    string // in which the default paths lie
	Access  Access

	// Inventory.
	Inventory           []string
	InventoryPlugins    []string
	IgnoreExtensions    []string
	IgnorePatterns      []string
	YAMLExtensions      []string
	UnparsedIsFailed    bool
	AnyUnparsedIsFailed bool
	UnparsedWarning     bool
	LocalhostWarning    bool
	PatternMismatch     string // warning, error or ignore
	InvalidGroupChars   string // never, always, ignore or silently
	InventoryExport     bool
	PlaybookDir         string

	// Variables and templates.
	HashBehaviour           string // replace or merge
	DuplicateYAMLKey        string // warn, error or ignore
	InjectFactsAsVars       bool
	PrivateRoleVars         bool
	AllowBrokenConditionals bool
	AnsibleManaged          string

	// Running.
	Forks                 int
	Gathering             string // implicit, explicit or smart
	Strategy              string
	RolesPath             []string
	CollectionsPath       []string
	ForceHandlers         bool
	AnyErrorsFatal        bool
	ErrorOnMissingHandler bool
	TagsRun, TagsSkip     []string
	TaskTimeout           int    // seconds; 0 is none
	Interpreter           string // the hosts' Python
	NoLog                 bool
	ModuleName            string // of an ad hoc command
	ModuleArgs            string
	ModulePath            []string
	Executable            string // the shell
	StrictUTF8            bool   // of what a module returns
	TaskDebugger          bool
	DebuggerIgnoresErrors bool
	PollInterval          int // of an async task; 0 does not wait for it
	AsyncDir              string
	StrictKeywords        bool // an unknown keyword is an error

	// The fact cache.
	FactCache, FactCacheDir, FactCachePrefix string
	FactCacheTimeout                         int // seconds; 0 is none

	// Connecting.
	Transport                  string
	RemoteUser                 string
	Timeout                    int // seconds to wait for a server
	Become                     bool
	BecomeUser                 string
	BecomeMethod               string
	BecomeProgram, BecomeFlags string
	BecomeSameUser             bool // sudo is called even to become the login user
	Sudo, Su                   BecomePlugin

	// Output.
	Verbosity           int
	StdoutCallback      string
	Callbacks           []string
	ShowTaskPath        bool // of a task that fails
	DisplaySkippedHosts bool
	DisplayOkHosts      bool
	ResultFormat        string // json or yaml
	ResultIndent        int
	ShowCustomStats     bool
	DiffAlways          bool
	DiffContext         int
	DiffLimit           int // bytes; 0 is none
	DeprecationWarnings bool
	ForceColor, NoColor bool
	AdHocCallbacks      bool // ad hoc commands print as playbooks do
	DisplayArgs         bool
	CheckModeMarkers    bool
	FailedToStderr      bool
	ShowPerHostStart    bool
	LogPath             string
	RetryFiles          bool
	RetryFolder         string

	// Vault.
	VaultPasswordFile    string
	VaultIdentity        string
	VaultIdentityList    []string
	VaultEncryptIdentity string
	VaultIDMatch         bool
	AskVaultPass         bool
	Editor               string

	// Values is every setting that Ansible has, by name, as ansible-config shows it.
	Values []Value

	entries map[string]entry
}

// Value is a setting and where it came from.
type Value struct {
	*Setting
	Value  any    // nil, bool, int, string or []string
	Origin string // "default", "env: NAME" or the file's path
	At     event.Position
}

// Changed reports whether the file or the environment gave the value.
func (v Value) Changed() bool { return v.Origin != "default" }

// Lookup gives a setting's value by a name such as DEFAULT_FORKS.
func (c *Config) Lookup(name string) (any, bool) {
	i := slices.IndexFunc(c.Values, func(v Value) bool { return v.Name == name })
	if i < 0 {
		return nil, false
	}
	return c.Values[i].Value, true
}

// WrittenKeys yields each "section.key" of the file, with its place, in the file's order.
func (c *Config) WrittenKeys() iter.Seq2[string, event.Position] {
	return func(yield func(string, event.Position) bool) {
		byLine := func(a, b string) int { return c.entries[a].at.Line - c.entries[b].at.Line }
		for _, key := range slices.SortedFunc(maps.Keys(c.entries), byLine) {
			if !yield(key, c.entries[key].at) {
				return
			}
		}
	}
}

// IsSet reports whether the file or the environment gives a setting.
func (c *Config) IsSet(name string) bool { return c.Origin(name) != "default" }

// Origin tells where a setting comes from: "default", "env: NAME" or the file.
func (c *Config) Origin(name string) string {
	i, found := slices.BinarySearchFunc(c.Values, name, func(v Value, name string) int { return strings.Compare(v.Name, name) })
	if !found || !c.Values[i].Changed() {
		return "default"
	}
	return c.Values[i].Origin
}

// PluginPath gives the folders in which plugins of a kind, such as "filter", are sought.
func (c *Config) PluginPath(kind string) []string {
	setting, _ := c.Lookup("DEFAULT_" + strings.ToUpper(kind) + "_PLUGIN_PATH")
	dirs, _ := setting.([]string)
	return dirs
}

// HasJinjaExtension reports whether jinja2_extensions names one of Jinja's own, such as "do".
func (c *Config) HasJinjaExtension(name string) bool {
	setting, _ := c.Lookup("DEFAULT_JINJA2_EXTENSIONS")
	enabled, _ := setting.([]string)
	return slices.Contains(enabled, "jinja2.ext."+name)
}

// HashMerge reports whether a dict is merged into the one that it beats instead of replacing it.
func (c *Config) HashMerge() bool { return c.HashBehaviour == "merge" }

// Default gives the settings of a version with no file and no environment.
func Default(v version.Version) *Config {
	c := &Config{Version: v}
	_ = c.resolve(nil, func(string) (string, bool) { return "", false }) // every default is valid
	return c
}

// Load reads the first of $ANSIBLE_CONFIG, ./ansible.cfg, ~/.ansible.cfg and /etc/ansible/ansible.cfg,
// and lays the environment over it. It refuses a setting whose effect the engine lacks.
func Load(report *diag.Reporter) (*Config, error) {
	c, err := Read(Find(report), report)
	if err != nil {
		return nil, err
	}
	return c, c.refuseUnsupported()
}

// Read is Load for a given file, or for none if path is empty, and refuses nothing.
func Read(path string, report *diag.Reporter) (*Config, error) {
	v, err := version.FromEnv()
	if err != nil {
		return nil, diag.From(err).WithExit(diag.ExitOptions)
	}
	c := &Config{File: path, Version: v}
	var entries map[string]entry
	if path != "" {
		if entries, err = readFile(path); err != nil {
			return nil, err
		}
	}
	c.entries = entries
	if err := c.resolve(entries, os.LookupEnv); err != nil {
		return nil, err
	}
	for _, v := range c.Values {
		if v.Origin == path && strings.Contains(fmt.Sprint(v.Value), " #") {
			report.Warn(diag.Errorf(v.At, "What looks like a comment is part of the value of %s.", v.spelling()).
				WithCure("Put it on a line of its own, or start it with a semicolon."))
		}
	}
	for _, problem := range misplaced(entries, v) {
		report.Warn(problem)
	}
	return c, nil
}

// Find gives the path of the file that Load reads, or "".
func Find(report *diag.Reporter) string {
	if path := os.Getenv("ANSIBLE_CONFIG"); path != "" {
		path = ExpandPath(path, "")
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, "ansible.cfg")
		}
		if python.Exists(path) {
			return path
		}
	}
	if path := ExpandPath("ansible.cfg", ""); python.Exists(path) {
		if info, err := os.Stat("."); err == nil && (info.Mode()&0o002 == 0 || runtime.GOOS == "windows") {
			return path
		}
		report.Warnf("%s is ignored, because anyone may write to its folder. Run: chmod o-w %s", path, filepath.Dir(path))
	}
	for _, path := range []string{ExpandPath("~/.ansible.cfg", ""), "/etc/ansible/ansible.cfg"} {
		if python.Exists(path) {
			return path
		}
	}
	return ""
}

func (c *Config) resolve(entries map[string]entry, getenv func(string) (string, bool)) error {
	settings := Settings(c)
	c.Values = make([]Value, len(settings))
	for i := range settings {
		s := &settings[i]
		v := Value{Setting: s, Origin: "default"}
		text, base := s.Default, ""
		for _, key := range s.Keys() {
			if e, ok := entries[key]; ok {
				text, base, v.Origin, v.At = e.value, filepath.Dir(c.File), c.File, e.at
			}
		}
		if !v.Changed() && !s.OfPlugin() {
			text = strings.Replace(text, "~/.ansible/", c.Home+"/", 1)
		}
		if s.kind == word {
			text = keyvalue.Unquote(text)
		}
		for _, name := range s.Variables() {
			if value, ok := getenv(name); ok {
				text, base, v.Origin, v.At = value, "", "env: "+name, event.Position{}
			}
		}
		if v.Changed() || s.Default != "" || s.kind == list {
			var err error
			if v.Value, err = s.convert(text, base); err != nil {
				return diag.Errorf(v.At, "The setting %s (%s) %w.", s.Name, v.spelling(), err).WithExit(diag.ExitOptions)
			}
		}
		s.store(v.Value)
		c.Values[i] = v
	}
	slices.SortFunc(c.Values, func(a, b Value) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

// spelling gives the name under which the user set the value.
func (v Value) spelling() string {
	if name, ok := strings.CutPrefix(v.Origin, "env: "); ok {
		return name
	}
	if keys := v.Keys(); len(keys) > 0 {
		_, key, _ := strings.Cut(keys[0], ".")
		return key
	}
	return v.Name
}

func (c *Config) refuseUnsupported() error {
	for _, v := range c.Values {
		if (v.Name == "DEFAULT_UNDEFINED_VAR_BEHAVIOR" || v.Name == "DEFAULT_ALLOW_UNSAFE_LOOKUPS") && c.Version.Has(version.TracksTrust) {
			continue // it does nothing any more
		}
		if v.Name == "VAULT_ENCRYPT_SALT" || v.Name == "VERBOSE_TO_STDERR" && c.Verbosity == 0 {
			continue // ansible-vault refuses the first when it encrypts; the second needs -v
		}
		if only, ok := v.use.(onlyValues); ok && v.Changed() {
			if refused := only.refuses(v); refused != "" {
				return diag.Unsupportedf(v.At, "The setting %s = %s", v.spelling(), refused)
			}
		}
	}
	return nil
}

// misplaced finds keys that Ansible passes over without a word although a setting was plainly meant.
func misplaced(entries map[string]entry, v version.Version) []error {
	if len(entries) == 0 {
		return nil
	}
	var known []string
	for _, s := range Settings(&Config{Version: v}) {
		known = append(known, s.Keys()...)
	}
	var problems []error
	for key, e := range entries {
		section, name, _ := strings.Cut(key, ".")
		if slices.Contains(known, key) || !slices.Contains([]string{"default", "defaults", "privilege_escalation", "inventory"}, section) {
			continue
		}
		meant := suggest.Closest(key, known)
		if i := slices.IndexFunc(known, func(k string) bool { return strings.HasSuffix(k, "."+name) }); i >= 0 {
			meant = known[i]
		} else if _, near, _ := strings.Cut(meant, "."); suggest.Closest(name, []string{near}) == "" {
			continue
		}
		meantSection, meantName, _ := strings.Cut(meant, ".")
		problems = append(problems, diag.Errorf(e.at, "[%s] has no setting %q, so this line does nothing.", section, name).
			WithCure("Did you mean %s under [%s]?", meantName, meantSection))
	}
	slices.SortFunc(problems, func(a, b error) int { return diag.From(a).Pos.Line - diag.From(b).Pos.Line })
	return problems
}
