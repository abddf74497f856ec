package awscmd

import (
	"cmp"
	"fmt"
	"slices"

	"labctl/internal/engine/cloud/model"
)

func templateCommands() commands {
	const named model.Words = "launch-template-id launch-template-name"
	shape := func(_ *request, template attrs) record {
		return fields(template, "LaunchTemplateId=id LaunchTemplateName=name").with("CreatedBy", model.CallerARN).
			and(template, "DefaultVersionNumber=default_version LatestVersionNumber=latest_version").tagged(template)
	}
	find := func(r *request) (attrs, error) {
		if found := cmp.Or(r.Get(model.Template, r.text("launch-template-id")), r.Find(model.Template, "name", r.text("launch-template-name"))); found != nil {
			return found.Attrs, nil
		}
		return nil, model.Lookup(model.Template).NotFound(r.text("launch-template-id") + r.text("launch-template-name"))
	}
	return commands{
		"describe-launch-templates": describing(model.Template, "LaunchTemplates", "launch-template-ids=id launch-template-names=name", shape),
		"create-launch-template": {"launch-template-name! version-description launch-template-data{ImageId,InstanceType,KeyName,SecurityGroupIds,UserData}!" + taggedAtOnce, func(r *request) (record, error) {
			data := r.given.Map("launch-template-data")
			template, err := r.create(model.Template, r.taken("name=launch-template-name description=version-description").With(attrs{
				"image_id": data["ImageId"], "instance_type": data["InstanceType"], "key_name": data["KeyName"], "user_data": data["UserData"], "vpc_security_group_ids": data.Texts("SecurityGroupIds"),
			}))
			return record{{"LaunchTemplate", shape(r, template)}}, err
		}},
		"delete-launch-template": {named, func(r *request) (record, error) {
			template, err := find(r)
			if err != nil {
				return nil, err
			}
			return record{{"LaunchTemplate", shape(r, template)}}, r.Delete(model.Template, template.Text("id"), nil)
		}},
		"describe-launch-template-versions": {named + " versions...", func(r *request) (record, error) {
			template, err := find(r)
			versions, wanted := []record{}, r.texts("versions")
			for i, version := range template.Blocks("versions") {
				isDefault, isLatest := i+1 == template.Int("default_version"), i+1 == template.Int("latest_version")
				if wanted == nil || slices.Contains(wanted, fmt.Sprint(i+1)) || isDefault && slices.Contains(wanted, "$Default") || isLatest && slices.Contains(wanted, "$Latest") {
					data := fields(version, "ImageId=image_id InstanceType=instance_type KeyName=key_name UserData=user_data")
					if groups := version.Texts("vpc_security_group_ids"); groups != nil {
						data = data.with("SecurityGroupIds", groups)
					}
					versions = append(versions, fields(template, "LaunchTemplateId=id LaunchTemplateName=name").with("VersionNumber", i+1).with("DefaultVersion", isDefault).with("LaunchTemplateData", data))
				}
			}
			return record{{"LaunchTemplateVersions", versions}}, err
		}},
	}
}
