// Package model is how the practice cloud's objects behave: a small table for each type, and one store for all.
//
// The provider, the s3 backend and the aws command all go through the store, so each sees what the others did.
// Where moto and AWS's documentation differ, it follows AWS.
package model

import (
	"fmt"
	"slices"
	"sync"

	"labctl/internal/engine/cloud/account"
)

// Short names for what every table uses.
type (
	Attrs  = account.Attrs
	Object = account.Object
)

// Type is all that the schema does not say of a type.
//
// ID, Chosen and Results are templates. In them {NAME} stands for an attribute, {region}, {account} or {now}, or
// for something drawn: {hex17}, {hex16}, {KEY17}, {KEY26}, {uuid} or {stamp}.
type Type struct {
	Name   string
	Noun   string // in the provider's headlines, as in "creating IAM User"
	Global bool   // it belongs to no region
	ID     string
	// Called is the attribute that names it. If that is not set, a name is made from CALLED_prefix, or else from Prefix.
	Called, Prefix string

	Defaults Attrs // by path: what a plan shows for an argument that is left out
	Chosen   Attrs // what the cloud fills in where nothing is set
	Results  Attrs // what it works out at every write

	ForceNew Words // a change needs a new object
	Computed Words // nested blocks that the cloud fills in when none is written
	Kept     Words // what stays as it is when it is not written, though a new object's plan does not show it
	Local    Words // arguments that only the provider knows, and that the cloud cannot give back
	Null     Words // what reads as null, and not as empty, when it is not set
	Refused  Words // real arguments that are not modelled
	Policies Words // JSON policies, which are equal however they are spelt
	// Unsettles gives the results that are unknown until an update is applied, by the arguments that change them.
	Unsettles map[Words]Words
	// KnownBy gives the arguments by which the provider tells the blocks of a set apart. While they stay, it sees no change in the others.
	KnownBy map[string]Words

	Rules      map[string]Rule // by path
	Conflicts  []Words         // at most one of each may be set
	ExactlyOne []Words
	AtLeastOne []Words

	Unique    Words // attributes that no two objects may share all of, besides the id
	Overwrite bool  // making one that exists changes it
	Refs      []Ref
	// The error codes for an object that does not exist, whose name is taken, and that others still need.
	Missing, Taken, InUse string
	// Filters gives the path behind each name in an EC2 filter.
	Filters map[string]string

	// Identify works out an id for which a template will not do.
	Identify func(attrs Attrs) string
	// Key returns the id in the store of an object in a state, where that is not its id there.
	Key func(state Attrs) string
	// Prepare adds to a new object what its templates need.
	Prepare func(attrs Attrs)
	// Inapplicable names the arguments whose defaults do not hold for a configuration.
	Inapplicable func(config Attrs) Words
	// Check finds, during a plan, what is wrong with arguments that are wholly known.
	Check func(config Attrs) error
	// Replaces names further arguments whose change needs a new object.
	Replaces func(old, planned Attrs) Words
	// AlsoUnsettles names further results that are unknown until some changed arguments are applied.
	AlsoUnsettles func(changed []string, planned Attrs) Words
	// Write checks and completes an object that has just been stored, and writes the objects that are its parts.
	Write func(s *Store, c *Change) error
	// Read adds to a copy of an object's attributes what follows from other objects.
	// Prior is what a state has of it, whose spelling it keeps, or nil.
	Read func(s *Store, attrs, prior Attrs)
	// Remove comes before a deletion. Asked is what a state has of the object, or nil if it is deleted by hand.
	Remove func(s *Store, o *Object, asked Attrs) error
	// Import turns an id for import into the attributes that find the object. By default it is the id.
	Import func(s *Store, id string) (Attrs, error)
	// View is set for a type that is not stored, being another way to speak of objects that are.
	View *View
}

// assuming is an Import by id that also sets some of the Local arguments.
func assuming(local Attrs) func(*Store, string) (Attrs, error) {
	return func(_ *Store, id string) (Attrs, error) { return local.With(Attrs{"id": id}), nil }
}

// Change is an object that is being made or changed.
type Change struct {
	*Object
	Old      Attrs   // nil for a new object
	Replaced *Object // what was stored under its id, if anything
	Given    Attrs   // what was asked for, with the Local arguments. Nil removes an attribute
}

// Sets reports whether any of the attributes was asked to change.
func (c *Change) Sets(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, given := c.Given[name]
		return given
	})
}

// View stands in for the store.
type View struct {
	// Write makes (old is nil), changes or deletes (wanted is nil), and returns the attributes that result.
	Write func(s *Store, old, wanted Attrs) (Attrs, error)
	// Read returns nil if nothing is left of it.
	Read func(s *Store, prior Attrs) Attrs
	List func(s *Store) []Attrs
}

// Ref says that the values at a path name objects of another type, which must exist.
type Ref struct {
	Path, Type string
	By         string // the attribute that they match. By default it is the id
	OnDelete   OnDelete
	Prefix     string // only the values that begin so are of that type
	Missing    string // the error code, if it is not that type's own
}

