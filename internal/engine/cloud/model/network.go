package model

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"labctl/internal/engine/cloud/facts"
)

const (
	ec2ARN = "arn:aws:ec2:{region}:{account}:"
	// The sizes of a VPC or subnet, as prefix lengths.
	widestNetwork, narrowestNetwork = 16, 28
	// reservedAddresses is how many of each subnet AWS keeps: the first four and the last.
	reservedAddresses = 5
)

// supplyDefaults gives a region, when it is first used, a default VPC with a public subnet in each zone.
func (s *Store) supplyDefaults() error {
	if s.account.Get(counterType, "", s.Region.Name) != nil {
		return nil
	}
	s.count(s.Region.Name)
	network, err := s.supply(VPC, Attrs{"cidr_block": "172.31.0.0/16", "enable_dns_hostnames": true, "default": true})
	if err != nil {
		return err
	}
	for i, zone := range s.Region.Zones {
		if _, err := s.supply(Subnet, Attrs{
			"vpc_id": network.ID, "cidr_block": fmt.Sprintf("172.31.%d.0/20", 16*i), "availability_zone": zone.Name,
			"map_public_ip_on_launch": true, "default_for_az": true,
		}); err != nil {
			return err
		}
	}
	gateway, err := s.supply(Gateway, Attrs{"vpc_id": network.ID})
	if err != nil {
		return err
	}
	_, err = s.supply(Route, Attrs{"route_table_id": network.Attrs["main_route_table_id"], "destination_cidr_block": "0.0.0.0/0", "gateway_id": gateway.ID})
	return err
}

// DefaultVPC returns the id of the region's default VPC.
func (s *Store) DefaultVPC() (string, error) {
	if found := s.Find(VPC, "default", "true"); found != nil {
		return found.ID, nil
	}
	return "", Faultf("VPCIdNotSpecified", "No default VPC for this user")
}

func vpc() Type {
	return Type{
		Noun: "EC2 VPC", ID: "vpc-{hex17}", Missing: "InvalidVpcID.NotFound",
		Defaults: Attrs{"enable_dns_support": true, "instance_tenancy": "default"},
		Chosen:   Attrs{"default": false, "state": "available", "default_network_acl_id": "acl-{hex17}"},
		Results:  Attrs{"arn": ec2ARN + "vpc/{id}", "owner_id": "{account}"},
		ForceNew: "cidr_block",
		Null:     "ipv4_ipam_pool_id ipv4_netmask_length",
		Refused:  "assign_generated_ipv6_cidr_block ipv4_ipam_pool_id ipv4_netmask_length ipv6_cidr_block ipv6_cidr_block_network_border_group ipv6_ipam_pool_id ipv6_netmask_length",
		Rules:    map[string]Rule{"cidr_block": vpcNetwork, "instance_tenancy": OneOf("default dedicated")},
		Filters: map[string]string{
			"vpc-id": "id", "cidr": "cidr_block", "cidr-block": "cidr_block", "cidrBlock": "cidr_block", "cidr-block-association.cidr-block": "cidr_block",
			"is-default": "default", "isDefault": "default", "state": "state", "owner-id": "owner_id", "dhcp-options-id": "dhcp_options_id",
		},
		Replaces: func(_, planned Attrs) Words {
			return when(planned.Text("instance_tenancy") != "default", "instance_tenancy")
		},
		Write: writeVPC,
		Read: func(_ *Store, attrs, _ Attrs) {
			attrs["cidr_block_associations"] = one(Attrs{"association_id": "vpc-cidr-assoc-" + hexOf(attrs.Text("id")), "cidr_block": attrs["cidr_block"], "state": "associated"})
		},
		Remove: func(s *Store, o *Object, _ Attrs) error {
			return s.dropAll(slices.Concat(s.Where(SecurityGroup, "id", o.Attrs.Text("default_security_group_id")), s.Where(RouteTable, "id", o.Attrs.Text("main_route_table_id"))))
		},
	}
}

