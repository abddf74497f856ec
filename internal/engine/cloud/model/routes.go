package model

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/netip"
	"slices"
	"strings"
)

const (
	// otherTargets are the targets of a route that are not modelled.
	otherTargets Words = "carrier_gateway_id core_network_arn egress_only_gateway_id local_gateway_id transit_gateway_id vpc_endpoint_id vpc_peering_connection_id"
	routeTargets Words = "gateway_id nat_gateway_id network_interface_id"
)

// A route table's routes are objects of their own, whether they are written in it or as aws_route.
func routeTable() Type {
	return Type{
		Noun: "Route Table", ID: "rtb-{hex17}", Missing: "InvalidRouteTableID.NotFound",
		Chosen:   Attrs{"main": false},
		Results:  Attrs{"arn": ec2ARN + "route-table/{id}", "owner_id": "{account}"},
		ForceNew: "vpc_id",
		Refused:  "propagating_vgws route.destination_prefix_list_id " + within("route", otherTargets),
		Rules:    map[string]Rule{"route.cidr_block": ipv4Network},
		Refs:     []Ref{{Path: "vpc_id", Type: VPC}},
		Filters: map[string]string{
			"route-table-id": "id", "vpc-id": "vpc_id", "owner-id": "owner_id", "association.main": "main",
			"association.subnet-id": "associations.subnet_id", "association.route-table-association-id": "associations.id",
			"route.destination-cidr-block": "route.cidr_block", "route.gateway-id": "route.gateway_id", "route.nat-gateway-id": "route.nat_gateway_id",
		},
		Write: writeRoutes,
		Read: func(s *Store, attrs, prior Attrs) {
			var routes, associations []Attrs
			for _, block := range prior.Blocks("route") {
				if block.Text("gateway_id") == "local" {
					routes = append(routes, block)
				}
			}
			for _, o := range s.Where(Route, "route_table_id", attrs.Text("id")) {
				routes = append(routes, o.Attrs.Pick(routeTargets.All()...).With(Attrs{"cidr_block": o.Attrs["destination_cidr_block"], "ipv6_cidr_block": o.Attrs["destination_ipv6_cidr_block"]}))
			}
			for _, o := range s.Where(Association, "route_table_id", attrs.Text("id")) {
				associations = append(associations, o.Attrs)
			}
			attrs["route"], attrs["associations"] = routes, associations
		},
		Remove: func(s *Store, o *Object, asked Attrs) error {
			if o.Attrs.Bool("main") {
				return Faultf("DependencyViolation", "The routeTable '%s' is its VPC's main one and cannot be deleted.", o.ID)
			}
			if asked == nil {
				return nil
			}
			return s.dropAll(s.Where(Association, "route_table_id", o.ID))
		},
	}
}

func writeRoutes(s *Store, c *Change) error {
	delete(c.Attrs, "route")
	if !c.Sets("route") {
		return nil
	}
	if err := s.dropAll(s.Where(Route, "route_table_id", c.ID)); err != nil {
		return err
	}
	for _, block := range c.Given.Blocks("route") {
		if block.Text("gateway_id") == "local" && block.Text("cidr_block") == s.Attrs(VPC, c.Attrs.Text("vpc_id")).Text("cidr_block") {
			continue // every table has that one
		}
		if _, err := s.Create(Route, block.Pick(routeTargets.All()...).With(Attrs{
			"route_table_id": c.ID, "destination_cidr_block": block["cidr_block"], "destination_ipv6_cidr_block": block["ipv6_cidr_block"],
		})); err != nil {
			return err
		}
	}
	return nil
}

// RouteID is the id of a table's route to a destination.
func RouteID(table, destination string) string {
	return fmt.Sprintf("r-%s%d", table, crc32.ChecksumIEEE([]byte(destination)))
}

func route() Type {
	return Type{
		Noun: "Route", Missing: "InvalidRoute.NotFound", Taken: "RouteAlreadyExists",
		Identify:   func(attrs Attrs) string { return RouteID(attrs.Text("route_table_id"), destinationOf(attrs)) },
		Results:    Attrs{"origin": "CreateRoute"},
		ForceNew:   "route_table_id destination_cidr_block destination_ipv6_cidr_block",
		Refused:    "destination_prefix_list_id " + otherTargets,
		Rules:      map[string]Rule{"destination_cidr_block": ipv4Network},
		ExactlyOne: []Words{"destination_cidr_block destination_ipv6_cidr_block destination_prefix_list_id", otherTargets + " " + routeTargets},
		Refs: []Ref{
			{Path: "route_table_id", Type: RouteTable, OnDelete: Cascade},
			{Path: "gateway_id", Type: Gateway, Prefix: "igw-", OnDelete: Dangle, Missing: "InvalidGatewayID.NotFound"},
			{Path: "nat_gateway_id", Type: NATGateway, OnDelete: Dangle, Missing: "InvalidNatGatewayID.NotFound"},
		},
		Write: writeRoute,
		Read: func(s *Store, attrs, _ Attrs) {
			attrs["state"] = "active"
			if s.routeTarget(attrs).Text("vpc_id") == "" {
				attrs["state"] = "blackhole"
			}
		},
		Import: func(_ *Store, id string) (Attrs, error) {
			table, destination, found := strings.Cut(id, "_")
			if !found {
				return nil, Faultf("", "unexpected format of ID (%q), expected ROUTETABLEID_DESTINATION", id)
			}
			return Attrs{"id": RouteID(table, destination)}, nil
		},
	}
}

