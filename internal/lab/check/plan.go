package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"labctl/internal/protocol/event"
)

type plan struct {
	Common
	File    string   `toml:"file" doc:"Chooses the plan saved under this name. Without stage, it may have been saved in an earlier step."`
	Stage   string   `toml:"stage" enum:"planned,shown,applied" doc:"Chooses a plan that was worked out (by apply too), read by show, or carried out."`
	Any     bool     `toml:"any" doc:"Any chosen plan of the step may fit. The default is that the last one must."`
	Mode    string   `toml:"mode" enum:"normal,destroy,refresh-only" doc:"The plan's mode."`
	Refresh *bool    `toml:"refresh" doc:"Whether it read the real objects first; false means -refresh=false."`
	Empty   *bool    `toml:"empty" doc:"Whether it says \"No changes\"."`
	Targets []string `toml:"targets" doc:"Exactly these -target addresses; [] means none."`
	Create  []string `toml:"create" doc:"Exactly these addresses are to be created; [] means none."`
	Update  []string `toml:"update" doc:"Exactly these are to be updated in place."`
	Replace []string `toml:"replace" doc:"Exactly these are to be replaced."`
	Delete  []string `toml:"delete" doc:"Exactly these are to be destroyed."`
	Import  []string `toml:"import" doc:"Exactly these are to be imported."`
	Drift   []string `toml:"drift" doc:"The refresh found exactly these changed or deleted."`
}

func (p *plan) Validate(lab Outline) {
	if p.File == "" || p.Stage != "" {
		lab.Command(&p.Common)
	}
}

func (p *plan) subject() string {
	subject := "the plan"
	if p.File != "" {
		subject += " " + p.File
	}
	if p.Stage == string(event.TofuShown) || p.Stage == string(event.TofuApplied) {
		subject += " that was " + p.Stage
	}
	return subject
}

func (p *plan) Describe() string { return p.subject() + " is as this step asks" }

func (p *plan) chosen(scene *Scene) []*event.TofuPlan {
	runs, stage := scene.Step.Runs, event.TofuStage(p.Stage)
	if p.File != "" && stage == "" {
		runs, stage = scene.Nodes.History(), event.TofuPlanned
	}
	return slices.DeleteFunc(plansOf(runs...), func(made *event.TofuPlan) bool {
		// Looking at an old plan does not make it the step's last.
		return p.File != "" && made.File != resolve(p.File) || stage != "" && made.Stage != stage || stage == "" && made.Stage == event.TofuShown
	})
}

func (p *plan) Judge(_ context.Context, scene *Scene) (Verdict, error) {
	plans := p.chosen(scene)
	if len(plans) == 0 {
		verb := map[string]string{"shown": "shown", "applied": "applied"}[p.Stage]
		switch {
		case p.File != "" && verb == "":
			return fail("No plan was saved as %s. Give tofu plan -out=%[1]s.", p.File)
		case p.File != "":
			return fail("The saved plan %s was not %s in this step.", p.File, verb)
		case verb == "":
			verb = "made"
		}
		return fail("No plan was %s in this step. %s", verb, onlyRealRuns)
	}
	if !p.Any {
		plans = plans[len(plans)-1:]
	}
	// Of several plans, the nearest miss is the one that was meant.
	var nearest []string
	for _, made := range plans {
		faults := p.faults(made)
		if len(faults) == 0 {
			return pass()
		}
		if nearest == nil || len(faults) <= len(nearest) {
			nearest = faults
		}
	}
	return fail("%s %s.", capital(p.subject()), strings.Join(nearest[:min(len(nearest), 2)], ", and "))
}

func (p *plan) faults(made *event.TofuPlan) []string {
	var faults []string
	add := func(wrong bool, fault string) {
		if wrong && fault != "" {
			faults = append(faults, fault)
		}
	}
	add(made.Failed, "ended in an error")
	if p.Secret {
		add(p.Mode != "" && p.Mode != made.Mode, "should not be a "+made.Mode+" plan")
	} else {
		add(p.Mode != "" && p.Mode != made.Mode, fmt.Sprintf("should be a %s plan, not a %s one", p.Mode, made.Mode))
	}
	if p.Refresh != nil {
		add(*p.Refresh && !made.Refreshed, "was made without reading the real objects")
		add(!*p.Refresh && made.Refreshed, "should be made without reading the real objects")
	}
	add(true, setFault("target", made.Targets, p.Targets, p.Secret))
	add(p.Targets != nil && len(made.Excludes) > 0, "should exclude nothing")
	acted := map[string][]string{}
	for _, change := range made.Changes {
		acted[change.Action] = append(acted[change.Action], change.Address)
		if change.Imported {
			acted["import"] = append(acted["import"], change.Address)
		}
	}
	var drifted []string
	for _, change := range made.Drift {
		drifted = append(drifted, change.Address)
	}
	add(true, setFault("find drift in", drifted, p.Drift, p.Secret))
	for _, action := range []struct {
		name string
		want []string
	}{{"create", p.Create}, {"update", p.Update}, {"replace", p.Replace}, {"delete", p.Delete}, {"import", p.Import}} {
		add(true, setFault(action.name, acted[action.name], action.want, p.Secret))
	}
	if p.Empty != nil {
		add(*p.Empty && !made.Empty, `should say "No changes", but has some`)
		add(!*p.Empty && made.Empty, `should have changes, but says "No changes"`)
	}
	return faults
}
