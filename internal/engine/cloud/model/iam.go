package model

import (
	"cmp"
	"slices"
	"strings"
)

const iamARN = "arn:aws:iam::{account}:"

// InlineType is the type of the inline policies of a kind of identity: "user", "role" or "group".
func InlineType(kind string) string { return "aws_iam_" + kind + "_policy" }

// AttachmentType is the type of what joins a policy to a kind of identity.
func AttachmentType(kind string) string { return InlineType(kind) + "_attachment" }

// IdentityKinds lists what a policy can be attached to.
func IdentityKinds() []string { return []string{"user", "role", "group"} }

// identity is what users, roles, groups, policies and instance profiles share.
func identity(noun, kind, idPrefix string) Type {
	return Type{
		Noun: noun, Global: true, ID: "{name}", Called: "name", Unique: "name",
		Missing: "NoSuchEntity", Taken: "EntityAlreadyExists", InUse: "DeleteConflict",
		Defaults: Attrs{"path": "/"},
		Chosen:   Attrs{"unique_id": idPrefix + "{KEY17}", "create_date": "{now}"},
		Results:  Attrs{"arn": iamARN + kind + "{path}{name}"},
		Rules:    map[string]Rule{"name": matching(`^[\w+=,.@-]*$`, `invalid value for name (must match [\w+=,.@-])`)},
		Write:    checkIdentity,
	}
}

func checkIdentity(_ *Store, c *Change) error {
	if path := c.Attrs.Text("path"); !strings.HasPrefix(path, "/") || !strings.HasSuffix(path, "/") {
		return Faultf("ValidationError", "The specified value for path is invalid. It must begin and end with /.")
	}
	if len(Lookup(c.Type).Rules["name"]("name", c.Attrs.Text("name"))) > 0 {
		return Faultf("ValidationError", "The specified name is invalid. It must contain only alphanumeric characters and/or the following: +=,.@_-")
	}
	return nil
}

// dropPolicies takes an identity's inline and attached policies from it.
func (s *Store) dropPolicies(kind, name string) error {
	return s.dropAll(slices.Concat(s.Where(InlineType(kind), kind, name), s.Where(AttachmentType(kind), kind, name)))
}

func user() Type {
	t := identity("IAM User", "user", "AIDA")
	t.Defaults["force_destroy"], t.Local = false, "force_destroy"
	t.Rules["name"] = matching(`^[\w+=,.@-]+$`, "invalid value for name (must only contain alphanumeric characters, hyphens, underscores, commas, periods, @ symbols, plus and equals signs)")
	t.Refs = []Ref{{Path: "permissions_boundary", Type: Policy}}
	t.Remove = func(s *Store, o *Object, asked Attrs) error {
		if asked.Bool("force_destroy") {
			return s.dropPolicies("user", o.ID)
		}
		return nil
	}
	return t
}

func group() Type { return identity("IAM Group", "group", "AGPA") }

func role() Type {
	t := identity("IAM Role", "role", "AROA")
	t.Defaults["force_detach_policies"], t.Defaults["max_session_duration"] = false, 3600
	t.ForceNew, t.Computed, t.Local, t.Policies = "name name_prefix path", "inline_policy", "force_detach_policies", "assume_role_policy inline_policy.policy"
	t.Rules["assume_role_policy"], t.Rules["max_session_duration"] = policyJSON, between(3600, 43200)
	t.Conflicts = []Words{"name name_prefix"}
	t.Refs = []Ref{{Path: "permissions_boundary", Type: Policy}}
	t.Write = writeRole
	t.Read = func(s *Store, attrs, prior Attrs) {
		var inline []Attrs
		for _, o := range s.Where(InlineType("role"), "role", attrs.Text("id")) {
			block := o.Attrs.Pick("name", "policy")
			for _, written := range prior.Blocks("inline_policy") {
				if written.Text("name") == block.Text("name") && SamePolicy(written.Text("policy"), block.Text("policy")) {
					block = written
				}
			}
			inline = append(inline, block)
		}
		attrs["inline_policy"], attrs["managed_policy_arns"] = inline, collect(s.Where(AttachmentType("role"), "role", attrs.Text("id")), "policy_arn")
	}
	t.Remove = func(s *Store, o *Object, asked Attrs) error {
		if asked == nil {
			return nil
		}
		for _, profile := range s.Where(Profile, "role", o.ID) {
			s.amend(profile, Attrs{"role": nil})
		}
		if asked.Bool("force_detach_policies") || asked.Block("inline_policy") != nil || len(asked.Texts("managed_policy_arns")) > 0 {
			return s.dropPolicies("role", o.ID)
		}
		return nil
	}
	t.Import = assuming(Attrs{"force_detach_policies": false})
	return t
}

