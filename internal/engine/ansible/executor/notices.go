package executor

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/templar"
	"labctl/internal/engine/ansible/version"
	"labctl/internal/protocol/event"
)

// notices is what a job's templates came across, apart from their values.
type notices struct {
	warnings     []string
	deprecations []templar.Deprecation
	secrets      []jinja.Value
}

// describedScope is what a scope of the package vars knows about its variables.
type describedScope interface {
	Deprecation(name string) (templar.Deprecation, bool)
	Secrets(name string) []jinja.Value
}

// notingEnv returns the run's environment for templates, changed to keep its notices in n. They are shown at a task.
func (r *Runner) notingEnv(n *notices, at event.Position) *templar.Env {
	env := *r.vars.Env
	env.Warn = func(err error) {
		r.Report.Warn(err)
		n.warn(err.Error())
	}
	env.Deprecate = func(d templar.Deprecation) {
		if !slices.Contains(n.deprecations, d) && r.Config.Version.Has(version.RegistersNotices) {
			n.deprecations = append(n.deprecations, d)
			r.showDeprecation(d, at)
		}
	}
	r.noteSecrets(&env, n)
	noteSecret := env.Use
	env.Use = func(scope jinja.Scope, name string) {
		noteSecret(scope, name)
		if described, ok := scope.(describedScope); ok {
			if d, isDeprecated := described.Deprecation(name); isDeprecated {
				env.Deprecate(d)
			}
		}
	}
	return &env
}

func (r *Runner) showDeprecation(d templar.Deprecation, at event.Position) {
	if r.Config.DeprecationWarnings && r.Config.Version.Has(version.RegistersNotices) {
		r.Report.Deprecate(diag.Errorf(at, "%s This feature will be removed from ansible-core version %s.", d.Message, d.Removal).WithCure("%s", d.Instead))
	}
}

// noteSecrets makes an environment keep in n each secret that a template reads. Only events need them.
func (r *Runner) noteSecrets(env *templar.Env, n *notices) {
	env.Use = func(scope jinja.Scope, name string) {
		if described, ok := scope.(describedScope); ok && r.Call.Lab != nil {
			n.secrets = append(n.secrets, described.Secrets(name)...)
		}
	}
	env.Decrypt = func(ciphertext string) (string, error) {
		text, err := r.YAML.Decrypt(ciphertext)
		n.secrets = append(n.secrets, strings.TrimSpace(text))
		return text, err
	}
}

func (n *notices) warn(text string) {
	if !slices.Contains(n.warnings, text) {
		n.warnings = append(n.warnings, text)
	}
}

// addTo puts the warnings and deprecations in a task's result.
func (n *notices) addTo(data *jinja.Dict) {
	if len(n.warnings) > 0 && !data.Has("warnings") {
		data.Set("warnings", jinja.ListOf(n.warnings))
	}
	if len(n.deprecations) == 0 {
		return
	}
	list := jinja.NewList()
	for _, d := range n.deprecations {
		list.Append(jinja.DictOf("msg", d.Message, "collection_name", "ansible.builtin", "version", d.Removal,
			"deprecator", jinja.DictOf("resolved_name", "ansible.builtin", "type", nil)))
	}
	data.Set("deprecations", list)
}

// shortestSecret keeps values such as "no" or "80" from being masked inside other words.
const shortestSecret = 4

// mask hides the secrets in a message.
func (n *notices) mask(message string) string {
	texts := jinja.Texts(jinja.Tuple(n.secrets))
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	for _, text := range texts {
		if secret := strings.TrimSpace(text); len(secret) >= shortestSecret {
			message = strings.ReplaceAll(message, secret, "********")
		}
	}
	return message
}

// secretIfTainted marks variables as secret if the job that sets them read a secret, or has no_log.
func (j *job) secretIfTainted(variables *jinja.Dict, r *result) *jinja.Dict {
	if r.NoLog || len(j.notices.secrets) > 0 {
		return variables.AsSecret()
	}
	return variables
}
