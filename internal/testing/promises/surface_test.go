package promises

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	source = flag.String("source", "../../..", "the checkout whose exported API is read")
	write  = flag.String("write", "", "write the API, commands and flags to this file, for a new release")
)

var publicPackages = []string{"labctl/content", "labctl/grader", "labctl/grader/report", "labctl/labs", "labctl/runner"}

func TestNothingIsWithdrawn(t *testing.T) {
	t.Parallel()
	today := slices.Concat(exportedAPI(t), commandsAndFlags(t))
	slices.Sort(today)
	if *write != "" {
		must(t, os.WriteFile(*write, []byte(strings.Join(slices.Compact(today), "\n")+"\n"), 0o644))
		return
	}
	for line := range strings.Lines(read(t, release+"/surface.txt")) {
		if _, found := slices.BinarySearch(today, strings.TrimSpace(line)); !found {
			t.Errorf("gone or changed: %s", line)
		}
	}
}

// exportedAPI gives a line for each thing that a program outside the module can use.
func exportedAPI(t *testing.T) []string {
	list := exec.Command("go", append([]string{"list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, publicPackages...)...)
	list.Dir, list.Stderr = *source, os.Stderr
	listing, err := list.Output()
	must(t, err)
	compiled := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	var api apiLines
	for _, path := range publicPackages {
		pkg, err := packages.Import(path)
		must(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				api.object(pkg.Name()+"."+name, object)
			}
		}
	}
	return api.lines
}

type apiLines struct {
	lines []string
	open  []types.Type // the types being described, which ends a recursive one
}

func (a *apiLines) add(path, what string) { a.lines = append(a.lines, path+": "+what) }

func (a *apiLines) object(path string, object types.Object) {
	switch object := object.(type) {
	case *types.TypeName:
		a.members(path, types.Unalias(object.Type()), true)
		// Whoever implements an interface is broken by a new method too.
		if methods, ok := object.Type().Underlying().(*types.Interface); ok {
			a.add(path, fmt.Sprintf("%d methods", methods.NumMethods()))
		}
	case *types.Const:
		a.add(path, "const "+a.spell(path, object.Type())+" = "+object.Val().ExactString())
	default:
		a.add(path, a.spell(path, object.Type()))
	}
}

func (a *apiLines) members(path string, of types.Type, withMethods bool) {
	if slices.Contains(a.open, of) {
		return
	}
	a.open = append(a.open, of)
	defer func() { a.open = a.open[:len(a.open)-1] }()
	a.add(path, "type "+a.spell(path, of.Underlying()))
	if structure, ok := of.Underlying().(*types.Struct); ok {
		a.fields(path, structure)
	}
	if !withMethods {
		return
	}
	if !types.IsInterface(of) {
		of = types.NewPointer(of)
	}
	for method := range types.NewMethodSet(of).Methods() {
		if method.Obj().Exported() {
			a.object(path+"."+method.Obj().Name(), method.Obj())
		}
	}
}

func (a *apiLines) fields(path string, structure *types.Struct) {
	for field := range structure.Fields() {
		if embedded, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			a.fields(path, embedded)
		} else if field.Exported() {
			a.object(path+"."+field.Name(), field)
		}
	}
}

// spell writes a type without the names of parameters. Nobody outside can name an internal type, so
// one may move or be renamed: it is known by the path that leads to it, and its fields are listed there.
func (a *apiLines) spell(path string, of types.Type) string {
	switch of := types.Unalias(of).(type) {
	case *types.Named:
		pkg := of.Obj().Pkg()
		if pkg == nil || !strings.HasPrefix(pkg.Path(), "labctl/internal/") {
			return of.String()
		}
		a.members(path, of, false)
		return "internal"
	case *types.Pointer:
		return "*" + a.spell(path, of.Elem())
	case *types.Slice:
		return "[]" + a.spell(path, of.Elem())
	case *types.Map:
		return "map[" + a.spell(path, of.Key()) + "]" + a.spell(path, of.Elem())
	case *types.Signature:
		text := "func" + a.spell(path+"(in)", of.Params()) + " " + a.spell(path+"(out)", of.Results())
		if of.Variadic() {
			text += " variadic"
		}
		return text
	case *types.Tuple:
		var parts []string
		for variable := range of.Variables() {
			parts = append(parts, a.spell(path, variable.Type()))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	case *types.Struct:
		return "struct"
	case *types.Interface:
		return "interface"
	default:
		return of.String()
	}
}

var flagInHelp = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  `)

// commandsAndFlags gives a line for each command, and for each spelling of its flags.
func commandsAndFlags(t *testing.T, command ...string) []string {
	u := newUser(t)
	name := strings.Join(append([]string{"labctl"}, command...), " ")
	lines := []string{name}
	for _, found := range flagInHelp.FindAllStringSubmatch(u.run(0, append(strings.Fields(name), "--help")...), -1) {
		value := ""
		if found[3] != "" {
			value = " VALUE"
		}
		lines = append(lines, name+" "+found[2]+value)
		if found[1] != "" {
			lines = append(lines, name+" "+found[1]+" is "+found[2])
		}
	}
	if len(command) == 0 {
		for line := range strings.Lines(u.run(0, "labctl", "__complete", "")) {
			if sub, _, isCommand := strings.Cut(line, "\t"); isCommand {
				lines = append(lines, commandsAndFlags(t, sub)...)
			}
		}
	}
	return lines
}
