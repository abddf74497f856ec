package vars

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/jinja"
	"labctl/internal/engine/ansible/playbook"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

// CommandLine stands for the file of whatever was given as an option.
const CommandLine = "<command line>"

// LoadExtra reads each -e: key=value words, YAML, JSON or @FILE.
func LoadExtra(options []string, load yaml.Options) ([]Layer, error) {
	var layers []Layer
	for _, text := range options {
		at := event.Position{File: CommandLine}
		var document jinja.Value
		var err error
		switch {
		case text == "":
			continue
		case text[0] == '@':
			at.File, _ = filepath.Abs(text[1:])
			document, err = yaml.LoadFile(at.File, load)
			if errors.Is(err, fs.ErrNotExist) {
				err = diag.Errorf(event.Position{}, "Could not find or access '%s', the file of -e.", at.File).WithCure("%s", playbook.NearFile(at.File))
			}
		case strings.ContainsAny(text[:1], "/."):
			err = diag.Errorf(event.Position{}, "-e %s names a file, but lacks the @.", text).WithCure("Write: -e @%s", text).WithExit(diag.ExitOptions)
		case strings.ContainsAny(text[:1], "[{"):
			document, err = yaml.Load([]byte(text), CommandLine, load)
		default:
			document, err = playbook.ParseArguments("", text, at)
		}
		if err != nil {
			return nil, err
		}
		d, ok := document.(*jinja.Dict)
		if !ok {
			return nil, diag.Errorf(event.Position{}, "-e %s gives a %s, where a dictionary of variables is needed.", text, jinja.TypeName(document)).
				WithExit(diag.ExitOptions)
		}
		layers = append(layers, Layer{Place: place.ExtraVars, Vars: d, At: at})
	}
	return layers, nil
}
