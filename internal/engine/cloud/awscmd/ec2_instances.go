package awscmd

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/model"
)

// mostAtOnce bounds the instances of one run-instances.
const mostAtOnce = 200

func instanceCommands() commands {
	return commands{
		"describe-images": {"image-ids... owners..." + filters, func(r *request) (record, error) {
			images, err := r.selected(model.Image, r.DescribeAll(model.Image), "image-ids=id")
			return record{{"Images", each(model.OwnedBy(images, r.texts("owners")), imageShape)}}, err
		}},
		"describe-instances": {"instance-ids..." + filters, describeInstances},
		"describe-instance-status": {"instance-ids... include-all-instances?", func(r *request) (record, error) {
			found, err := r.instances()
			found = slices.DeleteFunc(found, func(instance attrs) bool {
				return instance.Text("instance_state") != "running" && !r.given.Bool("include-all-instances")
			})
			return record{{"InstanceStatuses", each(found, func(instance attrs) record {
				status := record{{"Status", cmp.Or(map[string]string{"running": "ok"}[instance.Text("instance_state")], "not-applicable")}}
				return fields(instance, "AvailabilityZone=availability_zone InstanceId=id").
					with("InstanceState", stateShape(instance.Text("instance_state"))).with("InstanceStatus", status).with("SystemStatus", status)
			})}}, err
		}},
		"describe-instance-attribute": {"instance-id! attribute!", func(r *request) (record, error) {
			id := r.text("instance-id")
			if instance := r.Attrs(model.Instance, id); instance != nil && r.text("attribute") == "userData" {
				encoded := cmp.Or(instance.Text("user_data_base64"), base64.StdEncoding.EncodeToString([]byte(instance.Text("user_data"))))
				return record{{"InstanceId", id}, {"UserData", fields(attrs{"data": encoded}, "Value=data")}}, nil
			}
			return r.attribute(model.Instance, "InstanceId", id, "instanceType=instance_type disableApiTermination=disable_api_termination? disableApiStop=disable_api_stop? "+
				"sourceDestCheck=source_dest_check? ebsOptimized=ebs_optimized? instanceInitiatedShutdownBehavior=instance_initiated_shutdown_behavior")
		}},
		"run-instances": {"image-id instance-type count key-name subnet-id security-group-ids... security-groups... user-data private-ip-address associate-public-ip-address? " +
			"disable-api-termination? iam-instance-profile{Name,Arn} placement{AvailabilityZone} launch-template{LaunchTemplateId,LaunchTemplateName,Version}" + taggedAtOnce, runInstances},
		"start-instances":     changingState("StartingInstances", "running", "pending"),
		"stop-instances":      changingState("StoppingInstances", "stopped", "stopping"),
		"terminate-instances": changingState("TerminatingInstances", "terminated", "shutting-down"),
		"reboot-instances": {"instance-ids...!", func(r *request) (record, error) {
			_, err := r.instances()
			return nil, err
		}},
		"modify-instance-attribute": {"instance-id! instance-type{Value} groups... attribute value disable-api-termination{Value}? disable-api-stop{Value}? source-dest-check{Value}?", modifyInstance},
		"wait":                      {"CONDITION! instance-ids..." + filters, waitForInstances},
	}
}

func imageShape(image attrs) record {
	disk := fields(image, "SnapshotId=root_snapshot_id VolumeSize=volume_size VolumeType=volume_type").with("DeleteOnTermination", true).with("Encrypted", false)
	return fields(image, "PlatformDetails=platform_details UsageOperation=usage_operation").
		with("BlockDeviceMappings", []record{{{"Ebs", disk}, {"DeviceName", image["root_device_name"]}}}).
		and(image, "Description=description EnaSupport=ena_support Hypervisor=hypervisor ImageOwnerAlias=image_owner_alias Name=name RootDeviceName=root_device_name "+
			"RootDeviceType=root_device_type VirtualizationType=virtualization_type ImageId=id ImageLocation=image_location State=state OwnerId=owner_id "+
			"CreationDate=creation_date Public=public Architecture=architecture ImageType=image_type")
}

