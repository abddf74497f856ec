package vars

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"labctl/internal/base/atomicfile"
	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/plugin"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
)

// FactCache keeps facts between runs, in the files of Ansible's jsonfile plugin. A nil FactCache keeps nothing.
type FactCache struct {
	dir, prefix string
	lifetime    time.Duration // 0 is for ever
	wrapped     bool
}

// OpenFactCache returns the cache that the settings ask for, or nil.
func OpenFactCache(cfg *config.Config, report *diag.Reporter) (*FactCache, error) {
	switch plugin.Short(cfg.FactCache) {
	case "memory":
		return nil, nil
	case "jsonfile":
	case "memcached", "mongodb", "pickle", "redis", "yaml",
		"community.general.memcached", "community.general.pickle", "community.general.redis", "community.general.yaml":
		return nil, diag.Unsupportedf(event.Position{}, "The fact cache %q", cfg.FactCache)
	default:
		report.Warnf("Unable to load the cache plugin '%s'.", cfg.FactCache)
		return nil, nil
	}
	if cfg.FactCacheDir == "" {
		report.Warnf("Unable to load the cache plugin '%s': fact_caching_connection is not set.", cfg.FactCache)
		return nil, nil
	}
	c := &FactCache{
		dir: config.ExpandPath(cfg.FactCacheDir, ""), lifetime: time.Duration(cfg.FactCacheTimeout) * time.Second,
		wrapped: cfg.Version.Has(version.WrapsCachedFacts),
	}
	if cfg.IsSet("CACHE_PLUGIN_PREFIX") { // the plugin has no default prefix
		c.prefix = cfg.FactCachePrefix
	}
	if os.Getenv("ANSIBLE_CACHE_PLUGIN_CONNECTION") == "" {
		c.dir = config.ExpandPath(cfg.FactCacheDir, filepath.Dir(cfg.File))
	}
	if c.wrapped {
		c.prefix += "s1_"
	}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		report.Warnf("Unable to load the cache plugin '%s': %v.", cfg.FactCache, err)
		return nil, nil
	}
	return c, nil
}

func (c *FactCache) path(host string) string {
	return filepath.Join(c.dir, c.prefix+filepath.Base(host))
}

// payloadKey holds, from 2.19 on, the facts as JSON text inside the file's own JSON.
const payloadKey = "__payload__"

// Load gives a host's facts, or nil if there are none or they have expired.
func (c *FactCache) Load(host string) (*jinja.Dict, error) {
	if c == nil {
		return nil, nil
	}
	path := c.path(host)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && c.lifetime > 0 && time.Since(info.ModTime()) > c.lifetime {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Errorf(event.Position{}, "The cache file cannot be read: %w.", err)
	}
	document, _ := jinja.FromJSON(data)
	facts, ok := document.(*jinja.Dict)
	if payload, isWrapped := facts.Value(payloadKey).(string); isWrapped {
		document, _ = jinja.FromJSON([]byte(payload))
		facts, ok = withoutTags(document).(*jinja.Dict)
	}
	if !ok {
		c.Forget(host)
		return nil, diag.Errorf(event.Position{}, "The cache file %s was corrupt, and has been removed.", path).WithCure("Run the command again.")
	}
	return facts, nil
}

// withoutTags unwraps the values that the real tool has stored together with their origin.
func withoutTags(v jinja.Value) jinja.Value {
	switch v := v.(type) {
	case *jinja.Dict:
		if v.Has("__ansible_type") && v.Has("value") {
			return withoutTags(v.Value("value"))
		}
		for _, entry := range v.Entries() {
			v.Set(entry.Key, withoutTags(entry.Value))
		}
	case *jinja.List:
		for i, item := range v.Items {
			v.Items[i] = withoutTags(item)
		}
	}
	return v
}

func (c *FactCache) save(host string, facts *jinja.Dict) error {
	if c == nil {
		return nil
	}
	text := jinja.ToJSON(facts, jinja.JSONOptions{Indent: "    ", SortKeys: true})
	if c.wrapped {
		text = jinja.ToJSON(jinja.DictOf(payloadKey, jinja.ToJSON(facts, jinja.JSONOptions{})), jinja.JSONOptions{})
	}
	return atomicfile.Write(c.path(host), []byte(text), 0o644)
}

// Forget removes a host's facts.
func (c *FactCache) Forget(host string) {
	if c != nil {
		_ = os.Remove(c.path(host)) // there may be none
	}
}
