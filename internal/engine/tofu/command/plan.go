package command

import (
	"os"
	"strings"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/engine"
	"labctl/internal/engine/tofu/files"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/render"
	"labctl/internal/protocol/event"
)

// planFlags are the flags of every command that makes a plan.
type planFlags struct {
	destroy, refreshOnly, refresh, json bool
	targets, excludes, replace          []string
	generateTo                          string
	withoutFiles                        bool // no flag: the refresh command works in a folder with no configuration
}

func (s *session) planFlags() *planFlags {
	f := &planFlags{}
	listFile := func(name string, into *[]string) {
		s.flags.Func(name+"-file", "as -"+name+", for each line of a `file`", func(path string) error {
			data, err := files.Read(path)
			for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
				line = strings.TrimSpace(line)
				if line != "" && line[0] != '#' {
					*into = append(*into, line)
				}
			}
			return err
		})
	}
	s.flags.BoolVar(&f.destroy, "destroy", false, "plan to destroy everything")
	s.flags.BoolVar(&f.refreshOnly, "refresh-only", false, "plan only to bring the state up to date")
	s.flags.BoolVar(&f.refresh, "refresh", true, "read the real objects first")
	s.flags.BoolVar(&f.json, "json", false, "print one JSON message a line")
	s.listFlag("target", "take only this `address`, and what it needs", &f.targets)
	s.listFlag("replace", "replace the instance at this `address`", &f.replace)
	if !s.style.Terraform {
		s.listFlag("exclude", "leave out this `address`, and what needs it", &f.excludes)
		listFile("target", &f.targets)
		listFile("exclude", &f.excludes)
		s.flags.BoolVar(&s.concise, "concise", false, "print no status lines")
	}
	s.revealFlag()
	s.parallelismFlag()
	s.stateFlags()
	s.variableFlags()
	s.inputFlag()
	return f
}

// options checks the flags, and starts the JSON stream if that is wanted.
func (s *session) options(f *planFlags) (plans.Options, bool) {
	if f.json {
		s.startStream()
	}
	if s.style.Terraform && s.state.path != "" {
		s.keep(diag.Warning(nil, "Deprecated flag: -state", `Give the file as the path of a backend "local" block.`))
	}
	o := plans.Options{Mode: plans.Normal, SkipRefresh: !f.refresh, GenerateTo: f.generateTo}
	_, noFile := os.Lstat(f.generateTo)
	switch {
	case noFile == nil:
		return o, s.keep(diag.Error(nil, "Target generated file already exists", "-generate-config-out writes only a new file, and %s is there. Give another name.", f.generateTo))
	case f.generateTo != "" && (f.destroy || f.refreshOnly):
		return o, s.keep(diag.Error(nil, "Invalid generate-config-out flag", "Configuration is generated only by a normal plan."))
	case f.destroy && f.refreshOnly:
		return o, s.keep(diag.Error(nil, "Incompatible plan mode options", "A plan either destroys or only refreshes. Choose one."))
	case f.refreshOnly && !f.refresh:
		return o, s.keep(diag.Error(nil, "Incompatible refresh options", "-refresh-only with -refresh=false leaves nothing to do."))
	case f.targets != nil && f.excludes != nil:
		return o, s.keep(diag.Error(nil, "Invalid combination of arguments", "Use -target or -exclude, not both."))
	case f.replace != nil && (f.destroy || f.refreshOnly):
		return o, s.keep(diag.Error(nil, "Unsupported plan mode", "-replace goes only with a normal plan."))
	case f.destroy:
		o.Mode = plans.Destroy
	case f.refreshOnly:
		o.Mode = plans.RefreshOnly
	}
	ok := true
	parse := func(texts []string, what string) (targets []addrs.Target) {
		for _, text := range texts {
			target, diags := addrs.ParseTarget(text)
			if diags == nil && what == "force-replace address" && (target.IsModule() || target.Resource.Mode == addrs.Data) {
				diags = diag.Error(nil, "", "Only an instance of a managed resource can be replaced.")
			}
			if diags != nil {
				ok = s.keep(diag.Error(nil, "Invalid "+what+` "`+strings.ReplaceAll(text, `"`, `\"`)+`"`, "%s", diags[0].Detail))
			}
			targets = append(targets, target)
		}
		return targets
	}
	o.Targets, o.Excludes = parse(f.targets, "target"), parse(f.excludes, "exclude")
	for _, target := range parse(f.replace, "force-replace address") {
		o.Replace = append(o.Replace, addrs.Instance(target))
	}
	return o, ok
}

