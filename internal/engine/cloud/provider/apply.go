package provider

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
)

func (c *client) Apply(ctx context.Context, change plugin.Change) (cty.Value, plugin.Problems) {
	t, schema := model.Lookup(change.Type), facts.Schema(addrs.Managed, change.Type)
	prior, planned, none := attrsOf(change.Prior), attrsOf(change.Planned), cty.NullVal(schema.ObjectType())
	if change.Planned.IsNull() {
		return none, problemsOf(headline("deleting", t, prior.Text("id")), c.in(ctx, prior, func(s *model.Store) error { return remove(s, t, prior) }))
	}
	doing := headline("updating", t, prior.Text("id"))
	if prior == nil {
		doing = headline("creating", t, cmp.Or(planned.Text(t.Called), planned.Text("key"), planned.Text("bucket")))
	}
	given, err := c.request(t, schema, change)
	if err != nil {
		return none, problemsOf(doing, err)
	}
	var result attrs
	if err := c.in(ctx, planned, func(s *model.Store) (err error) {
		if result, err = write(s, t, prior, planned, given); err == nil {
			result = find(s, t, planned.With(result.Pick("id")))
		}
		return err
	}); err != nil {
		return none, problemsOf(doing, err)
	}
	return asPlanned(c.state(t, schema, result, change.Planned), change.Planned), nil
}

func headline(verb string, t *model.Type, name string) string {
	if name == "" {
		return verb + " " + t.Noun
	}
	return fmt.Sprintf("%s %s (%s)", verb, t.Noun, name)
}

// request returns what to ask of the cloud: the arguments that change, with nil for one that goes.
func (c *client) request(t *model.Type, schema *plugin.Schema, change plugin.Change) (attrs, error) {
	given, planned := attrs{}, attrsOf(change.Planned)
	for name, value := range change.Planned.AsValueMap() {
		if change.Prior.IsNull() && planned.Has(name) || !change.Prior.IsNull() && !value.RawEquals(change.Prior.GetAttr(name)) {
			given[name] = planned[name]
		}
		if schema.Attributes[name].WriteOnly && !change.Config.GetAttr(name).IsNull() {
			given[name] = plain(change.Config.GetAttr(name))
		}
	}
	if t.Name == model.S3Object && (change.Prior.IsNull() || model.Uploads(given)) {
		body, err := bodyOf(planned)
		if err != nil {
			return nil, err
		}
		given["key"], given[model.Body] = model.CleanKey(planned.Text("key")), string(body)
	}
	if t.Name == model.Template {
		given["update_default_version"] = planned["update_default_version"]
	}
	if schema.Has("tags_all") {
		given["tags"] = attrsOf(c.defaultTags).With(planned.Map("tags"))
	}
	for _, name := range []string{"region", "tags_all", "timeouts"} {
		delete(given, name)
	}
	return given, nil
}

func bodyOf(object attrs) ([]byte, error) {
	if source := object.Text("source"); source != "" {
		return model.ReadBody(source)
	}
	if encoded := object.Text("content_base64"); encoded != "" {
		return base64.StdEncoding.DecodeString(encoded)
	}
	return []byte(object.Text("content")), nil
}

func keyOf(t *model.Type, state attrs) string {
	if t.Key != nil {
		return t.Key(state)
	}
	return state.Text("id")
}

// write makes or changes an object, and returns attributes that have its id.
func write(s *model.Store, t *model.Type, prior, planned, given attrs) (attrs, error) {
	if t.View != nil {
		return t.View.Write(s, prior, planned)
	}
	var o *account.Object
	var err error
	if prior == nil {
		o, err = s.Create(t.Name, given)
	} else {
		if given.Has("tags") {
			given = maps.Clone(given)
			given["tags"] = retagged(s.Attrs(t.Name, keyOf(t, prior)).Map("tags"), prior.Map("tags_all"), given.Map("tags"))
		}
		o, err = s.Update(t.Name, keyOf(t, prior), given)
	}
	if err != nil {
		return nil, err
	}
	return o.Attrs, nil
}

