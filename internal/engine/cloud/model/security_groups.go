package model

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// A group's rules are objects of their own, each with one source, whichever of the three ways they were written in.

// ruleSources pairs each list in an ingress or egress block with the attribute of a single rule.
var ruleSources = [...]struct{ list, single string }{
	{"cidr_blocks", "cidr_ipv4"}, {"ipv6_cidr_blocks", "cidr_ipv6"}, {"security_groups", "referenced_security_group_id"},
}

// RuleType is the type of a rule, by its direction: "ingress" or "egress".
func RuleType(direction string) string { return "aws_vpc_security_group_" + direction + "_rule" }

// AllowAll is the egress that AWS gives a new group, and that the provider takes away.
func AllowAll() []Attrs { return one(Attrs{"protocol": "-1", "cidr_blocks": []string{"0.0.0.0/0"}}) }

// Protocol returns AWS's spelling of a protocol.
func Protocol(text string) string {
	text = strings.ToLower(text)
	return cmp.Or(map[string]string{"all": "-1", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}[text], text)
}

// RulesOf returns the single rules that an ingress or egress block stands for.
func RulesOf(group string, block Attrs) []Attrs {
	shared := Attrs{"security_group_id": group, "ip_protocol": Protocol(block.Text("protocol"))}
	if shared["ip_protocol"] != "-1" {
		shared["from_port"], shared["to_port"] = block.Int("from_port"), block.Int("to_port")
	}
	if block.Text("description") != "" {
		shared["description"] = block["description"]
	}
	var rules []Attrs
	for _, source := range ruleSources {
		for _, value := range block.Texts(source.list) {
			rules = append(rules, shared.With(Attrs{source.single: value}))
		}
	}
	if block.Bool("self") {
		rules = append(rules, shared.With(Attrs{"referenced_security_group_id": group}))
	}
	return rules
}

// permission spells what a rule allows. No two rules of a group and direction have the same.
func permission(rule Attrs) string {
	peer := rule.Text("cidr_ipv4") + rule.Text("cidr_ipv6") + rule.Text("referenced_security_group_id")
	if protocol := Protocol(rule.Text("ip_protocol")); protocol != "-1" {
		return fmt.Sprintf("peer: %s, %s, from port: %d, to port: %d, ALLOW", peer, strings.ToUpper(protocol), rule.Int("from_port"), rule.Int("to_port"))
	}
	return fmt.Sprintf("peer: %s, ALL, ALLOW", peer)
}

// FindRule returns the rule that allows the same, or nil.
func (s *Store) FindRule(direction string, rule Attrs) *Object {
	wanted := permission(rule)
	return first(slices.DeleteFunc(s.Where(RuleType(direction), "security_group_id", rule.Text("security_group_id")), func(o *Object) bool { return permission(o.Attrs) != wanted }))
}

func securityGroup() Type {
	return Type{
		Noun: "Security Group", ID: "sg-{hex17}", Called: "name", Missing: "InvalidGroup.NotFound", Taken: "InvalidGroup.Duplicate",
		Defaults: Attrs{"description": "Managed by Terraform", "revoke_rules_on_delete": false},
		Results:  Attrs{"arn": ec2ARN + "security-group/{id}", "owner_id": "{account}"},
		ForceNew: "name name_prefix description vpc_id",
		Local:    "revoke_rules_on_delete",
		Refused:  "ingress.prefix_list_ids egress.prefix_list_ids",
		Rules: map[string]Rule{
			"name":        allOf(length(0, 255), matching(`^([^s]|s[^g]|sg[^-]|s?$|sg$)`, "invalid value for name (cannot begin with sg-)")),
			"description": length(0, 255), "ingress.cidr_blocks": ipv4Network, "egress.cidr_blocks": ipv4Network,
		},
		Conflicts: []Words{"name name_prefix"},
		Unique:    "name vpc_id",
		Refs:      []Ref{{Path: "vpc_id", Type: VPC}},
		Filters: map[string]string{
			"group-id": "id", "group-name": "name", "vpc-id": "vpc_id", "description": "description", "owner-id": "owner_id",
			"ip-permission.cidr": "ingress.cidr_blocks", "ip-permission.from-port": "ingress.from_port", "ip-permission.to-port": "ingress.to_port",
			"ip-permission.protocol": "ingress.protocol", "ip-permission.group-id": "ingress.security_groups", "egress.ip-permission.cidr": "egress.cidr_blocks",
		},
		Write: writeSecurityGroup,
		Read: func(s *Store, attrs, prior Attrs) {
			for _, direction := range []string{"ingress", "egress"} {
				attrs[direction] = s.ruleBlocks(attrs.Text("id"), direction, prior.Blocks(direction))
			}
		},
		Remove: func(s *Store, o *Object, asked Attrs) error {
			if o.Attrs.Text("name") == "default" {
				return Faultf("CannotDelete", "the specified group: %q name: \"default\" cannot be deleted by a user", o.ID)
			}
			if !asked.Bool("revoke_rules_on_delete") {
				return nil
			}
			return s.dropAll(slices.Concat(s.Where(IngressRule, "referenced_security_group_id", o.ID), s.Where(EgressRule, "referenced_security_group_id", o.ID)))
		},
	}
}

