package awscmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/model"
)

func groupCommands() commands {
	table := commands{
		"describe-security-groups": describing(model.SecurityGroup, "SecurityGroups", "group-ids=id group-names=name", groupShape),
		"create-security-group": {"group-name! description! vpc-id" + taggedAtOnce, func(r *request) (record, error) {
			group, err := r.create(model.SecurityGroup, r.taken("name=group-name description=description vpc_id=vpc-id").With(attrs{"egress": model.AllowAll()}))
			return fields(group, "GroupId=id").tagged(group).and(group, "SecurityGroupArn=arn"), err
		}},
		"delete-security-group": {"group-id group-name", func(r *request) (record, error) {
			id, err := r.group(cmp.Or(r.text("group-id"), r.text("group-name")))
			if err != nil {
				return nil, err
			}
			return record{{"Return", true}, {"GroupId", id}}, r.Delete(model.SecurityGroup, id, nil)
		}},
		"describe-security-group-rules": {"security-group-rule-ids..." + filters, func(r *request) (record, error) {
			rules := r.DescribeAll(model.IngressRule)
			for _, rule := range r.DescribeAll(model.EgressRule) {
				rules = append(rules, rule.With(attrs{"egress": true}))
			}
			rules, err := r.selected(model.IngressRule, rules, "security-group-rule-ids=id")
			return record{{"SecurityGroupRules", each(rules, ruleShape)}}, err
		}},
	}
	const rule model.Words = "group-id group-name protocol port cidr source-group ip-permissions{IpProtocol,FromPort,ToPort,IpRanges,Ipv6Ranges,UserIdGroupPairs,PrefixListIds}..."
	for _, direction := range []string{"ingress", "egress"} {
		table["authorize-security-group-"+direction] = command{rule + taggedAtOnce, func(r *request) (record, error) { return r.authorize(direction) }}
		table["revoke-security-group-"+direction] = command{rule + " security-group-rule-ids...", func(r *request) (record, error) { return r.revoke(direction) }}
	}
	return table
}

// group finds a group by its id, or in the default VPC by its name.
func (r *request) group(idOrName string) (string, error) {
	if idOrName == "" {
		return "", model.Faultf("MissingParameter", "The request must contain the parameter groupName or groupId")
	}
	network, _ := r.DefaultVPC() // without one, no name is found
	if found := cmp.Or(r.Get(model.SecurityGroup, idOrName), r.GroupNamed(idOrName, network)); found != nil {
		return found.ID, nil
	}
	return "", model.Lookup(model.SecurityGroup).NotFound(idOrName)
}

// permissions returns --ip-permissions, or the one that the simpler options stand for.
func (r *request) permissions() ([]attrs, error) {
	simple := r.taken("IpProtocol=protocol FromPort=port IpRanges=cidr UserIdGroupPairs=source-group")
	if len(simple) == 0 {
		return r.given.Blocks("ip-permissions"), nil
	} else if r.given.Has("ip-permissions") {
		return nil, usageError("The --protocol, --port, --cidr and --source-group options are not compatible with the --ip-permissions option")
	}
	switch port := r.text("port"); {
	case port == "all" || port == "-1":
		simple["FromPort"], simple["ToPort"] = -1, -1
	case port != "":
		from, to, _ := strings.Cut(port, "-")
		simple["FromPort"], simple["ToPort"] = from, cmp.Or(to, from)
	}
	if r.given.Has("cidr") {
		simple["IpRanges"] = attrs{"CidrIp": r.text("cidr")}
	}
	if r.given.Has("source-group") {
		simple["UserIdGroupPairs"] = attrs{"GroupId": r.text("source-group")}
	}
	return []attrs{simple}, nil
}

// rules returns the single rules that a command names.
func (r *request) rules() ([]attrs, error) {
	group, err := r.group(cmp.Or(r.text("group-id"), r.text("group-name")))
	permissions, unreadable := r.permissions()
	if err := cmp.Or(unreadable, err); err != nil {
		return nil, err
	}
	var rules []attrs
	for _, permission := range permissions {
		from, badFrom := number(permission["FromPort"])
		to, badTo := number(permission["ToPort"])
		if err := cmp.Or(badFrom, badTo); err != nil {
			return nil, err
		} else if len(structures(permission, "PrefixListIds")) > 0 {
			return nil, model.Lacks("prefix lists")
		}
		shared := attrs{"security_group_id": group, "ip_protocol": model.Protocol(permission.Text("IpProtocol"))}
		if shared["ip_protocol"] != "-1" {
			shared["from_port"], shared["to_port"] = from, to
		}
		for _, source := range slices.Concat(structures(permission, "IpRanges"), structures(permission, "Ipv6Ranges"), structures(permission, "UserIdGroupPairs")) {
			rule := shared.With(attrs{"cidr_ipv4": source["CidrIp"], "cidr_ipv6": source["CidrIpv6"], "description": source["Description"]})
			if !rule.Has("cidr_ipv4") && !rule.Has("cidr_ipv6") {
				if rule["referenced_security_group_id"], err = r.group(cmp.Or(source.Text("GroupId"), source.Text("GroupName"))); err != nil {
					return nil, err
				}
			}
			rules = append(rules, rule)
		}
	}
	if len(rules) == 0 && !r.given.Has("security-group-rule-ids") {
		return nil, model.Faultf("MissingParameter", "A rule needs a source or destination, such as --cidr")
	}
	return rules, nil
}

