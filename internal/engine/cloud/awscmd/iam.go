package awscmd

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"labctl/internal/engine/cloud/facts"
	"labctl/internal/engine/cloud/model"
)

const iamTags model.Words = " tags{Key,Value}..."

// entity is a kind of IAM object, for which the commands differ only in their words.
type entity struct {
	kind, key, plural, typeName string
	option                      string      // the one that names it
	options, spec               model.Words // what else its create command takes, and the attributes that those set
	shape                       func(*request, attrs) record
}

func iamCommands() commands {
	table := policyCommands()
	for _, e := range []entity{
		{"user", "User", "users", model.User, "user-name", "permissions-boundary" + iamTags, "permissions_boundary=permissions-boundary", userShape},
		{"group", "Group", "groups", model.Group, "group-name", "", "", func(_ *request, group attrs) record {
			return fields(group, "Path=path GroupName=name GroupId=unique_id Arn=arn CreateDate=create_date@")
		}},
		{"role", "Role", "roles", model.Role, "role-name", "assume-role-policy-document! description max-session-duration permissions-boundary" + iamTags,
			"assume_role_policy=assume-role-policy-document description=description max_session_duration=max-session-duration permissions_boundary=permissions-boundary", roleShape},
		{"instance-profile", "InstanceProfile", "instance-profiles", model.Profile, "instance-profile-name", iamTags, "", profileShape},
		{"policy", "Policy", "policies", model.Policy, "policy-arn", "policy-document! description" + iamTags, "policy=policy-document description=description", policyShape},
	} {
		maps.Copy(table, e.commands())
		if e.kind != "group" {
			maps.Copy(table, e.tagCommands())
		}
		if slices.Contains(model.IdentityKinds(), e.kind) {
			maps.Copy(table, e.policyCommands())
		}
	}
	table["get-user"] = command{"user-name", func(r *request) (record, error) {
		if !r.given.Has("user-name") {
			return record{{"User", userShape(r, attrs{"path": "/", "name": path.Base(model.CallerARN), "unique_id": model.CallerID, "arn": model.CallerARN})}}, nil
		}
		user, err := r.entity(model.User, "user-name")
		return record{{"User", userShape(r, user)}}, err
	}}
	table["list-policies"] = command{"scope only-attached? path-prefix", listPolicies}
	table["update-user"] = command{"user-name! new-path new-user-name", func(r *request) (record, error) {
		return nil, r.change(model.User, r.text("user-name"), r.taken("path=new-path name=new-user-name"))
	}}
	table["update-role"] = command{"role-name! description max-session-duration", func(r *request) (record, error) {
		changes, err := r.entityAttrs("description=description max_session_duration=max-session-duration")
		return nil, cmp.Or(err, r.change(model.Role, r.text("role-name"), changes))
	}}
	return table
}

// entity describes the object that an option names.
func (r *request) entity(typeName, option string) (attrs, error) {
	id := r.text(option)
	if typeName == model.Policy && model.IsManagedPolicy(id) {
		return r.managedPolicy(id), nil
	}
	o, err := r.Need(typeName, id)
	if err != nil {
		return nil, err
	}
	return r.Describe(o, nil), nil
}

func (r *request) entityAttrs(spec model.Words) (given attrs, err error) {
	if given = r.taken(spec); given.Has("max_session_duration") {
		given["max_session_duration"], err = number(given["max_session_duration"])
	}
	if r.given.Has("tags") {
		given["tags"] = tagsOf(r.given.Blocks("tags"))
	}
	return given, err
}

func (e entity) commands() commands {
	name := model.Words(e.kind + "-name")
	return commands{
		"create-" + e.kind: {name + "! path " + e.options, func(r *request) (record, error) {
			given, err := r.entityAttrs("name=" + name + " path=path " + e.spec)
			if err != nil {
				return nil, err
			} else if given.Text("name") == "" {
				return nil, usageError("Parameter validation failed: --%s is empty", name)
			}
			object, err := r.create(e.typeName, given)
			return record{{e.key, e.shape(r, object)}}, err
		}},
		"get-" + e.kind: {model.Words(e.option + "!"), func(r *request) (record, error) {
			object, err := r.entity(e.typeName, e.option)
			if e.kind == "group" {
				return record{{"Users", []record{}}, {e.key, e.shape(r, object)}}, err
			}
			return record{{e.key, e.shape(r, object)}}, err
		}},
		"list-" + e.plural: {"path-prefix", func(r *request) (record, error) {
			return record{{operationOf(e.plural), each(r.underPath(r.DescribeAll(e.typeName)), func(object attrs) record { return e.shape(r, object) })}}, nil
		}},
		"delete-" + e.kind: deleting(e.typeName, e.option),
	}
}

