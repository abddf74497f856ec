package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
)

func (c *client) Plan(_ context.Context, change plugin.Change) (cty.Value, []cty.Path, plugin.Problems) {
	t, schema := model.Lookup(change.Type), facts.Schema(addrs.Managed, change.Type)
	prior, config := change.Prior, change.Config
	if config.IsNull() {
		return config, nil, nil
	}
	if prior.IsNull() {
		prior = cty.NullVal(config.Type())
	}
	// The engine has validated the block as written. Here it may also hold prior values, from ignore_changes,
	// which nobody could have written.
	if t.Check != nil && config.IsWhollyKnown() {
		if problems := problemsOf("", t.Check(attrsOf(config))); problems.Failed() {
			return config, nil, problems
		}
	}
	p := planner{Type: t, sdk: schema.SDK}
	if t.Inapplicable != nil {
		p.inapplicable = t.Inapplicable(attrsOf(config))
	}
	parts := p.block(&schema.Block, "", false, prior, config)
	// An object stays in its region when the provider's changes. Only its own region argument moves it.
	if schema.Has("region") && config.GetAttr("region").IsNull() && isEmpty(part(prior, "region")) {
		parts["region"] = cty.StringVal(c.region)
	}
	if schema.Has("tags_all") {
		parts["tags_all"] = c.planTags(schema, part(prior, "tags_all"), config.GetAttr("tags"))
	}
	if prior.IsNull() {
		return cty.ObjectVal(parts), nil, nil
	}
	changed := differing(prior, parts)
	if !slices.ContainsFunc(changed, func(name string) bool { return !schema.SDK || !isEmpty(parts[name]) || !isEmpty(prior.GetAttr(name)) }) {
		return prior, nil, nil
	}
	for _, name := range unsettled(t, changed, cty.ObjectVal(parts)) {
		if isEmpty(config.GetAttr(name)) {
			parts[name] = cty.UnknownVal(parts[name].Type())
		}
	}
	planned := cty.ObjectVal(parts)
	return planned, replacing(t, schema, prior, planned), nil
}

// unsettled names the results that are unknown until an update is applied.
func unsettled(t *model.Type, changed []string, planned cty.Value) (names []string) {
	for causes, results := range t.Unsettles {
		if slices.ContainsFunc(changed, causes.Has) {
			names = append(names, results.All()...)
		}
	}
	if t.AlsoUnsettles != nil {
		names = append(names, t.AlsoUnsettles(changed, attrsOf(planned)).All()...)
	}
	return names
}

// differing names the parts that are not as in prior.
func differing(prior cty.Value, parts map[string]cty.Value) []string {
	var names []string
	for name, value := range parts {
		if !value.RawEquals(part(prior, name)) {
			names = append(names, name)
		}
	}
	return names
}

func replacing(t *model.Type, schema *plugin.Schema, prior, planned cty.Value) []cty.Path {
	names := t.ForceNew.All()
	if t.Replaces != nil {
		names = append(names, t.Replaces(attrsOf(prior), attrsOf(planned)).All()...)
	}
	if schema.Has("region") && !isEmpty(prior.GetAttr("region")) {
		names = append(names, "region")
	}
	var paths []cty.Path
	for _, name := range names {
		block, inner, nested := strings.Cut(name, ".")
		was, is := prior.GetAttr(block), planned.GetAttr(block)
		switch {
		case isEmpty(was) && isEmpty(is):
		case nested && len(elements(was)) > 0 && len(elements(is)) > 0:
			paths = append(paths, cty.GetAttrPath(block).IndexInt(0).GetAttr(inner))
		default:
			paths = append(paths, cty.GetAttrPath(block))
		}
	}
	return paths
}

// planner works out an object as the SDK does: from the configuration, the defaults and what the object has now.
type planner struct {
	*model.Type
	sdk          bool
	inapplicable model.Words
}

// block plans an object or a nested block. Prior is null for a new one.
func (p planner) block(schema *plugin.Block, prefix string, inSet bool, prior, config cty.Value) map[string]cty.Value {
	parts := map[string]cty.Value{}
	for name, attribute := range schema.Attributes {
		value := p.attribute(attribute, prefix+name, prior.IsNull(), part(prior, name), config.GetAttr(name))
		if inSet && prior.IsNull() && value.IsNull() && (attribute.Type.IsListType() || attribute.Type.IsSetType()) {
			value = typed(nil, attribute.Type)
		}
		parts[name] = value
	}
	for name, nested := range schema.Blocks {
		was, written := part(prior, name), config.GetAttr(name)
		switch path := prefix + name; {
		case nested.Nesting == plugin.Single || !written.IsKnown():
			parts[name] = written
		case !prior.IsNull() && p.KnownBy[path] != "" && sameBlocks(p.KnownBy[path], was, written):
			parts[name] = was
		case !isEmpty(written):
			parts[name] = p.blocks(nested, path+".", inSet, elements(was), written)
		case prior.IsNull() && p.Computed.Has(path):
			parts[name] = cty.UnknownVal(written.Type())
		case !prior.IsNull() && (p.Computed.Has(path) || p.Kept.Has(path) || isEmpty(was)):
			parts[name] = was
		default:
			parts[name] = written
		}
	}
	return parts
}

