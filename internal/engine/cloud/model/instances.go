package model

import (
	"cmp"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/facts"
)

const (
	volumeTypes Words = "standard io1 io2 gp2 sc1 st1 gp3"
	// groupTag is the tag by which an auto scaling group knows its instances.
	groupTag = "aws:autoscaling:groupName"
)

func instance() Type {
	return Type{
		Noun: "EC2 Instance", ID: "i-{hex17}", Missing: "InvalidInstanceID.NotFound",
		Defaults: Attrs{
			"force_destroy": false, "get_password_data": false, "source_dest_check": true, "user_data_replace_on_change": false,
			"root_block_device.delete_on_termination": true, "ebs_block_device.delete_on_termination": true, "launch_template.version": "$Default",
			"metadata_options.http_endpoint": "enabled", "metadata_options.http_protocol_ipv6": "disabled",
		},
		Chosen: Attrs{
			"instance_state": "running", "tenancy": "default", "instance_initiated_shutdown_behavior": "stop", "launch_time": "{now}",
			"primary_network_interface_id": "eni-{hex17}", "reservation_id": "r-{hex17}",
			"root_block_device": one(Attrs{"volume_id": "vol-{hex17}", "delete_on_termination": true}),
			"metadata_options": one(Attrs{
				"http_endpoint": "enabled", "http_protocol_ipv6": "disabled", "http_put_response_hop_limit": 1, "http_tokens": "optional", "instance_metadata_tags": "disabled",
			}),
			"credit_specification": one(Attrs{"cpu_credits": "standard"}),
		},
		Results: Attrs{"arn": ec2ARN + "instance/{id}"},
		ForceNew: "ami associate_public_ip_address availability_zone ebs_optimized hibernation key_name private_ip security_groups subnet_id tenancy " +
			"launch_template.id launch_template.name launch_template.version root_block_device.encrypted root_block_device.kms_key_id ebs_block_device ephemeral_block_device",
		Computed: "capacity_reservation_specification cpu_options ebs_block_device enclave_options ephemeral_block_device instance_market_options maintenance_options " +
			"metadata_options network_interface primary_network_interface private_dns_name_options root_block_device secondary_network_interface",
		Kept:  "credit_specification",
		Local: "force_destroy get_password_data user_data_replace_on_change",
		Null:  "enable_primary_ipv6 host_resource_group_arn user_data user_data_base64 volume_tags",
		Refused: "capacity_reservation_specification enable_primary_ipv6 get_password_data host_id host_resource_group_arn instance_market_options ipv6_address_count " +
			"ipv6_addresses network_interface placement_group placement_group_id placement_partition_number primary_network_interface secondary_network_interface secondary_private_ips",
		Unsettles: map[Words]Words{"instance_type user_data user_data_base64": "public_dns public_ip"},
		KnownBy:   map[string]Words{"ebs_block_device": "device_name snapshot_id"},
		Rules: map[string]Rule{
			"tenancy": enum("default dedicated host"), "private_ip": ipv4Address, "user_data": length(0, 16384),
			"root_block_device.volume_type": enum(volumeTypes), "ebs_block_device.volume_type": enum(volumeTypes),
			"metadata_options.http_tokens": enum("optional required"), "metadata_options.http_endpoint": enum("disabled enabled"),
			"metadata_options.http_put_response_hop_limit": between(1, 64),
		},
		Conflicts:  []Words{"user_data user_data_base64", "primary_network_interface associate_public_ip_address", "ipv6_address_count ipv6_addresses"},
		AtLeastOne: []Words{"ami launch_template", "instance_type launch_template"},
		Refs: []Ref{
			{Path: "ami", Type: Image, OnDelete: Dangle}, {Path: "subnet_id", Type: Subnet}, {Path: "vpc_security_group_ids", Type: SecurityGroup},
			{Path: "key_name", Type: KeyPair, OnDelete: Dangle}, {Path: "iam_instance_profile", Type: Profile, OnDelete: Dangle, Missing: "InvalidParameterValue"},
		},
		Filters: map[string]string{
			"instance-id": "id", "instance-state-name": "instance_state", "instance-type": "instance_type", "image-id": "ami", "key-name": "key_name",
			"vpc-id": "vpc_id", "subnet-id": "subnet_id", "availability-zone": "availability_zone", "architecture": "architecture",
			"private-ip-address": "private_ip", "ip-address": "public_ip", "dns-name": "public_dns", "private-dns-name": "private_dns",
			"instance.group-id": "vpc_security_group_ids", "instance.group-name": "group_names",
		},
		Replaces: func(_, planned Attrs) Words {
			return when(planned.Bool("user_data_replace_on_change"), "user_data user_data_base64")
		},
		Write:  writeInstance,
		Read:   readInstance,
		Remove: terminate,
		Import: assuming(Attrs{"force_destroy": false, "get_password_data": false}),
	}
}