// run is a plan with what it was made from. Its state is locked until it is closed.
type run struct {
	opened
	engine *engine.Engine
	plan   *plans.Plan
	file   planFile
}

// makePlan loads, checks and plans. A plan that has Errored is returned too.
func (s *session) makePlan(f *planFlags) (r run, ok bool) {
	options, ok := s.options(f)
	if !ok {
		return r, false
	}
	root, ok := s.load()
	if !ok {
		return r, false
	}
	if root.Files == 0 && options.Mode != plans.Destroy && !f.withoutFiles {
		return r, s.keep(noFiles("No configuration files"))
	}
	if r.opened, ok = s.openState(root, true); !ok {
		return r, false
	}
	r.engine, r.plan = s.planWith(root, r.opened, options)
	if r.plan == nil {
		r.close()
	}
	return r, r.plan != nil
}

func (s *session) planWith(root *config.Module, state opened, options plans.Options) (*engine.Engine, *plans.Plan) {
	if !s.installed(root, state.State) {
		return nil, nil
	}
	variables, ok := s.variableValues(root, false)
	if !ok {
		return nil, nil
	}
	if options.GenerateTo != "" && !s.keep(engine.AddImportTargets(root)) {
		return nil, nil
	}
	e, ok := s.validEngine(root)
	if !ok {
		return nil, nil
	}
	s.log(logInfo, "backend: starting Plan operation, in %s mode", options.Mode)
	plan, diags := e.Plan(s.ctx, options, variables, state.State)
	s.keep(diags)
	return e, plan
}

func (s *session) printPlan(plan *plans.Plan) {
	if s.stream != nil {
		s.stream.Plan(plan)
		return
	}
	if s.reveal {
		plan = plan.Revealed()
	}
	s.printf("%s", s.style.Plan(plan))
}

func (s *session) plan() int {
	f := s.planFlags()
	out := s.flags.String("out", "", "save the plan in this `file`")
	s.flags.StringVar(&f.generateTo, "generate-config-out", "", "write into this new `file` a resource block for each import block that has none")
	detailed := s.flags.Bool("detailed-exitcode", false, "exit with 2 if there are changes")
	if !s.parse(0, 0) {
		return s.status
	}
	r, ok := s.makePlan(f)
	if !ok {
		return 1
	}
	defer r.close()
	if r.plan.Generated != nil && !s.writeGenerated(r.plan) {
		return 1
	}
	if *out != "" {
		data, err := s.planFileOf(r).Encode()
		if err == nil {
			err = files.Write(*out, data)
		}
		if err != nil {
			return s.failWith("Failed to write plan file", err)
		}
		r.file = planFile{s.absolute(*out), digest(data)}
	}
	s.emitPlan(event.TofuPlanned, r.engine, r.plan, r.file, r.plan.Errored)
	s.printPlan(r.plan)
	s.flush()
	if r.plan.Generated != nil {
		s.printf("%s\n%s has generated configuration and written it to %s.\n", render.Rule, s.style.Product, f.generateTo)
		s.note("It lists every argument as the object has it now. Read it, and trim it, before you apply.")
	}
	switch {
	case r.plan.Errored:
		return 1
	case r.plan.Empty():
		return 0
	case os.Getenv("TF_IN_AUTOMATION") != "":
	case *out == "":
		s.printf("%s\n", render.Rule)
		s.note("This plan was not saved, so an apply will make its own. -out=FILE saves one.")
	default:
		s.printf("%s\nSaved the plan to: %s\n\n", render.Rule, *out)
		s.note("To carry out just this plan, run:\n    %s apply %q", s.style.Command, *out)
	}
	if *detailed {
		return 2
	}
	return 0
}
