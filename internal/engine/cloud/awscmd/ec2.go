package awscmd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
)

const (
	filters      model.Words = " filters{Name,Values}..."
	taggedAtOnce model.Words = " tag-specifications{ResourceType,Tags}..."
)

func ec2Commands() commands {
	table := commands{
		"create-tags":   {"resources...! tags{Key,Value}...!", createTags},
		"delete-tags":   {"resources...! tags{Key,Value}...", deleteTags},
		"describe-tags": {filters, describeTags},
		"describe-regions": {"region-names... all-regions?", func(r *request) (record, error) {
			names := facts.Regions.Names()
			if r.given.Has("region-names") {
				names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(r.texts("region-names"), name) })
			}
			return record{{"Regions", each(names, func(name string) record {
				return record{{"OptInStatus", "opt-in-not-required"}, {"RegionName", name}, {"Endpoint", "ec2." + name + ".amazonaws.com"}}
			})}}, nil
		}},
		"describe-availability-zones": {"zone-names..." + filters, func(r *request) (record, error) {
			conditions := r.filters()
			if names := r.texts("zone-names"); names != nil {
				conditions = append(conditions, model.Filter{Name: "zone-name", Values: names})
			}
			zones, err := r.Zones(conditions)
			return record{{"AvailabilityZones", shaped(zones,
				"OptInStatus=opt_in RegionName=region ZoneName=name ZoneId=id GroupName=group NetworkBorderGroup=region ZoneType=type State=state")}}, err
		}},
	}
	for _, part := range []commands{networkCommands(), routeCommands(), groupCommands(), instanceCommands(), addressCommands(), templateCommands()} {
		maps.Copy(table, part)
	}
	return table
}

func (r *request) filters() []model.Filter {
	var all []model.Filter
	for _, filter := range r.given.Blocks("filters") {
		all = append(all, model.Filter{Name: filter.Text("Name"), Values: filter.Texts("Values")})
	}
	return all
}

// selected returns those of some descriptions that the command's filters and lists ask for.
// The lists are words such as vpc-ids=id: an option, and the attribute that its values must each match.
func (r *request) selected(typeName string, all []attrs, lists model.Words) ([]attrs, error) {
	t := model.Lookup(typeName)
	var named []attrs
	for _, word := range lists.All() {
		option, attribute, _ := strings.Cut(word, "=")
		for _, value := range r.texts(option) {
			matching := slices.DeleteFunc(slices.Clone(all), func(object attrs) bool { return object.Text(attribute) != value })
			if len(matching) == 0 {
				return nil, t.NotFound(value)
			}
			named = append(named, matching...)
		}
	}
	if named != nil {
		all = named
	}
	return model.Select(t, all, r.filters())
}

// describing is a command that lists a type's objects under a key.
func describing(typeName, key string, lists model.Words, shape func(*request, attrs) record) command {
	options := filters
	for _, word := range lists.All() {
		option, _, _ := strings.Cut(word, "=")
		options = model.Words(option+"... ") + options
	}
	return command{options, func(r *request) (record, error) {
		found, err := r.selected(typeName, r.DescribeAll(typeName), lists)
		return record{{key, each(found, func(object attrs) record { return shape(r, object) })}}, err
	}}
}

// taken renames options to attributes, by words such as cidr_block=cidr-block.
func (r *request) taken(spec model.Words) attrs {
	given := attrs{}
	for _, word := range spec.All() {
		if attribute, option, _ := strings.Cut(word, "="); r.given.Has(option) {
			given[attribute] = r.given[option]
		}
	}
	return given
}

// create makes an object of EC2's, with the tags that were specified for its kind, and describes it.
func (r *request) create(typeName string, given attrs) (attrs, error) {
	for _, specification := range r.given.Blocks("tag-specifications") {
		switch kind := specification.Text("ResourceType"); {
		case kind == tagKinds()[typeName]:
			given["tags"] = tagsOf(structures(specification, "Tags"))
		case typeName == model.Instance && model.Words("volume network-interface").Has(kind):
			return nil, model.Lacks("tags on an instance's %s", kind)
		default:
			return nil, model.Faultf("InvalidParameterValue", "'%s' is not a valid taggable resource type for this operation.", kind)
		}
	}
	o, err := r.Create(typeName, given)
	if err != nil {
		return nil, err
	}
	return r.Describe(o, nil), nil
}