func remove(s *model.Store, t *model.Type, prior attrs) error {
	if t.View != nil {
		_, err := t.View.Write(s, prior, nil)
		return err
	}
	if s.Get(t.Name, keyOf(t, prior)) == nil {
		return nil
	}
	return s.Delete(t.Name, keyOf(t, prior), prior)
}

// find returns what the cloud has of an object in a state, or nil if it is gone.
func find(s *model.Store, t *model.Type, state attrs) attrs {
	var object attrs
	if t.View != nil {
		object = t.View.Read(s, state)
	} else if o := s.Get(t.Name, keyOf(t, state)); o != nil {
		object = s.Describe(o, state)
	} else if t.Name == model.Versioning && s.Get(model.Bucket, state.Text("id")) != nil {
		object = model.VersioningOf("Disabled").With(attrs{"id": state["id"], "bucket": state["id"]})
	}
	if object != nil {
		object["region"] = s.Region.Name
	}
	return object
}

// state gives an object its schema's type. What only the provider knows is taken from prior.
func (c *client) state(t *model.Type, schema *plugin.Schema, object attrs, prior cty.Value) cty.Value {
	if object == nil {
		return cty.NullVal(prior.Type())
	}
	if schema.Has("tags_all") {
		c.splitTags(object, attrsOf(prior))
	}
	parts := map[string]cty.Value{}
	for name, was := range prior.AsValueMap() {
		value := typed(account.Plain(object[name]), was.Type())
		switch {
		case t.Local.Has(name) || name == "timeouts":
			value = cty.UnknownAsNull(was)
		case t.Policies.Has(name) && !isEmpty(was) && was.IsKnown() && model.SamePolicy(was.AsString(), value.AsString()) && !strings.HasPrefix(value.AsString(), `{"Version"`):
			value = was
		case t.Null.Has(name) && !object.Has(name):
			value = cty.NullVal(was.Type())
		}
		parts[name] = value
	}
	return cty.ObjectVal(parts)
}

// asPlanned makes null again each empty collection that the plan had as null, as the SDK does until the next refresh.
func asPlanned(result, planned cty.Value) cty.Value {
	if result.IsNull() {
		return result
	}
	parts := result.AsValueMap()
	for name, value := range parts {
		if was := planned.GetAttr(name); value.Type().IsCollectionType() && isEmpty(value) && isEmpty(was) {
			parts[name] = was
		}
	}
	return cty.ObjectVal(parts)
}

func (c *client) Read(ctx context.Context, typeName string, prior cty.Value) (cty.Value, plugin.Problems) {
	t, state := model.Lookup(typeName), attrsOf(prior)
	var object attrs
	if err := c.in(ctx, state, func(s *model.Store) error {
		object = find(s, t, state)
		return nil
	}); err != nil {
		return prior, problemsOf(headline("reading", t, state.Text("id")), err)
	}
	return c.state(t, facts.Schema(addrs.Managed, typeName), object, prior), nil
}

func (c *client) Import(ctx context.Context, typeName, id string) (cty.Value, plugin.Problems) {
	t, schema := model.Lookup(typeName), facts.Schema(addrs.Managed, typeName)
	where := attrs{"region": c.region}
	if at := strings.LastIndex(id, "@"); at >= 0 && schema.Has("region") && facts.Regions.Has(id[at+1:]) {
		id, where["region"] = id[:at], id[at+1:]
	}
	known := attrs{"id": id}
	if t.Import != nil {
		if err := c.in(ctx, where, func(s *model.Store) (err error) {
			known, err = t.Import(s, id)
			return err
		}); err != nil {
			return cty.NullVal(schema.ObjectType()), problemsOf("", err)
		}
	}
	parts := schema.Empty()
	for name, value := range known.With(where) {
		if schema.Has(name) {
			parts[name] = typed(value, parts[name].Type())
		}
	}
	return cty.ObjectVal(parts), nil
}
