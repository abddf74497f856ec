package model

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
)

// ManagedPrefix begins the ARN of each policy that AWS itself keeps.
const ManagedPrefix = "arn:aws:iam::aws:policy"

// IsManagedPolicy reports whether an ARN is that of one of AWS's own policies.
func IsManagedPolicy(arn string) bool {
	name, found := strings.CutPrefix(arn, ManagedPrefix)
	return found && facts.ManagedPolicies.Has(name)
}

// CompactPolicy returns a policy as the provider stores it: on one line, with its keys sorted.
func CompactPolicy(text string) string {
	var document any
	if json.Unmarshal([]byte(text), &document) != nil {
		return text
	}
	compact, _ := json.Marshal(document)
	return string(compact)
}

// versionFirst is CompactPolicy for an inline policy, where the provider moves Version to the front.
func versionFirst(text string) string {
	var document Attrs
	if json.Unmarshal([]byte(text), &document) != nil || !document.Has("Version") || len(document) == 1 {
		return CompactPolicy(text)
	}
	version, _ := json.Marshal(document["Version"])
	rest, _ := json.Marshal(document.With(Attrs{"Version": nil}))
	return `{"Version":` + string(version) + "," + string(rest[1:])
}

// SamePolicy reports whether two policies say the same, whatever the order of their parts, and whether or not
// a single value is written as a list.
func SamePolicy(a, b string) bool {
	var first, second any
	return a == b || json.Unmarshal([]byte(a), &first) == nil && json.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(meaning(first), meaning(second))
}

func meaning(value any) any {
	switch value := value.(type) {
	case map[string]any:
		parts := map[string]any{}
		for name, part := range value {
			if part != "" {
				parts[name] = meaning(part)
			}
		}
		return parts
	case []any:
		if len(value) == 1 {
			return meaning(value[0])
		}
		var parts []string
		for _, part := range value {
			text, _ := json.Marshal(meaning(part))
			parts = append(parts, string(text))
		}
		slices.Sort(parts)
		return parts
	}
	return account.TextOf(value)
}

// Statements returns the statements of a policy, which may have one in place of a list.
func Statements(document Attrs) []Attrs {
	if single := document.Map("Statement"); single != nil {
		return one(single)
	}
	return document.Blocks("Statement")
}

// policyKind says what each statement must have, and must not.
type policyKind struct {
	code          string
	needs, barred Words
}

var (
	identityPolicy = policyKind{"MalformedPolicyDocument", "Action Resource", "Principal"}
	trustPolicy    = policyKind{"MalformedPolicyDocument", "Action Principal", "Resource"}
	resourcePolicy = policyKind{"MalformedPolicy", "Action Principal Resource", ""}
)

// check returns a policy's statements, or AWS's error for one that is malformed.
func (kind policyKind) check(text string) ([]Attrs, error) {
	var document Attrs
	if json.Unmarshal([]byte(text), &document) != nil || len(Statements(document)) == 0 {
		return nil, Faultf(kind.code, "Syntax errors in policy: it must be a JSON object with a Statement.")
	}
	if !Words("2012-10-17 2008-10-17").Has(cmp.Or(document.Text("Version"), "2008-10-17")) {
		return nil, Faultf(kind.code, "The policy's Version must be 2012-10-17.")
	}
	for _, statement := range Statements(document) {
		has := func(element string) bool { return statement.Has(element) || statement.Has("Not"+element) }
		if unknown := without(statement.Keys(), Words("Sid Effect Action NotAction Resource NotResource Principal NotPrincipal Condition").All()); len(unknown) > 0 {
			return nil, Faultf(kind.code, "Syntax errors in policy: unknown field %s.", unknown[0])
		}
		if !Words("Allow Deny").Has(statement.Text("Effect")) {
			return nil, Faultf(kind.code, "Syntax errors in policy: Effect must be Allow or Deny.")
		}
		if missing := slices.DeleteFunc(kind.needs.All(), has); len(missing) > 0 {
			return nil, Faultf(kind.code, "Missing required field %s", missing[0])
		}
		if slices.ContainsFunc(kind.barred.All(), has) {
			return nil, Faultf(kind.code, "Has prohibited field %s", kind.barred)
		}
		for _, action := range statement.Texts("Action") {
			if action != "*" && !strings.Contains(action, ":") {
				return nil, Faultf(kind.code, "The action %s must begin with a service, as s3:GetObject does.", action)
			}
		}
		for _, resource := range statement.Texts("Resource") {
			if resource != "*" && !strings.HasPrefix(resource, "arn:") {
				return nil, Faultf(kind.code, `Resource %s must be in ARN format or "*".`, resource)
			}
		}
	}
	return Statements(document), nil
}