func writeSecurityGroup(s *Store, c *Change) (err error) {
	if c.Attrs.Text("vpc_id") == "" {
		if c.Attrs["vpc_id"], err = s.DefaultVPC(); err == nil {
			err = s.checkUnique(Lookup(SecurityGroup), c.Object)
		}
	}
	for _, direction := range []string{"ingress", "egress"} {
		delete(c.Attrs, direction)
		if err == nil && c.Sets(direction) {
			err = s.setRules(c.ID, direction, c.Given.Blocks(direction))
		}
	}
	return err
}

// setRules makes the blocks the whole of a group's rules in one direction. A rule that stays keeps its id.
func (s *Store) setRules(group, direction string, blocks []Attrs) error {
	var wanted []Attrs
	for _, block := range blocks {
		if Protocol(block.Text("protocol")) == "-1" && (block.Int("from_port") != 0 || block.Int("to_port") != 0) {
			return Faultf("", `from_port (%d) and to_port (%d) must both be 0 to use the 'ALL' "-1" protocol!`, block.Int("from_port"), block.Int("to_port"))
		}
		wanted = append(wanted, RulesOf(group, block)...)
	}
	for _, o := range s.Where(RuleType(direction), "security_group_id", group) {
		if i := slices.IndexFunc(wanted, func(rule Attrs) bool { return sameRule(rule, o.Attrs) }); i >= 0 {
			wanted = slices.Delete(wanted, i, i+1)
		} else {
			s.account.Remove(o)
		}
	}
	for _, rule := range wanted {
		if _, err := s.Create(RuleType(direction), rule); err != nil {
			return err
		}
	}
	return nil
}

func sameRule(a, b Attrs) bool {
	return permission(a) == permission(b) && a.Text("description") == b.Text("description")
}

// ruleBlocks gathers a group's rules into blocks: first those of written whose rules are all there, and then
// one for each protocol, range of ports and description.
func (s *Store) ruleBlocks(group, direction string, written []Attrs) []Attrs {
	left := s.Where(RuleType(direction), "security_group_id", group)
	var blocks []Attrs
	for _, block := range written {
		rules := RulesOf(group, block)
		others := slices.DeleteFunc(slices.Clone(left), func(o *Object) bool {
			return slices.ContainsFunc(rules, func(rule Attrs) bool { return sameRule(rule, o.Attrs) })
		})
		if len(left)-len(others) == len(rules) {
			blocks, left = append(blocks, block), others
		}
	}
	gathered := map[string]Attrs{}
	for _, o := range left {
		fresh := Attrs{"protocol": Protocol(o.Attrs.Text("ip_protocol")), "from_port": 0, "to_port": 0, "description": o.Attrs.Text("description")}
		if fresh["protocol"] != "-1" {
			fresh["from_port"], fresh["to_port"] = o.Attrs.Int("from_port"), o.Attrs.Int("to_port")
		}
		key := fmt.Sprint(fresh)
		if gathered[key] == nil {
			gathered[key], blocks = fresh, append(blocks, fresh)
		}
		for _, source := range ruleSources {
			if value := o.Attrs.Text(source.single); value == group {
				gathered[key]["self"] = true
			} else if value != "" {
				gathered[key][source.list] = append(gathered[key].Texts(source.list), value)
			}
		}
	}
	return blocks
}