// networkOf reads the range of a VPC or subnet, and stores it without host bits, as AWS does.
func networkOf(attrs Attrs, rangeCode string) (netip.Prefix, error) {
	text := attrs.Text("cidr_block")
	network, err := netip.ParsePrefix(text)
	switch {
	case text == "":
		return network, Faultf("MissingParameter", "The request must contain the parameter cidrBlock")
	case err != nil || !network.Addr().Is4():
		return network, Faultf("InvalidParameterValue", "Value (%s) for parameter cidrBlock is invalid. This is not a valid CIDR block.", text)
	case network.Bits() < widestNetwork || network.Bits() > narrowestNetwork:
		return network, Faultf(rangeCode, "The CIDR '%s' is invalid: it must be from /16 to /28.", text)
	}
	attrs["cidr_block"] = network.Masked().String()
	return network.Masked(), nil
}

func rangeOf(attrs Attrs) netip.Prefix {
	network, _ := netip.ParsePrefix(attrs.Text("cidr_block"))
	return network
}

func writeVPC(s *Store, c *Change) error {
	if c.Old != nil {
		return nil
	}
	if _, err := networkOf(c.Attrs, "InvalidVpc.Range"); err != nil {
		return err
	}
	table, err := s.supply(RouteTable, Attrs{"vpc_id": c.ID, "main": true})
	if err != nil {
		return err
	}
	group, err := s.supply(SecurityGroup, Attrs{
		"vpc_id": c.ID, "name": "default", "description": "default VPC security group",
		"ingress": one(Attrs{"protocol": "-1", "self": true}), "egress": AllowAll(),
	})
	if err != nil {
		return err
	}
	for _, rule := range slices.Concat(s.Where(IngressRule, "security_group_id", group.ID), s.Where(EgressRule, "security_group_id", group.ID)) {
		rule.Supplied = true
	}
	c.Attrs["main_route_table_id"], c.Attrs["default_route_table_id"], c.Attrs["default_security_group_id"] = table.ID, table.ID, group.ID
	c.Attrs["dhcp_options_id"] = "dopt-" + hexOf(s.Region.Name)
	return nil
}

func subnet() Type {
	return Type{
		Noun: "EC2 Subnet", ID: "subnet-{hex17}", Missing: "InvalidSubnetID.NotFound",
		Defaults: Attrs{
			"assign_ipv6_address_on_creation": false, "enable_dns64": false, "ipv6_native": false, "map_public_ip_on_launch": false,
			"enable_resource_name_dns_a_record_on_launch": false, "enable_resource_name_dns_aaaa_record_on_launch": false,
		},
		Chosen:    Attrs{"default_for_az": false, "state": "available"},
		Results:   Attrs{"arn": ec2ARN + "subnet/{id}", "owner_id": "{account}"},
		ForceNew:  "availability_zone availability_zone_id cidr_block vpc_id",
		Null:      "ipv4_ipam_pool_id ipv4_netmask_length ipv6_ipam_pool_id ipv6_netmask_length",
		Refused:   "assign_ipv6_address_on_creation customer_owned_ipv4_pool ipv4_ipam_pool_id ipv4_netmask_length ipv6_cidr_block ipv6_ipam_pool_id ipv6_native ipv6_netmask_length outpost_arn",
		Rules:     map[string]Rule{"cidr_block": ipv4Network, "private_dns_hostname_type_on_launch": enum("ip-name resource-name")},
		Conflicts: []Words{"availability_zone availability_zone_id"},
		Refs:      []Ref{{Path: "vpc_id", Type: VPC}},
		Filters: map[string]string{
			"subnet-id": "id", "vpc-id": "vpc_id", "cidr": "cidr_block", "cidr-block": "cidr_block", "cidrBlock": "cidr_block", "state": "state",
			"availability-zone": "availability_zone", "availabilityZone": "availability_zone", "availability-zone-id": "availability_zone_id",
			"default-for-az": "default_for_az", "defaultForAz": "default_for_az", "map-public-ip-on-launch": "map_public_ip_on_launch",
			"owner-id": "owner_id", "subnet-arn": "arn",
		},
		Write: writeSubnet,
		Read: func(s *Store, attrs, _ Attrs) {
			attrs["available_ip_address_count"] = 1<<(32-max(0, rangeOf(attrs).Bits())) - reservedAddresses - len(s.addressesIn(attrs.Text("id")))
		},
	}
}

