package model

import "strings"

func dynamoTable() Type {
	return Type{
		Noun: "AWS DynamoDB Table", ID: "{name}", Called: "name", Missing: "ResourceNotFoundException", Taken: "ResourceInUseException",
		Defaults: Attrs{"billing_mode": "PROVISIONED", "ttl.enabled": false},
		Chosen:   Attrs{"table_class": "STANDARD", "ttl": one(Attrs{}), "point_in_time_recovery": one(Attrs{})},
		Results:  Attrs{"arn": "arn:aws:dynamodb:{region}:{account}:table/{name}"},
		ForceNew: "name hash_key range_key local_secondary_index",
		Computed: "attribute global_secondary_index global_secondary_index.key_schema global_secondary_index.warm_throughput global_table_witness " +
			"point_in_time_recovery server_side_encryption ttl warm_throughput",
		Kept:      "table_class",
		KnownBy:   map[string]Words{"attribute": "name"},
		Unsettles: map[Words]Words{"stream_enabled stream_view_type": "stream_arn"},
		Null:      "range_key restore_backup_arn restore_date_time restore_source_name restore_source_table_arn restore_to_latest_time",
		Refused:   "global_table_witness import_table replica restore_backup_arn restore_date_time restore_source_name restore_source_table_arn restore_to_latest_time",
		Rules: map[string]Rule{
			"billing_mode": enum("PROVISIONED PAY_PER_REQUEST"), "attribute.type": enum("S N B"), "table_class": enum("STANDARD STANDARD_INFREQUENT_ACCESS"),
			"global_secondary_index.projection_type": enum("ALL KEYS_ONLY INCLUDE"),
		},
		Check: checkKeys,
		Write: writeTable,
		Remove: func(_ *Store, o *Object, _ Attrs) error {
			if o.Attrs.Bool("deletion_protection_enabled") {
				return Faultf("ValidationException", "Resource cannot be deleted as it is currently protected against deletion. Disable deletion protection first.")
			}
			return nil
		},
	}
}

// checkKeys holds a table to the rule that its attributes are exactly its keys and those of its indexes.
func checkKeys(config Attrs) error {
	var keys []string
	for _, path := range ("hash_key range_key local_secondary_index.range_key " + within("global_secondary_index", "hash_key range_key key_schema.attribute_name")).All() {
		keys = append(keys, config.Texts(path)...)
	}
	declared := config.Texts("attribute.name")
	if unused := without(declared, keys); len(unused) > 0 {
		return Faultf("", "all attributes must be indexed. Unused attributes: %q", unused)
	}
	if unmatched := without(keys, declared); len(unmatched) > 0 {
		return Faultf("", "all indexes must match a defined attribute. Unmatched indexes: %q", unmatched)
	}
	return nil
}

func writeTable(_ *Store, c *Change) error {
	attrs := c.Attrs
	switch onDemand := attrs.Text("billing_mode") == "PAY_PER_REQUEST"; {
	case attrs.Text("hash_key") == "":
		return Faultf("ValidationException", "A table needs a hash key")
	case onDemand && c.Given.Int("read_capacity")+c.Given.Int("write_capacity") > 0:
		return Faultf("", "read_capacity and write_capacity can not be set when billing_mode is \"PAY_PER_REQUEST\"")
	case onDemand:
		attrs["read_capacity"], attrs["write_capacity"] = 0, 0
	case attrs.Int("read_capacity") < 1 || attrs.Int("write_capacity") < 1:
		return Faultf("", "read_capacity and write_capacity must be > 0 when billing mode is PROVISIONED")
	}
	for _, index := range attrs.Blocks("global_secondary_index") {
		if index.Text("hash_key") != "" && index.Block("key_schema") == nil {
			keys := one(Attrs{"attribute_name": index["hash_key"], "key_type": "HASH"})
			if index.Text("range_key") != "" {
				keys = append(keys, Attrs{"attribute_name": index["range_key"], "key_type": "RANGE"})
			}
			index["key_schema"] = keys
		}
	}
	if attrs.Bool("stream_enabled") && attrs.Text("stream_arn") == "" {
		attrs["stream_label"] = strings.TrimSuffix(now(), "Z") + ".000"
		attrs["stream_arn"] = attrs.Text("arn") + "/stream/" + attrs.Text("stream_label")
	}
	return nil
}

// tableItem is a row of a table. The s3 backend keeps its locks as these.
func tableItem() Type {
	return Type{
		Noun: "item", ID: "{table}/{key}", Taken: "ConditionalCheckFailedException",
		Refs: []Ref{{Path: "table", Type: Table, OnDelete: Cascade}},
	}
}