func groupRule() Type {
	const sources = "cidr_ipv4 cidr_ipv6 prefix_list_id referenced_security_group_id"
	return Type{
		Noun: "VPC Security Group Rule", ID: "sgr-{hex17}", Missing: "InvalidSecurityGroupRuleId.NotFound",
		Results:    Attrs{"arn": ec2ARN + "security-group-rule/{id}", "security_group_rule_id": "{id}"},
		ForceNew:   "security_group_id",
		Null:       sources + " description from_port to_port tags",
		Refused:    "prefix_list_id",
		Rules:      map[string]Rule{"cidr_ipv4": ipv4Network, "from_port": between(-1, 65535), "to_port": between(-1, 65535)},
		ExactlyOne: []Words{sources},
		Refs:       []Ref{{Path: "security_group_id", Type: SecurityGroup, OnDelete: Cascade}, {Path: "referenced_security_group_id", Type: SecurityGroup}},
		Filters:    map[string]string{"group-id": "security_group_id", "security-group-rule-id": "id"},
		Replaces: func(old, planned Attrs) (changed Words) {
			for _, source := range ruleSources {
				changed += when(old.Has(source.single) != planned.Has(source.single), Words(source.single+" "))
			}
			return changed
		},
		Write: writeRule,
	}
}

func writeRule(s *Store, c *Change) error {
	protocol, from, to := Protocol(c.Attrs.Text("ip_protocol")), c.Attrs.Int("from_port"), c.Attrs.Int("to_port")
	hasPorts := protocol == "tcp" || protocol == "udp"
	network := c.Attrs.Text("cidr_ipv4") + c.Attrs.Text("cidr_ipv6")
	_, badNetwork := netip.ParsePrefix(network)
	switch _, notNumber := strconv.Atoi(protocol); {
	case notNumber != nil && !Words("tcp udp icmp icmpv6").Has(protocol):
		return Faultf("InvalidParameterValue", "Invalid value '%s' for IP protocol. Unknown protocol.", protocol)
	case hasPorts && (!c.Attrs.Has("from_port") || !c.Attrs.Has("to_port") || from < 0 || from > to || to > 65535):
		return Faultf("InvalidParameterValue", "Invalid value for portRange. A TCP or UDP rule needs a first and a last port, from 0 to 65535.")
	case network != "" && badNetwork != nil:
		return Faultf("InvalidParameterValue", "CIDR block %s is malformed", network)
	}
	group := s.Attrs(SecurityGroup, c.Attrs.Text("security_group_id"))
	if peer := s.Attrs(SecurityGroup, c.Attrs.Text("referenced_security_group_id")); peer != nil && peer.Text("vpc_id") != group.Text("vpc_id") {
		return Faultf("InvalidGroup.NotFound", "You have specified two resources that belong to different networks.")
	}
	allows := permission(c.Attrs)
	for _, other := range s.Where(c.Type, "security_group_id", group.Text("id")) {
		if other.ID != c.ID && permission(other.Attrs) == allows {
			return Faultf("InvalidPermission.Duplicate", "the specified rule %q already exists", allows)
		}
	}
	return nil
}

// classicRule is aws_security_group_rule: one block of a group, written outside it.
func classicRule() Type {
	return Type{
		Noun:       "Security Group Rule",
		Defaults:   Attrs{"self": false},
		ForceNew:   "type security_group_id from_port to_port protocol cidr_blocks ipv6_cidr_blocks self source_security_group_id",
		Null:       "cidr_blocks description ipv6_cidr_blocks prefix_list_ids source_security_group_id",
		Refused:    "prefix_list_ids",
		Rules:      map[string]Rule{"type": enum("egress ingress"), "cidr_blocks": ipv4Network},
		Conflicts:  []Words{"cidr_blocks source_security_group_id self", "ipv6_cidr_blocks source_security_group_id"},
		AtLeastOne: []Words{"cidr_blocks ipv6_cidr_blocks prefix_list_ids self source_security_group_id"},
		View:       &View{Write: writeClassicRule, Read: readClassicRule, List: listClassicRules},
		Import:     importClassicRule,
	}
}

