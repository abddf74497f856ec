package awscmd

import (
	"cmp"
	"strings"

	"labctl/internal/engine/cloud/model"
)

func networkCommands() commands {
	return commands{
		"describe-vpcs": describing(model.VPC, "Vpcs", "vpc-ids=id", vpcShape),
		"create-vpc":    creating(model.VPC, "Vpc", "cidr-block instance-tenancy", "cidr_block=cidr-block instance_tenancy=instance-tenancy", vpcShape),
		"delete-vpc":    deleting(model.VPC, "vpc-id"),
		"modify-vpc-attribute": {"vpc-id! enable-dns-hostnames{Value}? enable-dns-support{Value}?", func(r *request) (record, error) {
			return r.modifying(model.VPC, r.text("vpc-id"), r.switches("enable_dns_hostnames=enable-dns-hostnames enable_dns_support=enable-dns-support"))
		}},
		"describe-vpc-attribute": {"vpc-id! attribute!", func(r *request) (record, error) {
			return r.attribute(model.VPC, "VpcId", r.text("vpc-id"),
				"enableDnsHostnames=enable_dns_hostnames? enableDnsSupport=enable_dns_support? enableNetworkAddressUsageMetrics=enable_network_address_usage_metrics?")
		}},

		"describe-subnets": describing(model.Subnet, "Subnets", "subnet-ids=id", subnetShape),
		"create-subnet": creating(model.Subnet, "Subnet", "vpc-id! cidr-block availability-zone availability-zone-id",
			"vpc_id=vpc-id cidr_block=cidr-block availability_zone=availability-zone availability_zone_id=availability-zone-id", subnetShape),
		"delete-subnet": deleting(model.Subnet, "subnet-id"),
		"modify-subnet-attribute": {"subnet-id! map-public-ip-on-launch{Value}?", func(r *request) (record, error) {
			return r.modifying(model.Subnet, r.text("subnet-id"), r.switches("map_public_ip_on_launch=map-public-ip-on-launch"))
		}},

		"describe-internet-gateways": describing(model.Gateway, "InternetGateways", "internet-gateway-ids=id", gatewayShape),
		"create-internet-gateway":    creating(model.Gateway, "InternetGateway", "", "", gatewayShape),
		"delete-internet-gateway":    deleting(model.Gateway, "internet-gateway-id"),
		"attach-internet-gateway": {"internet-gateway-id! vpc-id!", func(r *request) (record, error) {
			id := r.text("internet-gateway-id")
			if network := r.Attrs(model.Gateway, id).Text("vpc_id"); network != "" {
				return nil, model.Faultf("Resource.AlreadyAssociated", "resource %s is already attached to network %s", id, network)
			}
			return nil, r.change(model.Gateway, id, r.taken("vpc_id=vpc-id"))
		}},
		"detach-internet-gateway": {"internet-gateway-id! vpc-id!", func(r *request) (record, error) {
			id := r.text("internet-gateway-id")
			if gateway := r.Attrs(model.Gateway, id); gateway != nil && gateway.Text("vpc_id") != r.text("vpc-id") {
				return nil, model.Faultf("Gateway.NotAttached", "resource %s is not attached to network %s", id, r.text("vpc-id"))
			}
			return nil, r.change(model.Gateway, id, attrs{"vpc_id": nil})
		}},

		"describe-nat-gateways": describing(model.NATGateway, "NatGateways", "nat-gateway-ids=id", natShape),
		"create-nat-gateway": creating(model.NATGateway, "NatGateway", "subnet-id! allocation-id connectivity-type",
			"subnet_id=subnet-id allocation_id=allocation-id connectivity_type=connectivity-type", natShape),
		"delete-nat-gateway": {"nat-gateway-id!", func(r *request) (record, error) {
			return record{{"NatGatewayId", r.text("nat-gateway-id")}}, r.Delete(model.NATGateway, r.text("nat-gateway-id"), nil)
		}},
	}
}

// attribute answers a describe-attribute command. The words give the attribute behind each of the API's names.
func (r *request) attribute(typeName, idKey, id string, known model.Words) (record, error) {
	o, err := r.Need(typeName, id)
	if err != nil {
		return nil, err
	}
	for _, word := range known.All() {
		if name, attribute, _ := strings.Cut(word, "="); name == r.text("attribute") {
			return record{{strings.ToUpper(name[:1]) + name[1:], fields(o.Attrs, model.Words("Value="+attribute))}, {idKey, id}}, nil
		}
	}
	return nil, model.Lacks("--attribute %s", r.text("attribute"))
}

func vpcShape(_ *request, vpc attrs) record {
	ranges := each(vpc.Blocks("cidr_block_associations"), func(association attrs) record {
		return fields(association, "AssociationId=association_id CidrBlock=cidr_block").with("CidrBlockState", fields(association, "State=state"))
	})
	return fields(vpc, "OwnerId=owner_id InstanceTenancy=instance_tenancy").with("CidrBlockAssociationSet", ranges).and(vpc, "IsDefault=default?").
		with("Tags", tagList(vpc)).and(vpc, "VpcId=id State=state CidrBlock=cidr_block DhcpOptionsId=dhcp_options_id")
}

