package model

import (
	"cmp"
	"fmt"
	"strings"
)

func database() Type {
	return Type{
		Noun: "RDS DB Instance", ID: "db-{KEY26}", Called: "identifier", Missing: "DBInstanceNotFound", Taken: "DBInstanceAlreadyExists",
		Defaults: Attrs{
			"apply_immediately": false, "auto_minor_version_upgrade": true, "copy_tags_to_snapshot": false, "dedicated_log_volume": false, "delete_automated_backups": true,
			"monitoring_interval": 0, "performance_insights_enabled": false, "publicly_accessible": false, "skip_final_snapshot": false,
		},
		Chosen: Attrs{
			"backup_target": "region", "backup_window": "03:00-03:30", "maintenance_window": "sun:05:00-sun:05:30", "ca_cert_identifier": "rds-ca-rsa2048-g1",
			"network_type": "IPV4", "storage_type": "gp2", "database_insights_mode": "standard", "hosted_zone_id": "Z2R2ITUGPM61AM", "db_subnet_group_name": "default",
		},
		Results: Attrs{
			"arn": "arn:aws:rds:{region}:{account}:db:{identifier}", "resource_id": "{id}", "status": "available",
			"address": "{identifier}.cpractice0000.{region}.rds.amazonaws.com",
		},
		ForceNew: "engine db_name username storage_encrypted kms_key_id availability_zone character_set_name identifier_prefix timezone",
		Local: "allow_major_version_upgrade apply_immediately delete_automated_backups final_snapshot_identifier manage_master_user_password " +
			"password password_wo password_wo_version skip_final_snapshot upgrade_storage_config",
		Null:    "master_user_secret_kms_key_id snapshot_identifier",
		Refused: "blue_green_update custom_iam_instance_profile domain replicate_source_db restore_to_point_in_time s3_import snapshot_identifier",
		Rules: map[string]Rule{
			"identifier": allOf(
				matching(`^[0-9a-z-]+$`, "only lowercase alphanumeric characters and hyphens allowed in KEY"), matching(`^[a-z]`, "first character of KEY must be a letter"),
				matching(`^([^-]|-[^-]|-$)*$`, "KEY cannot contain two consecutive hyphens"), matching(`[^-]$`, "KEY cannot end with a hyphen")),
			"backup_retention_period": between(0, 35),
		},
		Conflicts: []Words{"identifier identifier_prefix", "password password_wo manage_master_user_password"},
		Unique:    "identifier",
		Refs: []Ref{
			{Path: "vpc_security_group_ids", Type: SecurityGroup, Missing: "InvalidParameterValue"},
			{Path: "db_subnet_group_name", Type: "aws_db_subnet_group"},
		},
		Write: writeDatabase,
		Remove: func(_ *Store, o *Object, asked Attrs) error {
			if !asked.Bool("skip_final_snapshot") && asked.Text("final_snapshot_identifier") == "" {
				return Faultf("", "final_snapshot_identifier is required when skip_final_snapshot is false")
			}
			if o.Attrs.Bool("deletion_protection") {
				return Faultf("InvalidParameterCombination", "Cannot delete protected DB Instance, please disable deletion protection and try again.")
			}
			return nil
		},
		Import: func(s *Store, id string) (Attrs, error) {
			found := attrsOf(s.Find("aws_db_instance", "identifier", id))
			return Attrs{"id": cmp.Or(found.Text("id"), id), "skip_final_snapshot": true, "delete_automated_backups": true}, nil
		},
	}
}