func singleRules(classic Attrs) []Attrs {
	return RulesOf(classic.Text("security_group_id"), classic.With(Attrs{"security_groups": classic.Texts("source_security_group_id")}))
}

func withClassicID(classic Attrs) Attrs {
	return classic.With(Attrs{"id": fmt.Sprint("sgrule-", crc32.ChecksumIEEE(fmt.Append(nil, classic.Text("type"), singleRules(classic))))})
}

func writeClassicRule(s *Store, old, wanted Attrs) (Attrs, error) {
	for _, rule := range singleRules(old) {
		if o := s.FindRule(old.Text("type"), rule); o != nil && wanted == nil {
			s.account.Remove(o)
		} else if o != nil {
			s.amend(o, Attrs{"description": wanted["description"]})
		}
	}
	if old != nil {
		return wanted, nil
	}
	for _, rule := range singleRules(wanted) {
		if _, err := s.Create(RuleType(wanted.Text("type")), rule); err != nil {
			return nil, err
		}
	}
	return withClassicID(wanted), nil
}

func readClassicRule(s *Store, prior Attrs) Attrs {
	if !Words("ingress egress").Has(prior.Text("type")) {
		return nil
	}
	attrs, rules := prior.With(nil), singleRules(prior)
	for _, rule := range rules {
		o := s.FindRule(prior.Text("type"), rule)
		if o == nil {
			return nil
		}
		if attrs.Text("description") != o.Attrs.Text("description") {
			attrs["description"] = o.Attrs.Text("description")
		}
		if len(rules) == 1 {
			attrs["security_group_rule_id"] = o.ID
		}
	}
	return attrs
}

func listClassicRules(s *Store) []Attrs {
	var all []Attrs
	for _, direction := range []string{"ingress", "egress"} {
		for _, o := range s.List(RuleType(direction)) {
			if rule := o.Attrs; !o.Supplied {
				all = append(all, withClassicID(rule.Pick("security_group_id", "security_group_rule_id", "from_port", "to_port", "description").With(Attrs{
					"type": direction, "protocol": Protocol(rule.Text("ip_protocol")), "cidr_blocks": rule.Texts("cidr_ipv4"),
					"ipv6_cidr_blocks": rule.Texts("cidr_ipv6"), "source_security_group_id": rule["referenced_security_group_id"],
				})))
			}
		}
	}
	return all
}

func importClassicRule(_ *Store, id string) (Attrs, error) {
	parts := strings.Split(id, "_")
	malformed := Faultf("", "unexpected format for ID (%q), expected SECURITYGROUPID_TYPE_PROTOCOL_FROMPORT_TOPORT_SOURCE[_SOURCE]*", id)
	if len(parts) < 6 {
		return nil, malformed
	}
	from, fromErr := strconv.Atoi(parts[3])
	to, toErr := strconv.Atoi(parts[4])
	if fromErr != nil || toErr != nil {
		return nil, malformed
	}
	attrs := Attrs{"security_group_id": parts[0], "type": parts[1], "protocol": Protocol(parts[2]), "from_port": from, "to_port": to, "self": false}
	for _, source := range parts[5:] {
		switch {
		case source == "self":
			attrs["self"] = true
		case strings.HasPrefix(source, "sg-"):
			attrs["source_security_group_id"] = source
		case strings.Contains(source, ":"):
			attrs["ipv6_cidr_blocks"] = append(attrs.Texts("ipv6_cidr_blocks"), source)
		default:
			attrs["cidr_blocks"] = append(attrs.Texts("cidr_blocks"), source)
		}
	}
	return withClassicID(attrs), nil
}

// checkGroups makes sure that groups belong to a VPC. With none, it returns the VPC's default group.
func (s *Store) checkGroups(groups []string, network string) ([]string, error) {
	for _, id := range groups {
		if s.Attrs(SecurityGroup, id).Text("vpc_id") != network {
			return nil, Faultf("InvalidParameter", "Security group %s and the subnet belong to different networks.", id)
		}
	}
	if len(groups) == 0 {
		return s.Attrs(VPC, network).Texts("default_security_group_id"), nil
	}
	return groups, nil
}
