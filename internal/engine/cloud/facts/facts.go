// Package facts is what the practice cloud knows of AWS as data: schemas, names, regions and images.
//
// The folder data is written by scripts/generate-cloud-facts. A file is read only when it is asked for.
package facts

import (
	"embed"
	"encoding/json"
	"io/fs"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/plugin"
)

// The releases that the data comes from.
const (
	ProviderVersion = "6.46.0"
	CommandVersion  = "2.36.47"
)

//go:embed data
var data embed.FS

// loaded holds each schema and each list that has been read, by its path.
var loaded sync.Map

// List is a file with a line for each thing: its name, and then any words about it.
type List string

// The lists.
const (
	InstanceTypes   List = "instance-types"   // each with its architectures
	ManagedPolicies List = "managed-policies" // by path and name
	Regions         List = "regions"
	Services        List = "services"
)

// RealTypes lists all that the real provider has in a mode.
func RealTypes(mode addrs.Mode) List { return List(mode.Keyword()) }

// Commands lists the real commands of a service, each with its options.
func Commands(service string) List { return List("commands/" + service) }

func (l List) text() string {
	path := "data/" + string(l) + ".txt"
	text, found := loaded.Load(path)
	if !found {
		content, _ := data.ReadFile(path)
		text, _ = loaded.LoadOrStore(path, "\n"+string(content))
	}
	return text.(string)
}

// Find returns the words that follow a name.
func (l List) Find(name string) (words []string, found bool) {
	if name == "" || strings.ContainsAny(name, " \n") {
		return nil, false
	}
	if _, rest, found := strings.Cut(l.text(), "\n"+name+" "); found {
		line, _, _ := strings.Cut(rest, "\n")
		return strings.Fields(line), true
	}
	return nil, strings.Contains(l.text(), "\n"+name+"\n")
}

// Has reports whether a name is listed.
func (l List) Has(name string) bool {
	_, found := l.Find(name)
	return found
}

// Names returns the name on each line.
func (l List) Names() []string {
	var names []string
	for line := range strings.SplitSeq(strings.TrimSpace(l.text()), "\n") {
		name, _, _ := strings.Cut(line, " ")
		names = append(names, name)
	}
	return names
}

// SchemaNames lists the types that have a schema here.
func SchemaNames(mode addrs.Mode) []string {
	var names []string
	files, _ := fs.ReadDir(data, "data/"+mode.Keyword())
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".json"))
	}
	return names
}

// Schema returns a type's schema, or nil. It is shared, and must not be changed.
func Schema(mode addrs.Mode, name string) *plugin.Schema {
	return schemaAt(mode.Keyword() + "/" + name)
}

// ProviderBlock is the schema of the provider's own block.
func ProviderBlock() *plugin.Block { return &schemaAt("provider").Block }

func schemaAt(name string) *plugin.Schema {
	path := "data/" + name + ".json"
	if schema, found := loaded.Load(path); found {
		return schema.(*plugin.Schema)
	}
	content, err := data.ReadFile(path)
	var stored storedBlock
	if err != nil || json.Unmarshal(content, &stored) != nil {
		return nil
	}
	// Of the types that are here, only these rules are built with the newer plugin framework.
	sdk := !strings.HasPrefix(name, "resource/aws_vpc_security_group_")
	schema, _ := loaded.LoadOrStore(path, &plugin.Schema{Version: stored.Version, Block: stored.block(), SDK: sdk})
	return schema.(*plugin.Schema)
}

type storedBlock struct {
	Version    int
	Nesting    plugin.Nesting
	Min, Max   int
	Deprecated bool
	Attributes map[string]storedAttribute
	Blocks     map[string]storedBlock
}

type storedAttribute struct {
	flags string
	of    cty.Type
}

func (a *storedAttribute) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &[]any{&a.flags, &a.of})
}

const deprecation = "The AWS provider will drop this. Its documentation names what takes its place."

func (s storedBlock) block() plugin.Block {
	block := plugin.Block{Attributes: map[string]plugin.Attribute{}, Blocks: map[string]*plugin.Nested{}}
	if s.Deprecated {
		block.Deprecated = deprecation
	}
	for name, stored := range s.Attributes {
		has := func(flag string) bool { return strings.Contains(stored.flags, flag) }
		attribute := plugin.Attribute{Type: stored.of, Required: has("r"), Optional: has("o"), Computed: has("c"), Sensitive: has("s"), WriteOnly: has("w")}
		if has("d") {
			attribute.Deprecated = deprecation
		}
		block.Attributes[name] = attribute
	}
	for name, nested := range s.Blocks {
		block.Blocks[name] = &plugin.Nested{Block: nested.block(), Nesting: nested.Nesting, Min: nested.Min, Max: nested.Max}
	}
	return block
}
