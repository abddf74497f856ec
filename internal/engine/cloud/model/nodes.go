package model

import (
	"context"
	"slices"

	"labctl/internal/engine/cloud/account"
	"labctl/internal/engine/cloud/facts"
)

// nodeType is that of the objects which name the nodes that a lab has set aside for instances.
const nodeType = "node"

// SetAside lets instances take some of a lab's nodes.
func SetAside(ctx context.Context, in *account.Account, nodes []string) error {
	return in.Transact(ctx, func() error {
		for _, name := range nodes {
			in.Put(&Object{Type: nodeType, ID: name})
		}
		return nil
	})
}

// takeNode gives a new instance the free node that its Name tag names, or else the first free one.
func (s *Store) takeNode(attrs Attrs) {
	free := s.account.All(nodeType)
	if len(free) == 0 || attrs.Map("tags").Has(groupTag) {
		return
	}
	taken := collect(s.account.All(Instance), "node")
	free = slices.DeleteFunc(free, func(node *Object) bool { return slices.Contains(taken, node.ID) })
	if len(free) > 0 {
		named := slices.IndexFunc(free, func(node *Object) bool { return node.ID == attrs.Map("tags").Text("Name") })
		attrs["node"] = free[max(0, named)].ID
	}
}

// NodeAddresses gives, for each node that a running instance has taken, the instance's addresses and DNS names.
func NodeAddresses(ctx context.Context, in *account.Account) (map[string][]string, error) {
	addresses := map[string][]string{}
	return addresses, in.Transact(ctx, func() error {
		for _, o := range in.All(Instance) {
			if node := o.Attrs.Text("node"); node != "" && o.Attrs.Text("instance_state") == "running" {
				region, _ := facts.RegionNamed(o.Region)
				attrs := (&Store{in, region}).Describe(o, nil)
				addresses[node] = slices.Concat(attrs.Texts("public_ip"), attrs.Texts("public_dns"), attrs.Texts("private_ip"), attrs.Texts("private_dns"))
			}
		}
		return nil
	})
}
