package executor

import (
	"slices"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
)

// Tags returns a frame's own tags and those that it inherits, sorted.
func (p *Plan) Tags(f *playbook.Frame) ([]string, error) { return p.tags(f, jinja.Str) }

func (p *Plan) tags(f *playbook.Frame, spell func(jinja.Value) string) ([]string, error) {
	var tags []string
	for _, setter := range f.Setters("tags") {
		given := setter.Own("tags")
		if text, ok := given.(string); ok {
			given = jinja.ListOf(strings.Split(text, ","))
		}
		for _, item := range playbook.Listed(given) {
			item, err := p.runner.Loader.Template(item, p.Play.Play, f)
			if err != nil {
				return nil, diag.At(setter.PosOf("tags"), err)
			}
			for _, tag := range playbook.Listed(item) {
				tags = append(tags, strings.TrimSpace(spell(tag)))
			}
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags), nil
}

// Selected reports whether --tags and --skip-tags let a task run.
func (p *Plan) Selected(task *playbook.Task) (bool, error) {
	tags, err := p.tags(task.Frame, func(tag jinja.Value) string {
		text, _ := tag.(string) // a number is a tag that no option can name
		return text
	})
	return err == nil && selected(tags, p.runner.Config.TagsRun, p.runner.Config.TagsSkip), err
}

func selected(tags, run, skip []string) bool {
	tagged := len(tags) > 0
	if !tagged {
		tags = []string{"untagged"}
	}
	has := slices.Contains[[]string]
	named := func(list []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return has(list, tag) })
	}
	everything := len(run) == 0 || has(run, "all") || tagged && has(run, "tagged")
	switch {
	case !has(tags, "always") && !named(run) && (!everything || has(tags, "never")):
		return false
	case has(skip, "all"):
		return has(tags, "always") && !has(skip, "always")
	}
	return !named(skip) && !(tagged && has(skip, "tagged"))
}
