package config

import (
	"cmp"
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/diag"
)

// ConnectionType returns the type of an argument of a connection block.
func ConnectionType(name string) cty.Type {
	switch name {
	case "port", "proxy_port", "bastion_port":
		return cty.Number
	case "agent", "https", "insecure", "use_ntlm":
		return cty.Bool
	}
	return cty.String
}

const connectionArguments = `host type user password port timeout script_path target_platform private_key certificate host_key agent agent_identity
	proxy_scheme proxy_host proxy_port proxy_user_name proxy_user_password https insecure cacert use_ntlm
	bastion_host bastion_host_key bastion_port bastion_user bastion_password bastion_private_key bastion_certificate`

// connectionBlock returns the one connection block among the blocks, or nil.
func (d *decoder) connectionBlock(blocks hcl.Blocks) *hcl.Block {
	found := blocks.OfType("connection")
	if len(found) == 0 {
		return nil
	}
	if len(found) > 1 {
		d.fail(found[1].DefRange, "Duplicate connection block", "Put all the settings in one connection block.")
	}
	return found[0]
}

// connection lays a provisioner's connection block over its resource's. Either may be nil.
// The real tools look inside only when they validate, so the errors are left for then.
func (d *decoder) connection(shared, own *hcl.Block) hcl.Attributes {
	last := cmp.Or(own, shared)
	if last == nil {
		return nil
	}
	arguments := hcl.Attributes{}
	for _, block := range []*hcl.Block{shared, own} {
		if block != nil {
			content, diags := block.Body.Content(schema(connectionArguments))
			d.module.Deferred = append(d.module.Deferred, diags...)
			maps.Copy(arguments, content.Attributes)
		}
	}
	if arguments["host"] == nil {
		d.module.Deferred = append(d.module.Deferred, diag.Error(&last.DefRange, "Missing required argument", "A connection block needs host.")...)
	}
	return arguments
}
