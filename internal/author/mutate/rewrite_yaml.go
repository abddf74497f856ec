package mutate

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"labctl/labs"
)

const builtinPrefix = "ansible.builtin."

// Modules of ansible.builtin. keyValueModules take every option as text too; otherModules read key=value differently.
const (
	keyValueModules = "apt apt_key apt_repository assemble blockinfile copy cron dnf dpkg_selections fetch file find get_url getent git " +
		"group hostname known_hosts lineinfile package pip replace service slurp stat systemd systemd_service sysvinit tempfile template " +
		"unarchive uri user wait_for yum_repository"
	otherModules = "add_host assert command debug fail group_by import_role import_tasks include_role include_tasks include_vars meta " +
		"package_facts pause ping raw script service_facts set_fact setup shell"
)

func listed(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// playbook is a parsed playbook or file of tasks, which a rewrite changes in place.
type playbook struct {
	top     *yaml.Node
	file    string
	isFixed func(name string) bool
	added   labs.Files
}

// rewriteYAML applies each rewrite to a fresh copy of a playbook, or of a file of tasks or handlers.
func rewriteYAML(file, text string, isFixed func(name string) bool) []Mutant {
	var rewrites []Mutant
	for _, rewrite := range []struct {
		what  string
		apply func(*playbook)
	}{
		{"rename the tasks", (*playbook).renameTasks},
		{"use short module names", (*playbook).shortenModules},
		{"use full module names", (*playbook).qualifyModules},
		{"write the options as key=value", (*playbook).useKeyValue},
		{"put the tasks in a block", (*playbook).wrapInBlock},
		{"move the tasks to a role", (*playbook).moveToRole},
	} {
		var document yaml.Node
		if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.SequenceNode {
			return nil
		}
		p := &playbook{top: document.Content[0], file: file, isFixed: isFixed}
		before := dump(p.top)
		rewrite.apply(p)
		if after := dump(p.top); after != before {
			rewrites = append(rewrites, Mutant{What: rewrite.what, After: after, added: p.added})
		}
	}
	return rewrites
}

func dump(node *yaml.Node) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(node) // what was parsed can be written
	_ = encoder.Close()
	return text.String()
}

// pairs yields the keys and values of a mapping, and nothing for any other node.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

func valueOf(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(mapping) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// tasksIn lists the tasks of a list of plays or tasks, with those of its blocks and handlers.
func tasksIn(list *yaml.Node) []*yaml.Node {
	var tasks []*yaml.Node
	for _, item := range list.Content {
		if key, _ := moduleOf(item); key != nil && valueOf(item, "hosts") == nil {
			tasks = append(tasks, item)
		}
		for key, value := range pairs(item) {
			if holdsTasks(key.Value) && value.Kind == yaml.SequenceNode {
				tasks = append(tasks, tasksIn(value)...)
			}
		}
	}
	return tasks
}

// moduleOf finds a task's module and its options. The key is nil if there is none that is known.
func moduleOf(task *yaml.Node) (key, options *yaml.Node) {
	for key, value := range pairs(task) {
		if strings.Contains(key.Value, ".") || listed(keyValueModules, key.Value) || listed(otherModules, key.Value) {
			return key, value
		}
	}
	return nil, nil
}

func (p *playbook) renameTasks() {
	tasks, renamed := tasksIn(p.top), map[string]string{}
	for _, task := range tasks {
		if name := valueOf(task, "name"); name != nil && !p.isFixed(name.Value) {
			if renamed[name.Value] == "" {
				renamed[name.Value] = fmt.Sprintf("Renamed %d in %s", len(renamed)+1, p.file)
			}
			name.SetString(renamed[name.Value])
		}
	}
	for _, task := range tasks {
		for key, value := range pairs(task) {
			for _, handler := range append([]*yaml.Node{value}, value.Content...) {
				if (key.Value == "notify" || key.Value == "listen") && renamed[handler.Value] != "" {
					handler.SetString(renamed[handler.Value])
				}
			}
		}
	}
}

func (p *playbook) shortenModules() {
	for _, task := range tasksIn(p.top) {
		key, _ := moduleOf(task)
		key.Value = strings.TrimPrefix(key.Value, builtinPrefix)
	}
}

func (p *playbook) qualifyModules() {
	for _, task := range tasksIn(p.top) {
		if key, _ := moduleOf(task); !strings.Contains(key.Value, ".") {
			key.Value = builtinPrefix + key.Value
		}
	}
}

func (p *playbook) useKeyValue() {
	for _, task := range tasksIn(p.top) {
		key, options := moduleOf(task)
		if text := keyValueText(options); text != "" && listed(keyValueModules, strings.TrimPrefix(key.Value, builtinPrefix)) {
			*options = *scalar(text)
		}
	}
}

// keyValueText is empty if some option would mean something else as text.
func keyValueText(options *yaml.Node) string {
	var words []string
	for key, value := range pairs(options) {
		decimalMode := key.Value == "mode" && value.Style == 0 && strings.IndexAny(value.Value, "123456789") == 0
		if value.Kind != yaml.ScalarNode || value.ShortTag() == "!!null" || decimalMode || strings.ContainsAny(value.Value, `"'\`) {
			return ""
		}
		text := strings.ReplaceAll(value.Value, "\n", `\n`)
		if text == "" || strings.ContainsAny(text, " \t\\=") {
			text = `"` + text + `"`
		}
		words = append(words, key.Value+"="+text)
	}
	return strings.Join(words, " ")
}

func (p *playbook) wrapInBlock() {
	for _, play := range p.top.Content {
		if tasks := valueOf(play, "tasks"); tasks != nil && len(tasks.Content) > 0 {
			inner := *tasks
			tasks.Content = []*yaml.Node{{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar("block"), &inner}}}
		}
	}
}

// moveToRole makes a role of each play's tasks, unless the play has roles already or a task loads a file beside the playbook.
func (p *playbook) moveToRole() {
	loadsFile := func(task *yaml.Node) bool {
		key, _ := moduleOf(task)
		return listed("import_tasks include_tasks include_vars", strings.TrimPrefix(key.Value, builtinPrefix))
	}
	p.added = labs.Files{}
	for i, play := range p.top.Content {
		for key, tasks := range pairs(play) {
			if key.Value != "tasks" || len(tasks.Content) == 0 || valueOf(play, "roles") != nil || slices.ContainsFunc(tasksIn(tasks), loadsFile) {
				continue
			}
			role := fmt.Sprintf("moved_%d", i+1)
			p.added[path.Join(path.Dir(p.file), "roles", role, "tasks/main.yml")] = labs.File{Data: []byte(dump(tasks))}
			key.Value = "roles"
			*tasks = yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{scalar(role)}}
		}
	}
}
