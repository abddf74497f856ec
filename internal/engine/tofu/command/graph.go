package command

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/engine/tofu/states"
)

func (s *session) graph() int {
	kind := s.flags.String("type", "", "with plan, draw every node")
	s.variableFlags()
	if !s.parse(0, 0) {
		return s.status
	}
	if *kind != "" && (*kind != "plan" || s.style.Terraform) {
		return s.fail(diag.Unsupported(nil, "graph -type="+*kind, ""))
	}
	root, ok := s.load()
	if !ok || !s.installed(root, states.New()) {
		return 1
	}
	e, diags := s.newEngine(root)
	if i := slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError }); i >= 0 && (s.style.Terraform || !strings.HasPrefix(diags[i].Summary, "Cycle")) {
		return s.fail(diags)
	}
	if s.style.Terraform {
		s.printf("%s", render.ResourceGraph(e))
	} else {
		s.printf("%s", render.PlanGraph(e))
	}
	return 0
}
