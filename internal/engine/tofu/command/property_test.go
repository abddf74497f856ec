//go:build unix

package command

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomGraph is a configuration whose edges are known apart from the engine.
type randomGraph struct {
	source string
	blocks []string
	counts []int
	edges  [][2]int // a user, and what it uses
}

// newRandomGraph names blocks so that the alphabet is no guide, and spells edges in every way that makes one.
func newRandomGraph(seed uint64) (g randomGraph) {
	random := rand.New(rand.NewPCG(seed, 0))
	parts := []string{`variable "release" { default = 1 }`}
	for i, label := range random.Perm(2 + random.IntN(9)) {
		g.blocks, g.counts = append(g.blocks, fmt.Sprintf("terraform_data.r%d", label)), append(g.counts, 1+random.IntN(2))
		var inputs, dependsOn []string
		for j, used := range g.blocks[:i] {
			switch name := fmt.Sprintf("e%d_%d", i, j); random.IntN(10) {
			case 0:
				inputs = append(inputs, used+"[*].id")
			case 1:
				dependsOn = append(dependsOn, used)
			case 2:
				parts, inputs = append(parts, fmt.Sprintf("locals { %s = %s[0].id }", name, used)), append(inputs, "local."+name)
			case 3:
				parts = append(parts, fmt.Sprintf("module %q {\nsource = \"./pass\"\nvalue = %s[0].id\n}", name, used))
				inputs = append(inputs, "module."+name+".value")
			default:
				continue
			}
			g.edges = append(g.edges, [2]int{i, j})
		}
		parts = append(parts, fmt.Sprintf("resource \"terraform_data\" \"r%d\" {\ncount = %d\ninput = [%s]\ndepends_on = [%s]\ntriggers_replace = var.release\nlifecycle { create_before_destroy = %t }\n}",
			label, g.counts[i], strings.Join(inputs, ", "), strings.Join(dependsOn, ", "), random.IntN(6) == 0))
	}
	random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	g.source = strings.Join(parts, "\n") + "\n"
	return g
}

// check wants the action done once to every instance, and to what is used first, or if backwards last.
func (g randomGraph) check(t *testing.T, o outcome, action string, backwards bool) {
	t.Helper()
	operations := o.operations()
	places := make([][]int, len(g.blocks))
	for i, block := range g.blocks {
		for place, operation := range operations {
			if strings.HasPrefix(operation, action+" "+block+"[") {
				places[i] = append(places[i], place)
			}
		}
		if len(places[i]) != g.counts[i] {
			t.Fatalf("%s %s: %d times, not %d\n%v\n%s", action, block, len(places[i]), g.counts[i], operations, g.source)
		}
	}
	for _, edge := range g.edges {
		first, second := edge[1], edge[0]
		if backwards {
			first, second = second, first
		}
		if slices.Max(places[first]) > slices.Min(places[second]) {
			t.Fatalf("%s: %s should come before %s\n%v\n%s", action, g.blocks[first], g.blocks[second], operations, g.source)
		}
	}
}

func TestRandomGraphsKeepTheirOrder(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := newRandomGraph(seed)
			folder(t, "main.tf", g.source, "pass/main.tf", "variable \"value\" {}\noutput \"value\" { value = var.value }\n")
			g.check(t, succeed(t, "tofu init", "tofu apply -auto-approve"), "create", false)
			succeed(t, "tofu plan -detailed-exitcode")

			replaced := succeed(t, "tofu plan -var release=2 -out=p", "tofu apply p")
			g.check(t, replaced, "create", false)
			g.check(t, replaced, "delete", true)
			succeed(t, "tofu plan -var release=2 -detailed-exitcode")

			// With the blocks gone, only the state knows the order.
			line := "tofu destroy -auto-approve"
			if seed%2 == 0 {
				write(t, "main.tf", "")
				line = "tofu apply -auto-approve"
			}
			g.check(t, succeed(t, line), "delete", true)
			equal(t, "objects left", storedState(t).Len(), 0)
		})
	}
}

func TestDependencyTurnedRoundStillApplies(t *testing.T) {
	const source = "resource \"terraform_data\" %q {\ntriggers_replace = %d\n}\nresource \"terraform_data\" %q {\ntriggers_replace = terraform_data.%[1]s.id\n}\n"
	folder(t, "main.tf", fmt.Sprintf(source, "a", 1, "b"))
	succeed(t, "tofu apply -auto-approve")
	write(t, "main.tf", fmt.Sprintf(source, "b", 2, "a"))
	equal(t, "operations", succeed(t, "tofu apply -auto-approve").operations(),
		[]string{"delete terraform_data.b", "delete terraform_data.a", "create terraform_data.b", "create terraform_data.a"})
}
