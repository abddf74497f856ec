package awscmd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
)

func s3apiCommands() commands {
	table := commands{
		"create-bucket": {"bucket! create-bucket-configuration{LocationConstraint} acl object-ownership", createBucket},
		"delete-bucket": deleting(model.Bucket, "bucket"),
		"list-buckets": {"prefix", func(r *request) (record, error) {
			return record{{"Buckets", shaped(r.buckets(r.text("prefix")), "Name=id CreationDate=creation_date@")}, {"Owner", owner()}, {"Prefix", r.given["prefix"]}}, nil
		}},
		"head-bucket": {"bucket!", func(r *request) (record, error) {
			if bucket := r.Attrs(model.Bucket, r.text("bucket")); bucket != nil {
				return fields(bucket, "BucketArn=arn BucketRegion=bucket_region AccessPointAlias=alias?"), nil
			}
			return nil, model.Faultf("404", "Not Found")
		}},
		"get-bucket-location": inBucket("", func(_ *request, bucket attrs) (record, error) {
			if bucket.Text("bucket_region") == facts.FirstRegion {
				return record{{"LocationConstraint", nil}}, nil
			}
			return fields(bucket, "LocationConstraint=bucket_region"), nil
		}),
		"get-bucket-tagging": inBucket("", func(_ *request, bucket attrs) (record, error) {
			if len(bucket.Map("tags")) == 0 {
				return nil, model.Faultf("NoSuchTagSet", "The TagSet does not exist")
			}
			return record{{"TagSet", tagList(bucket)}}, nil
		}),
		"put-bucket-tagging": {"bucket! tagging{TagSet}!", func(r *request) (record, error) {
			return nil, r.change(model.Bucket, r.text("bucket"), r.tagSet())
		}},
		"delete-bucket-tagging": {"bucket!", func(r *request) (record, error) { return nil, r.change(model.Bucket, r.text("bucket"), r.tagSet()) }},
		"get-bucket-versioning": inBucket("", func(r *request, bucket attrs) (record, error) {
			if status := r.VersioningStatus(bucket.Text("id")); status != "Disabled" {
				return record{{"Status", status}}, nil
			}
			return record{}, nil
		}),
		"put-bucket-versioning": setting(model.Versioning, "versioning-configuration{Status}!", func(r *request) (attrs, error) {
			status := r.given.Map("versioning-configuration").Text("Status")
			return model.VersioningOf(status), oneOf(status, "Enabled Suspended")
		}),
		"get-bucket-acl": inBucket("", func(r *request, bucket attrs) (record, error) {
			return record{{"Owner", owner()}, {"Grants", each(r.Grants(bucket.Text("id")), func(grant attrs) record {
				return record{{"Grantee", fields(grant.Block("grantee"), "ID=id Type=type URI=uri")}, {"Permission", grant["permission"]}}
			})}}, nil
		}),
		"put-bucket-acl": setting(model.BucketACL, "acl!", func(r *request) (attrs, error) { return r.taken("acl=acl"), oneOf(r.text("acl"), model.CannedACLs) }),
	}
	maps.Copy(table, settingCommands())
	maps.Copy(table, objectCommands())
	return table
}

func owner() record { return record{{"ID", model.CanonicalUser}} }

func oneOf(value string, allowed model.Words) error {
	if allowed.Has(value) {
		return nil
	}
	return model.Faultf("MalformedXML", "%q is none of %s", value, strings.Join(allowed.All(), ", "))
}

func (r *request) tagSet() attrs {
	return attrs{"tags": tagsOf(structures(r.given.Map("tagging"), "TagSet"))}
}

func (r *request) buckets(prefix string) []attrs {
	var all []attrs
	for _, o := range r.List(model.Bucket) {
		if strings.HasPrefix(o.ID, prefix) {
			all = append(all, o.Attrs)
		}
	}
	slices.SortFunc(all, func(a, b attrs) int { return strings.Compare(a.Text("id"), b.Text("id")) })
	return all
}

// makeBucket lets a bucket be made twice in the first region, as S3 does there alone.
func (r *request) makeBucket(name string) error {
	if r.Region.Name == facts.FirstRegion && r.Attrs(model.Bucket, name).Text("bucket_region") == facts.FirstRegion {
		return nil
	} else if name == "" {
		return usageError("Parameter validation failed: the bucket's name is empty")
	}
	_, err := r.Create(model.Bucket, attrs{"bucket": name})
	return err
}

func createBucket(r *request) (record, error) {
	name, location := r.text("bucket"), r.given.Map("create-bucket-configuration").Text("LocationConstraint")
	switch {
	case location == facts.FirstRegion:
		return nil, model.Faultf("InvalidLocationConstraint", "The specified location-constraint is not valid: leave it out for %s", facts.FirstRegion)
	case cmp.Or(location, facts.FirstRegion) != r.Region.Name:
		return nil, model.Faultf("IllegalLocationConstraintException", "The %s location constraint is incompatible for the region specific endpoint this request was sent to.", cmp.Or(location, "unspecified"))
	}
	err := r.makeBucket(name)
	if ownership := r.text("object-ownership"); err == nil && ownership != "" {
		_, err = r.Create(model.Ownership, attrs{"bucket": name, "rule": []attrs{{"object_ownership": ownership}}})
	}
	if err == nil && r.given.Has("acl") {
		err = r.change(model.Bucket, name, r.taken("acl=acl"))
	}
	if location != "" {
		return record{{"Location", "http://" + name + ".s3.amazonaws.com/"}}, err
	}
	return record{{"Location", "/" + name}}, err
}