// instances returns those that a command asks for. As at AWS, the terminated ones are still listed.
func (r *request) instances() ([]attrs, error) {
	return r.selected(model.Instance, append(r.DescribeAll(model.Terminated), r.DescribeAll(model.Instance)...), "instance-ids=id")
}

func describeInstances(r *request) (record, error) {
	found, err := r.instances()
	var reservations [][]attrs
	for _, instance := range found {
		if i := slices.IndexFunc(reservations, func(others []attrs) bool { return others[0]["reservation_id"] == instance["reservation_id"] }); i >= 0 {
			reservations[i] = append(reservations[i], instance)
		} else {
			reservations = append(reservations, []attrs{instance})
		}
	}
	return record{{"Reservations", each(reservations, r.reservationShape)}}, err
}

func (r *request) reservationShape(instances []attrs) record {
	return record{{"ReservationId", instances[0]["reservation_id"]}, {"OwnerId", model.AccountID}, {"Groups", []record{}}, {"Instances", each(instances, r.instanceShape)}}
}

func stateShape(name string) record {
	codes := map[string]int{"pending": 0, "running": 16, "shutting-down": 32, "terminated": 48, "stopping": 64, "stopped": 80}
	return record{{"Code", codes[name]}, {"Name", name}}
}

func (r *request) instanceShape(instance attrs) record {
	disks := each(slices.Concat(instance.Blocks("root_block_device"), instance.Blocks("ebs_block_device")), func(disk attrs) record {
		return fields(disk, "DeviceName=device_name").with("Ebs", fields(disk, "DeleteOnTermination=delete_on_termination? VolumeId=volume_id").with("Status", "attached"))
	})
	groups := each(instance.Texts("vpc_security_group_ids"), func(id string) record { return fields(r.Attrs(model.SecurityGroup, id), "GroupId=id GroupName=name") })
	shape := fields(instance, "Architecture=architecture").with("BlockDeviceMappings", disks).and(instance, "EbsOptimized=ebs_optimized?")
	if profile := r.Attrs(model.Profile, instance.Text("iam_instance_profile")); profile != nil {
		shape = shape.with("IamInstanceProfile", fields(profile, "Arn=arn Id=unique_id"))
	}
	interfaces := each(instance.Texts("primary_network_interface_id"), func(id string) record {
		return record{{"Groups", groups}, {"NetworkInterfaceId", id}}.and(instance, "PrivateDnsName=private_dns PrivateIpAddress=private_ip SubnetId=subnet_id VpcId=vpc_id")
	})
	return shape.with("NetworkInterfaces", interfaces).and(instance.Block("root_block_device"), "RootDeviceName=device_name").with("RootDeviceType", "ebs").
		with("SecurityGroups", groups).and(instance, "SourceDestCheck=source_dest_check").tagged(instance).with("VirtualizationType", "hvm").
		with("MetadataOptions", fields(instance.Block("metadata_options"), "HttpTokens=http_tokens HttpPutResponseHopLimit=http_put_response_hop_limit HttpEndpoint=http_endpoint")).
		with("PlatformDetails", "Linux/UNIX").and(instance, "InstanceId=id ImageId=ami").with("State", stateShape(instance.Text("instance_state"))).
		with("PrivateDnsName", instance.Text("private_dns")).with("PublicDnsName", instance.Text("public_dns")).
		and(instance, "KeyName=key_name InstanceType=instance_type LaunchTime=launch_time@").
		with("Placement", fields(instance, "Tenancy=tenancy AvailabilityZone=availability_zone")).
		with("Monitoring", record{{"State", map[bool]string{true: "enabled", false: "disabled"}[instance.Bool("monitoring")]}}).
		and(instance, "SubnetId=subnet_id VpcId=vpc_id PrivateIpAddress=private_ip PublicIpAddress=public_ip")
}