func (r *request) authorize(direction string) (record, error) {
	rules, err := r.rules()
	for i := 0; err == nil && i < len(rules); i++ {
		rules[i], err = r.create(model.RuleType(direction), rules[i].With(nil))
		rules[i] = rules[i].With(attrs{"egress": direction == "egress"})
	}
	return record{{"Return", true}, {"SecurityGroupRules", each(rules, ruleShape)}}, err
}

func (r *request) revoke(direction string) (record, error) {
	rules, err := r.rules()
	ids := r.texts("security-group-rule-ids")
	for _, rule := range rules {
		found := r.FindRule(direction, rule)
		if found == nil {
			return nil, model.Faultf("InvalidPermission.NotFound", "The specified rule does not exist in this security group.")
		}
		ids = append(ids, found.ID)
	}
	for _, id := range ids {
		err = cmp.Or(err, r.Delete(model.RuleType(direction), id, nil))
	}
	return record{{"Return", true}}, err
}

func ruleShape(rule attrs) record {
	rule = attrs{"from_port": -1, "to_port": -1, "owner": model.AccountID}.With(rule).With(attrs{"ip_protocol": model.Protocol(rule.Text("ip_protocol"))})
	shape := fields(rule, "SecurityGroupRuleId=id GroupId=security_group_id GroupOwnerId=owner IsEgress=egress? IpProtocol=ip_protocol FromPort=from_port ToPort=to_port CidrIpv4=cidr_ipv4 CidrIpv6=cidr_ipv6")
	if rule.Text("referenced_security_group_id") != "" {
		shape = shape.with("ReferencedGroupInfo", fields(rule, "GroupId=referenced_security_group_id UserId=owner"))
	}
	return shape.and(rule, "Description=description").with("Tags", tagList(rule)).and(rule, "SecurityGroupRuleArn=arn")
}

func groupShape(r *request, group attrs) record {
	return fields(group, "GroupId=id").with("IpPermissionsEgress", r.permissionsOf(group, model.EgressRule)).with("Tags", tagList(group)).
		and(group, "VpcId=vpc_id SecurityGroupArn=arn OwnerId=owner_id GroupName=name Description=description").
		with("IpPermissions", r.permissionsOf(group, model.IngressRule))
}

// permissionsOf gathers a group's rules by their protocol and ports.
func (r *request) permissionsOf(group attrs, ruleType string) []record {
	var order []string
	gathered := map[string][]attrs{}
	for _, o := range r.Where(ruleType, "security_group_id", group.Text("id")) {
		rule := o.Attrs.With(attrs{"ip_protocol": model.Protocol(o.Attrs.Text("ip_protocol")), "owner": model.AccountID})
		if rule.Text("ip_protocol") == "-1" {
			rule = rule.With(attrs{"from_port": nil, "to_port": nil})
		}
		key := fmt.Sprint(rule.Pick("ip_protocol", "from_port", "to_port"))
		if gathered[key] == nil {
			order = append(order, key)
		}
		gathered[key] = append(gathered[key], rule)
	}
	return each(order, func(key string) record {
		from := func(source string, spec model.Words) []record {
			return shaped(slices.DeleteFunc(slices.Clone(gathered[key]), func(rule attrs) bool { return rule.Text(source) == "" }), "Description=description "+spec)
		}
		return fields(gathered[key][0], "IpProtocol=ip_protocol FromPort=from_port ToPort=to_port").
			with("UserIdGroupPairs", from("referenced_security_group_id", "UserId=owner GroupId=referenced_security_group_id")).
			with("IpRanges", from("cidr_ipv4", "CidrIp=cidr_ipv4")).with("Ipv6Ranges", from("cidr_ipv6", "CidrIpv6=cidr_ipv6")).with("PrefixListIds", []record{})
	})
}
