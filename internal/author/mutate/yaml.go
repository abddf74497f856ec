package mutate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// yamlFile gathers the edits of one YAML text. They are made in the text, so that a diff shows only the break.
type yamlFile struct {
	text   string
	starts []int
	edits  []edit
}

// breakYAML drops each play, task, item and key, changes each value, and swaps modules for shell.
func breakYAML(text string) []edit {
	var document yaml.Node
	// The parser counts these characters in its own way, so its positions would not fit the text.
	miscounted := strings.ContainsAny(text, "\r\u0085\u2028\u2029\ufeff")
	if miscounted || yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return breakText(text)
	}
	f := &yamlFile{text: text, starts: lineStarts(text)}
	f.value("tasks", document.Content[0]) // a list at the top holds plays or tasks
	return f.edits
}

func (f *yamlFile) offset(node *yaml.Node) int {
	start := f.starts[min(node.Line, len(f.starts))-1]
	letters := []rune(f.text[start:lineEnd(f.text, start)])
	return start + len(string(letters[:min(node.Column-1, len(letters))]))
}

// end is the offset after the last line of the key or item that starts at an offset.
func (f *yamlFile) end(start int) int {
	indent, isItem := start-strings.LastIndex(f.text[:start], "\n")-1, strings.HasPrefix(f.text[start:], "-")
	first := lineEnd(f.text, start)
	end := first
	for offset, line := range codeLines(f.text[first:]) {
		rest := strings.TrimLeft(line, " ")
		if depth := len(line) - len(rest); depth < indent || depth == indent && (isItem || !strings.HasPrefix(rest, "- ")) {
			break
		}
		end = lineEnd(f.text, first+offset)
	}
	return end
}

func holdsTasks(key string) bool {
	return slices.Contains([]string{"tasks", "pre_tasks", "post_tasks", "handlers", "block", "rescue", "always"}, key)
}

func (f *yamlFile) value(key string, node *yaml.Node) {
	switch node.Kind {
	case yaml.ScalarNode:
		f.scalar(key, node)
	case yaml.MappingNode:
		f.mapping(node, false)
	case yaml.SequenceNode:
		onlyPlay := holdsTasks(key) && node.Column == 1 && len(node.Content) == 1
		for _, item := range node.Content {
			if dash := strings.LastIndex(f.text[:f.offset(item)], "-"); node.Style&yaml.FlowStyle == 0 && dash >= 0 && !onlyPlay {
				f.edits = append(f.edits, dropLines(f.text, dash, f.end(dash), brief(f.text[dash+1:lineEnd(f.text, dash)])))
			}
			if holdsTasks(key) && item.Kind == yaml.MappingNode {
				f.mapping(item, true)
			} else {
				f.value(key, item)
			}
		}
	}
}

func (f *yamlFile) mapping(node *yaml.Node, isTask bool) {
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i].Value, node.Content[i+1]
		if isTask && (key == "name" || key == "gather_facts" && value.Value == "false") {
			continue
		}
		if start := f.offset(node.Content[i]); node.Style&yaml.FlowStyle == 0 {
			drop := dropLines(f.text, start, f.end(start), key)
			switch {
			case isTask && (key == "tasks" || strings.Contains(key, ".")): // nothing would be left to run
			case strings.TrimSpace(f.text[drop.start:start]) == "":
				f.edits = append(f.edits, drop)
			case i+2 < len(node.Content): // the next key moves up behind the dash
				f.edits = append(f.edits, edit{start, f.offset(node.Content[i+2]), "", drop.what})
			}
			if isTask {
				f.swapForShell(node, i)
			}
		}
		f.value(key, value)
	}
}

func (f *yamlFile) scalar(key string, node *yaml.Node) {
	start := f.offset(node)
	line := f.text[start:lineEnd(f.text, start)]
	old := node.Value
	switch {
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		start += len(line)
		old, _, _ = strings.Cut(old, "\n")
		line = f.text[start:lineEnd(f.text, start)]
	case node.Style&yaml.DoubleQuotedStyle != 0:
		old = strings.NewReplacer(`\`, `\\`, "\n", `\n`, `"`, `\"`).Replace(old)
	}
	within := strings.Index(line, old)
	if old == "" || within < 0 {
		return
	}
	wrong := another(old)
	switch {
	case key == "when" || key == "until" || strings.HasSuffix(key, "_when"):
		if node.Tag != "!!bool" {
			wrong = "not (" + old + ")"
		}
	case (key == "owner" || key == "group") && old != "root":
		wrong = "root"
	case key == "state" && wrong == old+"x":
		wrong = "absent"
	}
	f.edits = append(f.edits, change(start+within, old, wrong))
}
