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

	"golang.org/x/crypto/ssh"

	"labctl/internal/engine/cloud/model"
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
			key, err := r.create(model.KeyPair, attrs{"key_name": r.text("key-name"), "public_key": string(ssh.MarshalAuthorizedKey(public))})
			material := strings.TrimSpace(string(pem.EncodeToMemory(private)))
			return fields(key, "KeyPairId=key_pair_id").tagged(key).and(key, "KeyName=key_name KeyFingerprint=fingerprint").with("KeyMaterial", material), err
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

func newKey(kind string) (ssh.PublicKey, *pem.Block, error) {
	switch kind {
	case "rsa":
		key, err := rsa.GenerateKey(rand.Reader, 2048)
		if err != nil {
			return nil, nil, err
		}
		public, err := ssh.NewPublicKey(&key.PublicKey)
		return public, &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}, err
	case "ed25519":
		plain, key, err := ed25519.GenerateKey(rand.Reader)
		if err != nil {
			return nil, nil, err
		}
		public, badPublic := ssh.NewPublicKey(plain)
		private, badPrivate := ssh.MarshalPrivateKey(key, "")
		return public, private, cmp.Or(badPublic, badPrivate)
	}
	return nil, nil, model.Faultf("InvalidParameterValue", "The key type '%s' is invalid: use rsa or ed25519", kind)
}
