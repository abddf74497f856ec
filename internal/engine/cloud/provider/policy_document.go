package provider

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"labctl/internal/engine/cloud/model"
)

// document is a policy, with its keys in the order in which the real provider writes them.
type document struct {
	Version   string      `json:",omitempty"`
	ID        string      `json:"Id,omitempty"`
	Statement []statement `json:",omitempty"`
}

// statement's elements are each a string, a list or an object.
type statement struct {
	Sid          string `json:",omitempty"`
	Effect       string `json:",omitempty"`
	Action       any    `json:",omitempty"`
	NotAction    any    `json:",omitempty"`
	Resource     any    `json:",omitempty"`
	NotResource  any    `json:",omitempty"`
	Principal    any    `json:",omitempty"`
	NotPrincipal any    `json:",omitempty"`
	Condition    any    `json:",omitempty"`
}

// merge adds another document's statements. One whose Sid is there already takes that one's place.
func (d *document) merge(other document) {
	d.Version, d.ID = max(d.Version, other.Version), cmp.Or(other.ID, d.ID)
	for _, added := range other.Statement {
		if i := d.indexOf(added.Sid); i >= 0 {
			d.Statement[i] = added
		} else {
			d.Statement = append(d.Statement, added)
		}
	}
}

func (d *document) indexOf(sid string) int {
	return slices.IndexFunc(d.Statement, func(s statement) bool { return sid != "" && s.Sid == sid })
}

func policyDocument(config attrs) (attrs, error) {
	var whole document
	own := document{Version: cmp.Or(config.Text("version"), "2012-10-17"), ID: config.Text("policy_id")}
	var blocks []attrs
	for _, block := range config.Blocks("statement") {
		if block = (attrs{"effect": "Allow"}).With(block); own.indexOf(block.Text("sid")) >= 0 {
			return nil, model.Faultf("", "writing IAM Policy Document: duplicate Sid (%s). Remove the Sid or ensure the Sid is unique.", block.Text("sid"))
		}
		own.Statement, blocks = append(own.Statement, statementOf(block)), append(blocks, block)
	}
	sources, err := parseDocuments(config.Texts("source_policy_documents"))
	overrides, overrideErr := parseDocuments(config.Texts("override_policy_documents"))
	if err := cmp.Or(err, overrideErr); err != nil {
		return nil, model.Faultf("", "writing IAM Policy Document: %v", err)
	}
	for _, source := range sources {
		if i := slices.IndexFunc(source.Statement, func(s statement) bool { return whole.indexOf(s.Sid) >= 0 }); i >= 0 {
			return nil, model.Faultf("", "writing IAM Policy Document: duplicate Sid (%s) in source_policy_documents. Remove the Sid or ensure Sids are unique.", source.Statement[i].Sid)
		}
		whole.merge(source)
	}
	for _, next := range append([]document{own}, overrides...) {
		whole.merge(next)
	}
	indented, _ := json.MarshalIndent(whole, "", "  ")
	minified, _ := json.Marshal(whole)
	return attrs{
		"id": strconv.Itoa(int(crc32.ChecksumIEEE(indented))), "json": string(indented), "minified_json": string(minified), "version": own.Version, "statement": blocks,
	}, nil
}

func parseDocuments(texts []string) ([]document, error) {
	documents := make([]document, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &documents[i]); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func statementOf(block attrs) statement {
	s := statement{
		Sid: block.Text("sid"), Effect: block.Text("effect"),
		Action: descending(block.Texts("actions")), NotAction: descending(block.Texts("not_actions")),
		Resource: descending(block.Texts("resources")), NotResource: descending(block.Texts("not_resources")),
		Principal: principalsOf(block.Blocks("principals")), NotPrincipal: principalsOf(block.Blocks("not_principals")),
	}
	gathered, conditions := map[[2]string][]string{}, map[string]attrs{}
	for _, condition := range block.Blocks("condition") {
		test, variable := condition.Text("test"), condition.Text("variable")
		values, _ := condition["values"].([]any)
		key := [2]string{test, variable}
		for _, value := range values {
			gathered[key] = append(gathered[key], value.(string))
		}
		conditions[test] = conditions[test].With(attrs{variable: oneOrList(gathered[key])})
		s.Condition = conditions
	}
	return s
}

func principalsOf(blocks []attrs) any {
	if len(blocks) == 0 {
		return nil
	}
	if len(blocks) == 1 && blocks[0].Text("type") == "*" && slices.Equal(blocks[0].Texts("identifiers"), []string{"*"}) {
		return "*"
	}
	principals := attrs{}
	for _, block := range blocks {
		principals[block.Text("type")] = descending(append(principals.Texts(block.Text("type")), block.Texts("identifiers")...))
	}
	return principals
}

func descending(values []string) any {
	slices.Sort(values)
	slices.Reverse(values)
	return oneOrList(values)
}

// oneOrList writes a single value without a list. &{ stands for a policy variable's ${, which HCL would take for its own.
func oneOrList(values []string) any {
	var spelt []string
	for _, value := range values {
		spelt = append(spelt, strings.ReplaceAll(value, "&{", "${"))
	}
	switch len(spelt) {
	case 0:
		return nil
	case 1:
		return spelt[0]
	}
	return spelt
}
