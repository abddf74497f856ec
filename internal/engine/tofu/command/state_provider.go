package command

import (
	"slices"
	"strings"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
)

func (s *session) stateReplaceProvider() int {
	approved := s.flags.Bool("auto-approve", false, "do not ask before acting")
	s.stateFlags()
	s.variableFlags()
	if !s.parse(2, 2) {
		return s.status
	}
	var full [2]string
	for i, source := range s.args {
		parts := strings.Split(strings.ToLower(source), "/")
		if len(parts) > 3 || slices.Contains(parts, "") || strings.ContainsAny(source, `"\ `) {
			return s.fail(diag.Error(nil, "Invalid provider source string", `%q is no source such as "hashicorp/aws".`, source))
		}
		full[i] = strings.Join(append([]string{s.style.Registry, "hashicorp"}[:3-len(parts)], parts...), "/")
	}
	state, ok := s.existingState(true)
	if !ok {
		return 1
	}
	defer state.close()
	from, to := `["`+full[0]+`"]`, `["`+full[1]+`"]`
	objects := slices.DeleteFunc(state.Objects(), func(o states.Object) bool { return !strings.Contains(o.Provider, from) })
	if len(objects) == 0 {
		s.printf("No matching resources found.\n")
		return 0
	}
	var resources []string
	for _, object := range objects {
		resources = append(resources, addrs.Instance{Module: object.Addr.Module, Resource: object.Addr.Resource}.String())
		object.Provider = strings.Replace(object.Provider, from, to, 1)
		state.Put(object)
	}
	resources = slices.Compact(resources)
	s.printf("%s will perform the following actions:\n\n  %s Updating provider:\n    %s %s\n    %s %s\n\nChanging %d resources:\n\n  %s\n", s.style.Product,
		s.style.Paint(render.Yellow, "~"), s.style.Paint(render.Red, "-"), full[0], s.style.Paint(render.Green, "+"), full[1], len(resources), strings.Join(resources, "\n  "))
	if !*approved {
		answer, err := s.ask("Do you want to make these changes?", "Only 'yes' will be accepted to continue.")
		if err != nil {
			return s.complain("Error asking for approval: %v. In a script, add -auto-approve.", err)
		}
		if answer != "yes" {
			s.printf("Cancelled replacing providers.\n")
			return 0
		}
	}
	s.keepTimedBackup(state)
	if !s.save(state) {
		return 1
	}
	s.printf("\nSuccessfully replaced provider for %d resources.\n", len(resources))
	return 0
}
