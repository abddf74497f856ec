package model

import (
	"cmp"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/tofu/addrs"
)

const (
	balancingARN       = "arn:aws:elasticloadbalancing:{region}:{account}:"
	protocols    Words = "HTTP HTTPS TCP TLS UDP TCP_UDP GENEVE QUIC TCP_QUIC"
	actionTypes  Words = "forward authenticate-oidc authenticate-cognito redirect fixed-response jwt-validation"
	otherActions Words = "authenticate_cognito authenticate_oidc jwt_validation"
	// applicationOnly are the settings whose defaults only an application load balancer has.
	applicationOnly Words = "client_keep_alive desync_mitigation_mode drop_invalid_header_fields enable_http2 enable_tls_version_and_cipher_suite_headers " +
		"enable_waf_fail_open enable_xff_client_port idle_timeout preserve_host_header xff_header_processing_mode"
)

func balancingName(badCharacters string) Rule {
	return allOf(
		matching(`^.{0,32}$`, "KEY cannot be longer than 32 characters"), matching(`^[0-9A-Za-z-]*$`, badCharacters),
		matching(`^([^-]|$)`, "KEY cannot begin with a hyphen"), matching(`(^|[^-])$`, "KEY cannot end with a hyphen"))
}

func balancer() Type {
	return Type{
		Noun: "ELBv2 Load Balancer", ID: balancingARN + "loadbalancer/{kind}/{name}/{hex16}", Called: "name", Prefix: "tf-lb-",
		Missing: "LoadBalancerNotFound", Taken: "DuplicateLoadBalancerName",
		Defaults: Attrs{
			"client_keep_alive": 3600, "desync_mitigation_mode": "defensive", "drop_invalid_header_fields": false, "enable_deletion_protection": false,
			"enable_http2": true, "enable_tls_version_and_cipher_suite_headers": false, "enable_waf_fail_open": false, "enable_xff_client_port": false,
			"enable_zonal_shift": false, "idle_timeout": 60, "load_balancer_type": "application", "preserve_host_header": false, "xff_header_processing_mode": "append",
			"access_logs.enabled": false, "connection_logs.enabled": false, "health_check_logs.enabled": false,
		},
		Inapplicable: func(config Attrs) Words {
			return when(cmp.Or(config.Text("load_balancer_type"), "application") != "application", applicationOnly)
		},
		Chosen: Attrs{
			"ip_address_type": "ipv4", "dns_name": "{name}-{hex16}.{region}.elb.amazonaws.com", "zone_id": "Z35SXDOTRQ7X7K",
			"access_logs": one(Attrs{}), "connection_logs": one(Attrs{}), "health_check_logs": one(Attrs{}),
		},
		Results:  Attrs{"arn": "{id}"},
		ForceNew: "name name_prefix internal load_balancer_type",
		Computed: "subnet_mapping",
		Kept:     "access_logs connection_logs health_check_logs",
		Null:     "dns_record_client_routing_policy secondary_ips_auto_assigned_per_subnet",
		Refused:  "customer_owned_ipv4_pool ipam_pools minimum_load_balancer_capacity",
		Rules: map[string]Rule{
			"name": balancingName("only alphanumeric characters and hyphens allowed in KEY: VALUE"), "name_prefix": matching(`^.{0,6}$`, "KEY cannot be longer than 6 characters: VALUE"),
			"load_balancer_type": enum("application network gateway"), "ip_address_type": enum("ipv4 dualstack dualstack-without-public-ipv4"),
		},
		Conflicts:  []Words{"name name_prefix"},
		ExactlyOne: []Words{"subnet_mapping subnets"},
		Unique:     "name",
		Refs: []Ref{
			{Path: "subnets", Type: Subnet, Missing: "SubnetNotFound"}, {Path: "subnet_mapping.subnet_id", Type: Subnet, Missing: "SubnetNotFound"},
			{Path: "security_groups", Type: SecurityGroup, Missing: "InvalidSecurityGroup"},
		},
		Prepare: func(attrs Attrs) {
			attrs["kind"] = map[string]string{"application": "app", "network": "net", "gateway": "gwy"}[attrs.Text("load_balancer_type")]
		},
		Write: writeBalancer,
		Remove: func(_ *Store, o *Object, _ Attrs) error {
			if o.Attrs.Bool("enable_deletion_protection") {
				return Faultf("OperationNotPermitted", "Load balancer '%s' cannot be deleted because deletion protection is enabled", o.ID)
			}
			return nil
		},
	}
}