func writeDatabase(s *Store, c *Change) (err error) {
	attrs := c.Attrs
	if err := checkDatabase(c); err != nil {
		return err
	}
	name := strings.ToLower(attrs.Text("engine"))
	engine, known := map[string]Attrs{
		"mysql":    {"port": 3306, "engine_version": "8.0.43", "license_model": "general-public-license"},
		"mariadb":  {"port": 3306, "engine_version": "11.4.8", "license_model": "general-public-license"},
		"postgres": {"port": 5432, "engine_version": "17.6", "license_model": "postgresql-license"},
	}[name]
	if family, _, _ := strings.Cut(name, "-"); Words("aurora custom db2 oracle sqlserver").Has(family) {
		return Lacks("the database engine %s", name)
	} else if !known {
		return Faultf("InvalidParameterValue", "Invalid DB engine: %s", name)
	}
	s.newDraw(nil).fill(attrs, engine)
	version := strings.Split(attrs.Text("engine_version"), ".")
	if version = version[:min(2, len(version))]; name == "postgres" {
		version = version[:1]
	}
	s.newDraw(nil).fill(attrs, Attrs{
		"availability_zone":    s.Region.Zones[0].Name,
		"parameter_group_name": "default." + name + strings.Join(version, "."), "option_group_name": "default:" + name + "-" + strings.Join(version, "-"),
	})
	attrs["engine_version_actual"], attrs["endpoint"] = attrs["engine_version"], fmt.Sprintf("%s:%d", attrs["address"], attrs.Int("port"))
	if c.Given.Bool("manage_master_user_password") {
		attrs["master_user_secret"] = one(Attrs{"secret_status": "active", "secret_arn": fmt.Sprintf("arn:aws:secretsmanager:%s:%s:secret:rds!%s", c.Region, AccountID, c.ID)})
	}
	network := s.Attrs("aws_db_subnet_group", attrs.Text("db_subnet_group_name")).Text("vpc_id")
	if network == "" {
		if network, err = s.DefaultVPC(); err != nil {
			return err
		}
	}
	attrs["vpc_security_group_ids"], err = s.checkGroups(attrs.Texts("vpc_security_group_ids"), network)
	return err
}

func checkDatabase(c *Change) error {
	for _, name := range []string{"allocated_storage", "engine", "username"} {
		if c.Attrs.Text(name) == "" {
			return Faultf("", "%q: required field is not set", name)
		}
	}
	switch password := c.Given.Text("password") + c.Given.Text("password_wo"); {
	case password == "" && c.Old == nil && !c.Given.Bool("manage_master_user_password"):
		return Faultf("InvalidParameterValue", "The parameter MasterUserPassword must be provided and must not be blank.")
	case password != "" && (len(password) < 8 || strings.ContainsAny(password, `/@" `)):
		return Faultf("InvalidParameterValue", `The parameter MasterUserPassword is not a valid password: it needs 8 characters or more, and no /, @, " or space.`)
	case !strings.HasPrefix(c.Attrs.Text("instance_class"), "db."):
		return Faultf("InvalidParameterValue", "Invalid DB Instance class: %s", c.Attrs.Text("instance_class"))
	case c.Attrs.Int("allocated_storage") < c.Old.Int("allocated_storage"):
		return Faultf("InvalidParameterCombination", "Invalid storage size: a database's storage cannot shrink")
	}
	return nil
}

func databaseSubnets() Type {
	return Type{
		Noun: "RDS DB Subnet Group", ID: "{name}", Called: "name",
		Missing: "DBSubnetGroupNotFoundFault", Taken: "DBSubnetGroupAlreadyExists", InUse: "InvalidDBSubnetGroupStateFault",
		Defaults:  Attrs{"description": "Managed by Terraform"},
		Results:   Attrs{"arn": "arn:aws:rds:{region}:{account}:subgrp:{name}", "supported_network_types": []string{"IPV4"}},
		ForceNew:  "name name_prefix",
		Rules:     map[string]Rule{"name": matching(`^[ .0-9a-z_-]+$`, "only lowercase alphanumeric characters, hyphens, underscores, periods, and spaces allowed in KEY")},
		Conflicts: []Words{"name name_prefix"},
		Refs:      []Ref{{Path: "subnet_ids", Type: Subnet, OnDelete: Dangle, Missing: "InvalidParameterValue"}},
		Write: func(s *Store, c *Change) error {
			zones, network, err := s.zonesOf(c.Attrs.Texts("subnet_ids"), "InvalidParameterValue")
			if c.Attrs["vpc_id"] = network; err == nil && len(zones) < 2 {
				return Faultf("DBSubnetGroupDoesNotCoverEnoughAZs", "The DB subnet group needs subnets in at least 2 availability zones.")
			}
			return err
		},
	}
}
