package inventory

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"labctl/internal/engine/ansible/hostpattern"
	"labctl/internal/engine/ansible/jinja"
)

func fromINI(text string) (*Inventory, error) {
	inv := newInventory(nil, Options{})
	defer inv.changed()
	defer inv.graph.settle()
	return inv, inv.graph.readINI("hosts", text)
}

// randomInventory gives INI text with groups g0 to g5, and by a plain model the hosts of each.
func randomInventory(random *rand.Rand) (string, []map[string]bool) {
	members := make([]map[string]bool, 6)
	var sections []string
	for g := range members {
		members[g] = map[string]bool{}
		hosts, children := fmt.Sprintf("[g%d]\n", g), fmt.Sprintf("[g%d:children]\n", g)
		for range random.IntN(4) {
			name := fmt.Sprint("h", random.IntN(10))
			hosts, members[g][name] = hosts+name+"\n", true
		}
		for child := range g {
			if random.IntN(4) == 0 {
				children += fmt.Sprintf("g%d\n", child)
				for name := range members[child] {
					members[g][name] = true
				}
			}
		}
		sections = append(sections, hosts, children)
	}
	random.Shuffle(len(sections), func(i, j int) { sections[i], sections[j] = sections[j], sections[i] })
	return strings.Join(sections, ""), members
}

func TestPatternsAreSetAlgebraInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text, members := randomInventory(random)
		inv, err := fromINI(text)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		g := random.Perm(len(members))
		terms := []string{fmt.Sprint("g", g[0]), fmt.Sprint("g", g[1]), fmt.Sprint("&g", g[2]), fmt.Sprint("!g", g[3])}
		random.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
		pattern := strings.Join(terms, []string{":", ",", ", "}[random.IntN(3)])
		var want []string
		for i := range 10 {
			if h := fmt.Sprint("h", i); (members[g[0]][h] || members[g[1]][h]) && members[g[2]][h] && !members[g[3]][h] {
				want = append(want, h)
			}
		}
		got := matched(t, inv, pattern)
		if !slices.Equal(slices.Sorted(strings.FieldsSeq(got)), want) {
			t.Fatalf("%s gives %q, want %q, in:\n%s", pattern, got, want, text)
		}
		rebuilt, err := hostpattern.InEvent(inv.Event(""), pattern)
		if err != nil || strings.Join(rebuilt, " ") != got {
			t.Fatalf("%s differs once the inventory has been an event (%v), in:\n%s", pattern, err, text)
		}
	}
}

func randomValue(random *rand.Rand, depth int) jinja.Value {
	switch random.IntN(4 + min(depth, 1)*2) {
	case 0:
		return random.IntN(2000) - 1000
	case 1:
		return []jinja.Value{nil, true, false, 1e-7, -2.5, 1e20}[random.IntN(6)]
	case 4:
		return jinja.NewList(randomValue(random, depth-1), randomValue(random, depth-1))
	case 5:
		return jinja.DictOf(randomValue(random, 0), randomValue(random, depth-1))
	}
	text := make([]rune, random.IntN(6))
	for i := range text {
		alphabet := []rune("a '\"\\#=,]\n\t\x01é東")
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func TestAValueWrittenAsPythonReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		written := jinja.Repr(randomValue(random, 3))
		quoted := "'" + strings.ReplaceAll(written, "'", `'"'"'`) + "'"
		inv, err := fromINI("h inline=" + quoted + "\n[all:vars]\ngrouped = " + written + "\n")
		if err != nil {
			t.Fatalf("%s: %v", written, err)
		}
		layers, _ := inv.Layers(inv.Host("h"), "")
		for _, name := range []string{"inline", "grouped"} {
			if got := jinja.Repr(Flatten(layers, false).Value(name)); got != written {
				t.Fatalf("%s: %s reads back as %s", name, written, got)
			}
		}
	}
}

// FuzzINI holds that whatever text is read, and wherever it fails, every host is in all.
func FuzzINI(f *testing.F) {
	f.Add("[web]\nweb[01:03]:22 a='[1, {\"b\": 0x1f}]' # c\n[web:vars]\nx=r'\\n' \"\\101\"\n[p:children]\nweb\nlater\n[later]\n[::1]:2\n")
	f.Add("[a:children]\nb\n[b:children]\na\n[all:children]\nungrouped\n[a:vars]\nansible_group_priority=1.5\n")
	f.Fuzz(func(t *testing.T, text string) {
		inv, _ := fromINI(text)
		if all := inv.graph.groups[All].members(); len(all) != len(inv.Hosts()) {
			t.Errorf("all has %d of %d hosts", len(all), len(inv.Hosts()))
		}
	})
}

// FuzzPattern holds that no pattern gives a host twice.
func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"web:&prod:!db", "web[0:1],db[-1]", "~^w.*[0-9]", "w[!a-c]?*", "[::1]:22", "!", "web[99999999999999999999:]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		inv, _ := fromINI("[web]\nweb[1:3]\n[db]\ndb1\nweb1\n[prod:children]\nweb\ndb\n")
		hosts, _ := inv.Match(pattern)
		if names := slices.Sorted(slices.Values(Names(hosts))); len(slices.Compact(names)) != len(hosts) {
			t.Errorf("got %v", Names(hosts))
		}
	})
}
