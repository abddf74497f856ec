package command

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"labctl/internal/event"
	"labctl/internal/suggest"
	"labctl/internal/tofu/config"
	"labctl/internal/tofu/diag"
	"labctl/internal/tofu/engine"
	"labctl/internal/tofu/files"
	"labctl/internal/tofu/jsonout"
	"labctl/internal/tofu/marks"
	"labctl/internal/tofu/render"
	"labctl/internal/tofu/states"
)

func (s *session) validate() int {
	asJSON := s.flags.Bool("json", false, "print JSON")
	s.ignore("no-tests")
	s.variableFlags()
	if !s.parse(0, 1) {
		return s.status
	}
	if len(s.args) == 1 {
		if err := os.Chdir(s.args[0]); err != nil {
			return s.trouble("Failed to read module directory", err)
		}
	}
	root, ok := s.load()
	if ok = ok && s.installed(root, states.New()); ok {
		_, ok = s.validEngine(root)
	}
	switch warned := len(s.pending) > 0; {
	case *asJSON:
		s.printJSON(jsonout.Validation(s.take(), s.loader.Files), true)
	case ok && warned:
		s.flush()
		s.printf("\n%s The configuration is valid, but there were some validation warnings\nas shown above.\n\n", s.style.Paint(render.Success, "Success!"))
	case ok:
		s.printf("%s The configuration is valid.\n", s.style.Paint(render.Success, "Success!"))
	}
	if !ok {
		return 1
	}
	return 0
}

func (s *session) show() int {
	asJSON := s.flags.Bool("json", false, "print JSON")
	path, reveal := new(string), s.revealFlag()
	if !s.style.Terraform {
		s.flags.StringVar(path, "plan", "", "show the plan in this `file`")
		s.ignore("state")
		s.variableFlags()
	}
	if !s.parse(0, 1) {
		return s.status
	}
	if len(s.args) == 1 {
		*path = s.args[0]
	}
	if *path == "" {
		state, ok := s.stateOnly(false)
		if !ok {
			return 1
		}
		return s.showState(state, *asJSON, *reveal)
	}
	data, err := files.Read(*path)
	if err != nil {
		return s.trouble("Failed to read the given file as a state or plan file", err)
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		state, ok := s.openPath(*path, false)
		if !ok {
			return 1
		}
		return s.showState(state, *asJSON, *reveal)
	}
	r, _, diags := s.readPlan(*path, data)
	if diags != nil {
		if !diag.Is(diags[0], diag.Lacking) {
			diags[0].Summary = "Failed to read the given file as a state or plan file"
		}
		return s.fail(diags)
	}
	if *reveal {
		return s.fail(diag.Unsupported(nil, "the flag -show-sensitive for a plan", "show -json has the values."))
	}
	s.emitPlan(event.TofuShown, r.engine, r.plan, r.file, r.plan.Errored)
	if *asJSON {
		return s.printDocument(jsonout.Plan(r.plan, r.engine))
	}
	s.printPlan(r.plan)
	return 0
}

func (s *session) revealFlag() *bool {
	if s.style.Terraform {
		return new(bool)
	}
	return s.flags.Bool("show-sensitive", false, "print sensitive values too")
}

func (s *session) printDocument(document jsonout.Object, diags hcl.Diagnostics) int {
	if diags != nil {
		return s.fail(diags)
	}
	return s.printJSON(document, false)
}

func revealed(outputs map[string]states.Output, reveal bool) map[string]states.Output {
	for name, output := range outputs {
		outputs[name] = states.Output{Value: output.Value, Sensitive: output.Sensitive && !reveal}
	}
	return outputs
}

func (s *session) showState(state opened, asJSON, reveal bool) int {
	switch {
	case asJSON:
		return s.printDocument(jsonout.State(state.State, s.style.Dialect))
	case !state.store.Exists():
		s.printf("No state.\n")
	case state.Len()+len(state.Outputs) == 0:
		s.printf("The state file is empty. No resources are represented.\n")
	}
	for i, object := range state.Objects() {
		if i > 0 {
			s.printf("\n")
		}
		if !s.showObject(object, reveal) {
			return 1
		}
	}
	if len(state.Outputs) > 0 {
		s.printf("\n\nOutputs:\n\n%s", s.style.StateOutputs(revealed(state.Outputs, reveal)))
	}
	return 0
}