func writeSubnet(s *Store, c *Change) error {
	if c.Old != nil {
		return nil
	}
	network, err := networkOf(c.Attrs, "InvalidSubnet.Range")
	if err != nil {
		return err
	}
	if whole := rangeOf(s.Attrs(VPC, c.Attrs.Text("vpc_id"))); !whole.Overlaps(network) || network.Bits() < whole.Bits() {
		return Faultf("InvalidSubnet.Range", "The CIDR '%s' is invalid: it is not within the VPC's %s.", network, whole)
	}
	for _, other := range s.Where(Subnet, "vpc_id", c.Attrs.Text("vpc_id")) {
		if other.ID != c.ID && rangeOf(other.Attrs).Overlaps(network) {
			return Faultf("InvalidSubnet.Conflict", "The CIDR '%s' conflicts with another subnet", network)
		}
	}
	zone, err := s.zone(cmp.Or(c.Attrs.Text("availability_zone"), c.Attrs.Text("availability_zone_id"), s.Region.Zones[0].Name))
	c.Attrs["availability_zone"], c.Attrs["availability_zone_id"] = zone.Name, zone.ID
	return err
}

func (s *Store) zone(nameOrID string) (facts.Zone, error) {
	var names []string
	for _, zone := range s.Region.Zones {
		if zone.Name == nameOrID || zone.ID == nameOrID {
			return zone, nil
		}
		names = append(names, zone.Name)
	}
	return facts.Zone{}, Faultf("InvalidParameterValue", "Value (%s) for parameter availabilityZone is invalid. This region has %v.", nameOrID, names)
}

// zonesOf returns the zones of some subnets, each once, and their VPC, which must be the same for all.
func (s *Store) zonesOf(subnets []string, code string) (zones []string, network string, err error) {
	for _, id := range subnets {
		attrs := s.Attrs(Subnet, id)
		if network = cmp.Or(network, attrs.Text("vpc_id")); network != attrs.Text("vpc_id") {
			return nil, "", Faultf(code, "The subnets must all belong to one VPC")
		}
		zones = append(zones, attrs.Text("availability_zone"))
	}
	slices.Sort(zones)
	return slices.Compact(zones), network, nil
}

func (s *Store) addressesIn(subnet string) []string {
	return collect(slices.Concat(s.Where(Instance, "subnet_id", subnet), s.Where(NATGateway, "subnet_id", subnet)), "private_ip")
}

// takeAddress checks a new object's private address, or gives it the subnet's first free one.
func (s *Store) takeAddress(attrs Attrs) error {
	wanted := attrs.Text("private_ip")
	delete(attrs, "private_ip")
	network, used := rangeOf(s.Attrs(Subnet, attrs.Text("subnet_id"))), map[string]bool{}
	for _, address := range s.addressesIn(attrs.Text("subnet_id")) {
		used[address] = true
	}
	if used[wanted] {
		return Faultf("InvalidIPAddress.InUse", "Address %s is in use.", wanted)
	}
	for address := network.Addr().Next().Next().Next().Next(); network.Contains(address.Next()); address = address.Next() {
		if text := address.String(); text == wanted || wanted == "" && !used[text] {
			attrs["private_ip"] = text
			return nil
		}
	}
	if wanted != "" {
		return Faultf("InvalidParameterValue", "Address %s is reserved, or does not fall within the subnet's address range", wanted)
	}
	return Faultf("InsufficientFreeAddressesInSubnet", "The subnet '%s' has no free address", attrs.Text("subnet_id"))
}

