package manual

import (
	"slices"
	"testing"

	"github.com/BurntSushi/toml"

	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/yaml"
)

func TestEveryModuleHasAPageWithAnExampleThatFitsIt(t *testing.T) {
	var entries map[string]entry
	if meta, err := toml.Decode(written, &entries); err != nil || len(meta.Undecoded()) > 0 || len(entries) != len(Pages()) {
		t.Errorf("modules.toml has %d entries for %d modules: %v %v", len(entries), len(Pages()), err, meta.Undecoded())
	}
	for _, page := range Pages() {
		loaded, err := yaml.Load([]byte(page.Example), page.Name, yaml.Options{Data: true})
		tasks, _ := jinja.Items(loaded)
		if page.Summary == "" || page.SummaryJa == "" || len(tasks) != 1 || !tasks[0].(*jinja.Dict).Has(page.FullName()) {
			t.Errorf("%s needs en, ja and an example of one task in modules.toml: %v", page.FullName(), err)
			continue
		}
		args, _ := tasks[0].(*jinja.Dict).Value(page.FullName()).(*jinja.Dict)
		for name, value := range args.All() {
			i := slices.IndexFunc(page.Options, func(o Option) bool { return o.Name == name || slices.Contains(o.Aliases, jinja.Str(name)) })
			if i < 0 && page.Name != "set_fact" || i >= 0 && page.Options[i].Choices != nil && !slices.Contains(page.Options[i].Choices, jinja.Str(value)) {
				t.Errorf("the example of %s has %s: %v", page.Name, name, value)
			}
		}
	}
}