func writeBalancer(s *Store, c *Change) error {
	attrs := c.Attrs
	if len(c.Given.Blocks("subnet_mapping")) > 0 {
		attrs["subnets"] = attrs.Texts("subnet_mapping.subnet_id")
	} else if c.Sets("subnets") {
		var mappings []Attrs
		for _, id := range attrs.Texts("subnets") {
			mappings = append(mappings, Attrs{"subnet_id": id})
		}
		attrs["subnet_mapping"] = mappings
	}
	zones, network, err := s.zonesOf(attrs.Texts("subnets"), "InvalidConfigurationRequest")
	application := attrs.Text("kind") == "app"
	switch {
	case err != nil:
		return err
	case len(zones) < len(attrs.Texts("subnets")):
		return Faultf("InvalidConfigurationRequest", "A load balancer cannot be attached to multiple subnets in the same Availability Zone")
	case application && len(zones) < 2:
		return Faultf("ValidationError", "At least two subnets in two different Availability Zones must be specified")
	case application || len(attrs.Texts("security_groups")) > 0:
		attrs["security_groups"], err = s.checkGroups(attrs.Texts("security_groups"), network)
	}
	_, attrs["arn_suffix"], _ = strings.Cut(c.ID, ":loadbalancer/")
	attrs["vpc_id"] = network
	return err
}

func actionDefaults(block string) Attrs {
	return Attrs{
		block + ".redirect.host": "#{host}", block + ".redirect.path": "/#{path}", block + ".redirect.port": "#{port}",
		block + ".redirect.protocol": "#{protocol}", block + ".redirect.query": "#{query}",
		block + ".forward.target_group.weight": 1, block + ".forward.stickiness.enabled": false,
	}
}

func actionRefs(block string, parent Ref) []Ref {
	return []Ref{parent, {Path: block + ".target_group_arn", Type: TargetGroup}, {Path: block + ".forward.target_group.arn", Type: TargetGroup}}
}

func targetsOf(attrs Attrs, block string) []string {
	return append(attrs.Texts(block+".target_group_arn"), attrs.Texts(block+".forward.target_group.arn")...)
}

// checkActions numbers the actions under a block, and checks that each has what its type needs.
func (s *Store) checkActions(attrs Attrs, block string, balancer Attrs) error {
	for i, action := range attrs.Blocks(block) {
		action["order"] = cmp.Or(action.Int("order"), i+1)
		kind := strings.ToLower(action.Text("type"))
		if action.Block(strings.ReplaceAll(kind, "-", "_")) == nil && (kind != "forward" || action.Text("target_group_arn") == "") {
			return Faultf("ValidationError", "An action of the type '%s' lacks its settings", kind)
		}
	}
	for _, id := range targetsOf(attrs, block) {
		if network := s.Attrs(TargetGroup, id).Text("vpc_id"); network != "" && network != balancer.Text("vpc_id") {
			return Faultf("InvalidConfigurationRequest", "The following target groups are in a different VPC than load balancer '%s': %s", balancer.Text("id"), id)
		}
	}
	return nil
}

// routingHeaders names a listener's settings for the headers that it adds or renames.
func routingHeaders() (names Words) {
	for name := range facts.Schema(addrs.Managed, Listener).Attributes {
		names += when(strings.HasPrefix(name, "routing_http_"), Words(name+" "))
	}
	return names
}