func writeRole(s *Store, c *Change) error {
	_, err := trustPolicy.check(c.Attrs.Text("assume_role_policy"))
	err = cmp.Or(err, checkIdentity(s, c))
	if err == nil && c.Sets("managed_policy_arns") {
		err = s.dropAll(s.Where(AttachmentType("role"), "role", c.ID))
		for _, policy := range c.Given.Texts("managed_policy_arns") {
			_, failed := s.Create(AttachmentType("role"), Attrs{"role": c.ID, "policy_arn": policy})
			err = cmp.Or(err, failed)
		}
	}
	if err == nil && c.Sets("inline_policy") {
		err = s.dropAll(s.Where(InlineType("role"), "role", c.ID))
		for _, block := range c.Given.Blocks("inline_policy") {
			if block.Text("name") != "" {
				_, failed := s.Create(InlineType("role"), block.With(Attrs{"role": c.ID}))
				err = cmp.Or(err, failed)
			}
		}
	}
	return err
}

func policy() Type {
	t := identity("IAM Policy", "policy", "ANPA")
	t.ID, t.Chosen = iamARN+"policy{path}{name}", Attrs{"policy_id": "ANPA{KEY17}", "create_date": "{now}"}
	t.ForceNew, t.Local, t.Policies = "name name_prefix path description", "delay_after_policy_creation_in_ms", "policy"
	t.Rules["policy"], t.Conflicts = policyJSON, []Words{"name name_prefix"}
	t.Write = func(s *Store, c *Change) error {
		if c.Sets("policy") {
			c.Attrs["version"] = c.Attrs.Int("version") + 1
		}
		_, err := identityPolicy.check(c.Attrs.Text("policy"))
		return cmp.Or(err, checkIdentity(s, c))
	}
	t.Read = func(s *Store, attrs, _ Attrs) { attrs["attachment_count"] = s.AttachmentCount(attrs.Text("id")) }
	return t
}

// AttachmentCount returns how many users, roles and groups have a policy.
func (s *Store) AttachmentCount(policyARN string) (count int) {
	for _, kind := range IdentityKinds() {
		count += len(s.Where(AttachmentType(kind), "policy_arn", policyARN))
	}
	return count
}

func instanceProfile() Type {
	t := identity("IAM Instance Profile", "instance-profile", "AIPA")
	t.ForceNew, t.Conflicts = "name name_prefix path", []Words{"name name_prefix"}
	t.Refs = []Ref{{Path: "role", Type: Role}}
	t.Remove = func(_ *Store, o *Object, asked Attrs) error {
		if asked == nil && o.Attrs.Text("role") != "" {
			return Faultf("DeleteConflict", "Cannot delete entity, must remove roles from instance profile first.")
		}
		return nil
	}
	return t
}

func userPolicy() Type  { return inlinePolicy("user", "User") }
func rolePolicy() Type  { return inlinePolicy("role", "Role") }
func groupPolicy() Type { return inlinePolicy("group", "Group") }

