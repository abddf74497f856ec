package executor

import (
	"cmp"
	"strings"

	"labctl/internal/engine/ansible/callback"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/version"
)

const checkModeMarker = " [CHECK MODE]"

// nameTask templates the task's name with this host's variables, unless it is settled already.
func (j *job) nameTask() error {
	label := j.label()
	switch label.(type) {
	case string, int, float64, bool:
		label = jinja.Str(label)
	default:
		var problems []error
		label, problems = j.templar(j.task, j.scope).TemplateLenient(label)
		for _, problem := range problems {
			problem = diag.At(j.task.PosOf("name"), problem)
			if diag.IsUnsupported(problem) {
				return problem
			}
			j.Report.Warn(problem)
			if j.Config.Version.Has(version.KeepsBrokenNames) {
				label, _ = jinja.Text(j.task.Label())
			}
		}
	}
	if j.turns == nil && !j.task.InListedRole() {
		j.plan.names[j.task] = label
	}
	if !jinja.Truthy(label) {
		label = j.task.DefaultName()
	}
	j.name = strings.TrimSpace(jinja.Str(label))
	if _, isText := label.(string); !isText && j.Config.Version.Has(version.NeedsNamesAsText) {
		j.keepsBanner = true
		j.Report.Warn(diag.Errorf(j.task.PosOf("name"), "This name is a %s, not text, so the banner repeats the last task's name.", jinja.TypeName(label)).
			WithCure("Add a word to it."))
	}
	return nil
}

// label gives the name that is to be templated. Later batches keep the one that the first batch got.
func (j *job) label() jinja.Value {
	if name, settled := j.plan.names[j.task]; settled {
		return name
	}
	label := j.task.Label()
	if text, isText := jinja.Text(label); isText && j.task.Module == "meta" {
		return text
	} else if j.task.Handler { // it is shown under the name by which it is notified
		if name, err := j.Loader.Template(label, j.plan.Play.Play, j.task.Frame); err == nil {
			return name
		}
	}
	return label
}

// announce shows the task's banner. Hosts that run at their own pace share one while they are at the same task.
func (j *job) announce() {
	title := "TASK ["
	if j.task.Handler {
		title = "RUNNING HANDLER ["
	}
	name := j.task.WithRole(j.name)
	if j.keepsBanner {
		name = cmp.Or(j.lastName, name)
	} else {
		j.lastName = name
	}
	title += name + j.shownArguments() + "]" + j.checkMarker()
	if key := title + j.task.At.String(); j.turns == nil || key != j.lastShown {
		j.lastShown = key
		j.Callback.Task(callback.Heading{Title: title, Name: name, At: j.task.At})
	}
}

// shownArguments gives what display_args_to_stdout adds to a task's name.
func (j *job) shownArguments() string {
	if !j.Config.DisplayArgs || j.attempt(j.scope).hidden() {
		return ""
	}
	var words []string
	for name, value := range j.task.Args.All() {
		words = append(words, jinja.Str(name)+"="+jinja.Str(value))
	}
	return " " + strings.Join(words, ", ")
}

func (j *job) checkMarker() string {
	if j.Config.CheckModeMarkers && j.attempt(j.scope).keywords().boolean("check_mode", j.Check) {
		return checkModeMarker
	}
	return ""
}

func (r *Runner) markDryRun() {
	if r.Config.CheckModeMarkers && r.Check {
		r.Callback.Banner("DRY RUN")
	}
}
