package model

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
)

// Filter is a condition of an EC2 request: any of Values matches, with * and ? as wildcards.
type Filter struct {
	Name   string
	Values []string
}

// Select returns those of a type's descriptions that pass every filter.
func Select(t *Type, all []Attrs, filters []Filter) ([]Attrs, error) {
	for _, filter := range filters {
		valuesOf, err := t.filtered(filter.Name)
		if err != nil {
			return nil, err
		}
		var choices []string
		for _, value := range filter.Values {
			choices = append(choices, strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(value)))
		}
		pattern, err := regexp.Compile("(?s)^(" + strings.Join(choices, "|") + ")$")
		if err != nil {
			return nil, Faultf("InvalidParameterValue", "The values of the filter '%s' are not valid", filter.Name)
		}
		all = slices.DeleteFunc(slices.Clone(all), func(attrs Attrs) bool { return !slices.ContainsFunc(valuesOf(attrs), pattern.MatchString) })
	}
	return all, nil
}

func (t *Type) filtered(name string) (func(Attrs) []string, error) {
	if key, found := strings.CutPrefix(name, "tag:"); found {
		return func(attrs Attrs) []string {
			if tags := attrs.Map("tags"); tags.Has(key) {
				return []string{tags.Text(key)}
			}
			return nil
		}, nil
	}
	switch path := t.Filters[name]; {
	case path != "":
		return func(attrs Attrs) []string { return attrs.Texts(path) }, nil
	case name == "tag-key":
		return func(attrs Attrs) []string { return attrs.Map("tags").Keys() }, nil
	case name == "tag-value":
		return func(attrs Attrs) (values []string) {
			for key := range attrs.Map("tags") {
				values = append(values, attrs.Map("tags").Text(key))
			}
			return values
		}, nil
	}
	// AWS's own names are in lower case, with hyphens. One that differs from ours only in that is a slip.
	plain := strings.NewReplacer("-", "", "_", "", ".", "").Replace
	for known := range t.Filters {
		if strings.EqualFold(plain(known), plain(name)) {
			return nil, Faultf("InvalidParameterValue", "The filter '%s' is invalid. Did you mean '%s'?", name, known)
		}
	}
	if name != strings.ToLower(name) || strings.Contains(name, "_") {
		return nil, Faultf("InvalidParameterValue", "The filter '%s' is invalid", name)
	}
	return nil, Lacks("the filter %s for the %s", name, t.Noun)
}

// DescribeAll returns the descriptions of a type's objects in the region.
func (s *Store) DescribeAll(typeName string) []Attrs {
	if view := Lookup(typeName).View; view != nil {
		return view.List(s)
	}
	var all []Attrs
	for _, o := range s.List(typeName) {
		all = append(all, s.Describe(o, nil))
	}
	return all
}

// Survey visits the description of each of a type's objects in every region, except those that AWS supplied.
func Survey(ctx context.Context, in *account.Account, t *Type, visit func(Attrs)) error {
	return in.Transact(ctx, func() error {
		for _, name := range facts.Regions.Names() {
			region, _ := facts.RegionNamed(name)
			s := &Store{in, region}
			for _, attrs := range s.DescribeAll(t.Name) {
				if o := s.Get(t.Name, attrs.Text("id")); o != nil && o.Supplied {
					continue
				}
				attrs["region"] = name
				if t.Global {
					attrs["region"] = s.Attrs(Bucket, attrs.Text("bucket"))["bucket_region"]
				}
				visit(attrs)
			}
			if t.Global {
				break
			}
		}
		return nil
	})
}