func inlinePolicy(kind, noun string) Type {
	return Type{
		Noun: "IAM " + noun + " Policy", Global: true, ID: "{" + kind + "}:{name}", Called: "name", Missing: "NoSuchEntity", Overwrite: true,
		ForceNew:  Words("name name_prefix " + kind),
		Policies:  "policy",
		Rules:     map[string]Rule{"policy": policyJSON},
		Conflicts: []Words{"name name_prefix"},
		Refs:      []Ref{{Path: kind, Type: "aws_iam_" + kind}},
		Write: func(_ *Store, c *Change) error {
			c.Attrs["policy"] = versionFirst(c.Attrs.Text("policy"))
			_, err := identityPolicy.check(c.Attrs.Text("policy"))
			return err
		},
	}
}

func userAttachment() Type { return attachment("user", "User") }
func roleAttachment() Type { return attachment("role", "Role") }

func groupAttachment() Type {
	t := attachment("group", "Group")
	t.Chosen = Attrs{"state_id": "{group}-{stamp}"}
	t.Read = func(_ *Store, attrs, _ Attrs) { attrs["id"] = attrs["state_id"] }
	t.Key = func(state Attrs) string {
		if state.Has("policy_arn") {
			return state.Text("group") + "/" + state.Text("policy_arn")
		}
		return state.Text("id")
	}
	return t
}

func attachment(kind, noun string) Type {
	return Type{
		Noun: "IAM " + noun + " Policy Attachment", Global: true, ID: "{" + kind + "}/{policy_arn}", Missing: "NoSuchEntity", Overwrite: true,
		ForceNew: Words("policy_arn " + kind),
		Rules:    map[string]Rule{"policy_arn": arn},
		Refs:     []Ref{{Path: kind, Type: "aws_iam_" + kind}, {Path: "policy_arn", Type: Policy}},
	}
}

// soleAttachment is aws_iam_policy_attachment, which claims to be the whole truth about who has a policy.
func soleAttachment() Type {
	read := func(s *Store, prior Attrs) Attrs {
		policy := prior.Text("policy_arn")
		if s.Get(Policy, policy) == nil && !IsManagedPolicy(policy) {
			return nil
		}
		attrs := prior.With(nil)
		for _, kind := range IdentityKinds() {
			attrs[kind+"s"] = collect(s.Where(AttachmentType(kind), "policy_arn", policy), kind)
		}
		return attrs
	}
	return Type{
		Noun: "IAM Policy Attachment", Global: true, Called: "name",
		ForceNew:   "name policy_arn",
		Rules:      map[string]Rule{"policy_arn": arn},
		AtLeastOne: []Words{"groups roles users"},
		View: &View{Write: writeSoleAttachment, Read: read, List: func(s *Store) (all []Attrs) {
			var policies []string
			for _, kind := range IdentityKinds() {
				policies = append(policies, collect(s.List(AttachmentType(kind)), "policy_arn")...)
			}
			for _, policy := range without(policies, nil) {
				all = append(all, read(s, Attrs{"policy_arn": policy}))
			}
			return all
		}},
		Import: func(*Store, string) (Attrs, error) {
			return nil, Faultf("", "resource aws_iam_policy_attachment doesn't support import")
		},
	}
}

func writeSoleAttachment(s *Store, old, wanted Attrs) (Attrs, error) {
	for _, kind := range IdentityKinds() {
		for _, name := range without(old.Texts(kind+"s"), wanted.Texts(kind+"s")) {
			if o := s.Get(AttachmentType(kind), name+"/"+old.Text("policy_arn")); o != nil {
				s.account.Remove(o)
			}
		}
		for _, name := range wanted.Texts(kind + "s") {
			if _, err := s.Create(AttachmentType(kind), Attrs{kind: name, "policy_arn": wanted["policy_arn"]}); err != nil {
				return nil, err
			}
		}
	}
	return wanted.With(Attrs{"id": wanted["name"]}), nil
}
