package provider

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/addrs"
)

// Inventory returns a JSON list of an account's objects of one type, in every region, as an import would put them in a state.
// What AWS supplies in each region is left out, so that the list does not depend on which regions have been looked at.
func Inventory(ctx context.Context, in *account.Account, typeName string) ([]byte, error) {
	t, schema := model.Lookup(typeName), facts.Schema(addrs.Managed, typeName)
	if schema == nil {
		return nil, model.Lacks("the type %s", typeName)
	}
	reader, blank := &client{defaultTags: cty.NullVal(cty.Map(cty.String))}, cty.ObjectVal(schema.Empty())
	var values []cty.Value
	err := model.Survey(ctx, in, t, func(object attrs) {
		values = append(values, reader.state(t, schema, object, blank))
	})
	if err != nil {
		return nil, err
	}
	list := collection(values, cty.List(blank.Type()))
	return ctyjson.Marshal(list, list.Type())
}

// Refresh takes an object's attributes from a state, in JSON, and returns what a refresh would make of them: null if it is gone.
// It writes nothing, and the state may be anything that a learner typed.
func Refresh(ctx context.Context, in *account.Account, typeName string, recorded []byte) ([]byte, error) {
	t, schema := model.Lookup(typeName), facts.Schema(addrs.Managed, typeName)
	if schema == nil {
		return nil, model.Lacks("the type %s", typeName)
	}
	var state attrs
	if err := json.Unmarshal(recorded, &state); err != nil { // first, since cty would take numbers of any size
		return nil, err
	}
	prior, err := ctyjson.Unmarshal(recorded, schema.ObjectType())
	if err != nil || prior.IsNull() {
		return nil, fmt.Errorf("these are not the attributes of an %s", typeName)
	}
	// The provider's default tags are those that the object does not have as its own.
	defaults := state.Map("tags_all").With(nil)
	for key := range state.Map("tags") {
		delete(defaults, key)
	}
	reader := &client{defaultTags: typed(map[string]any(defaults), cty.Map(cty.String))}
	var object attrs
	if err := model.Peek(ctx, in, state.Text("region"), func(s *model.Store) { object = find(s, t, state) }); err != nil {
		return nil, err
	}
	return ctyjson.Marshal(reader.state(t, schema, object, prior), prior.Type())
}
