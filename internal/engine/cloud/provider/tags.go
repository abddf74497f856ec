package provider

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/plugin"
)

// planTags works out tags_all: the provider's default tags, with an object's own over them.
func (c *client) planTags(schema *plugin.Schema, prior, own cty.Value) cty.Value {
	if !own.IsWhollyKnown() || !c.defaultTags.IsWhollyKnown() {
		return cty.UnknownVal(own.Type())
	}
	all := c.seenTags(attrsOf(c.defaultTags).With(attrsOf(own)))
	if len(all) == 0 && prior.IsNull() && schema.SDK {
		return cty.UnknownVal(own.Type())
	}
	return typed(map[string]any(all), own.Type())
}

// seenTags leaves out AWS's own tags, and those that the provider is told to ignore.
func (c *client) seenTags(tags attrs) attrs {
	prefixes, seen := append(c.ignoreTags.Texts("key_prefixes"), "aws:"), attrs{}
	for key, value := range tags {
		if !slices.Contains(c.ignoreTags.Texts("keys"), key) && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			seen[key] = value
		}
	}
	return seen
}

// splitTags sets tags and tags_all from the tags that an object has in the cloud.
// One counts as a default only if both its key and its value are the default's, and the object did not have it as its own.
func (c *client) splitTags(object, prior attrs) {
	all, own, defaults := c.seenTags(object.Map("tags")), attrs{}, attrsOf(c.defaultTags)
	for key, value := range all {
		if defaults[key] != value || prior.Map("tags").Has(key) {
			own[key] = value
		}
	}
	object["tags"], object["tags_all"] = own, all
	if len(own) == 0 && prior.Map("tags") == nil {
		delete(object, "tags")
	}
}

// retagged returns an object's tags in the cloud after a change of tags_all. Those that the provider does not see stay.
func retagged(inCloud, was, is attrs) attrs {
	changes := attrs{}
	for key := range was {
		changes[key] = nil
	}
	return inCloud.With(changes).With(is)
}
