package model

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

const (
	// CanonicalUser is the account's id in S3's grants.
	CanonicalUser = "75aa57f09aa0c8caeab4f8c24e99d10f8e7faeebf76c078efc7c6caea54ba06a"
	// CannedACLs are the names of the ACLs that a bucket can be given.
	CannedACLs Words = "private public-read public-read-write authenticated-read aws-exec-read log-delivery-write"
	publicACLs Words = "public-read public-read-write authenticated-read"
)

// A bucket's settings are objects of their own, whether they are written as resources or in the bucket's older arguments.
func bucket() Type {
	return Type{
		Noun: "S3 Bucket", Global: true, ID: "{bucket}", Called: "bucket", Missing: "NoSuchBucket", Taken: "BucketAlreadyOwnedByYou",
		Defaults: Attrs{"force_destroy": false, "versioning.enabled": false, "versioning.mfa_delete": false},
		Chosen:   Attrs{"bucket_region": "{region}", "bucket_namespace": "global", "creation_date": "{now}"},
		Results: Attrs{
			"arn": "arn:aws:s3:::{bucket}", "bucket_domain_name": "{bucket}.s3.amazonaws.com", "bucket_regional_domain_name": "{bucket}.s3.{bucket_region}.amazonaws.com",
		},
		ForceNew: "bucket bucket_prefix object_lock_enabled",
		Computed: "cors_rule grant lifecycle_rule logging object_lock_configuration replication_configuration server_side_encryption_configuration versioning website",
		Local:    "force_destroy acl",
		Null:     "website_domain website_endpoint",
		Refused:  "grant object_lock_configuration object_lock_enabled replication_configuration website.routing_rules",
		Policies: "policy",
		Rules:    map[string]Rule{"bucket": length(0, 63), "bucket_prefix": length(0, 37), "acl": OneOf(CannedACLs), "policy": validJSON},

		Conflicts: []Words{"bucket bucket_prefix"},
		Write:     writeBucket,
		Read:      readBucket,
		Import:    assuming(Attrs{"force_destroy": false}),
		Remove: func(s *Store, o *Object, asked Attrs) error {
			contents := slices.Concat(s.Where(S3Object, "bucket", o.ID), s.Where(OldVersion, "bucket", o.ID))
			if len(contents) > 0 && !asked.Bool("force_destroy") {
				return Faultf("BucketNotEmpty", "The bucket you tried to delete is not empty. Delete its objects and their versions first, or apply force_destroy = true.")
			}
			return s.dropAll(contents)
		},
	}
}

