package model

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"labctl/internal/engine/cloud/account"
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
	case s.Region.Name == "us-east-1":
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

func keyPair() Type {
	return Type{
		Noun: "EC2 Key Pair", ID: "{key_name}", Called: "key_name", Missing: "InvalidKeyPair.NotFound", Taken: "InvalidKeyPair.Duplicate",
		Chosen:    Attrs{"key_pair_id": "key-{hex17}", "create_time": "{now}"},
		Results:   Attrs{"arn": ec2ARN + "key-pair/{key_name}"},
		ForceNew:  "key_name key_name_prefix public_key",
		Local:     "public_key",
		Rules:     map[string]Rule{"key_name": length(0, 255)},
		Conflicts: []Words{"key_name key_name_prefix"},
		Filters:   map[string]string{"key-name": "key_name", "key-pair-id": "key_pair_id", "fingerprint": "fingerprint"},
		Write: func(_ *Store, c *Change) error {
			if c.Old != nil {
				return nil
			}
			key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(c.Given.Text("public_key")))
			switch {
			case err == nil && key.Type() == ssh.KeyAlgoED25519:
				sum := sha256.Sum256(key.Marshal())
				c.Attrs["key_type"], c.Attrs["fingerprint"] = "ed25519", base64.StdEncoding.EncodeToString(sum[:])
			case err == nil && key.Type() == ssh.KeyAlgoRSA:
				der, _ := x509.MarshalPKIXPublicKey(key.(ssh.CryptoPublicKey).CryptoPublicKey())
				c.Attrs["key_type"], c.Attrs["fingerprint"] = "rsa", strings.ReplaceAll(fmt.Sprintf("% x", md5.Sum(der)), " ", ":")
			default:
				return Faultf("InvalidKey.Format", "Key is not in valid OpenSSH public key format, or is neither RSA nor ED25519")
			}
			return nil
		},
	}
}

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