// terminatedInstance is what EC2 still lists of an instance that is gone.
func terminatedInstance() Type { return Type{Noun: "EC2 Instance"} }

func writeInstance(s *Store, c *Change) (err error) {
	attrs := c.Attrs
	if c.Old == nil {
		if err := cmp.Or(s.applyTemplate(attrs), s.placeInstance(attrs)); err != nil {
			return err
		}
	}
	if c.Old == nil || c.Sets("vpc_security_group_ids") {
		if attrs["vpc_security_group_ids"], err = s.checkGroups(attrs.Texts("vpc_security_group_ids"), attrs.Text("vpc_id")); err != nil {
			return err
		}
	}
	if err := checkSize(attrs); err != nil {
		return err
	}
	root := attrs.Block("root_block_device")
	if was := c.Old.Block("root_block_device").Int("volume_size"); root.Int("volume_size") < was {
		return Faultf("InvalidParameterValue", "New size cannot be smaller than existing size (%d GiB)", was)
	}
	// An address that is only lent is given back whenever the instance stops, as it does for these changes.
	running := attrs.Text("instance_state") == "running"
	if !running || c.Sets("instance_type", "user_data", "user_data_base64") {
		delete(attrs, "public_ip")
	}
	if running && attrs.Bool("associate_public_ip_address") && attrs.Text("public_ip") == "" {
		attrs["public_ip"] = s.publicAddress()
	}
	return nil
}

func checkSize(attrs Attrs) error {
	size := attrs.Text("instance_type")
	switch architectures, known := facts.InstanceTypes.Find(size); {
	case !known:
		return Faultf("InvalidParameterValue", "Invalid value '%s' for InstanceType.", size)
	case !slices.Contains(architectures, attrs.Text("architecture")):
		return Faultf("InvalidParameterValue", "The architecture '%s' of the specified instance type does not match the architecture '%s' of the specified AMI.",
			strings.Join(architectures, ","), attrs.Text("architecture"))
	}
	return nil
}

// placeInstance gives a new instance its subnet, groups, address and disks.
func (s *Store) placeInstance(attrs Attrs) error {
	if err := s.checkRefs(Lookup(Instance), attrs); err != nil {
		return err
	}
	image, zone := s.Attrs(Image, attrs.Text("ami")), attrs.Text("availability_zone")
	if image == nil {
		return Faultf("MissingParameter", "The request must contain the parameter ImageId")
	}
	subnet := s.Attrs(Subnet, attrs.Text("subnet_id"))
	if subnet == nil {
		var err error
		if subnet, err = s.defaultSubnet(zone); err != nil {
			return err
		}
	} else if zone != "" && zone != subnet.Text("availability_zone") {
		return Faultf("InvalidParameterValue", "Value (%s) for parameter availabilityZone is invalid. Subnet '%s' is in the availability zone %s", zone, subnet.Text("id"), subnet.Text("availability_zone"))
	}
	if err := s.joinNamedGroups(attrs, subnet.Text("vpc_id")); err != nil {
		return err
	}
	attrs["subnet_id"], attrs["vpc_id"], attrs["availability_zone"] = subnet["id"], subnet["vpc_id"], subnet["availability_zone"]
	attrs["architecture"] = image["architecture"]
	if !attrs.Has("associate_public_ip_address") {
		attrs["associate_public_ip_address"] = subnet.Bool("map_public_ip_on_launch")
	}
	root := attrs.Block("root_block_device")
	s.newDraw(nil).fill(root, Attrs{"device_name": image["root_device_name"], "volume_size": image["volume_size"], "volume_type": image["volume_type"]})
	if root.Int("volume_size") < image.Int("volume_size") {
		return Faultf("InvalidBlockDeviceMapping", "Volume of size %dGB is smaller than the image's snapshot, expect size >= %dGB", root.Int("volume_size"), image.Int("volume_size"))
	}
	for _, disk := range attrs.Blocks("ebs_block_device") {
		s.newDraw(nil).fill(disk, Attrs{"volume_type": "gp2", "volume_id": "vol-" + hexOf(attrs.Text("id"), disk.Text("device_name"))})
	}
	s.takeNode(attrs)
	return s.takeAddress(attrs)
}

