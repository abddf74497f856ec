package model

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
)

// mostInGroup bounds the instances of one auto scaling group.
const mostInGroup = 200

// templateData is what each version of a launch template keeps, of all that bears on an instance here.
const templateData Words = "image_id instance_type key_name user_data vpc_security_group_ids security_group_names iam_instance_profile network_interfaces tag_specifications"

// unversioned is what can change in a launch template without making a new version.
const unversioned Words = "tags default_version latest_version update_default_version"

func launchTemplate() Type {
	return Type{
		Noun: "EC2 Launch Template", ID: "lt-{hex17}", Called: "name",
		Missing: "InvalidLaunchTemplateId.NotFound", Taken: "InvalidLaunchTemplateName.AlreadyExistsException",
		Chosen:   Attrs{"default_version": 1},
		Results:  Attrs{"arn": ec2ARN + "launch-template/{id}"},
		ForceNew: "name name_prefix",
		Computed: "metadata_options",
		Local:    "update_default_version",
		Refused:  "capacity_reservation_specification instance_market_options instance_requirements license_specification secondary_interfaces network_interfaces.network_interface_id",
		AlsoUnsettles: func(changed []string, planned Attrs) Words {
			return when(len(without(changed, Words("description default_version update_default_version").All())) > 0, "latest_version ") +
				when(planned.Bool("update_default_version") && len(without(changed, []string{"description"})) > 0, "default_version")
		},
		Rules:     map[string]Rule{"name": allOf(matching(`^.{3}`, "KEY cannot be less than 3 characters"), length(0, 125)), "description": length(0, 255), "block_device_mappings.ebs.volume_type": enum(volumeTypes)},
		Conflicts: []Words{"name name_prefix", "security_group_names vpc_security_group_ids", "default_version update_default_version"},
		Unique:    "name",
		Write: func(_ *Store, c *Change) error {
			if _, err := base64.StdEncoding.DecodeString(c.Attrs.Text("user_data")); err != nil {
				return Faultf("InvalidUserData.Malformed", "Invalid BASE64 encoding of user data.")
			}
			versions := c.Attrs.Blocks("versions")
			if c.Old == nil || len(without(c.Given.Keys(), unversioned.All())) > 0 {
				versions = append(versions, c.Attrs.Pick(templateData.All()...))
			}
			c.Attrs["versions"], c.Attrs["latest_version"] = versions, len(versions)
			if c.Given.Bool("update_default_version") {
				c.Attrs["default_version"] = len(versions)
			}
			if version := c.Attrs.Int("default_version"); version < 1 || version > len(versions) {
				return Faultf("InvalidLaunchTemplateId.VersionNotFound", "The launch template has no version %d", version)
			}
			return nil
		},
	}
}

// templateVersion completes a launch_template block, and returns the version that it names.
func (s *Store) templateVersion(block Attrs) (Attrs, error) {
	template := attrsOf(cmp.Or(s.Get(Template, block.Text("id")), s.Find(Template, "name", block.Text("name"))))
	if template == nil {
		return nil, Lookup(Template).NotFound(cmp.Or(block.Text("id"), block.Text("name")))
	}
	block["id"], block["name"], block["version"] = template["id"], template["name"], cmp.Or(block.Text("version"), "$Default")
	aliases := map[string]string{"$Default": template.Text("default_version"), "$Latest": template.Text("latest_version")}
	versions := template.Blocks("versions")
	n, err := strconv.Atoi(cmp.Or(aliases[block.Text("version")], block.Text("version")))
	if err != nil || n < 1 || n > len(versions) {
		return nil, Faultf("InvalidLaunchTemplateId.VersionNotFound", "The launch template has no version %s", block.Text("version"))
	}
	return versions[n-1], nil
}

// applyTemplate gives a new instance what its launch template has and it lacks.
func (s *Store) applyTemplate(attrs Attrs) error {
	if attrs.Block("launch_template") == nil {
		return nil
	}
	version, err := s.templateVersion(attrs.Block("launch_template"))
	network, profile := version.Block("network_interfaces"), version.Block("iam_instance_profile")
	inherited := Attrs{
		"ami": version["image_id"], "instance_type": cmp.Or(version.Text("instance_type"), "m1.small"), "key_name": version["key_name"], "subnet_id": network["subnet_id"],
		"vpc_security_group_ids": append(version.Texts("vpc_security_group_ids"), network.Texts("security_groups")...), "security_groups": version["security_group_names"],
		"iam_instance_profile": cmp.Or(profile.Text("name"), attrsOf(s.Find(Profile, "arn", profile.Text("arn"))).Text("name")),
	}
	if public := network.Text("associate_public_ip_address"); public != "" {
		inherited["associate_public_ip_address"] = public == "true"
	}
	for name, value := range inherited {
		if len(attrs.Texts(name)) == 0 && value != nil {
			attrs[name] = value
		}
	}
	for _, tagged := range version.Blocks("tag_specifications") {
		if tagged.Text("resource_type") == "instance" {
			attrs["tags"] = tagged.Map("tags").With(attrs.Map("tags"))
		}
	}
	return err
}