func checkBucketName(name string) error {
	_, notAddress := netip.ParseAddr(name)
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`).MatchString(name) || strings.Contains(name, "..") || notAddress == nil {
		return Faultf("InvalidBucketName", "The specified bucket is not valid: a name has 3 to 63 lower-case letters, digits, dots and hyphens.")
	}
	return nil
}

func writeBucket(s *Store, c *Change) error {
	type setting struct {
		of    string
		attrs Attrs
	}
	var settings []setting
	if c.Old == nil {
		if err := checkBucketName(c.ID); err != nil {
			return err
		}
		c.Attrs["hosted_zone_id"] = cmp.Or(map[string]string{
			"us-east-1": "Z3AQBSTGFYJSTF", "us-east-2": "Z2O1EMRO9K5GLX", "us-west-1": "Z2F56UZL2M1ACD", "us-west-2": "Z3BJ6K6RIION7M",
			"eu-west-1": "Z1BKCTXD74EZPE", "eu-central-1": "Z21DNDUVLTQW6Q", "ap-northeast-1": "Z2M4EHUR26P7ZW",
		}[s.Region.Name], "Z"+strings.ToUpper(hexOf(s.Region.Name)[:13]))
		// As at AWS, a new bucket is encrypted, takes no ACLs and cannot be made public.
		for _, each := range []setting{
			{Encryption, defaultEncryption()}, {Ownership, Attrs{"rule": one(Attrs{"object_ownership": "BucketOwnerEnforced"})}},
			{AccessBlock, Attrs{"block_public_acls": true, "block_public_policy": true, "ignore_public_acls": true, "restrict_public_buckets": true}},
		} {
			if _, err := s.supply(each.of, each.attrs.With(Attrs{"bucket": c.ID})); err != nil {
				return err
			}
		}
	}
	if block := c.Given.Block("versioning"); block.Bool("enabled") {
		settings = append(settings, setting{Versioning, VersioningOf("Enabled")})
	} else if block != nil && s.VersioningStatus(c.ID) == "Enabled" {
		settings = append(settings, setting{Versioning, VersioningOf("Suspended")})
	}
	if block := c.Given.Block("server_side_encryption_configuration"); block != nil {
		settings = append(settings, setting{Encryption, block})
	}
	if block := c.Given.Block("website"); block != nil {
		settings = append(settings, setting{Website, Attrs{
			"index_document": blockOf("suffix", block.Text("index_document")), "error_document": blockOf("key", block.Text("error_document")),
			"redirect_all_requests_to": blockOf("host_name", block.Text("redirect_all_requests_to")),
		}})
	}
	if acl := c.Given.Text("acl"); acl != "" && (acl != "private" || s.takesACLs(c.ID)) {
		settings = append(settings, setting{BucketACL, Attrs{"acl": acl}})
	}
	if policy := c.Given.Text("policy"); policy != "" {
		settings = append(settings, setting{BucketPolicy, Attrs{"policy": policy}})
	}
	for _, each := range settings {
		if _, err := s.Create(each.of, each.attrs.With(Attrs{"bucket": c.ID})); err != nil {
			return err
		}
	}
	return nil
}

// blockOf is a nested block with one argument, or none if the value is empty.
func blockOf(name, value string) []Attrs {
	if value == "" {
		return nil
	}
	return one(Attrs{name: value})
}

func readBucket(s *Store, attrs, _ Attrs) {
	name := attrs.Text("id")
	attrs["versioning"] = one(Attrs{"enabled": s.VersioningStatus(name) == "Enabled"})
	attrs["policy"] = s.Attrs(BucketPolicy, name).Text("policy")
	attrs["server_side_encryption_configuration"] = nil
	if setting := s.Get(Encryption, name); setting != nil && !setting.Supplied {
		attrs["server_side_encryption_configuration"] = one(setting.Attrs.Pick("rule"))
	}
	var grants []Attrs
	for _, grant := range s.Grants(name) {
		grants = append(grants, grant.Block("grantee").With(Attrs{"permissions": grant.Texts("permission")}))
	}
	attrs["grant"], attrs["website"] = grants, nil
	if site := s.Attrs(Website, name); site != nil {
		attrs["website_domain"], attrs["website_endpoint"] = site["website_domain"], site["website_endpoint"]
		attrs["website"] = one(Attrs{
			"index_document": site.Block("index_document")["suffix"], "error_document": site.Block("error_document")["key"],
			"redirect_all_requests_to": site.Block("redirect_all_requests_to")["host_name"],
		})
	}
}

// bucketSetting is what the settings of a bucket share.
func bucketSetting(noun, missing string) Type {
	return Type{
		Noun: "S3 Bucket " + noun, Global: true, ID: "{bucket}", Missing: missing, Overwrite: true,
		ForceNew: "bucket expected_bucket_owner",
		Refs:     []Ref{{Path: "bucket", Type: Bucket, OnDelete: Cascade}},
	}
}

// VersioningOf returns the attributes that set a bucket's versioning.
func VersioningOf(status string) Attrs {
	return Attrs{"versioning_configuration": one(Attrs{"status": status})}
}

// VersioningStatus is Enabled, Suspended, or Disabled for a bucket that has never kept versions.
func (s *Store) VersioningStatus(bucket string) string {
	return cmp.Or(s.Attrs(Versioning, bucket).Block("versioning_configuration").Text("status"), "Disabled")
}

func versioning() Type {
	t := bucketSetting("Versioning", "NoSuchBucket")
	t.Local, t.Refused = "mfa", "mfa"
	t.Rules = map[string]Rule{"versioning_configuration.status": OneOf("Enabled Suspended Disabled")}
	t.Write = func(_ *Store, c *Change) error {
		was, is := c.Old.Block("versioning_configuration").Text("status"), c.Attrs.Block("versioning_configuration").Text("status")
		if is == "Disabled" && was != "" && was != is {
			return Faultf("", "versioning_configuration.status cannot be updated from '%s' to '%s'", was, is)
		}
		return nil
	}
	// Versioning can only be suspended.
	t.Remove = func(s *Store, o *Object, _ Attrs) error {
		if s.VersioningStatus(o.ID) != "Disabled" {
			s.amend(o, VersioningOf("Suspended"))
		}
		return nil
	}
	return t
}

func bucketPolicy() Type {
	t := bucketSetting("Policy", "NoSuchBucketPolicy")
	t.ForceNew = "bucket"
	t.Policies, t.Rules = "policy", map[string]Rule{"policy": validJSON}
	t.Write = func(s *Store, c *Change) error {
		statements, err := resourcePolicy.check(c.Attrs.Text("policy"))
		for _, statement := range statements {
			for _, resource := range statement.Texts("Resource") {
				if name, _, _ := strings.Cut(strings.TrimPrefix(resource, "arn:aws:s3:::"), "/"); name != c.ID {
					return Faultf("MalformedPolicy", "Policy has invalid resource: %s is not in this bucket", resource)
				}
			}
			anyone := statement.Text("Principal") == "*" || slices.Contains(statement.Map("Principal").Texts("AWS"), "*")
			if anyone && statement.Text("Effect") == "Allow" && !statement.Has("Condition") && s.Attrs(AccessBlock, c.ID).Bool("block_public_policy") {
				return Faultf("AccessDenied", "The bucket's BlockPublicPolicy setting prevents a public policy. Turn it off first, as with aws_s3_bucket_public_access_block and depends_on.")
			}
		}
		return err
	}
	return t
}

func accessBlock() Type {
	t := bucketSetting("Public Access Block", "NoSuchPublicAccessBlockConfiguration")
	t.Defaults = Attrs{"block_public_acls": false, "block_public_policy": false, "ignore_public_acls": false, "restrict_public_buckets": false}
	t.ForceNew, t.Local = "bucket", "skip_destroy"
	t.Remove = func(s *Store, o *Object, asked Attrs) error {
		if asked.Bool("skip_destroy") {
			s.amend(o, nil)
		}
		return nil
	}
	return t
}

func defaultEncryption() Attrs {
	return Attrs{"rule": one(Attrs{"apply_server_side_encryption_by_default": one(Attrs{"sse_algorithm": "AES256"})})}
}

func encryption() Type {
	t := bucketSetting("Server-side Encryption Configuration", "ServerSideEncryptionConfigurationNotFoundError")
	t.Rules = map[string]Rule{"rule.apply_server_side_encryption_by_default.sse_algorithm": enum("AES256 aws:fsx aws:kms aws:kms:dsse")}
	t.Remove = func(s *Store, o *Object, _ Attrs) error {
		_, err := s.supply(Encryption, defaultEncryption().With(Attrs{"bucket": o.ID}))
		return err
	}
	return t
}

func website() Type {
	t := bucketSetting("Website Configuration", "NoSuchWebsiteConfiguration")
	t.Computed, t.Refused = "routing_rule", "routing_rules"
	t.Conflicts = []Words{"redirect_all_requests_to index_document", "redirect_all_requests_to error_document"}
	t.Write = func(s *Store, c *Change) error {
		if c.Attrs.Block("index_document") == nil && c.Attrs.Block("redirect_all_requests_to") == nil {
			return Faultf("InvalidArgument", "A value for IndexDocument Suffix must be provided if RedirectAllRequestsTo is empty")
		}
		region, separator := s.Attrs(Bucket, c.ID).Text("bucket_region"), "."
		if Words("us-east-1 us-west-1 us-west-2 eu-west-1 ap-northeast-1 ap-southeast-1 ap-southeast-2 sa-east-1").Has(region) {
			separator = "-"
		}
		c.Attrs["website_domain"] = "s3-website" + separator + region + ".amazonaws.com"
		c.Attrs["website_endpoint"] = c.ID + "." + c.Attrs.Text("website_domain")
		return nil
	}
	return t
}

func ownership() Type {
	t := bucketSetting("Ownership Controls", "OwnershipControlsNotFoundError")
	t.ForceNew = "bucket"
	t.Rules = map[string]Rule{"rule.object_ownership": enum("BucketOwnerPreferred ObjectWriter BucketOwnerEnforced")}
	return t
}

func (s *Store) takesACLs(bucket string) bool {
	return s.Attrs(Ownership, bucket).Block("rule").Text("object_ownership") != "BucketOwnerEnforced"
}

func (s *Store) checkACL(bucket, acl string) error {
	switch {
	case !s.takesACLs(bucket):
		return Faultf("AccessControlListNotSupported", "The bucket does not allow ACLs. Set its ownership controls first, as with aws_s3_bucket_ownership_controls and depends_on.")
	case publicACLs.Has(acl) && s.Attrs(AccessBlock, bucket).Bool("block_public_acls"):
		return Faultf("AccessDenied", "The bucket's BlockPublicAcls setting prevents a public ACL. Turn it off first, as with aws_s3_bucket_public_access_block and depends_on.")
	}
	return nil
}

// Grants returns what a bucket's ACL allows, as the grant blocks of aws_s3_bucket_acl.
func (s *Store) Grants(bucket string) []Attrs {
	grants := one(Attrs{"permission": "FULL_CONTROL", "grantee": one(Attrs{"type": "CanonicalUser", "id": CanonicalUser})})
	others := map[string]Words{
		"public-read": "global/AllUsers READ", "public-read-write": "global/AllUsers READ WRITE",
		"authenticated-read": "global/AuthenticatedUsers READ", "log-delivery-write": "s3/LogDelivery WRITE READ_ACP",
	}[s.Attrs(BucketACL, bucket).Text("acl")].All()
	for i := 1; i < len(others); i++ {
		grants = append(grants, Attrs{"permission": others[i], "grantee": one(Attrs{"type": "Group", "uri": "http://acs.amazonaws.com/groups/" + others[0]})})
	}
	return grants
}

func bucketACL() Type {
	t := bucketSetting("ACL", "NoSuchBucket")
	t.Computed, t.Refused, t.Unsettles = "access_control_policy", "access_control_policy", map[Words]Words{"acl": "access_control_policy"}
	t.Rules, t.ExactlyOne = map[string]Rule{"acl": OneOf(CannedACLs)}, []Words{"access_control_policy acl"}
	t.Write = func(s *Store, c *Change) error { return s.checkACL(c.ID, c.Attrs.Text("acl")) }
	t.Key = func(state Attrs) string {
		name, _, _ := strings.Cut(state.Text("id"), ",")
		return name
	}
	t.Read = func(s *Store, attrs, _ Attrs) {
		attrs["access_control_policy"] = one(Attrs{"grant": s.Grants(attrs.Text("bucket")), "owner": one(Attrs{"id": CanonicalUser})})
		attrs["id"] = attrs.Text("bucket") + "," + attrs.Text("acl")
	}
	// A bucket always has an ACL, so this one stays.
	t.Remove = func(s *Store, o *Object, _ Attrs) error {
		s.amend(o, nil)
		return nil
	}
	return t
}