func internetGateway() Type {
	return Type{
		Noun: "EC2 Internet Gateway", ID: "igw-{hex17}", Missing: "InvalidInternetGatewayID.NotFound",
		Results: Attrs{"arn": ec2ARN + "internet-gateway/{id}", "owner_id": "{account}"},
		Refs:    []Ref{{Path: "vpc_id", Type: VPC}},
		Filters: map[string]string{"internet-gateway-id": "id", "attachment.vpc-id": "vpc_id", "owner-id": "owner_id"},
		Write: func(s *Store, c *Change) error {
			if network := c.Attrs.Text("vpc_id"); len(s.Where(Gateway, "vpc_id", network)) > 1 {
				return Faultf("InvalidParameterValue", "Network %s already has an internet gateway attached", network)
			}
			return nil
		},
		Remove: func(_ *Store, o *Object, asked Attrs) error {
			if asked == nil && o.Attrs.Text("vpc_id") != "" {
				return Faultf("DependencyViolation", "The internetGateway '%s' has dependencies and cannot be deleted: detach it first.", o.ID)
			}
			return nil
		},
	}
}

func natGateway() Type {
	return Type{
		Noun: "EC2 NAT Gateway", ID: "nat-{hex17}", Missing: "NatGatewayNotFound",
		Defaults: Attrs{"connectivity_type": "public"},
		Chosen:   Attrs{"availability_mode": "zonal", "network_interface_id": "eni-{hex17}", "state": "available"},
		ForceNew: "allocation_id connectivity_type private_ip subnet_id",
		Null:     "auto_provision_zones auto_scaling_ips regional_nat_gateway_auto_mode route_table_id",
		Refused:  "availability_zone_address secondary_allocation_ids secondary_private_ip_address_count secondary_private_ip_addresses vpc_id",
		Rules:    map[string]Rule{"connectivity_type": enum("private public"), "private_ip": ipv4Address},
		Refs:     []Ref{{Path: "subnet_id", Type: Subnet}, {Path: "allocation_id", Type: Address}},
		Filters:  map[string]string{"nat-gateway-id": "id", "subnet-id": "subnet_id", "vpc-id": "vpc_id", "state": "state"},
		Write: func(s *Store, c *Change) error {
			allocation := c.Attrs.Text("allocation_id")
			address := s.Attrs(Address, allocation)
			switch {
			case c.Old != nil:
				return nil
			case c.Attrs.Text("availability_mode") == "regional":
				return Lacks("regional NAT gateways")
			case c.Attrs.Text("subnet_id") == "" || (allocation != "") != (c.Attrs.Text("connectivity_type") == "public"):
				return Faultf("MissingParameter", "A NAT gateway needs a subnet, and has an allocation if and only if it is public")
			case address.Text("instance") != "" || len(s.Where(NATGateway, "allocation_id", allocation)) > 1:
				return Faultf("Resource.AlreadyAssociated", "Elastic IP address [%s] is already associated", allocation)
			case allocation != "":
				c.Attrs["public_ip"], c.Attrs["association_id"] = address["public_ip"], "eipassoc-"+hexOf(c.ID)
			}
			c.Attrs["vpc_id"] = s.Attrs(Subnet, c.Attrs.Text("subnet_id"))["vpc_id"]
			return s.takeAddress(c.Attrs)
		},
	}
}

// Zones describes the region's availability zones that pass some filters.
func (s *Store) Zones(filters []Filter) ([]Attrs, error) {
	var zones []Attrs
	for _, zone := range s.Region.Zones {
		zones = append(zones, Attrs{
			"name": zone.Name, "id": zone.ID, "region": s.Region.Name, "group": s.Region.Name + "-zg-1",
			"state": "available", "type": "availability-zone", "opt_in": "opt-in-not-required",
		})
	}
	return Select(&Type{Noun: "Availability Zone", Filters: map[string]string{
		"zone-name": "name", "zone-id": "id", "region-name": "region", "group-name": "group", "state": "state", "zone-type": "type", "opt-in-status": "opt_in",
	}}, zones, filters)
}
