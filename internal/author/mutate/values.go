package mutate

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v4"

	"labctl/internal/base/plaintext"
	"labctl/labs"
)

// mostValues bounds the mutants of one use of a variable that has a value for each host.
const mostValues = 3

// values holds the values that a lab gives each variable, in the order found. An Ansible variable is
// kept as plain text under its name, and an OpenTofu one as HCL under its address, such as var.port.
type values map[string][]string

func (v values) add(name, value string) {
	if value != "" && len(v[name]) < mostValues && !slices.Contains(v[name], value) {
		v[name] = append(v[name], value)
	}
}

// addText keeps a value only if it can be written into YAML and Jinja with no escapes.
func (v values) addText(name, value string) {
	if !strings.ContainsAny(value, "{}'\"\\\n#$") {
		v.add(name, value)
	}
}

// valuesOf reads the values from the lab's commands and the solution's files. Facts and registered
// results are known only at run time, so it has none for them.
func valuesOf(lab *labs.Lab, solution labs.Files) values {
	found := values{}
	for _, step := range lab.Steps {
		found.addOptions(step.Run)
	}
	for _, name := range solution.Paths() {
		text := plaintext.Decode(solution[name].Data)
		switch kindOf(lab, name, text) {
		case scriptFile:
			found.addOptions(text)
		case hclFile:
			found.addHCL(text, path.Ext(name) == ".tfvars")
		case yamlText:
			var document yaml.Node
			if yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) > 0 {
				found.addYAML(document.Content[0], true)
			}
		default:
			found.addInventory(lab, text)
		}
	}
	return found
}

const assignment = `([A-Za-z_]\w*) ?= ?(?:"([^"]*)"|'([^']*)'|([^\s"';]+))`

// addOptions reads -e NAME=VALUE and -var NAME=VALUE.
func (v values) addOptions(commands string) {
	option := regexp.MustCompile(`\s(-e|--extra-vars|--?var)[ =]?["']?` + assignment)
	for _, match := range option.FindAllStringSubmatch(commands, -1) {
		if value := strings.Join(match[3:], ""); strings.HasSuffix(match[1], "-var") {
			v.add("var."+match[2], strconv.Quote(value))
		} else {
			v.addText(match[2], value)
		}
	}
}

// addInventory reads the variables of an INI inventory, and the names that it gives the lab's nodes.
func (v values) addInventory(lab *labs.Lab, text string) {
	setting := regexp.MustCompile(assignment)
	for _, line := range codeLines(text) {
		for _, match := range setting.FindAllStringSubmatch(line, -1) {
			v.addText(match[1], strings.Join(match[2:], ""))
		}
		host := strings.Fields(line)[0]
		for name, node := range lab.Nodes {
			if host == name || slices.Contains(node.Aliases, host) {
				v.addText("inventory_hostname", host)
				v.addText("ansible_hostname", name)
			}
		}
	}
}

// addYAML reads a file of variables, a YAML inventory, or the vars of plays and tasks.
func (v values) addYAML(node *yaml.Node, holdsVariables bool) {
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			v.addYAML(item, false)
		}
	}
	for key, value := range pairs(node) {
		if holdsVariables {
			v.addVariable(key.Value, value)
		}
		v.addYAML(value, holdsVariables || key.Value == "vars")
	}
}

func (v values) addVariable(name string, value *yaml.Node) {
	if value.Kind == yaml.ScalarNode {
		v.addText(name, value.Value)
	}
	for key, inner := range pairs(value) {
		v.addVariable(name+"."+key.Value, inner)
	}
}

// addHCL reads a .tfvars file, or the defaults of variables and the constant arguments of resources.
func (v values) addHCL(text string, isTfvars bool) {
	body := parseHCL(text)
	if body == nil {
		return
	}
	add := func(address string, attribute *hclsyntax.Attribute) {
		if attribute == nil {
			return
		}
		if source := sourceOf(text, attribute.Expr.Range()); len(attribute.Expr.Variables()) == 0 && !strings.Contains(source, "\n") {
			v.add(address, source)
		}
	}
	for name, attribute := range body.Attributes {
		if isTfvars {
			add("var."+name, attribute)
		}
	}
	for _, block := range body.Blocks {
		address := strings.Join(block.Labels, ".")
		switch block.Type {
		case "variable":
			add("var."+address, block.Body.Attributes["default"])
		case "resource":
			for name, attribute := range block.Body.Attributes {
				add(address+"."+name, attribute)
			}
		}
	}
}

// hardCodeJinja replaces each {{ NAME }} with the variable's value, and NAME in {{ NAME | filter }} too.
func (v values) hardCodeJinja(text string) []edit {
	use := regexp.MustCompile(`\{\{\s*([A-Za-z_][\w.]*)\s*(\}\}|\|)`)
	var edits []edit
	for offset, line := range codeLines(text) {
		for _, at := range use.FindAllStringSubmatchIndex(line, -1) {
			name := line[at[2]:at[3]]
			for _, value := range v[name] {
				e := edit{offset + at[0], offset + at[1], value, "write " + brief(value) + " for " + name}
				if line[at[4]] == '|' {
					e.start, e.end, e.text = offset+at[2], offset+at[3], jinjaLiteral(value, line[:at[0]])
				}
				edits = append(edits, e)
			}
		}
	}
	return edits
}

// jinjaLiteral quotes a value with the kind of quote that is not open already.
func jinjaLiteral(value, before string) string {
	if _, err := strconv.Atoi(value); err == nil && value[0] != '0' {
		return value
	}
	if strings.Count(before, "'")%2 == 1 {
		return `"` + value + `"`
	}
	return "'" + value + "'"
}

// hardCodeHCL replaces each use of a variable, or of a resource's constant argument, with its value.
func (v values) hardCodeHCL(text string) []edit {
	body := parseHCL(text)
	if body == nil {
		return nil
	}
	uses := map[int]hcl.Range{}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if use, isReference := node.(*hclsyntax.ScopeTraversalExpr); isReference {
			uses[use.Range().Start.Byte] = use.Range()
		}
		return nil
	})
	var edits []edit
	for _, start := range slices.Sorted(maps.Keys(uses)) {
		name := sourceOf(text, uses[start])
		for _, value := range v[name] {
			edits = append(edits, edit{start, uses[start].End.Byte, value, "write " + brief(value) + " for " + name})
		}
	}
	return edits
}