func subnetShape(_ *request, subnet attrs) record {
	return fields(subnet, "AvailabilityZoneId=availability_zone_id OwnerId=owner_id AssignIpv6AddressOnCreation=assign_ipv6_address_on_creation?").
		with("Ipv6CidrBlockAssociationSet", []record{}).tagged(subnet).
		and(subnet, "SubnetArn=arn Ipv6Native=ipv6_native? SubnetId=id State=state VpcId=vpc_id CidrBlock=cidr_block AvailableIpAddressCount=available_ip_address_count "+
			"AvailabilityZone=availability_zone DefaultForAz=default_for_az? MapPublicIpOnLaunch=map_public_ip_on_launch?")
}

func gatewayShape(_ *request, gateway attrs) record {
	attachments := each(gateway.Texts("vpc_id"), func(id string) record { return record{{"State", "available"}, {"VpcId", id}} })
	return record{{"Attachments", attachments}}.and(gateway, "InternetGatewayId=id OwnerId=owner_id").with("Tags", tagList(gateway))
}

func natShape(_ *request, gateway attrs) record {
	address := fields(gateway, "AllocationId=allocation_id NetworkInterfaceId=network_interface_id PrivateIp=private_ip PublicIp=public_ip AssociationId=association_id")
	return record{{"NatGatewayAddresses", []record{address}}}.and(gateway, "NatGatewayId=id State=state SubnetId=subnet_id VpcId=vpc_id").
		with("Tags", tagList(gateway)).and(gateway, "ConnectivityType=connectivity_type")
}

func routeCommands() commands {
	const (
		route   model.Words = "route-table-id! destination-cidr-block destination-ipv6-cidr-block"
		targets model.Words = " gateway-id nat-gateway-id network-interface-id"
		target  model.Words = " gateway_id=gateway-id nat_gateway_id=nat-gateway-id network_interface_id=network-interface-id"
	)
	routeID := func(r *request) string {
		return model.RouteID(r.text("route-table-id"), cmp.Or(r.text("destination-cidr-block"), r.text("destination-ipv6-cidr-block")))
	}
	return commands{
		"describe-route-tables": describing(model.RouteTable, "RouteTables", "route-table-ids=id", routeTableShape),
		"create-route-table":    creating(model.RouteTable, "RouteTable", "vpc-id!", "vpc_id=vpc-id", routeTableShape),
		"delete-route-table":    deleting(model.RouteTable, "route-table-id"),
		"create-route": {route + targets, func(r *request) (record, error) {
			_, err := r.Create(model.Route, r.taken("route_table_id=route-table-id destination_cidr_block=destination-cidr-block destination_ipv6_cidr_block=destination-ipv6-cidr-block"+target))
			return record{{"Return", true}}, err
		}},
		"replace-route": {route + targets, func(r *request) (record, error) {
			return nil, r.change(model.Route, routeID(r), attrs{"gateway_id": "", "nat_gateway_id": "", "network_interface_id": ""}.With(r.taken(target)))
		}},
		"delete-route": {route, func(r *request) (record, error) { return nil, r.Delete(model.Route, routeID(r), nil) }},
		"associate-route-table": {"route-table-id! subnet-id gateway-id", func(r *request) (record, error) {
			association, err := r.create(model.Association, r.taken("route_table_id=route-table-id subnet_id=subnet-id gateway_id=gateway-id"))
			return fields(association, "AssociationId=id").with("AssociationState", record{{"State", "associated"}}), err
		}},
		"disassociate-route-table": deleting(model.Association, "association-id"),
	}
}

func routeTableShape(r *request, table attrs) record {
	associations := table.Blocks("associations")
	if table.Bool("main") {
		id := table.Text("id")
		associations = append([]attrs{{"main": true, "id": "rtbassoc" + strings.TrimPrefix(id, "rtb"), "route_table_id": id}}, associations...)
	}
	routes := []attrs{{"destination_cidr_block": r.Attrs(model.VPC, table.Text("vpc_id"))["cidr_block"], "gateway_id": "local", "origin": "CreateRouteTable", "state": "active"}}
	for _, o := range r.Where(model.Route, "route_table_id", table.Text("id")) {
		routes = append(routes, r.Describe(o, nil))
	}
	return record{
		{"Associations", each(associations, func(association attrs) record {
			return fields(association, "Main=main? RouteTableAssociationId=id RouteTableId=route_table_id SubnetId=subnet_id GatewayId=gateway_id").
				with("AssociationState", record{{"State", "associated"}})
		})},
		{"PropagatingVgws", []record{}}, {"RouteTableId", table["id"]},
		{"Routes", shaped(routes, "DestinationCidrBlock=destination_cidr_block DestinationIpv6CidrBlock=destination_ipv6_cidr_block GatewayId=gateway_id "+
			"NatGatewayId=nat_gateway_id NetworkInterfaceId=network_interface_id Origin=origin State=state")},
		{"Tags", tagList(table)},
	}.and(table, "VpcId=vpc_id OwnerId=owner_id")
}
