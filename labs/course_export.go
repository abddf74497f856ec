package labs

import (
	"bytes"
	"fmt"
	"io/fs"

	"github.com/BurntSushi/toml"

	"labctl/internal/lab/decode"
)

// Export returns a learner's copy of the course: its course file, its licence, and each lab's Export in a
// folder of the lab's name. Built-in labs are copied too, so that learners get the version that grades them.
func (c *Course) Export() (Files, error) {
	// The file is written anew, without the instructor's comments.
	root := decode.Parse(c.source).Root
	tables := decode.Tables(root["labs"])
	files := Files{}
	for i, entry := range c.Labs {
		copied, err := entry.Lab.Export()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Lab.Name, err)
		}
		files[entry.Lab.Name] = File{Dir: true}
		for name, file := range copied {
			files[entry.Lab.Name+"/"+name] = file
		}
		tables[i]["lab"] = "./" + entry.Lab.Name
	}
	root["labs"] = tables
	var text bytes.Buffer
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	files[CourseFileName] = File{Data: text.Bytes()}
	if c.FS != nil {
		licences, _ := fs.Glob(c.FS, "LICENSE*")
		for _, name := range licences {
			if data, err := fs.ReadFile(c.FS, name); err == nil {
				files[name] = File{Data: data}
			}
		}
	}
	return files, nil
}