// sameBlocks reports whether two sets have the same blocks, going by some arguments alone.
func sameBlocks(by model.Words, was, written cty.Value) bool {
	keys := func(set cty.Value) (keys []string) {
		for _, block := range elements(set) {
			attrs, key := attrsOf(block), ""
			for _, name := range by.All() {
				key += attrs.Text(name) + "\n"
			}
			keys = append(keys, key)
		}
		slices.Sort(keys)
		return keys
	}
	return written.IsWhollyKnown() && slices.Equal(keys(was), keys(written))
}

// blocks plans the nested blocks of one type. In a list each goes with the one in its place, and in a set with one that it would not change.
func (p planner) blocks(nested *plugin.Nested, prefix string, inSet bool, priors []cty.Value, written cty.Value) cty.Value {
	inSet = inSet || nested.Nesting == plugin.Set
	var planned []cty.Value
	for i, config := range elements(written) {
		if !config.IsKnown() {
			return cty.UnknownVal(written.Type())
		}
		plan := func(prior cty.Value) cty.Value {
			return cty.ObjectVal(p.block(&nested.Block, prefix, inSet, prior, config))
		}
		if nested.Nesting == plugin.Set {
			i = slices.IndexFunc(priors, func(prior cty.Value) bool { return plan(prior).RawEquals(prior) })
		}
		if 0 <= i && i < len(priors) {
			planned = append(planned, plan(priors[i]))
		} else {
			planned = append(planned, plan(cty.NullVal(config.Type())))
		}
	}
	return collection(planned, written.Type())
}

func (p planner) attribute(schema plugin.Attribute, path string, isNew bool, prior, config cty.Value) cty.Value {
	// Only these can be emptied by writing an empty list. For another computed one that is the same as leaving it out.
	emptiable := holdsObjects(schema.Type) || path == "managed_policy_arns" || schema.Type == cty.Bool || schema.Type == cty.Number
	unset := config.IsNull() || schema.Computed && isEmpty(config) && !emptiable
	switch {
	case schema.WriteOnly:
		return cty.NullVal(schema.Type)
	case !config.IsKnown():
		return config
	case p.sdk && settlesAsOne(config):
		return cty.UnknownVal(schema.Type)
	case !unset:
		return p.argument(path, isNew, prior, config)
	case p.inapplicable.Has(path) || p.Kept.Has(path):
		return prior
	case p.Defaults.Has(path):
		return typed(account.Plain(p.Defaults[path]), schema.Type)
	case schema.Computed && isNew:
		return cty.UnknownVal(schema.Type)
	case schema.Computed || p.sdk && isEmpty(prior):
		return prior
	case p.sdk && schema.Type.IsCollectionType():
		return typed(nil, schema.Type)
	}
	return config
}

// argument plans what is written. Another spelling of what the object has is no change.
func (p planner) argument(path string, isNew bool, prior, config cty.Value) cty.Value {
	if holdsObjects(config.Type()) {
		return filledObjects(config)
	}
	if p.sdk && (!isNew || config.Type().IsCollectionType()) && isEmpty(config) && isEmpty(prior) {
		return prior
	}
	if config.Type().IsMapType() && p.sdk {
		return typed(plain(config), config.Type()) // less its null values
	}
	if config.Type() != cty.String {
		return config
	}
	was, is := account.TextOf(plain(prior)), config.AsString()
	switch {
	case p.Policies.Has(path) && model.SamePolicy(was, is), strings.HasSuffix(path, "protocol") && was != "" && model.Protocol(was) == model.Protocol(is):
		return prior
	case p.Policies.Has(path):
		return cty.StringVal(model.CompactPolicy(is))
	case path == "public_key":
		return cty.StringVal(strings.TrimSpace(is))
	}
	return config
}

// filledObjects makes empty what is left out of blocks such as ingress and route, which are really attributes.
func filledObjects(config cty.Value) cty.Value {
	var filled []cty.Value
	for _, object := range elements(config) {
		if !object.IsKnown() {
			return cty.UnknownVal(config.Type())
		}
		if object.IsNull() {
			continue
		}
		parts := object.AsValueMap()
		for name, value := range parts {
			if value.IsNull() {
				parts[name] = typed(nil, value.Type())
			} else if settlesAsOne(value) {
				parts[name] = cty.UnknownVal(value.Type())
			} else if name == "protocol" && value.IsKnown() {
				parts[name] = cty.StringVal(model.Protocol(value.AsString()))
			}
		}
		filled = append(filled, cty.ObjectVal(parts))
	}
	return collection(filled, config.Type())
}

// settlesAsOne reports a set or map of plain values with an unknown one among them. To the SDK the whole of it is then unknown.
func settlesAsOne(value cty.Value) bool {
	of := value.Type()
	return (of.IsSetType() || of.IsMapType()) && of.ElementType().IsPrimitiveType() && !value.IsWhollyKnown()
}