// inBucket is a command on a bucket that must exist.
func inBucket(options model.Words, run func(*request, attrs) (record, error)) command {
	return command{"bucket! " + options, func(r *request) (record, error) {
		bucket, err := r.Need(model.Bucket, r.text("bucket"))
		if err != nil {
			return nil, err
		}
		return run(r, bucket.Attrs)
	}}
}

// setting is a command that puts one of a bucket's settings.
func setting(typeName string, options model.Words, read func(*request) (attrs, error)) command {
	return inBucket(options, func(r *request, bucket attrs) (record, error) {
		given, err := read(r)
		if err == nil {
			_, err = r.Create(typeName, given.With(bucket.Pick("bucket")))
		}
		return nil, err
	})
}

// settingCommands get, put and delete each setting that a bucket may lack.
func settingCommands() commands {
	const blocks model.Words = "BlockPublicAcls=block_public_acls? IgnorePublicAcls=ignore_public_acls? BlockPublicPolicy=block_public_policy? RestrictPublicBuckets=restrict_public_buckets?"
	table := commands{}
	add := func(name, typeName string, options model.Words, read func(*request) (attrs, error), shape func(attrs) record) {
		table["put-"+name] = setting(typeName, options+"!", read)
		table["get-"+name] = inBucket("", func(r *request, bucket attrs) (record, error) {
			o, err := r.Need(typeName, bucket.Text("id"))
			if err != nil {
				return nil, err
			}
			return shape(o.Attrs), nil
		})
		table["delete-"+name] = inBucket("", func(r *request, bucket attrs) (record, error) {
			if r.Get(typeName, bucket.Text("id")) == nil {
				return nil, nil
			}
			return nil, r.Delete(typeName, bucket.Text("id"), nil)
		})
	}
	add("bucket-policy", model.BucketPolicy, "policy",
		func(r *request) (attrs, error) { return attrs{"policy": model.CompactPolicy(r.text("policy"))}, nil },
		func(stored attrs) record { return fields(stored, "Policy=policy") })
	add("public-access-block", model.AccessBlock, "public-access-block-configuration{BlockPublicAcls,IgnorePublicAcls,BlockPublicPolicy,RestrictPublicBuckets}",
		func(r *request) (attrs, error) {
			given := attrs{}
			for _, word := range blocks.All() {
				key, name, _ := strings.Cut(strings.TrimSuffix(word, "?"), "=")
				given[name] = truth(r.given.Map("public-access-block-configuration")[key])
			}
			return given, nil
		},
		func(stored attrs) record { return record{{"PublicAccessBlockConfiguration", fields(stored, blocks)}} })
	add("bucket-encryption", model.Encryption, "server-side-encryption-configuration{Rules}",
		func(r *request) (attrs, error) {
			rule := r.given.Map("server-side-encryption-configuration").Block("Rules")
			method := rule.Map("ApplyServerSideEncryptionByDefault")
			return attrs{"rule": []attrs{{
				"bucket_key_enabled":                      truth(rule["BucketKeyEnabled"]),
				"apply_server_side_encryption_by_default": []attrs{{"sse_algorithm": method["SSEAlgorithm"], "kms_master_key_id": method["KMSMasterKeyID"]}},
			}}}, oneOf(method.Text("SSEAlgorithm"), "AES256 aws:kms aws:kms:dsse")
		},
		func(stored attrs) record {
			return record{{"ServerSideEncryptionConfiguration", record{{"Rules", each(stored.Blocks("rule"), func(rule attrs) record {
				method := fields(rule.Block("apply_server_side_encryption_by_default"), "SSEAlgorithm=sse_algorithm KMSMasterKeyID=kms_master_key_id")
				return record{{"ApplyServerSideEncryptionByDefault", method}}.and(rule, "BucketKeyEnabled=bucket_key_enabled?")
			})}}}}
		})
	add("bucket-ownership-controls", model.Ownership, "ownership-controls{Rules}",
		func(r *request) (attrs, error) {
			ownership := r.given.Map("ownership-controls").Block("Rules").Text("ObjectOwnership")
			return attrs{"rule": []attrs{{"object_ownership": ownership}}}, oneOf(ownership, "BucketOwnerPreferred ObjectWriter BucketOwnerEnforced")
		},
		func(stored attrs) record {
			return record{{"OwnershipControls", record{{"Rules", shaped(stored.Blocks("rule"), "ObjectOwnership=object_ownership")}}}}
		})
	pages := []struct{ key, block, inner, attribute string }{
		{"RedirectAllRequestsTo", "redirect_all_requests_to", "HostName", "host_name"}, {"IndexDocument", "index_document", "Suffix", "suffix"}, {"ErrorDocument", "error_document", "Key", "key"},
	}
	add("bucket-website", model.Website, "website-configuration{IndexDocument,ErrorDocument,RedirectAllRequestsTo}",
		func(r *request) (attrs, error) {
			given := attrs{}
			for _, page := range pages {
				if part := r.given.Map("website-configuration").Map(page.key); part != nil {
					given[page.block] = []attrs{{page.attribute: part[page.inner], "protocol": part["Protocol"]}}
				}
			}
			return given, nil
		},
		func(stored attrs) (shape record) {
			for _, page := range pages {
				if block := stored.Block(page.block); block != nil {
					shape = shape.with(page.key, record{{page.inner, block[page.attribute]}}.and(block, "Protocol=protocol"))
				}
			}
			return shape
		})
	return table
}
