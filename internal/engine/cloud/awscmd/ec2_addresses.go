package awscmd

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"

	"labctl/internal/engine/cloud/model"
	"labctl/internal/engine/tofu/sshkey"
)

// addressCommands are those for elastic addresses and key pairs.
func addressCommands() commands {
	return commands{
		"describe-addresses": describing(model.Address, "Addresses", "allocation-ids=id public-ips=public_ip", func(_ *request, address attrs) record {
			return fields(address, "AllocationId=id AssociationId=association_id Domain=domain NetworkInterfaceId=network_interface PrivateIpAddress=private_ip").tagged(address).
				and(address, "InstanceId=instance PublicIp=public_ip")
		}),
		"allocate-address": {"domain" + taggedAtOnce, func(r *request) (record, error) {
			address, err := r.create(model.Address, attrs{})
			return fields(address, "AllocationId=id Domain=domain PublicIp=public_ip"), err
		}},
		"release-address": deleting(model.Address, "allocation-id"),
		"associate-address": {"instance-id! allocation-id public-ip allow-reassociation?", func(r *request) (record, error) {
			id := r.text("allocation-id")
			if found := r.Find(model.Address, "public_ip", r.text("public-ip")); found != nil {
				id = found.ID
			}
			o, err := r.Update(model.Address, id, r.taken("instance=instance-id"))
			if err != nil {
				return nil, err
			}
			return fields(r.Describe(o, nil), "AssociationId=association_id"), nil
		}},
		"disassociate-address": {"association-id public-ip", func(r *request) (record, error) {
			for _, address := range r.DescribeAll(model.Address) {
				if address.Text("instance") != "" && (address.Text("association_id") == r.text("association-id") || address.Text("public_ip") == r.text("public-ip")) {
					return nil, r.change(model.Address, address.Text("id"), attrs{"instance": nil})
				}
			}
			return nil, model.Faultf("InvalidAssociationID.NotFound", "The association '%s' does not exist", r.text("association-id")+r.text("public-ip"))
		}},

		"describe-key-pairs": describing(model.KeyPair, "KeyPairs", "key-names=key_name key-pair-ids=key_pair_id", func(_ *request, key attrs) record {
			return fields(key, "KeyPairId=key_pair_id KeyType=key_type").with("Tags", tagList(key)).and(key, "CreateTime=create_time@ KeyName=key_name KeyFingerprint=fingerprint")
		}),
		"import-key-pair": {"key-name! public-key-material!" + taggedAtOnce, func(r *request) (record, error) {
			material := r.text("public-key-material")
			if decoded, err := base64.StdEncoding.DecodeString(material); err == nil {
				material = string(decoded)
			}
			key, err := r.create(model.KeyPair, attrs{"key_name": r.text("key-name"), "public_key": material})
			return fields(key, "KeyFingerprint=fingerprint KeyName=key_name KeyPairId=key_pair_id").tagged(key), err
		}},
		"create-key-pair": {"key-name! key-type" + taggedAtOnce, func(r *request) (record, error) {
			public, private, err := newKey(cmp.Or(r.text("key-type"), "rsa"))
			if err != nil {
				return nil, err
			}
			key, err := r.create(model.KeyPair, attrs{"key_name": r.text("key-name"), "public_key": public})
			return fields(key, "KeyPairId=key_pair_id").tagged(key).and(key, "KeyName=key_name KeyFingerprint=fingerprint").with("KeyMaterial", strings.TrimSpace(private)), err
		}},
		// Deleting a key that does not exist is no error.
		"delete-key-pair": {"key-name key-pair-id", func(r *request) (record, error) {
			key := cmp.Or(r.Get(model.KeyPair, r.text("key-name")), r.Find(model.KeyPair, "key_pair_id", r.text("key-pair-id")))
			if key == nil {
				return record{{"Return", true}}, nil
			}
			return record{{"Return", true}}.and(key.Attrs, "KeyPairId=key_pair_id"), r.Delete(model.KeyPair, key.ID, nil)
		}},
	}
}

// newKey returns the texts of a new key's two halves.
func newKey(kind string) (public, private string, _ error) {
	switch kind {
	case "rsa":
		key, err := rsa.GenerateKey(rand.Reader, 2048)
		if err != nil {
			return "", "", err
		}
		return sshkey.Line(key.Public()), string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})), nil
	case "ed25519":
		half, key, err := ed25519.GenerateKey(rand.Reader)
		if err != nil {
			return "", "", err
		}
		return sshkey.Line(half), sshkey.Private(key), nil
	}
	return "", "", model.Faultf("InvalidParameterValue", "The key type '%s' is invalid: use rsa or ed25519", kind)
}