// underPath keeps those under --path-prefix, as IAM's lists have them: by name, and without tags.
func (r *request) underPath(all []attrs) []attrs {
	all = slices.DeleteFunc(all, func(object attrs) bool { return !strings.HasPrefix(object.Text("path"), r.text("path-prefix")) })
	for _, object := range all {
		delete(object, "tags")
	}
	slices.SortStableFunc(all, func(a, b attrs) int { return strings.Compare(a.Text("name"), b.Text("name")) })
	return all
}

func (e entity) tagCommands() commands {
	named := model.Words(e.option + "!")
	retag := func(r *request, changes attrs) (record, error) {
		id := r.text(e.option)
		return nil, r.change(e.typeName, id, attrs{"tags": r.Attrs(e.typeName, id).Map("tags").With(changes)})
	}
	return commands{
		"tag-" + e.kind: {named + iamTags + "!", func(r *request) (record, error) { return retag(r, tagsOf(r.given.Blocks("tags"))) }},
		"untag-" + e.kind: {named + " tag-keys...!", func(r *request) (record, error) {
			changes := attrs{}
			for _, key := range r.texts("tag-keys") {
				changes[key] = nil
			}
			return retag(r, changes)
		}},
		"list-" + e.kind + "-tags": {named, func(r *request) (record, error) {
			object, err := r.entity(e.typeName, e.option)
			return record{{"Tags", tagList(object)}}, err
		}},
	}
}

// policyCommands are those for an identity's inline and attached policies.
func (e entity) policyCommands() commands {
	named, inline, attachment := model.Words(e.option+"! "), model.InlineType(e.kind), model.AttachmentType(e.kind)
	owner := model.Words(e.kind + "=" + e.option + " ")
	owned := func(r *request, typeName, attribute string) ([]string, error) {
		values := []string{}
		for _, o := range r.Where(typeName, e.kind, r.text(e.option)) {
			values = append(values, o.Attrs.Text(attribute))
		}
		_, err := r.Need(e.typeName, r.text(e.option))
		return values, err
	}
	inlineID := func(r *request) string { return r.text(e.option) + ":" + r.text("policy-name") }
	return commands{
		"put-" + e.kind + "-policy": {named + "policy-name! policy-document!", func(r *request) (record, error) {
			_, err := r.Create(inline, r.taken(owner+"name=policy-name policy=policy-document"))
			return nil, err
		}},
		"get-" + e.kind + "-policy": {named + "policy-name!", func(r *request) (record, error) {
			o, err := r.Need(inline, inlineID(r))
			if err != nil {
				return nil, err
			}
			return record{{e.key + "Name", o.Attrs[e.kind]}, {"PolicyName", o.Attrs["name"]}, {"PolicyDocument", json.RawMessage(o.Attrs.Text("policy"))}}, nil
		}},
		"delete-" + e.kind + "-policy": {named + "policy-name!", func(r *request) (record, error) { return nil, r.Delete(inline, inlineID(r), nil) }},
		"list-" + e.kind + "-policies": {named, func(r *request) (record, error) {
			names, err := owned(r, inline, "name")
			slices.Sort(names)
			return record{{"PolicyNames", names}}, err
		}},
		"attach-" + e.kind + "-policy": {named + "policy-arn!", func(r *request) (record, error) {
			_, err := r.Create(attachment, r.taken(owner+"policy_arn=policy-arn"))
			return nil, err
		}},
		"detach-" + e.kind + "-policy": {named + "policy-arn!", func(r *request) (record, error) {
			return nil, r.Delete(attachment, r.text(e.option)+"/"+r.text("policy-arn"), nil)
		}},
		"list-attached-" + e.kind + "-policies": {named, func(r *request) (record, error) {
			policies, err := owned(r, attachment, "policy_arn")
			return record{{"AttachedPolicies", each(policies, func(arn string) record { return record{{"PolicyName", path.Base(arn)}, {"PolicyArn", arn}} })}}, err
		}},
	}
}