// OnDelete is what happens to an object when one that it refers to is deleted.
type OnDelete int

// The deletion is refused, the object goes too, or it keeps a name that leads nowhere.
const (
	Restrict OnDelete = iota
	Cascade
	Dangle
)

// Fault is an error of AWS's. One without a code is the provider's own.
type Fault struct{ Code, Message string }

func (f *Fault) Error() string {
	if f.Code == "" {
		return f.Message
	}
	return "api error " + f.Code + ": " + f.Message
}

// Faultf returns a *Fault.
func Faultf(code, format string, args ...any) error {
	return &Fault{code, fmt.Sprintf(format, args...)}
}

// Lacks returns the error for a real feature that is not modelled.
func Lacks(format string, args ...any) error {
	return &account.Lacking{Feature: fmt.Sprintf(format, args...)}
}

// The types that are named in more than one place.
const (
	VPC           = "aws_vpc"
	Subnet        = "aws_subnet"
	Gateway       = "aws_internet_gateway"
	NATGateway    = "aws_nat_gateway"
	RouteTable    = "aws_route_table"
	Route         = "aws_route"
	Association   = "aws_route_table_association"
	SecurityGroup = "aws_security_group"
	IngressRule   = "aws_vpc_security_group_ingress_rule"
	EgressRule    = "aws_vpc_security_group_egress_rule"
	Image         = "aws_ami"
	Instance      = "aws_instance"
	KeyPair       = "aws_key_pair"
	Address       = "aws_eip"
	Template      = "aws_launch_template"
	ScalingGroup  = "aws_autoscaling_group"
	Balancer      = "aws_lb"
	Listener      = "aws_lb_listener"
	ListenerRule  = "aws_lb_listener_rule"
	TargetGroup   = "aws_lb_target_group"
	Bucket        = "aws_s3_bucket"
	Versioning    = "aws_s3_bucket_versioning"
	BucketPolicy  = "aws_s3_bucket_policy"
	AccessBlock   = "aws_s3_bucket_public_access_block"
	Encryption    = "aws_s3_bucket_server_side_encryption_configuration"
	Website       = "aws_s3_bucket_website_configuration"
	BucketACL     = "aws_s3_bucket_acl"
	Ownership     = "aws_s3_bucket_ownership_controls"
	S3Object      = "aws_s3_object"
	Table         = "aws_dynamodb_table"
	User          = "aws_iam_user"
	Role          = "aws_iam_role"
	Group         = "aws_iam_group"
	Policy        = "aws_iam_policy"
	Profile       = "aws_iam_instance_profile"

	// These have no type in a configuration.
	Terminated = "terminated_instance"
	OldVersion = "old_object_version"
	Item       = "table_item"
)

type row struct {
	name  string
	build func() Type
}

func tables() []row {
	return []row{
		{VPC, vpc}, {Subnet, subnet}, {Gateway, internetGateway}, {NATGateway, natGateway},
		{RouteTable, routeTable}, {Route, route}, {Association, routeTableAssociation},
		{SecurityGroup, securityGroup}, {IngressRule, groupRule}, {EgressRule, groupRule}, {"aws_security_group_rule", classicRule},
		{Image, image}, {Instance, instance}, {Terminated, terminatedInstance}, {KeyPair, keyPair}, {Address, elasticAddress},
		{Template, launchTemplate}, {ScalingGroup, scalingGroup},
		{Balancer, balancer}, {Listener, listener}, {ListenerRule, listenerRule},
		{TargetGroup, targetGroup}, {"aws_lb_target_group_attachment", targetAttachment},
		{Bucket, bucket}, {Versioning, versioning}, {BucketPolicy, bucketPolicy}, {AccessBlock, accessBlock}, {Encryption, encryption},
		{Website, website}, {BucketACL, bucketACL}, {Ownership, ownership}, {S3Object, s3Object}, {OldVersion, oldVersion},
		{"aws_db_instance", database}, {"aws_db_subnet_group", databaseSubnets}, {Table, dynamoTable}, {Item, tableItem},
		{User, user}, {Role, role}, {Group, group}, {Policy, policy}, {Profile, instanceProfile},
		{"aws_iam_user_policy", userPolicy}, {"aws_iam_role_policy", rolePolicy}, {"aws_iam_group_policy", groupPolicy},
		{"aws_iam_user_policy_attachment", userAttachment}, {"aws_iam_role_policy_attachment", roleAttachment},
		{"aws_iam_group_policy_attachment", groupAttachment}, {"aws_iam_policy_attachment", soleAttachment},
	}
}

// built holds each table that has been asked for.
var built sync.Map

// Lookup returns a type's table, or nil. It is shared, and must not be changed.
func Lookup(name string) *Type {
	if t, found := built.Load(name); found {
		return t.(*Type)
	}
	for _, row := range tables() {
		if row.name == name {
			t := row.build()
			t.Name = name
			built.Store(name, &t)
			return &t
		}
	}
	return nil
}
