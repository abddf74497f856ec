package check

import (
	"context"
	"slices"

	"labctl/internal/base/message"
	"labctl/internal/protocol/event"
)

type plan struct {
	Common
	File    string   `toml:"file" doc:"Chooses the plan saved under this name. Without stage, it may have been saved in an earlier step."`
	Stage   string   `toml:"stage" enum:"planned,shown,applied" doc:"Chooses a plan that was worked out (by apply too), read by show, or carried out."`
	Any     bool     `toml:"any" doc:"Any chosen plan of the step may fit. The default is that the last one must. Several applies in one mode also count together, as one plan."`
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

// subject names the plan that the check is about.
func (p *plan) subject() message.Message {
	noun := either(p.File == "", message.New("check-title.plan"), message.New("check-title.plan-file").With("File", p.File))
	switch event.TofuStage(p.Stage) {
	case event.TofuShown:
		return message.New("check-title.plan-shown").WithMessage("Plan", noun)
	case event.TofuApplied:
		return message.New("check-title.plan-applied").WithMessage("Plan", noun)
	}
	return noun
}

func (p *plan) Summary() message.Message {
	return message.New("check-title.plan-right").WithMessage("Plan", p.subject())
}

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
		return p.missing(), nil
	}
	together := appliedTogether(plans)
	if !p.Any {
		plans = plans[len(plans)-1:]
	}
	if together != nil && (p.Any || plans[0].Stage == event.TofuApplied) {
		plans = append(plans, together)
	}
	// Of several plans, the nearest miss is the one that was meant.
	var nearest []message.Message
	for _, made := range plans {
		faults := p.faults(made)
		if len(faults) == 0 {
			return pass()
		}
		if nearest == nil || len(faults) <= len(nearest) {
			nearest = faults
		}
	}
	return fail(ReasonWrongPlan, nearest[:min(len(nearest), 2)]...)
}

func (p *plan) missing() Verdict {
	switch stage := event.TofuStage(p.Stage); {
	case p.File != "" && stage == event.TofuShown:
		return failure(ReasonToolNotRun, message.New("check-tofu.file-not-shown").With("File", p.File))
	case p.File != "" && stage == event.TofuApplied:
		return failure(ReasonToolNotRun, message.New("check-tofu.file-not-applied").With("File", p.File))
	case p.File != "":
		return failure(ReasonToolNotRun, message.New("check-tofu.not-saved").With("File", p.File))
	case stage == event.TofuShown:
		return notDone(message.New("check-tofu.not-shown"))
	case stage == event.TofuApplied:
		return notDone(message.New("check-tofu.not-applied"))
	}
	return notDone(message.New("check-tofu.no-plan"))
}

// appliedTogether adds up what several applies did, as if one had done it all. It is nil if there were
// not several, or if they did their work in different modes.
func appliedTogether(plans []*event.TofuPlan) *event.TofuPlan {
	applied := slices.DeleteFunc(slices.Clone(plans), func(made *event.TofuPlan) bool { return made.Stage != event.TofuApplied || made.Failed })
	if len(applied) < 2 {
		return nil
	}
	sum := &event.TofuPlan{Stage: event.TofuApplied, Refreshed: true}
	whole := false
	for _, made := range applied {
		if made.Empty {
			continue
		}
		if sum.Mode != "" && sum.Mode != made.Mode {
			return nil
		}
		sum.Mode, sum.Refreshed = made.Mode, sum.Refreshed && made.Refreshed
		sum.Changes, sum.Drift = append(sum.Changes, made.Changes...), append(sum.Drift, made.Drift...)
		sum.Targets, sum.Excludes = append(sum.Targets, without(made.Targets, sum.Targets)...), append(sum.Excludes, made.Excludes...)
		whole = whole || len(made.Targets)+len(made.Excludes) == 0
	}
	if whole {
		sum.Targets, sum.Excludes = nil, nil
	}
	if sum.Mode == "" {
		return nil
	}
	return sum
}

// faults lists the ways in which a plan is not the one that is asked for.
func (p *plan) faults(made *event.TofuPlan) []message.Message {
	var faults []message.Message
	wrong := func(is bool, sentence message.Message) {
		if is {
			faults = append(faults, sentence.WithMessage("Subject", p.subject()))
		}
	}
	compare := func(what message.Message, got, want []string) {
		sentence := setFault(what, got, want, p.Secret)
		wrong(!sentence.IsZero(), sentence)
	}
	wrong(made.Failed, message.New("check-tofu.plan-failed"))
	wrong(p.Mode != "" && p.Mode != made.Mode,
		either(p.Secret, message.New("check-tofu.mode-secret"), message.New("check-tofu.mode").With("Wanted", p.Mode)).With("Got", made.Mode))
	wrong(p.Refresh != nil && *p.Refresh != made.Refreshed, either(made.Refreshed, message.New("check-tofu.refreshed"), message.New("check-tofu.not-refreshed")))
	compare(message.New("check-tofu.target"), made.Targets, p.Targets)
	wrong(p.Targets != nil && len(made.Excludes) > 0, message.New("check-tofu.excludes"))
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
	compare(message.New("check-tofu.drift"), drifted, p.Drift)
	compare(message.New("check-tofu.create"), acted["create"], p.Create)
	compare(message.New("check-tofu.update"), acted["update"], p.Update)
	compare(message.New("check-tofu.replace"), acted["replace"], p.Replace)
	compare(message.New("check-tofu.delete"), acted["delete"], p.Delete)
	compare(message.New("check-tofu.import"), acted["import"], p.Import)
	wrong(p.Empty != nil && *p.Empty != made.Empty, either(made.Empty, message.New("check-tofu.empty"), message.New("check-tofu.has-changes")))
	return faults
}