func scalingGroup() Type {
	return Type{
		Noun: "Auto Scaling Group", ID: "{name}", Called: "name", Missing: "ValidationError", Taken: "AlreadyExists",
		Defaults: Attrs{
			"force_delete": false, "force_delete_warm_pool": false, "health_check_grace_period": 300, "ignore_failed_scaling_activities": false,
			"metrics_granularity": "1Minute", "protect_from_scale_in": false, "wait_for_capacity_timeout": "10m",
			"instance_refresh.preferences.max_healthy_percentage": 100, "instance_refresh.preferences.min_healthy_percentage": 90,
			"instance_refresh.preferences.scale_in_protected_instances": "Ignore", "instance_refresh.preferences.standby_instances": "Ignore",
			"instance_refresh.preferences.skip_matching": false,
		},
		Chosen: Attrs{
			"arn":                                "arn:aws:autoscaling:{region}:{account}:autoScalingGroup:{uuid}:autoScalingGroupName/{name}",
			"availability_zone_distribution":     one(Attrs{"capacity_distribution_strategy": "balanced-best-effort"}),
			"capacity_reservation_specification": one(Attrs{"capacity_reservation_preference": "default"}),
			"default_cooldown":                   300, "health_check_type": "EC2",
			"service_linked_role_arn": "arn:aws:iam::{account}:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling",
		},
		ForceNew:   "name name_prefix",
		Computed:   "availability_zone_distribution capacity_reservation_specification launch_template mixed_instances_policy traffic_source",
		Local:      "force_delete force_delete_warm_pool ignore_failed_scaling_activities min_elb_capacity wait_for_capacity_timeout wait_for_elb_capacity",
		Refused:    "capacity_reservation_specification initial_lifecycle_hook launch_configuration load_balancers mixed_instances_policy placement_group traffic_source warm_pool",
		Conflicts:  []Words{"name name_prefix", "availability_zones vpc_zone_identifier"},
		ExactlyOne: []Words{"launch_configuration launch_template mixed_instances_policy"},
		Refs: []Ref{
			{Path: "vpc_zone_identifier", Type: Subnet, OnDelete: Dangle, Missing: "ValidationError"},
			{Path: "target_group_arns", Type: TargetGroup, OnDelete: Dangle, Missing: "ValidationError"},
		},
		Write: writeScalingGroup,
		Remove: func(s *Store, o *Object, _ Attrs) error {
			return s.scale(o.Attrs.With(Attrs{"desired_capacity": 0}))
		},
	}
}

func writeScalingGroup(s *Store, c *Change) (err error) {
	attrs := c.Attrs
	least, most := attrs.Int("min_size"), attrs.Int("max_size")
	if !c.Given.Has("desired_capacity") {
		attrs["desired_capacity"] = min(max(attrs.Int("desired_capacity"), least), most)
	}
	switch desired := attrs.Int("desired_capacity"); {
	case least < 0 || least > most:
		return Faultf("ValidationError", "Max bound, %d, must be greater than or equal to min bound, %d", most, least)
	case desired < least || desired > most:
		return Faultf("ValidationError", "Desired capacity:%d must be between the specified min size:%d and max size:%d", desired, least, most)
	case desired > mostInGroup:
		return Lacks("room for more than %d instances in an auto scaling group", mostInGroup)
	}
	if subnets := attrs.Texts("vpc_zone_identifier"); len(subnets) > 0 {
		if attrs["availability_zones"], _, err = s.zonesOf(subnets, "ValidationError"); err != nil {
			return err
		}
	} else if len(attrs.Texts("availability_zones")) == 0 {
		return Faultf("ValidationError", "At least one Availability Zone or VPC Subnet is required.")
	}
	template := attrs.Block("launch_template")
	if was := c.Old.Block("launch_template"); was != nil && template.Text("name") != was.Text("name") && template.Text("id") == was.Text("id") {
		delete(template, "id") // that id was only the earlier name's
	}
	if _, err := s.templateVersion(template); err != nil {
		return err
	}
	if refresh := attrs.Block("instance_refresh"); refresh != nil && c.Sets(append(refresh.Texts("triggers"), "launch_template")...) {
		if err := s.scale(attrs.With(Attrs{"desired_capacity": 0})); err != nil {
			return err
		}
	}
	return s.scale(attrs)
}

// scale starts or ends instances until a group has as many as it desires.
func (s *Store) scale(group Attrs) error {
	members := slices.DeleteFunc(s.List(Instance), func(o *Object) bool { return o.Attrs.Map("tags").Text(groupTag) != group.Text("name") })
	for _, o := range members[:max(0, len(members)-group.Int("desired_capacity"))] {
		if err := s.retire(o); err != nil {
			return err
		}
	}
	tags := Attrs{groupTag: group["name"]}
	for _, tag := range group.Blocks("tag") {
		if tag.Bool("propagate_at_launch") {
			tags[tag.Text("key")] = tag["value"]
		}
	}
	where, places := "subnet_id", group.Texts("vpc_zone_identifier")
	if len(places) == 0 {
		where, places = "availability_zone", group.Texts("availability_zones")
	}
	for i := len(members); i < group.Int("desired_capacity"); i++ {
		if _, err := s.Create(Instance, Attrs{"launch_template": group["launch_template"], "tags": tags, where: places[i%len(places)]}); err != nil {
			return err
		}
	}
	return nil
}
