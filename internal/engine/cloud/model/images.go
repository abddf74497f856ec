package model

import (
	"slices"
	"strings"

	"labctl/internal/engine/cloud/facts"
)

func (s *Store) images() []*Object {
	var all []*Object
	for _, image := range facts.Images() {
		id, snapshot := "ami-"+hexOf(s.Region.Name, image.Name), "snap-"+hexOf(image.Name, s.Region.Name)
		attrs := Attrs{
			"id": id, "image_id": id, "arn": "arn:aws:ec2:" + s.Region.Name + "::image/" + id, "name": image.Name, "description": image.Name,
			"owner_id": image.Owner, "image_owner_alias": "amazon", "image_location": "amazon/" + image.Name, "creation_date": image.Created,
			"architecture": image.Architecture, "root_device_name": image.RootDevice, "root_device_type": "ebs", "root_snapshot_id": snapshot,
			"state": "available", "public": true, "image_type": "machine", "virtualization_type": "hvm", "hypervisor": "xen", "ena_support": true,
			"platform_details": "Linux/UNIX", "usage_operation": "RunInstances", "volume_size": image.Gigabytes, "volume_type": "gp3",
			"state_reason": Attrs{"code": "UNSET", "message": "UNSET"},
		}
		if strings.HasSuffix(image.Name, "-gp2") || strings.Contains(image.Name, "/hvm-ssd/") {
			attrs["volume_type"] = "gp2"
		}
		attrs["block_device_mappings"] = one(Attrs{"device_name": image.RootDevice, "ebs": Attrs{
			"delete_on_termination": "true", "encrypted": "false", "snapshot_id": snapshot, "volume_size": attrs.Text("volume_size"), "volume_type": attrs["volume_type"],
		}})
		all = append(all, &Object{Type: Image, Region: s.Region.Name, ID: id, Attrs: attrs, Supplied: true})
	}
	return all
}

func image() Type {
	return Type{
		Noun: "AMI", Missing: "InvalidAMIID.NotFound",
		Filters: map[string]string{
			"image-id": "id", "name": "name", "description": "description", "architecture": "architecture", "owner-id": "owner_id",
			"owner-alias": "image_owner_alias", "root-device-type": "root_device_type", "root-device-name": "root_device_name", "state": "state",
			"virtualization-type": "virtualization_type", "image-type": "image_type", "is-public": "public", "hypervisor": "hypervisor",
			"ena-support": "ena_support", "creation-date": "creation_date", "platform": "platform", "platform-details": "platform_details",
			"block-device-mapping.volume-type": "volume_type", "block-device-mapping.volume-size": "volume_size",
		},
	}
}

// OwnedBy keeps the images of some owners, each an account's number or an alias. With none it keeps all.
// As at AWS, the alias amazon covers the other verified publishers too, such as Ubuntu's.
func OwnedBy(images []Attrs, owners []string) []Attrs {
	return slices.DeleteFunc(images, func(image Attrs) bool {
		return len(owners) > 0 && !slices.Contains(owners, image.Text("owner_id")) && !slices.Contains(owners, image.Text("image_owner_alias"))
	})
}
