package model

import (
	"fmt"
	"strings"

	"labctl/internal/engine/cloud/facts"
)

// publicAddress returns an address that the account has not used. They come from ranges that are
// set aside for documentation and tests, so none is anybody's machine.
func (s *Store) publicAddress() string {
	n := s.count("address") + 9
	if n < 255 {
		return fmt.Sprint("203.0.113.", n)
	}
	return fmt.Sprintf("198.19.%d.%d", n/254%256, n%254+1)
}

func (s *Store) privateName(address string) string {
	return s.hostName("ip-", address, ".ec2.internal", ".compute.internal")
}

func (s *Store) publicName(address string) string {
	return s.hostName("ec2-", address, ".compute-1.amazonaws.com", ".compute.amazonaws.com")
}

func (s *Store) hostName(prefix, address, inFirstRegion, elsewhere string) string {
	name := prefix + strings.ReplaceAll(address, ".", "-")
	switch {
	case address == "":
		return ""
	case s.Region.Name == facts.FirstRegion:
		return name + inFirstRegion
	}
	return name + "." + s.Region.Name + elsewhere
}

func elasticAddress() Type {
	return Type{
		Noun: "EC2 EIP", ID: "eipalloc-{hex17}", Missing: "InvalidAllocationID.NotFound", InUse: "InvalidIPAddress.InUse",
		Chosen:   Attrs{"domain": "vpc"},
		Results:  Attrs{"arn": ec2ARN + "elastic-ip/{id}", "allocation_id": "{id}"},
		ForceNew: "domain network_border_group",
		Local:    "associate_with_private_ip",
		Null:     "address",
		Refused:  "address customer_owned_ipv4_pool ipam_pool_id network_interface",
		Rules:    map[string]Rule{"domain": enum("vpc standard")},
		Refs:     []Ref{{Path: "instance", Type: Instance, OnDelete: Dangle}},
		Filters:  map[string]string{"allocation-id": "id", "association-id": "association_id", "instance-id": "instance", "public-ip": "public_ip", "domain": "domain"},
		Write: func(s *Store, c *Change) error {
			if c.Old == nil {
				c.Attrs["public_ip"] = s.publicAddress()
			}
			for _, other := range s.Where(Address, "instance", c.Attrs.Text("instance")) {
				if other.ID != c.ID {
					s.amend(other, Attrs{"instance": nil})
				}
			}
			return nil
		},
		Read: func(s *Store, attrs, _ Attrs) {
			attrs["public_dns"] = s.publicName(attrs.Text("public_ip"))
			holder := s.Attrs(Instance, attrs.Text("instance"))
			if holder == nil {
				holder = attrsOf(s.Find(NATGateway, "allocation_id", attrs.Text("id")))
			}
			if holder != nil {
				attrs["association_id"], attrs["network_interface"] = "eipassoc-"+hexOf(holder.Text("id")), holder.Text("primary_network_interface_id")+holder.Text("network_interface_id")
				attrs["private_ip"], attrs["private_dns"] = holder["private_ip"], s.privateName(holder.Text("private_ip"))
			}
		},
		Remove: func(_ *Store, o *Object, asked Attrs) error {
			if asked == nil && o.Attrs.Text("instance") != "" {
				return Faultf("InvalidIPAddress.InUse", "Address %s is in use.", o.Attrs.Text("public_ip"))
			}
			return nil
		},
	}
}
