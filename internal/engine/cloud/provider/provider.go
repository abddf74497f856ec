// Package provider is the AWS provider, over the practice cloud.
package provider

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/protocol/tool"
)

type attrs = account.Attrs

// Provider stands in for hashicorp/aws.
type Provider struct{}

func (Provider) Version() string { return facts.ProviderVersion }

func (Provider) Available(call tool.Call) plugin.Problems {
	if account.Of(call) == nil {
		return plugin.Unsupported("the provider hashicorp/aws", account.HowToGetOne(call).String())
	}
	return nil
}

func (Provider) Config() *plugin.Block { return facts.ProviderBlock() }

func (Provider) Names(mode addrs.Mode) []string { return facts.SchemaNames(mode) }

func (Provider) Schema(mode addrs.Mode, name string) (*plugin.Schema, bool) {
	schema := facts.Schema(mode, name)
	return schema, schema != nil || facts.RealTypes(mode).Has(name)
}

func (Provider) Validate(mode addrs.Mode, name string, config cty.Value) plugin.Problems {
	t := model.Lookup(name)
	if mode != addrs.Managed {
		t = dataRules(name)
	}
	return validate(t, facts.Schema(mode, name), config)
}

// client is a provider block. Its credentials are taken and not used: the practice account has one user, who may do anything.
type client struct {
	account     *account.Account
	region      string
	defaultTags cty.Value // a map, which may be null or unknown
	ignoreTags  attrs
}

func (p Provider) Configure(_ context.Context, call tool.Call, config cty.Value) (plugin.Client, plugin.Problems) {
	if problems := p.Available(call); problems != nil {
		return nil, problems
	}
	settings := attrsOf(config)
	for _, name := range []string{"endpoints", "assume_role", "assume_role_with_web_identity"} {
		if len(settings.Blocks(name)) > 0 {
			return nil, plugin.Unsupported("the block "+name+" of the provider aws", "Remove it: the practice cloud needs only a region.").About(name)
		}
	}
	c := &client{
		account: account.Of(call), region: cmp.Or(settings.Text("region"), account.DefaultRegion()),
		defaultTags: cty.NullVal(cty.Map(cty.String)), ignoreTags: settings.Block("ignore_tags"),
	}
	if blocks := config.GetAttr("default_tags"); !blocks.IsKnown() {
		c.defaultTags = cty.UnknownVal(cty.Map(cty.String))
	} else if !isEmpty(blocks) {
		c.defaultTags = blocks.AsValueSlice()[0].GetAttr("tags")
	}
	allowed := settings.Texts("allowed_account_ids")
	switch {
	case !facts.Regions.Has(c.region):
		return nil, plugin.Problems{{Summary: "invalid AWS Region: " + c.region}}
	case len(allowed) > 0 && !slices.Contains(allowed, model.AccountID), slices.Contains(settings.Texts("forbidden_account_ids"), model.AccountID):
		return nil, plugin.Problems{{Summary: "AWS account ID not allowed: " + model.AccountID}}
	}
	return c, nil
}

// in runs work in the region of an object, or else of the provider.
func (c *client) in(ctx context.Context, object attrs, work func(*model.Store) error) error {
	return model.Transact(ctx, c.account, cmp.Or(object.Text("region"), c.region), work)
}

// problemsOf words an error as the provider does, after what it was doing.
func problemsOf(doing string, err error) plugin.Problems {
	if lacking, found := errors.AsType[*account.Lacking](err); found {
		return plugin.Unsupported(lacking.Feature, "Do without it in the practice cloud.")
	}
	switch {
	case err == nil:
		return nil
	case doing == "":
		return plugin.Problems{{Summary: err.Error()}}
	}
	return plugin.Problems{{Summary: doing + ": " + err.Error()}}
}
