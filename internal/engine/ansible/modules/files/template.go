package files

import (
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/modules/kit"
)

// Template renders a file on the control node and copies the outcome.
var Template = kit.Module{
	Name: "template", Attributes: true, NoAsync: true, Control: sendTemplate, Run: runCopy,
	Order: copyOrder,
	Options: []kit.Option{
		{Name: "src", Required: true},
		{Name: "dest", Type: kit.HomePath, Required: true},
		{Name: "backup", Type: kit.Bool},
		{Name: "force", Type: kit.Bool, Default: "true"},
		{Name: "follow", Type: kit.Bool},
		{Name: "validate"},
		{Name: "newline_sequence", Default: "\n"},
		{Name: "output_encoding", Default: "utf-8"},
		{Name: "trim_blocks", Type: kit.Bool, Default: "true"},
		{Name: "lstrip_blocks", Type: kit.Bool},
		{Name: "block_start_string", Default: "{%"},
		{Name: "block_end_string", Default: "%}"},
		{Name: "variable_start_string", Default: "{{"},
		{Name: "variable_end_string", Default: "}}"},
		{Name: "comment_start_string", Default: "{#"},
		{Name: "comment_end_string", Default: "#}"},
		// Ansible hands these on to copy.
		{Name: "directory_mode", Type: kit.Mode},
		{Name: "checksum"},
		{Name: "decrypt", Type: kit.Bool},
		{Name: "local_follow", Type: kit.Bool},
		{Name: "remote_src", Type: kit.Bool},
	},
}

func sendTemplate(c *kit.Control) (kit.Result, error) {
	newline := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(c.Str("newline_sequence"))
	if newline != "\n" && newline != "\r" && newline != "\r\n" {
		return nil, kit.Fail(`newline_sequence needs to be one of: \n, \r or \r\n`)
	}
	source, err := c.Source("templates", c.Str("src"))
	if err != nil {
		return nil, err
	}
	text, err := c.Host.Render(source, kit.TemplateOptions{
		Dest: c.Str("dest"), Newline: newline,
		TrimBlocks: c.Bool("trim_blocks"), LstripBlocks: c.Bool("lstrip_blocks"),
		BlockStart: c.Str("block_start_string"), BlockEnd: c.Str("block_end_string"),
		VariableStart: c.Str("variable_start_string"), VariableEnd: c.Str("variable_end_string"),
		CommentStart: c.Str("comment_start_string"), CommentEnd: c.Str("comment_end_string"),
	})
	if err != nil {
		return nil, kit.HostError{Err: err}
	}
	content, err := encodeText(text, c.Str("output_encoding"))
	if err != nil {
		return nil, err
	}
	return send(c, c.Without("remote_src"), source, filepath.Base(source), content)
}