func listener() Type {
	return Type{
		Noun: "ELBv2 Listener", ID: "{parent}/{hex16}", Missing: "ListenerNotFound", Taken: "DuplicateListener",
		Defaults: actionDefaults("default_action"),
		Chosen:   Attrs{"protocol": "HTTP"},
		Results:  Attrs{"arn": "{id}"},
		ForceNew: "load_balancer_arn",
		Computed: "mutual_authentication",
		Null:     "alpn_policy certificate_arn " + routingHeaders(),
		Refused:  "certificate_arn mutual_authentication " + within("default_action", otherActions),
		Rules: map[string]Rule{
			"load_balancer_arn": arn, "port": between(1, 65535), "protocol": anyCase(protocols),
			"default_action.type": enum(actionTypes), "default_action.target_group_arn": arn,
		},
		Unique: "load_balancer_arn port",
		Refs:   actionRefs("default_action", Ref{Path: "load_balancer_arn", Type: Balancer, OnDelete: Cascade}),
		Prepare: func(attrs Attrs) {
			attrs["parent"] = strings.Replace(attrs.Text("load_balancer_arn"), ":loadbalancer/", ":listener/", 1)
		},
		Write: func(s *Store, c *Change) error {
			balancer, protocol := s.Attrs(Balancer, c.Attrs.Text("load_balancer_arn")), strings.ToUpper(c.Attrs.Text("protocol"))
			switch {
			case protocol == "HTTPS" || protocol == "TLS":
				return Faultf("ValidationError", "A certificate must be specified for %s listeners", protocol)
			case (protocol == "HTTP") != (balancer.Text("kind") == "app"):
				return Faultf("ValidationError", "Listener protocol '%s' does not suit a load balancer of the type %s", protocol, balancer.Text("load_balancer_type"))
			}
			return s.checkActions(c.Attrs, "default_action", balancer)
		},
	}
}

func listenerRule() Type {
	return Type{
		Noun: "ELBv2 Listener Rule", ID: "{parent}/{hex16}", Missing: "RuleNotFound", Taken: "PriorityInUse",
		Defaults: actionDefaults("action"),
		Results:  Attrs{"arn": "{id}"},
		ForceNew: "listener_arn",
		Refused:  within("action", otherActions),
		Rules:    map[string]Rule{"listener_arn": arn, "action.type": enum(actionTypes), "action.target_group_arn": arn, "priority": between(1, 50000)},
		Unique:   "listener_arn priority",
		Refs:     actionRefs("action", Ref{Path: "listener_arn", Type: Listener, OnDelete: Cascade}),
		Prepare: func(attrs Attrs) {
			attrs["parent"] = strings.Replace(attrs.Text("listener_arn"), ":listener/", ":listener-rule/", 1)
		},
		Write: func(s *Store, c *Change) error {
			if !c.Attrs.Has("priority") {
				highest := 0
				for _, other := range s.Where(ListenerRule, "listener_arn", c.Attrs.Text("listener_arn")) {
					highest = max(highest, other.Attrs.Int("priority"))
				}
				c.Attrs["priority"] = highest + 1
			}
			return s.checkActions(c.Attrs, "action", s.Attrs(Balancer, s.Attrs(Listener, c.Attrs.Text("listener_arn")).Text("load_balancer_arn")))
		},
	}
}