func (s *session) showObject(object states.Object, reveal bool) bool {
	value, diags := engine.ValueOf(object)
	if !s.keep(diags) {
		return false
	}
	if reveal {
		value = marks.Strip(value)
	}
	s.printf("%s", s.style.Object(object, value))
	return true
}

func (s *session) output() int {
	asJSON, raw := s.flags.Bool("json", false, "print JSON"), s.flags.Bool("raw", false, "print one string, number or bool as it is")
	reveal := s.revealFlag()
	s.statePathFlag()
	s.variableFlags()
	if !s.parse(0, 1) {
		return s.status
	}
	if *raw && *asJSON {
		return s.fail(diag.Error(nil, "Invalid output format", "Choose -raw or -json."))
	}
	if *raw && len(s.args) == 0 {
		return s.fail(diag.Error(nil, "Output name required", "-raw prints one output. Name it."))
	}
	state, ok := s.stateOnly(false)
	switch {
	case !ok:
		return 1
	case len(s.args) == 0 && *asJSON:
		return s.printJSON(jsonout.Outputs(state.Outputs, true), true)
	case len(state.Outputs) == 0 && !*asJSON:
		s.keep(diag.Warning(nil, "No outputs found", "The state holds no output. An output block gets its value at the next apply."))
		return 0
	case len(s.args) == 0:
		s.printf("%s", render.Outputs(revealed(state.Outputs, *reveal)))
		return 0
	}
	name := s.args[0]
	output, found := state.Outputs[name]
	switch {
	case !found:
		return s.fail(diag.Error(nil, fmt.Sprintf("Output %q not found", name), "The state has no such output; a new one gets there at the next apply.%s", suggest.Hint(name, config.Names(state.Outputs))))
	case *asJSON:
		return s.printJSON(jsonout.Plain(output.Value), false)
	case *raw:
		text, err := convert.Convert(output.Value, cty.String)
		if err != nil || text.IsNull() {
			return s.fail(diag.Error(nil, "Unsupported value for raw output", "%s is a %s, and -raw prints only strings, numbers and bools. Use -json.", name, output.Value.Type().FriendlyName()))
		}
		s.printf("%s", text.AsString())
	default:
		s.printf("%s\n", render.Value(output.Value))
	}
	return 0
}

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

func (s *session) providers() int {
	if !s.parse(0, 0) {
		return s.status
	}
	root, ok := s.load()
	if !ok {
		return 1
	}
	state, ok := s.openState(root, false)
	if _, known := s.needs(root, cmp.Or(state.State, states.New())); !ok || !known {
		return 1
	}
	s.printf("\nProviders required by configuration:\n.\n%s\n", s.providerTree(root, ""))
	stored := map[string]bool{}
	for _, object := range state.Objects() {
		stored[s.style.Source(object.Addr.Resource.Provider())] = true
	}
	if len(stored) > 0 {
		s.printf("Providers required by state:\n\n")
	}
	for _, address := range config.Names(stored) {
		s.printf("    provider[%s]\n\n", address)
	}
	return 0
}

func (s *session) providerTree(m *config.Module, indent string) (tree string) {
	needs := map[string]config.Constraints{}
	for _, need := range m.Needs() {
		needs[need.Name] = append(needs[need.Name], need.Constraints...)
	}
	left := len(needs) + len(m.Calls)
	branch := func(label string) (below string) {
		if left--; left == 0 {
			tree += indent + "└── " + label + "\n"
			return indent + "    "
		}
		tree += indent + "├── " + label + "\n"
		return indent + "│\u00a0\u00a0 "
	}
	for _, name := range config.Names(needs) {
		branch(strings.TrimSpace("provider[" + s.style.Source(name) + "] " + needs[name].String()))
	}
	for _, call := range config.Sorted(m.Calls) {
		below := branch("module." + call.Name)
		tree += s.providerTree(call.Module, below)
	}
	return tree
}
