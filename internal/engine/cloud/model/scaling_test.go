package model

import (
	"slices"
	"testing"

	"labctl/internal/engine/cloud/account"
)

func TestOnlyAGroupWithInstanceRefreshReplacesItsInstances(t *testing.T) {
	for refreshes, want := range map[bool][]string{false: {"t3.micro"}, true: {"t3.small"}} {
		var got []string
		err := Transact(t.Context(), account.New(account.Memory()), "us-east-1", func(s *Store) error {
			image := s.Find(Image, "architecture", "x86_64")
			template, err := s.Create(Template, Attrs{"name": "web", "image_id": image.ID, "instance_type": "t3.micro"})
			if err != nil {
				return err
			}
			version := func(n string) Attrs {
				return Attrs{"launch_template": one(Attrs{"id": template.ID, "name": "web", "version": n})}
			}
			group := version("1").With(Attrs{"name": "web", "min_size": 1, "max_size": 1, "availability_zones": []string{"us-east-1a"}})
			if refreshes {
				group["instance_refresh"] = one(Attrs{"strategy": "Rolling"})
			}
			if _, err := s.Create(ScalingGroup, group); err != nil {
				return err
			}
			if _, err := s.Update(Template, template.ID, Attrs{"instance_type": "t3.small"}); err != nil {
				return err
			}
			_, err = s.Update(ScalingGroup, "web", version("2"))
			got = collect(s.List(Instance), "instance_type")
			return err
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("with instance_refresh %v, the instances are %v, and not %v (error: %v)", refreshes, got, want, err)
		}
	}
}