func targetGroup() Type {
	return Type{
		Noun: "ELBv2 Target Group", ID: balancingARN + "targetgroup/{name}/{hex16}", Called: "name", Prefix: "tf-",
		Missing: "TargetGroupNotFound", Taken: "DuplicateTargetGroupName", InUse: "ResourceInUse",
		Defaults: Attrs{
			"deregistration_delay": "300", "lambda_multi_value_headers_enabled": false, "proxy_protocol_v2": false, "slow_start": 0, "target_type": "instance",
			"health_check.enabled": true, "health_check.healthy_threshold": 3, "health_check.interval": 30, "health_check.port": "traffic-port",
			"health_check.protocol": "HTTP", "health_check.unhealthy_threshold": 3, "stickiness.cookie_duration": 86400, "stickiness.enabled": true,
		},
		Chosen: Attrs{
			"ip_address_type": "ipv4", "load_balancing_algorithm_type": "round_robin", "load_balancing_cross_zone_enabled": "use_load_balancer_configuration", "protocol_version": "HTTP1",
			"health_check": one(Attrs{
				"enabled": true, "healthy_threshold": 5, "interval": 30, "matcher": "200", "path": "/", "port": "traffic-port", "protocol": "{protocol}", "timeout": 5, "unhealthy_threshold": 2,
			}),
			"stickiness":      one(Attrs{"cookie_duration": 86400, "enabled": false, "type": "lb_cookie"}),
			"target_failover": one(Attrs{}), "target_health_state": one(Attrs{}),
			"target_group_health": one(Attrs{
				"dns_failover":            one(Attrs{"minimum_healthy_targets_count": "1", "minimum_healthy_targets_percentage": "off"}),
				"unhealthy_state_routing": one(Attrs{"minimum_healthy_targets_count": 1, "minimum_healthy_targets_percentage": "off"}),
			}),
		},
		Results:  Attrs{"arn": "{id}"},
		ForceNew: "name name_prefix port protocol protocol_version target_type target_control_port vpc_id ip_address_type",
		Computed: "health_check stickiness target_failover target_group_health target_health_state",
		Null:     "connection_termination load_balancing_anomaly_mitigation preserve_client_ip",
		Rules: map[string]Rule{
			"name": balancingName("only alphanumeric characters and hyphens allowed in KEY"), "name_prefix": matching(`^.{0,6}$`, "KEY cannot be longer than 6 characters"),
			"port": between(1, 65535), "protocol": anyCase(protocols), "target_type": enum("instance ip lambda alb"),
			"health_check.interval": between(5, 300), "health_check.timeout": between(2, 120),
			"health_check.healthy_threshold": between(2, 10), "health_check.unhealthy_threshold": between(2, 10),
		},
		Conflicts: []Words{"name name_prefix"},
		Unique:    "name",
		Refs:      []Ref{{Path: "vpc_id", Type: VPC, OnDelete: Dangle, Missing: "ValidationError"}},
		Write: func(_ *Store, c *Change) error {
			c.Attrs["arn_suffix"] = c.ID[strings.Index(c.ID, "targetgroup/"):]
			for _, name := range []string{"port", "protocol", "vpc_id"} {
				if c.Attrs.Text(name) == "" && c.Attrs.Text("target_type") != "lambda" {
					return Faultf("ValidationError", "%s must be set when target type is %s", name, c.Attrs.Text("target_type"))
				}
			}
			if check := c.Attrs.Block("health_check"); check.Int("timeout") > check.Int("interval") {
				return Faultf("ValidationError", "Health check interval must be greater than the timeout.")
			}
			return nil
		},
		Read: func(s *Store, attrs, _ Attrs) {
			var balancers []string
			for _, use := range s.uses(&Object{Type: TargetGroup, Attrs: attrs}) {
				balancers = slices.Concat(balancers, use.by.Attrs.Texts("load_balancer_arn"), s.Attrs(Listener, use.by.Attrs.Text("listener_arn")).Texts("load_balancer_arn"))
			}
			attrs["load_balancer_arns"] = balancers
		},
	}
}

func targetAttachment() Type {
	return Type{
		Noun: "ELBv2 Target Group Attachment", ID: "{target_group_arn},{target_id},{port}", Overwrite: true,
		ForceNew: "availability_zone port quic_server_id target_group_arn target_id",
		Null:     "availability_zone port quic_server_id",
		Refs: []Ref{
			{Path: "target_group_arn", Type: TargetGroup, OnDelete: Cascade},
			{Path: "target_id", Type: Instance, Prefix: "i-", OnDelete: Cascade, Missing: "InvalidTarget"},
		},
	}
}