func runInstances(r *request) (record, error) {
	counts := strings.Split(cmp.Or(r.text("count"), "1"), ":")
	most, err := number(counts[len(counts)-1])
	count, _ := most.(int)
	switch {
	case err != nil:
		return nil, err
	case count < 1:
		return nil, model.Faultf("InvalidParameterValue", "The count must be at least 1")
	case count > mostAtOnce:
		return nil, model.Lacks("room for more than %d instances at once", mostAtOnce)
	}
	given := r.taken("ami=image-id instance_type=instance-type key_name=key-name subnet_id=subnet-id vpc_security_group_ids=security-group-ids security_groups=security-groups " +
		"user_data=user-data private_ip=private-ip-address associate_public_ip_address=associate-public-ip-address disable_api_termination=disable-api-termination")
	profile := r.given.Map("iam-instance-profile")
	given["iam_instance_profile"] = profile.Text("Name") + profile.Text("Arn")[strings.LastIndex(profile.Text("Arn"), "/")+1:]
	given["availability_zone"] = r.given.Map("placement")["AvailabilityZone"]
	if template := r.given.Map("launch-template"); template != nil {
		given["launch_template"] = []attrs{{"id": template["LaunchTemplateId"], "name": template["LaunchTemplateName"], "version": template.Text("Version")}}
	} else if !given.Has("instance_type") {
		given["instance_type"] = "m1.small"
	}
	var made []attrs
	for range count {
		instance, err := r.create(model.Instance, given.With(nil))
		if err != nil {
			return nil, err
		}
		given["reservation_id"] = instance["reservation_id"]
		made = append(made, instance.With(attrs{"instance_state": "pending"}))
	}
	return r.reservationShape(made), nil
}

// changingState reports the state on the way, as AWS does, though here the change is already over.
func changingState(key, wanted, onTheWay string) command {
	return command{"instance-ids...!", func(r *request) (record, error) {
		found, err := r.instances()
		changes := each(found, func(instance attrs) record {
			id, was, is := instance.Text("id"), instance.Text("instance_state"), onTheWay
			switch {
			case was == wanted:
				is = wanted
			case was == "terminated":
				err = cmp.Or(err, model.Faultf("IncorrectInstanceState", "The instance '%s' is terminated.", id))
			case wanted == "terminated":
				err = cmp.Or(err, r.Delete(model.Instance, id, nil))
			case wanted == "stopped" && instance.Bool("disable_api_stop"):
				err = cmp.Or(err, model.Faultf("OperationNotPermitted", "The instance '%s' may not be stopped. Modify its 'disableApiStop' instance attribute and try again.", id))
			default:
				err = cmp.Or(err, r.change(model.Instance, id, attrs{"instance_state": wanted}))
			}
			return record{{"InstanceId", id}, {"CurrentState", stateShape(is)}, {"PreviousState", stateShape(was)}}
		})
		return record{{key, changes}}, err
	}}
}

func modifyInstance(r *request) (record, error) {
	changes := r.switches("disable_api_termination=disable-api-termination disable_api_stop=disable-api-stop source_dest_check=source-dest-check").
		With(r.taken("vpc_security_group_ids=groups")).With(attrs{"instance_type": r.given.Map("instance-type")["Value"]})
	switch attribute := r.text("attribute"); attribute {
	case "":
	case "instanceType":
		changes["instance_type"] = r.text("value")
	case "disableApiTermination":
		changes["disable_api_termination"] = truth(r.text("value"))
	default:
		return nil, model.Lacks("--attribute %s", attribute)
	}
	id := r.text("instance-id")
	if changes.Has("instance_type") && r.Attrs(model.Instance, id).Text("instance_state") == "running" {
		return nil, model.Faultf("IncorrectInstanceState", "The instance '%s' is not in the 'stopped' state.", id)
	}
	return r.modifying(model.Instance, id, changes)
}

// waitForInstances answers at once: nothing here changes by itself.
func waitForInstances(r *request) (record, error) {
	condition := r.text("condition")
	wanted, known := map[string]string{
		"instance-exists": "", "instance-running": "running", "instance-status-ok": "running", "system-status-ok": "running",
		"instance-stopped": "stopped", "instance-terminated": "terminated",
	}[condition]
	if !known {
		return nil, model.Lacks("aws ec2 wait %s", condition)
	}
	found, err := r.instances()
	if err == nil && (len(found) == 0 || wanted != "" && slices.ContainsFunc(found, func(instance attrs) bool { return instance.Text("instance_state") != wanted })) {
		err = fmt.Errorf("Waiter %s failed: Max attempts exceeded", operationOf(condition))
	}
	return nil, err
}