func (s *Store) defaultSubnet(zone string) (Attrs, error) {
	if _, err := s.DefaultVPC(); err != nil {
		return nil, err
	}
	if _, err := s.zone(zone); err != nil && zone != "" {
		return nil, err
	}
	for _, subnet := range s.Where(Subnet, "default_for_az", "true") {
		if zone == "" || subnet.Attrs.Text("availability_zone") == zone {
			return subnet.Attrs, nil
		}
	}
	return nil, Faultf("MissingInput", "No subnets found for the default VPC. Please specify a subnet.")
}

// joinNamedGroups adds security_groups to the group ids. With a subnet they must be ids, and without one names.
func (s *Store) joinNamedGroups(attrs Attrs, network string) error {
	groups := attrs.Texts("vpc_security_group_ids")
	for _, name := range attrs.Texts("security_groups") {
		group := s.Get(SecurityGroup, name)
		if attrs.Text("subnet_id") == "" {
			group = s.GroupNamed(name, network)
		} else if !strings.HasPrefix(name, "sg-") {
			return Faultf("InvalidParameterCombination", "The parameter groupName cannot be used with the parameter subnet")
		}
		if group == nil {
			return Faultf("InvalidGroup.NotFound", "The security group '%s' does not exist in VPC '%s'", name, network)
		}
		groups = append(groups, group.ID)
	}
	slices.Sort(groups)
	attrs["vpc_security_group_ids"] = slices.Compact(groups)
	return nil
}

// GroupNamed finds a VPC's security group by its name.
func (s *Store) GroupNamed(name, network string) *Object {
	return first(slices.DeleteFunc(s.Where(SecurityGroup, "name", name), func(o *Object) bool { return o.Attrs.Text("vpc_id") != network }))
}

func readInstance(s *Store, attrs, _ Attrs) {
	if address := s.Find(Address, "instance", attrs.Text("id")); address != nil {
		attrs["public_ip"] = address.Attrs["public_ip"]
	}
	network := s.Attrs(VPC, attrs.Text("vpc_id"))
	attrs["associate_public_ip_address"] = attrs.Text("public_ip") != ""
	attrs["private_dns"] = s.privateName(attrs.Text("private_ip"))
	if network.Bool("enable_dns_hostnames") {
		attrs["public_dns"] = s.publicName(attrs.Text("public_ip"))
	}
	var names []string
	for _, id := range attrs.Texts("vpc_security_group_ids") {
		names = append(names, s.Attrs(SecurityGroup, id).Text("name"))
	}
	// Only in a default VPC are groups known by name. That is why security_groups replaces an instance elsewhere at every apply.
	attrs["group_names"], attrs["security_groups"] = names, nil
	if network.Bool("default") {
		attrs["security_groups"] = names
	}
	attrs["primary_network_interface"] = one(Attrs{"network_interface_id": attrs["primary_network_interface_id"], "delete_on_termination": true})
}

func terminate(s *Store, o *Object, asked Attrs) error {
	if o.Attrs.Bool("disable_api_termination") && !asked.Bool("force_destroy") {
		return Faultf("OperationNotPermitted", "The instance '%s' may not be terminated. Modify its 'disableApiTermination' instance attribute and try again.", o.ID)
	}
	if err := s.retire(o); err != nil {
		return err
	}
	if group := s.Get(ScalingGroup, o.Attrs.Map("tags").Text(groupTag)); group != nil {
		return s.scale(group.Attrs)
	}
	return nil
}

func (s *Store) retire(o *Object) error {
	for _, address := range s.Where(Address, "instance", o.ID) {
		s.amend(address, Attrs{"instance": nil})
	}
	left := o.Attrs.Pick("id", "ami", "instance_type", "key_name", "tags", "availability_zone", "architecture", "launch_time", "reservation_id")
	s.account.Put(&Object{Type: Terminated, Region: o.Region, ID: o.ID, Attrs: left.With(Attrs{"instance_state": "terminated"})})
	return s.drop(o)
}
