package picture

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"labctl/internal/lab/check"
)

// lookInCloud sets what the account really has beside the state: the attributes that are shown, and any other that has drifted.
func (r *Resource) lookInCloud(ctx context.Context, cloud check.Cloud) {
	if cloud == nil || !strings.HasPrefix(r.typeName, "aws_") {
		return
	}
	recorded, _ := json.Marshal(r.unmasked) // it was read from JSON
	refreshed, err := cloud.Refresh(ctx, r.typeName, recorded)
	var real map[string]json.RawMessage
	if err != nil || json.Unmarshal(refreshed, &real) != nil {
		return
	}
	r.Object = &Object{Path: strings.Trim(compact(r.attributes["id"]), `"`), Exists: real != nil, Matches: real != nil}
	if real == nil {
		return
	}
	differs := func(name string) bool { return meaning(r.unmasked[name]) != meaning(real[name]) }
	for _, name := range slices.Sorted(maps.Keys(real)) {
		shown := slices.ContainsFunc(r.Recorded, func(a Attribute) bool { return a.Name == name })
		if differs(name) && !shown && (name != "tags_all" || !differs("tags")) {
			r.Recorded = append(r.Recorded, Attribute{Name: name, Value: compact(r.attributes[name])})
		}
	}
	for i, each := range r.Recorded {
		r.Recorded[i].Differs = differs(each.Name)
		seen := Attribute{Name: each.Name, Value: compact(real[each.Name]), Differs: differs(each.Name)}
		if each.Value == sensitive {
			seen.Value = sensitive
		}
		r.Object.Attributes, r.Object.Matches = append(r.Object.Attributes, seen), r.Object.Matches && !seen.Differs
	}
}

// meaning spells a value so that equal ones are equal text. The provider does not tell null from empty.
func meaning(raw json.RawMessage) string {
	var value any
	_ = json.Unmarshal(raw, &value) // an absent attribute is null
	text, _ := json.Marshal(value)
	if slices.Contains([]string{"null", `""`, "[]", "{}", "false", "0"}, string(text)) {
		return ""
	}
	return string(text)
}