func policyCommands() commands {
	const profileAndRole model.Words = "instance-profile-name! role-name!"
	version := func(policy attrs) record {
		return record{{"VersionId", "v" + policy.Text("version")}, {"IsDefaultVersion", true}}
	}
	return commands{
		"update-assume-role-policy": {"role-name! policy-document!", func(r *request) (record, error) {
			return nil, r.change(model.Role, r.text("role-name"), r.taken("assume_role_policy=policy-document"))
		}},
		"get-policy-version": {"policy-arn! version-id!", func(r *request) (record, error) {
			policy, err := r.entity(model.Policy, "policy-arn")
			switch asked := r.text("version-id"); {
			case err != nil:
				return nil, err
			case model.IsManagedPolicy(r.text("policy-arn")):
				return nil, model.Lacks("the text of AWS's own policies")
			case asked != "v"+policy.Text("version"):
				return nil, model.Lacks("any version of a policy but its default one, here v%s", policy.Text("version"))
			}
			return record{{"PolicyVersion", append(record{{"Document", json.RawMessage(policy.Text("policy"))}}, version(policy)...)}}, nil
		}},
		"create-policy-version": {"policy-arn! policy-document! set-as-default?", func(r *request) (record, error) {
			if !r.given.Bool("set-as-default") {
				return nil, model.Lacks("create-policy-version without --set-as-default")
			}
			err := r.change(model.Policy, r.text("policy-arn"), r.taken("policy=policy-document"))
			return record{{"PolicyVersion", version(r.Attrs(model.Policy, r.text("policy-arn")))}}, err
		}},
		"list-entities-for-policy": {"policy-arn!", func(r *request) (record, error) {
			var lists record
			for _, kind := range []string{"group", "user", "role"} {
				key := operationOf(kind)
				lists = lists.with("Policy"+key+"s", each(r.Where(model.AttachmentType(kind), "policy_arn", r.text("policy-arn")), func(o *model.Object) record {
					return fields(r.Attrs("aws_iam_"+kind, o.Attrs.Text(kind)), model.Words(key+"Name=name "+key+"Id=unique_id"))
				}))
			}
			_, err := r.entity(model.Policy, "policy-arn")
			return lists, err
		}},
		"add-role-to-instance-profile": {profileAndRole, func(r *request) (record, error) {
			if r.Attrs(model.Profile, r.text("instance-profile-name")).Text("role") != "" {
				return nil, model.Faultf("LimitExceeded", "An instance profile can hold only one role")
			}
			return nil, r.change(model.Profile, r.text("instance-profile-name"), r.taken("role=role-name"))
		}},
		"remove-role-from-instance-profile": {profileAndRole, func(r *request) (record, error) {
			name := r.text("instance-profile-name")
			if r.Attrs(model.Profile, name).Text("role") != r.text("role-name") {
				return nil, model.Faultf("NoSuchEntity", "The role %s is not in the instance profile %s", r.text("role-name"), name)
			}
			return nil, r.change(model.Profile, name, attrs{"role": nil})
		}},
		"list-instance-profiles-for-role": {"role-name!", func(r *request) (record, error) {
			_, err := r.Need(model.Role, r.text("role-name"))
			return record{{"InstanceProfiles", each(r.Where(model.Profile, "role", r.text("role-name")), func(o *model.Object) record { return profileShape(r, o.Attrs) })}}, err
		}},
	}
}

func (r *request) managedPolicy(arn string) attrs {
	folder, name := path.Split(strings.TrimPrefix(arn, model.ManagedPrefix))
	return attrs{"name": name, "path": folder, "arn": arn, "version": 1, "attachment_count": r.AttachmentCount(arn)}
}

func listPolicies(r *request) (record, error) {
	scope := cmp.Or(r.text("scope"), "All")
	if !model.Words("All AWS Local").Has(scope) {
		return nil, model.Faultf("ValidationError", "The scope must be All, AWS or Local")
	}
	var all []attrs
	if scope != "AWS" {
		all = r.DescribeAll(model.Policy)
	}
	if scope != "Local" {
		for _, name := range facts.ManagedPolicies.Names() {
			all = append(all, r.managedPolicy(model.ManagedPrefix+name))
		}
	}
	all = slices.DeleteFunc(all, func(policy attrs) bool { return r.given.Bool("only-attached") && policy.Int("attachment_count") == 0 })
	return record{{"Policies", each(r.underPath(all), func(policy attrs) record { return policyShape(r, policy) })}}, nil
}

func (r record) bounded(identity attrs) record {
	if arn := identity.Text("permissions_boundary"); arn != "" {
		return r.with("PermissionsBoundary", record{{"PermissionsBoundaryType", "Policy"}, {"PermissionsBoundaryArn", arn}})
	}
	return r
}

func userShape(_ *request, user attrs) record {
	return fields(user, "Path=path UserName=name UserId=unique_id Arn=arn CreateDate=create_date@").bounded(user).tagged(user)
}

func roleShape(_ *request, role attrs) record {
	return fields(role, "Path=path RoleName=name RoleId=unique_id Arn=arn CreateDate=create_date@").
		with("AssumeRolePolicyDocument", json.RawMessage(role.Text("assume_role_policy"))).
		and(role, "Description=description MaxSessionDuration=max_session_duration").bounded(role).tagged(role)
}

func profileShape(r *request, profile attrs) record {
	roles := each(profile.Texts("role"), func(name string) record { return roleShape(r, r.Attrs(model.Role, name)) })
	return fields(profile, "Path=path InstanceProfileName=name InstanceProfileId=unique_id Arn=arn CreateDate=create_date@").with("Roles", roles).tagged(profile)
}

func policyShape(_ *request, policy attrs) record {
	return fields(policy, "PolicyName=name PolicyId=policy_id Arn=arn Path=path").with("DefaultVersionId", "v"+policy.Text("version")).
		and(policy, "AttachmentCount=attachment_count").with("IsAttachable", true).and(policy, "Description=description CreateDate=create_date@").tagged(policy)
}
