package provider

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
)

// dataRules is the part of a table that validation needs, for a data source.
func dataRules(name string) *model.Type {
	t := &model.Type{Name: "the data source " + name}
	switch name {
	case "aws_ami":
		t.Refused = "executable_users uefi_data"
	case "aws_iam_policy_document":
		t.Refused = "override_json source_json"
		t.Rules = map[string]model.Rule{"statement.effect": model.OneOf("Allow Deny"), "version": model.OneOf("2008-10-17 2012-10-17")}
	}
	return t
}

func readData(s *model.Store, name string, config attrs) (attrs, error) {
	switch name {
	case "aws_ami":
		return findImage(s, config)
	case "aws_vpc":
		return findOne(s, model.VPC, config)
	case "aws_subnet":
		return findOne(s, model.Subnet, config)
	case "aws_subnets":
		subnets, err := matches(s, model.Subnet, config.Pick("filter", "tags"))
		return attrs{"id": s.Region.Name, "ids": attrs{"all": subnets}.Texts("all.id")}, err
	case "aws_availability_zones":
		return findZones(s, config)
	case "aws_region":
		return findRegion(s, config)
	case "aws_caller_identity":
		return attrs{"id": model.AccountID, "account_id": model.AccountID, "arn": model.CallerARN, "user_id": model.CallerID}, nil
	case "aws_partition":
		return attrs{"id": "aws", "partition": "aws", "dns_suffix": "amazonaws.com", "reverse_dns_prefix": "com.amazonaws"}, nil
	case "aws_iam_policy_document":
		return policyDocument(config)
	}
	if bucket := s.Get(model.Bucket, config.Text("bucket")); bucket != nil {
		return s.Describe(bucket, nil), nil
	}
	return nil, model.Faultf("", "reading S3 Bucket (%s): couldn't find resource", config.Text("bucket"))
}

func (c *client) ReadData(ctx context.Context, mode addrs.Mode, typeName string, config cty.Value) (cty.Value, plugin.Problems) {
	schema, asked := facts.Schema(mode, typeName), attrsOf(config)
	if problems := validate(dataRules(typeName), schema, config); problems.Failed() {
		return config, problems
	}
	var result attrs
	if err := c.in(ctx, asked, func(s *model.Store) (err error) {
		result, err = readData(s, typeName, asked)
		result = attrs{"region": s.Region.Name}.With(result)
		return err
	}); err != nil {
		return config, problemsOf("", err)
	}
	parts := config.AsValueMap()
	for name, value := range parts {
		if result.Has(name) || value.IsNull() && schema.Attributes[name].Computed {
			parts[name] = typed(result[name], value.Type())
		}
	}
	return cty.ObjectVal(parts), nil
}

func filtersOf(config attrs) []model.Filter {
	var filters []model.Filter
	for _, filter := range config.Blocks("filter") {
		filters = append(filters, model.Filter{Name: filter.Text("name"), Values: filter.Texts("values")})
	}
	for _, key := range config.Map("tags").Keys() {
		filters = append(filters, model.Filter{Name: "tag:" + key, Values: []string{config.Map("tags").Text(key)}})
	}
	return filters
}

// matches returns the objects that pass a data source's filters and tags, and have the values of its other arguments.
func matches(s *model.Store, typeName string, config attrs) ([]attrs, error) {
	all, err := model.Select(model.Lookup(typeName), s.DescribeAll(typeName), filtersOf(config))
	return slices.DeleteFunc(all, func(object attrs) bool {
		return slices.ContainsFunc(config.Keys(), func(name string) bool {
			wanted := account.TextOf(config[name])
			return name != "region" && wanted != "" && wanted != "false" && wanted != object.Text(name)
		})
	}), err
}

func findOne(s *model.Store, typeName string, config attrs) (attrs, error) {
	switch all, err := matches(s, typeName, config); {
	case err != nil:
		return nil, err
	case len(all) == 0:
		return nil, model.Faultf("", "no matching %s found", model.Lookup(typeName).Noun)
	case len(all) > 1:
		return nil, model.Faultf("", "multiple %[1]ss matched; use additional constraints to reduce matches to a single %[1]s", model.Lookup(typeName).Noun)
	default:
		return all[0], nil
	}
}

func findImage(s *model.Store, config attrs) (attrs, error) {
	pattern, err := regexp.Compile(config.Text("name_regex"))
	if err != nil {
		return nil, err
	}
	images, err := matches(s, model.Image, config.Pick("filter"))
	images = slices.DeleteFunc(model.OwnedBy(images, config.Texts("owners")), func(image attrs) bool { return !pattern.MatchString(image.Text("name")) })
	pinned := len(config.Texts("owners")) > 0 || slices.ContainsFunc(config.Texts("filter.name"), model.Words("image-id owner-id").Has)
	switch {
	case err != nil:
		return nil, err
	case config.Bool("most_recent") && !pinned && !config.Bool("allow_unsafe_filter"):
		return nil, model.Faultf("", "Most Recent Image Not Filtered: with most_recent, set owners, or anyone's image could be chosen")
	case len(images) == 0:
		return nil, model.Faultf("", "Your query returned no results. Please change your search criteria and try again.")
	case len(images) > 1 && !config.Bool("most_recent"):
		return nil, model.Faultf("", "Your query returned more than one result. Please try a more specific search criteria, or set `most_recent` attribute to true.")
	}
	return slices.MaxFunc(images, func(a, b attrs) int { return strings.Compare(a.Text("creation_date"), b.Text("creation_date")) }), nil
}

func findZones(s *model.Store, config attrs) (attrs, error) {
	zones, err := s.Zones(filtersOf(config))
	left := attrs{"zones": slices.DeleteFunc(zones, func(zone attrs) bool {
		return cmp.Or(config.Text("state"), "available") != "available" ||
			slices.Contains(config.Texts("exclude_names"), zone.Text("name")) || slices.Contains(config.Texts("exclude_zone_ids"), zone.Text("id"))
	})}
	return attrs{"id": s.Region.Name, "names": left.Texts("zones.name"), "zone_ids": left.Texts("zones.id"), "group_names": left.Texts("zones.group")}, err
}

func findRegion(s *model.Store, config attrs) (attrs, error) {
	name := cmp.Or(config.Text("name"), strings.TrimSuffix(strings.TrimPrefix(config.Text("endpoint"), "ec2."), ".amazonaws.com"), s.Region.Name)
	region, found := facts.RegionNamed(name)
	if !found {
		return nil, model.Faultf("", "region not found for name %q", name)
	}
	return attrs{"id": name, "name": name, "region": name, "description": region.Description, "endpoint": "ec2." + name + ".amazonaws.com"}, nil
}