func destinationOf(route Attrs) string {
	return cmp.Or(route.Text("destination_cidr_block"), route.Text("destination_ipv6_cidr_block"))
}

func (s *Store) routeTarget(route Attrs) Attrs {
	return attrsOf(cmp.Or(
		s.Get(Gateway, route.Text("gateway_id")), s.Get(NATGateway, route.Text("nat_gateway_id")),
		s.Find(Instance, "primary_network_interface_id", route.Text("network_interface_id"))))
}

func writeRoute(s *Store, c *Change) error {
	// AWS takes a NAT gateway's id as a gateway's, and gives it back in its own place. So every later plan shows a change.
	if id := c.Attrs.Text("gateway_id"); strings.HasPrefix(id, "nat-") {
		c.Attrs["gateway_id"], c.Attrs["nat_gateway_id"] = "", id
	}
	table := s.Attrs(RouteTable, c.Attrs.Text("route_table_id"))
	local := rangeOf(s.Attrs(VPC, table.Text("vpc_id")))
	targets := slices.DeleteFunc(routeTargets.All(), func(name string) bool { return c.Attrs.Text(name) == "" })
	switch destination, err := netip.ParsePrefix(destinationOf(c.Attrs)); {
	case err != nil:
		return Faultf("InvalidParameterValue", "Value (%s) for parameter destinationCidrBlock is invalid. This is not a valid CIDR block.", destinationOf(c.Attrs))
	case len(targets) != 1:
		return Faultf("InvalidParameterCombination", "A route needs exactly one target")
	case destination.Overlaps(local) && destination.Bits() >= local.Bits() && targets[0] == "gateway_id":
		return Faultf("InvalidParameterValue", "The destination CIDR block %s is equal to or more specific than one of this VPC's CIDR blocks.", destination)
	case s.routeTarget(c.Attrs) == nil:
		return Faultf("InvalidGatewayID.NotFound", "The target '%s' does not exist", c.Attrs.Text(targets[0]))
	case s.routeTarget(c.Attrs).Text("vpc_id") != table.Text("vpc_id"):
		return Faultf("InvalidParameterValue", "route table %s and network gateway %s belong to different networks", table.Text("id"), c.Attrs.Text(targets[0]))
	}
	return nil
}

func routeTableAssociation() Type {
	return Type{
		Noun: "Route Table Association", ID: "rtbassoc-{hex17}", Missing: "InvalidAssociationID.NotFound",
		ForceNew:   "subnet_id gateway_id",
		ExactlyOne: []Words{"gateway_id subnet_id"},
		Unique:     "subnet_id gateway_id", Taken: "Resource.AlreadyAssociated",
		Refs: []Ref{{Path: "route_table_id", Type: RouteTable}, {Path: "subnet_id", Type: Subnet, OnDelete: Cascade}, {Path: "gateway_id", Type: Gateway, OnDelete: Cascade}},
		Write: func(s *Store, c *Change) error {
			member := cmp.Or(s.Get(Subnet, c.Attrs.Text("subnet_id")), s.Get(Gateway, c.Attrs.Text("gateway_id")))
			if table := c.Attrs.Text("route_table_id"); attrsOf(member).Text("vpc_id") != s.Attrs(RouteTable, table).Text("vpc_id") {
				return Faultf("InvalidParameterValue", "Route table %s and %s belong to different networks", table, attrsOf(member).Text("id"))
			}
			return nil
		},
		Import: func(s *Store, id string) (Attrs, error) {
			member, table, found := strings.Cut(id, "/")
			if !found {
				return nil, Faultf("", "Unexpected format for import: %s. Use 'subnet ID/route table ID' or 'gateway ID/route table ID", id)
			}
			for _, o := range s.Where(Association, "route_table_id", table) {
				if o.Attrs.Text("subnet_id") == member || o.Attrs.Text("gateway_id") == member {
					return Attrs{"id": o.ID}, nil
				}
			}
			return Attrs{"id": id}, nil
		},
	}
}