// creating is a command that makes an object from its options, and shows it under a key.
func creating(typeName, key string, options, spec model.Words, shape func(*request, attrs) record) command {
	return command{options + taggedAtOnce, func(r *request) (record, error) {
		object, err := r.create(typeName, r.taken(spec))
		if err != nil {
			return nil, err
		}
		return record{{key, shape(r, object)}}, nil
	}}
}

// deleting is a command that deletes the object whose id is its one option, and prints nothing.
func deleting(typeName, option string) command {
	return command{model.Words(option + "!"), func(r *request) (record, error) { return nil, r.Delete(typeName, r.text(option), nil) }}
}

func (r *request) change(typeName, id string, changes attrs) error {
	_, err := r.Update(typeName, id, changes)
	return err
}

// tagKinds gives EC2's word for each type that it can tag.
func tagKinds() map[string]string {
	return map[string]string{
		model.VPC: "vpc", model.Subnet: "subnet", model.Gateway: "internet-gateway", model.NATGateway: "natgateway", model.RouteTable: "route-table",
		model.SecurityGroup: "security-group", model.IngressRule: "security-group-rule", model.EgressRule: "security-group-rule",
		model.Instance: "instance", model.KeyPair: "key-pair", model.Address: "elastic-ip", model.Template: "launch-template",
	}
}

// taggable finds an object by its id alone.
func (r *request) taggable(id string) (*model.Object, error) {
	prefix, _, _ := strings.Cut(id, "-")
	switch {
	case prefix == "key":
		if o := r.Find(model.KeyPair, "key_pair_id", id); o != nil {
			return o, nil
		}
		return nil, model.Lookup(model.KeyPair).NotFound(id)
	case prefix == "sgr" && r.Get(model.EgressRule, id) != nil:
		return r.Need(model.EgressRule, id)
	case model.Words("ami vol eni snap acl dopt").Has(prefix):
		return nil, model.Lacks("tags on %s", id)
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(tagKinds()))) {
		if model.Lookup(name).ID == prefix+"-{hex17}" {
			return r.Need(name, id)
		}
	}
	return nil, model.Faultf("InvalidID", "The ID '%s' is not valid", id)
}

func (r *request) retag(changed func(tags attrs) attrs) (record, error) {
	for _, id := range r.texts("resources") {
		o, err := r.taggable(id)
		if err == nil {
			err = r.change(o.Type, o.ID, attrs{"tags": changed(o.Attrs.Map("tags").With(nil))})
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func createTags(r *request) (record, error) {
	return r.retag(func(tags attrs) attrs { return tags.With(tagsOf(r.given.Blocks("tags"))) })
}

// deleteTags takes away all tags if none is named, and one that is given with a value only if it has that value.
func deleteTags(r *request) (record, error) {
	return r.retag(func(tags attrs) attrs {
		maps.DeleteFunc(tags, func(key string, _ any) bool {
			return !r.given.Has("tags") && !strings.HasPrefix(key, "aws:") || slices.ContainsFunc(r.given.Blocks("tags"), func(named attrs) bool {
				return named.Text("Key") == key && (!named.Has("Value") || named.Text("Value") == tags.Text(key))
			})
		})
		return tags
	})
}

func describeTags(r *request) (record, error) {
	var all []attrs
	kinds := tagKinds()
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		for _, o := range r.List(name) {
			tags := o.Attrs.Map("tags")
			for _, key := range tags.Keys() {
				all = append(all, attrs{"key": key, "value": tags[key], "id": cmp.Or(o.Attrs.Text("key_pair_id"), o.ID), "kind": kinds[name], "tags": tags.Pick(key)})
			}
		}
	}
	found, err := model.Select(&model.Type{Noun: "tag", Filters: map[string]string{"key": "key", "value": "value", "resource-id": "id", "resource-type": "kind"}}, all, r.filters())
	return record{{"Tags", each(found, func(tag attrs) record {
		return fields(tag, "Key=key ResourceId=id ResourceType=kind").with("Value", tag["value"])
	})}}, err
}

// switched reads an option that is given as a flag, or as {"Value": true}.
func switched(value any) bool {
	if structure, is := value.(map[string]any); is {
		value = structure["Value"]
	}
	return truth(value)
}

// switches is taken for such options.
func (r *request) switches(spec model.Words) attrs {
	changes := r.taken(spec)
	for name, value := range changes {
		changes[name] = switched(value)
	}
	return changes
}

// modifying changes the one attribute that a modify command may be given.
func (r *request) modifying(typeName, id string, changes attrs) (record, error) {
	if len(changes) != 1 {
		return nil, model.Faultf("InvalidParameterCombination", "Exactly one attribute must be specified")
	}
	return nil, r.change(typeName, id, changes)
}
